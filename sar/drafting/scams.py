"""Which of the crimes against a customer to name. A scam trips the signals of several."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from agents.catalogue.typology import Typology, typologies
from agents.detectors.activity import busiest, in_order, span, total
from agents.detectors.names import holds
from agents.evidence.activity import Payment
from sar.drafting.members import Member
from sar.drafting.patterns import Shown
from sar.drafting.subjects import is_firm

SUDDEN = timedelta(days=14)
BURST, BURST_PAYMENTS = timedelta(days=2), 4
# Someone who was talked into paying does not deny having paid.
DISOWNING = ("unauthori", "not authori", "not recogni", "did not write", "did not make", "forged", "disput")


def likeliest(member: Member, candidates: Sequence[Shown], notes: Sequence[str]) -> Shown:
    """The crime that explains most of the loss. If that is a scam, the one whose signs the payments bear."""
    reach = member.reach
    paid = in_order(row for row in member.rows if reach.is_outgoing(row))
    best = max(candidates, key=lambda one: one.weight * float(total(reach.own(one.rows).intersection(paid))))
    signed = {one: one.story.signs for one in typologies().values() if one.story.signs}
    said = " ".join(notes) if member.complained else ""
    is_disowned = holds(said, DISOWNING, whole=False) and not holds(said, ("scam", "tricked", "deceived"), whole=False)
    if paid and (is_disowned or _is_a_refused_burst(paid)):
        channels = {row.channel for row in paid}
        if stolen := [one for one, signs in signed.items() if channels.issubset(signs.burst_on)]:
            return replace(best, typology=stolen[0])
    scams = {one: signs for one, signs in signed.items() if not signs.burst_on}
    if best.typology not in scams or not paid:
        return best
    to_firms = [row for row in paid if row.channel == "crypto" or is_firm(row.party_name, reach.policy)]
    weights = {one.typology.code: one.weight for one in candidates}

    def fit(typology: Typology) -> tuple[bool, bool, float, bool]:
        signs = scams[typology]
        worded = sum(holds(f"{row.memo or ''} {row.party_name or ''}", signs.words, whole=False) for row in paid)
        # One memo among many may say anything.
        is_said = 2 * worded > len(paid) or any(holds(note, signs.words, whole=False) for note in notes)
        paced = signs.sudden in (None, span(paid) <= SUDDEN)
        addressed = signs.to_firms in (None, 2 * total(to_firms) > total(paid))
        score = paced + addressed + 2 * weights.get(typology.code, 0) + worded / len(paid)
        return is_said, signs.general and typology.code in weights, score, signs.general

    possible = [one for one, signs in scams.items() if member.is_older_adult or not signs.general]
    return replace(best, typology=max(possible, key=fit))


def _is_a_refused_burst(paid: Sequence[Payment]) -> bool:
    """A trial payment may go a day or two before it."""
    burst = busiest(paid, BURST)
    if len(burst) < max(BURST_PAYMENTS, len(paid) - 1) or any(row.conductor for row in paid):
        return False
    return any(row.status == "declined" for row in burst)
