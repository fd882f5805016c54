"""Which of the crimes against a customer to name. A scam trips the signals of several."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from agents.catalogue.reporting import Signs
from agents.catalogue.typology import typologies
from agents.detectors.activity import in_order, span, total
from agents.detectors.names import holds
from sar.drafting.members import Member
from sar.drafting.patterns import Shown
from sar.drafting.subjects import is_firm

SUDDEN = timedelta(days=14)


def likeliest(member: Member, candidates: Sequence[Shown], notes: Sequence[str]) -> Shown:
    """The crime that explains most of the loss. If that is a scam, the one whose signs the payments bear."""
    reach = member.reach
    paid = in_order(row for row in member.rows if reach.is_outgoing(row))
    best = max(candidates, key=lambda one: one.weight * float(total(reach.own(one.rows).intersection(paid))))
    if not best.typology.story.signs or not paid:
        return best
    texts = [*notes, *(text for row in paid for text in (row.memo, row.party_name))]
    to_firms = [row for row in paid if row.channel == "crypto" or is_firm(row.party_name, reach.policy)]
    weights = {one.typology.code: one.weight for one in candidates}

    def fit(code: str, signs: Signs) -> tuple[bool, bool, float]:
        worded = any(holds(text, signs.words, whole=False) for text in texts)
        paced = signs.sudden == (span(paid) <= SUDDEN)
        addressed = signs.to_firms in (None, 2 * total(to_firms) > total(paid))
        return worded, signs.general and code in weights, paced + addressed + 2 * weights.get(code, 0)

    scams = {one: fit(one.code, one.story.signs) for one in typologies().values() if one.story.signs}
    return replace(best, typology=max(scams, key=scams.__getitem__))
