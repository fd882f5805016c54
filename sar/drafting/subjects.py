"""A subject's fields, filled in from the records."""

import re
from collections.abc import Collection
from datetime import date

from dateutil.relativedelta import relativedelta
from msgspec.structs import replace
from nameparser import parse

from agents.catalogue.reporting import OLDER_ADULT
from agents.detectors.names import LEGAL_FORMS, holds
from agents.policy.policy import Policy
from cases.ledger.rows import CustomerRow
from sar.reports.content import Involved, Subject
from sar.reports.particulars import particulars_of

# The parser sets aside other signs, and a filed name must lose nothing.
PERSONAL_NAME = re.compile(r"[\w\s.,'’-]+")
LUXURY_TRADES = ("jewel", "casino", "marine", "boat", "yacht", "watches", "luxury", "motors", "resort", "cruise")
# Exchanges and money transmitters that the public uses, which a ledger shows as any other payee of a wire or an ACH.
INTERMEDIARIES = (
    "coinbase", "kraken", "payward", "binance", "bitstamp", "crypto com", "gemini trust", "moonpay", "robinhood",
    "western union", "moneygram", "remitly", "paypal",
)  # fmt: skip


def is_an_intermediary(name: str | None) -> bool:
    return holds(name, INTERMEDIARIES)


def sells_luxuries(name: str | None) -> bool:
    return holds(name, LUXURY_TRADES, whole=False)


def is_firm(name: str | None, policy: Policy) -> bool:
    return holds(name, (*sorted(LEGAL_FORMS), *policy.detection.business_words))


def is_business(party: Involved, record: CustomerRow | None, policy: Policy) -> bool:
    return record.kind == "business" if record and record.kind else is_firm(party.name, policy)


def is_older_adult(record: CustomerRow | None, day: date) -> bool:
    return bool(record and record.born_on and relativedelta(day, record.born_on).years >= OLDER_ADULT)


def subject_of(party: Involved, record: CustomerRow | None, reviewed: Collection[str], policy: Policy) -> Subject:
    """`reviewed` are the accounts that were read as the institution's own, with a customer's record or without."""
    entity = is_business(party, record, policy)
    ours = bool(party.customer) or any(account in reviewed for account in party.accounts)
    subject = replace(named(party.name, entity=entity), customer=ours, accounts=party.accounts if ours else ())
    if record is None:
        return subject
    return replace(subject, **particulars_of(record))


def named(name: str, *, entity: bool) -> Subject:
    """The ledger has one field for a name and the form has four. The officer can correct the split."""
    parts = parse(name)
    if entity or not parts.family or not PERSONAL_NAME.fullmatch(name):
        return Subject(entity=entity, last_name=name)
    # FinCEN takes no full stop after an initial or a suffix.
    first, middle, suffix = (part.replace(".", "") for part in (parts.given, parts.middle, parts.suffix))
    return Subject(last_name=parts.family, first_name=first, middle_name=middle, suffix=suffix)
