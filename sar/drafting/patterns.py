"""From what the catalogue's signals found on a customer to the crimes that they point to, and to who is at fault."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from agents.catalogue.typology import Distinctness, Typology, typologies
from agents.detectors.activity import total
from agents.evidence.activity import Movement, Payment
from agents.panel.dossier import Concern
from agents.policy.policy import Policy
from agents.specialists.scorecard import noisy_or
from cases.ledger.rows import Role
from sar.drafting.reach import SAME_MONEY, Reach


@dataclass(frozen=True, eq=False)
class Shown:
    """What a typology's signals of one distinctness found. The rows may lie on other people's accounts too."""

    typology: Typology
    distinctness: Distinctness
    weight: float
    summary: str
    rows: dict[str, Movement]

    @property
    def incidental(self) -> bool:
        return self.typology.story.incidental


def typologies_in(concerns: Sequence[Concern], policy: Policy, chosen: Collection[str] = ()) -> list[Shown]:
    """Those whose signals alone would keep a case from approval, and any that a person chose, the likeliest first."""
    found = []
    for typology in typologies().values():
        groups = defaultdict(list)
        for concern in sorted(concerns, key=lambda one: one.weight):
            if concern.code in typology.signals and (concern.weight or concern.hard_stop):
                groups[typology.distinctness(concern.code)].append(concern)
        for distinctness, own in groups.items():
            weight = noisy_or({one.code: one.weight for one in own}.values())
            counts = any(one.hard_stop for one in own) or 100 * weight >= policy.decisions.approve_below
            if counts or typology.code in chosen:
                rows = {row.id: row for one in own for row in one.rows if isinstance(row, Movement)}
                found.append(Shown(typology, distinctness, weight, own[-1].text, rows))
    return sorted(found, key=lambda one: (-one.distinctness, -one.weight, one.typology.code))


def role_shown(shown: Sequence[Shown], reach: Reach, own_money: Collection[str]) -> Role | None:
    """Whether the customer is the subject or the victim, by crimes that bear on the same transactions.

    A victim and a mule both send money to strangers in a hurry. What differs is whose money it was. A credit from an
    account in `own_money` is the customer's own.
    """
    as_victim = [one for one in shown if one.typology.customer_role is Role.VICTIM]
    lost = {row for row in reach.own(_ids(as_victim)) if reach.is_outgoing(row)}
    as_subject = [one for one in shown if one.typology.customer_role is not Role.VICTIM]
    if not as_victim:
        return shown[0].typology.customer_role if shown else None
    if shown[0].distinctness is Distinctness.MARK and shown[0] in as_subject:
        # A spree looks the same whoever holds the card. Tests before it, and no credit to feed it, point to a thief.
        is_stolen = as_victim[0].distinctness is Distinctness.MARK and not _credits_of(shown[0], reach)
        return Role.VICTIM if is_stolen else shown[0].typology.customer_role
    if as_subject and _came_back(lost, reach):
        return Role.SUBJECT
    # A mule's account is driven from a strange device too, so a victim's mark does not outrank a subject's pattern
    # that is about the same money.
    patterns = [one for one in as_subject if one.distinctness > Distinctness.SHAPE]
    if shown[0].distinctness is Distinctness.MARK:
        marked = {row for row in reach.own(shown[0].rows) if reach.is_outgoing(row)}
        fed = {row for row in reach.handed_on(marked) if row.from_account not in own_money}
        is_contested = bool(patterns) and 2 * total(marked & reach.own(_ids(patterns))) >= total(marked)
        if not is_contested and (not as_subject or 2 * total(fed) <= total(marked)):
            return Role.VICTIM
    if not as_subject and reach.business:
        # What a firm pays with has always come from others, so only the very same sum tells against it.
        return Role.SUBJECT if reach.handed_on(lost) else Role.VICTIM
    credits = [
        row
        for row in reach.own(_ids(as_subject)) | reach.funding(lost)
        if not reach.is_outgoing(row) and not row.reverses
    ]
    of_others = {row for row in credits if row.from_account not in own_money}
    # A pattern in which only the customer's own savings came in does not count against them.
    savings = set(credits) - of_others
    against = max(
        (one.weight for one in patterns if _credits_of(one, reach) - savings or not _credits_of(one, reach)), default=0
    )
    if 2 * total(of_others) <= total(lost):
        is_victim = noisy_or(one.weight for one in as_victim) >= against
    else:
        # Someone who paid from their own pocket before any of that money came has borrowed to go on.
        came = min(row.occurred_at for row in reach.with_their_parties(of_others, of_others) | of_others)
        is_victim = any(row.occurred_at < came for row in lost) and max(one.weight for one in as_victim) > against
    return Role.VICTIM if is_victim else Role.SUBJECT


def _came_back(paid: set[Payment], reach: Reach) -> bool:
    """A swindler pays back a little, to be trusted with more. Whoever gets nearly all of it back has lost nothing."""
    payees = {reach.counterparty(row) for row in paid} - {None}
    theirs = [row for row in reach.activity.moved if reach.counterparty(row) in payees]
    back = total(row for row in theirs if not reach.is_outgoing(row))
    return 0 < SAME_MONEY * (total(theirs) - back) <= back


def _credits_of(shown: Shown, reach: Reach) -> set[Payment]:
    return {row for row in reach.own(shown.rows) if not reach.is_outgoing(row)}


def _ids(shown: Sequence[Shown]) -> set[str]:
    return {row for one in shown for row in one.rows}
