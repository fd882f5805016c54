"""What the log keeps of an import."""

from uuid import NAMESPACE_URL, uuid5

import msgspec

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

    def describe(self) -> str:
        return f"Imported {'; '.join(map(str, self.files))}. This opened {plural(self.cases_opened, 'case')}."
