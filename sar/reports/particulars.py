"""What the customers' records say of a report's subjects, then and now."""

from collections.abc import Sequence

from msgspec.structs import replace

from cases.evidence.query import Query
from cases.ledger.rows import CustomerRow
from sar.reports import events
from sar.reports.content import Filing, Involved, Subject
from sar.reports.record import ReportRecord

TEXT_FIELDS = ("tax_id", "address", "city", "region", "postcode", "country", "occupation")

CUSTOMERS = Query(
    "subject_records",
    "The customers' records",
    f"SELECT {', '.join(CustomerRow.__struct_fields__)} FROM customers_at(:position) WHERE id = ANY (:ids) ORDER BY id",
    {"ids": "text[]"},
    lambda *columns: CustomerRow.from_columns(columns),
)


def records_of(parties: Sequence[Involved], position: int) -> dict[str | None, CustomerRow]:
    ids = sorted({party.customer for party in parties if party.customer})
    return {row.id: row for row in CUSTOMERS.one(position, ids=ids).rows}


def particulars_of(record: CustomerRow) -> dict[str, object]:
    """By the name of the subject's field."""
    return {"born_on": record.born_on, **{name: getattr(record, name) or "" for name in TEXT_FIELDS}}


def with_todays_particulars(found: ReportRecord, position: int) -> Filing:
    return renewed_between(found.filing, found.get(events.Analysed).parties, found.scope.position, position)


def renewed_between(filing: Filing, parties: Sequence[Involved], since: int, position: int) -> Filing:
    """Each field that came from a record follows that record. One that an officer changed stays."""
    then, now = records_of(parties, since), records_of(parties, position)

    def renewed(subject: Subject) -> Subject:
        for party in parties:
            is_theirs = subject.is_known_as("" if subject.accounts else party.name, party.accounts)
            if is_theirs and party.customer in then and party.customer in now:
                old, new = particulars_of(then[party.customer]), particulars_of(now[party.customer])
                return replace(subject, **{name: new[name] for name in old if getattr(subject, name) == old[name]})
        return subject

    return replace(filing, subjects=tuple(map(renewed, filing.subjects)))
