"""The conclusion: what the facts suggest, and where the records are."""

from collections.abc import Iterator

from agents.catalogue.typology import Distinctness
from sar.drafting.writer.pen import VIEW, Pen
from sar.reports.content import ATTACHED, Line


def conclusion(pen: Pen) -> Iterator[Line]:
    shown = [one for member in pen.members for one in member.told]
    # A story's view speaks of what its telling signals find. Where those are silent, it is a suspicion and no more.
    found = {one.typology.code for one in shown if one.distinctness is Distinctness.MARK or not one.typology.marks}
    for typology in pen.suspected:
        suspected = f"The institution suspects {typology.story.suspicion}."
        yield from pen.say(typology.story.view if typology.code in found else suspected, VIEW)
    if pen.typologies or pen.classified.filing.victims:
        yield from pen.say("For these reasons, the institution considers the activity suspicious.", VIEW)
    else:
        yield from pen.say("The institution considers that the activity warrants further review.", VIEW)
    if pen.classified.filing.attach_transactions:
        yield from pen.say(ATTACHED, "The attachment must be described.")
    yield from pen.say("The institution keeps the supporting records under {record.file}.", "Where the records are.")
