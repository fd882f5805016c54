"""The conclusion: what the facts suggest, and where the records are."""

from collections.abc import Iterator

from sar.drafting.writer.pen import VIEW, Pen
from sar.reports.content import ATTACHED, Line


def conclusion(pen: Pen) -> Iterator[Line]:
    found = {one.typology.code for member in pen.members for one in member.told}
    for typology in pen.typologies:
        # The story's view speaks of facts, and none were told of a typology that only a person saw.
        by_hand = f"The institution suspects {typology.story.suspicion}."
        yield from pen.say(typology.story.view if typology.code in found else by_hand, VIEW)
    if pen.typologies or pen.classified.filing.victims:
        yield from pen.say("For these reasons, the institution considers the activity suspicious.", VIEW)
    else:
        yield from pen.say("The institution considers that the activity warrants further review.", VIEW)
    if pen.classified.filing.attach_transactions:
        yield from pen.say(ATTACHED, "The attachment must be described.")
    yield from pen.say("The institution keeps the supporting records under {record.file}.", "Where the records are.")
