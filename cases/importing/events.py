"""What the log keeps of an import, and of its withdrawal."""

from collections.abc import Iterator
from uuid import NAMESPACE_URL, uuid5

import msgspec

from cases.importing.options import Options
from cases.importing.totals import Totals
from cases.importing.transfers.channels import TypeCode
from cases.log.payloads import Payload, event_kind
from sentry_site.presentation.wording import plural

IMPORT_STREAM = uuid5(NAMESPACE_URL, "sentrydesk:imports")


class FileResult(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    sha256: str
    format: str
    table: str
    new: int
    revised: int
    repeated: int
    skipped: int
    paired: int = 0
    """Entries that are the other side of a transaction, and add none."""
    notes: list[str]
    read: int | None = None
    """With `further_rows`, it equals the sum of all the other counts. Early imports did not count it."""
    unit: str = "line"
    further_rows: int = 0
    left_out: dict[str, int] = {}
    totals: Totals | None = None
    codes: list[TypeCode] = []
    options: Options | None = None

    @property
    def held(self) -> int:
        """How many of its rows the ledger holds."""
        return self.new + self.paired + self.revised + self.repeated

    @property
    def not_data(self) -> int:
        return sum(self.left_out.values())

    def details(self) -> Iterator[str]:
        """What the command prints below the counts."""
        read = plural(self.read or 0, self.unit, "entries" if self.unit == "entry" else "")
        further = f", and {plural(self.further_rows, 'further row')} for fees and batches" if self.further_rows else ""
        yield f"{read} read{further}: {self.held:,} good, {self.skipped:,} rejected, {self.not_data:,} not data."
        if self.totals:
            yield str(self.totals)
        if self.codes:
            listed = "; ".join(f"{one.code} = {one.channel or 'none'} ({one.rows:,})" for one in self.codes)
            yield f"Type codes and their channels: {listed}."
        if doubtful := [one.code for one in self.codes if one.is_doubtful]:
            yield f"Not counted as cash: {'; '.join(doubtful)}. Give --channel '{doubtful[0]}=cash' if it is."
        yield from self.notes

    def __str__(self) -> str:
        counts = {
            "new": self.new,
            "paired": self.paired,
            "revised": self.revised,
            "already stored": self.repeated,
            "skipped": self.skipped,
        }
        listed = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count or what == "new")
        return f"{self.name}: {self.table}, {listed}"


@event_kind("import.stored")
class FilesImported(Payload, frozen=True, kw_only=True):
    load: int
    files: list[FileResult]
    cases_opened: int = 0
    history: bool = False

    def describe(self) -> str:
        return f"Imported {'; '.join(map(str, self.files))}. This opened {plural(self.cases_opened, 'case')}."


@event_kind("import.withdrawn")
class ImportWithdrawn(Payload, frozen=True, kw_only=True):
    number: int
    reason: str
    load: int
    """The one that holds the new versions. Where the file was imported anew, it is that import's."""
    is_replaced: bool = False
    removed: dict[str, int] = {}
    restored: dict[str, int] = {}
    cases: int = 0

    def describe(self) -> str:
        removed, restored = sum(self.removed.values()), sum(self.restored.values())
        back = f", {restored:,} put back as before" if restored else ""
        rested = f"{plural(self.cases, 'case')} rested on it"
        return f"Import {self.number} was withdrawn: {plural(removed, 'row')} removed{back}. {rested}."


@event_kind("case.import_withdrawn")
class GroundsWithdrawn(Payload, frozen=True, kw_only=True):
    number: int
    files: list[str]
    reason: str

    def describe(self) -> str:
        return (
            f"Records that this case rested on were withdrawn with the import of {', '.join(self.files)}: {self.reason}"
        )
