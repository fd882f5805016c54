"""Who is on the far side of a payment, and what may make it innocent."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from agents.detectors import names
from agents.detectors.activity import DAY, MONTH, before, crosses_border, since
from agents.evidence.activity import Payment
from agents.evidence.identity import PROFILE, RELATIONS
from agents.evidence.network import COUNTERPARTY
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard
from cases.ledger.countries import country_of

SHORTEST_IBAN = 15
PARTIES_EXPLAINED = 3
# A monthly bill that comes a little late is no new payee.
BILLING_CYCLE = MONTH + 10 * DAY
PARTY_EVIDENCE = (Reader.read_relations, Reader.read_counterparty)
PARTY_EXPLANATIONS = {
    "own_accounts": "The customer's own account",
    "family": "A relation of the customer",
    "life_event": "A trade that explains a large payment",
    "established_payee": "A payee that many have long paid",
}


class Excuse(NamedTuple):
    left: float  # of the concern's weight
    code: str
    text: str


def name_on(dossier: Dossier, row: Payment) -> str:
    return row.party_name or dossier.as_read.counterparty(row) or "an unnamed party"


def is_business(dossier: Dossier, name: str | None) -> bool:
    policy = dossier.policy
    if (name or "").isalpha():
        return True  # A person has two names.
    return names.holds(name, policy.detection.business_words) or names.holds(name, policy.explanations.life_event_words)


def is_person(dossier: Dossier) -> bool:
    """The customer, unless the record or their name says otherwise."""
    profile = dossier.profile
    return (
        profile.kind == "person"
        if profile.kind
        else not names.holds(profile.name, dossier.policy.detection.business_words)
    )


def far_countries(dossier: Dossier, row: Payment) -> set[str]:
    """Wherever the row, the account, its holder or an IBAN puts the far side."""
    outgoing = dossier.as_read.is_outgoing(row)
    account, country = (row.to_account, row.to_country) if outgoing else (row.from_account, row.from_country)
    return {one for one in (country, row.party_country, row.party_residence, _iban_country(account)) if one}


def with_countries(rows: Iterable[Payment]) -> list[Payment]:
    """The rows on which a country may stand. On many ledgers, most say nothing of any."""
    return [
        row
        for row in rows
        if row.from_country
        or row.to_country
        or row.party_country
        or row.party_residence
        or row.party_bank
        or row.other_parties
        or len(row.from_account or "") >= SHORTEST_IBAN
        or len(row.to_account or "") >= SHORTEST_IBAN
    ]


def countries_on(row: Payment) -> set[str]:
    """Every country that stands on the payment, on either side or at a bank between."""
    found = [row.from_country, row.to_country, row.party_country, row.party_residence]
    found += (_iban_country(row.from_account), _iban_country(row.to_account))
    if row.party_bank or row.other_parties:
        # A BIC stands alone, or in brackets after the bank's name.
        banks = (row.party_bank or "", *(row.other_parties or "").split("|"))
        found += (country_of(bank.removesuffix(")").rpartition("(")[2]) for bank in banks)
    return {one for one in found if one}


def _iban_country(account: str | None) -> str | None:
    """An account named by a word in capitals may have the shape of a BIC, but none is as long as an IBAN."""
    return country_of(account) if account and len(account) >= SHORTEST_IBAN else None


def is_abroad(dossier: Dossier, row: Payment) -> bool:
    home = dossier.profile.account_country or dossier.profile.country
    return crosses_border(row) or bool(home and far_countries(dossier, row) - {home})


def is_own_name(dossier: Dossier, row: Payment) -> bool:
    return names.is_same(row.party_name, dossier.profile.name)


def is_family(dossier: Dossier, row: Payment) -> bool:
    relations = dossier.rows(RELATIONS)
    if row.party_customer and any(one.customer == row.party_customer for one in relations):
        return True
    if names.is_among(row.party_name, (one.name for one in relations)):
        return True
    private = is_person(dossier) and not is_business(dossier, row.party_name)
    return private and names.shares_surname(row.party_name, dossier.profile.name)


def is_established(dossier: Dossier, row: Payment) -> bool:
    """A mule has many payers too, but not for long."""
    policy = dossier.policy
    long_ago = row.occurred_at - policy.explanations.established_days * DAY
    return any(
        party.id == row.to_account
        and party.recent_payers >= policy.explanations.established_payers
        and (party.first_paid or row.occurred_at) < long_ago
        for party in dossier.rows(COUNTERPARTY)
    )


def excuse_for(dossier: Dossier, rows: Sequence[Payment]) -> Excuse | None:
    """The best innocent explanation of these payments, which are all with one party."""
    row, settings = rows[-1], dossier.policy.explanations
    name, dollars = name_on(dossier, row), dossier.as_read.worth(rows)
    new_since = row.occurred_at - dossier.policy.detection.new_account_days * DAY
    # Whoever sets up an account for a fraud can put any name on it.
    if is_abroad(dossier, row) or (row.party_opened_at and row.party_opened_at > new_since):
        found = []
    elif is_own_name(dossier, row):
        text = "The other account is held in the customer's own name."
        found = [Excuse(settings.faded(settings.own_name, dollars), "own_accounts", text)]
    elif names.holds(row.party_name, settings.life_event_words):
        found = [Excuse(settings.life_event, "life_event", f"The trade of {name} would explain a large payment.")]
    else:
        found = []
    if is_family(dossier, row) and not is_own_name(dossier, row):
        text = f"{name} appears to be a relation of the customer."
        found.append(Excuse(settings.faded(settings.family, dollars), "family", text))
    best = min((one for one in found if one.left < 1), default=None)
    if not is_established(dossier, row):
        return best
    if best and best.code == "life_event":
        return best._replace(left=best.left * settings.established, text=f"{best.text} Many others have long paid it.")
    established = Excuse(settings.established, "established_payee", f"Many others have long paid {name}.")
    return min(best or established, established)


def left_after_excuse(card: Scorecard, rows: Sequence[Payment]) -> float:
    """What is left of a concern about payments with one party. The explanation, if any, goes on the card."""
    if (excuse := excuse_for(card.dossier, rows)) is None:
        return 1
    card.clear(excuse.code, excuse.text, [*card.history, PROFILE, RELATIONS, COUNTERPARTY], rows)
    return excuse.left


def left_on_average(card: Scorecard, rows: Sequence[Payment]) -> float:
    """The same for payments with any parties, each by its share of the money."""
    activity, whole = card.activity, card.activity.worth(rows)
    # Explaining every small payee would bury the reasons.
    parties = sorted(activity.by_party(rows).values(), key=activity.worth)[-PARTIES_EXPLAINED:]
    excused = sum(
        activity.worth(paid) * (1 - left_after_excuse(card, paid))
        for paid in parties
        if paid[0].channel not in ("card", "crypto")
    )
    return 1 - excused / whole if whole else 1


def left_in_trade(dossier: Dossier) -> float:
    """Taking money from many and paying it to others is what a business does, up to the volume that it declared."""
    settings, times = dossier.policy.explanations, dossier.times_declared
    is_expected = dossier.profile.kind == "business" and times is not None and dossier.within_profile
    return settings.expected_trade if is_expected else 1


def new_payees(dossier: Dossier, within: timedelta) -> list[list[Payment]]:
    """The transfers to each party first dealt with lately, and after a month in which the customer had not."""
    activity = dossier.as_read
    start = max(dossier.focus - within, dossier.known_since + BILLING_CYCLE)
    if not (lately := activity.by_party(since(activity.transfers_out, start))):
        return []
    return [rows for party, rows in lately.items() if not activity.dealt_with(party, start)]


def usual_month(dossier: Dossier, rows: Sequence[Payment], until: datetime) -> float | None:
    """What such rows came to in a month before that time, in dollars' worth, if a month of history shows it."""
    months = (until - dossier.known_since) / MONTH
    return dossier.as_read.worth(before(rows, until)) / months if months >= 1 else None


def means(dossier: Dossier, until: datetime) -> float | None:
    """What the customer spent in a month before that time. One who banks elsewhere too spends more than it shows."""
    activity, declared = dossier.as_read, dossier.profile.expected_monthly_volume
    expected = activity.size(declared, dossier.currency) if declared and dossier.currency else None
    usual = usual_month(dossier, activity.debits, until)
    return max(usual, (expected or 0) * dossier.policy.explanations.least_means) if usual else expected


def is_elderly(dossier: Dossier) -> bool:
    return (dossier.profile.age_on(dossier.raised_at) or 0) >= dossier.policy.detection.elder_age
