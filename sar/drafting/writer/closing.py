"""The conclusion: what the facts suggest, and where the records are."""

from collections.abc import Iterator, Sequence

from cases.typologies import AGAINST_THE_CUSTOMER, Typology
from sar.drafting.writer.grounds import found
from sar.drafting.writer.groups import Move
from sar.drafting.writer.opening import suspicion
from sar.drafting.writer.phrases import VIEW, Phrases, line
from sar.reports import events
from sar.reports.content import ATTACHED, Line

VIEWS = {
    Typology.ACCOUNT_TAKEOVER: "The activity appears to be unauthorized and suggests account takeover.",
    Typology.CARD_FRAUD: "The activity appears consistent with unauthorized use.",
    Typology.SYNTHETIC_IDENTITY: "The pattern suggests the use of a synthetic identity.",
    Typology.STRUCTURING: "The pattern and timing appear consistent with structuring.",
    Typology.COLLECTION: "The pattern suggests the use of a funnel account.",
    Typology.ROUND_TRIP: "The pattern suggests round-trip transactions with no apparent economic purpose.",
    Typology.LAYERING: "The activity has no apparent business purpose and appears consistent with layering.",
    Typology.MULE: "Such use of a personal account is often associated with money mule activity.",
    Typology.RAPID_MOVEMENT: "The speed of the activity suggests the use of a pass-through account.",
}


def conclusion(say: Phrases, classified: events.Classified) -> Iterator[Line]:
    patterns = dict(found(say, classified))
    views = [view for typology, moves in patterns.items() if (view := _view(say, typology, moves))]
    if by_hand := suspicion(say, [one for one in classified.typologies if one not in patterns]):
        views.append(f"The institution {'also ' * bool(views)}suspects {by_hand}.")
    yield from (line(view, VIEW) for view in views)
    if AGAINST_THE_CUSTOMER & {*classified.typologies}:
        text = "The account holder appears to be the victim and is not named as a subject."
        yield line(text, "A victim is never a subject.")
    elif classified.typologies or say.analysis.listed:
        yield line("For these reasons, the institution considers the activity suspicious.", VIEW)
    else:
        yield line("The institution considers that the activity warrants further review.", VIEW)
    if classified.filing.attach_transactions:
        yield line(ATTACHED, "The attachment must be described.")
    case = "" if say.plain else f" under case number {say.analysis.opened.case_reference}"
    yield line(
        f"The institution will continue to monitor {say.account}, and supporting documentation is available on "
        f"request{case}.",
        "The customary close. Change it if the institution has decided otherwise.",
    )


def _view(say: Phrases, typology: Typology, moves: Sequence[Move]) -> str | None:
    if typology is Typology.CARD_FRAUD and any(map(say.books.is_probe, moves)):
        return "The pattern appears consistent with card testing and unauthorized use."
    if typology is Typology.COLLECTION and all(move.incoming for move in say.reported):
        return VIEWS[typology].replace("funnel", "collection")
    if typology is Typology.MULE and any(row.account_kind == "business" for row in say.analysis.accounts.values()):
        return VIEWS[typology].replace("a personal account", "the account")
    return VIEWS.get(typology)
