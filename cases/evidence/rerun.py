"""Opening recorded evidence: its SQL, its parameters and its very rows."""

from dataclasses import dataclass
from textwrap import dedent

from cases.evidence.query import EvidenceRecord, Rows, digest, run_sql
from cases.models import EvidenceQuery


@dataclass(frozen=True)
class Rerun:
    record: EvidenceRecord
    title: str
    sql: str
    columns: list[str]
    rows: Rows

    @property
    def reproduced(self) -> bool:
        """Whether these are the rows that were seen at the time."""
        return digest(self.rows) == self.record.digest


def rerun(record: EvidenceRecord) -> Rerun:
    query = EvidenceQuery.objects.get(hash=record.sql_hash)
    columns, [rows] = run_sql(query.sql, query.parameter_types, [record.parameters], record.position)
    return Rerun(record, query.title, dedent(query.sql).strip(), columns, rows)
