"""What a user can tell the importer about a file, when the file does not say it itself."""

from typing import Literal

import msgspec

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]


class Options(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Each field is an option of `import_data` and a control on the upload page."""

    table: str | None = None
    columns: dict[str, str] = {}
    """The field that each header feeds, where recognition is not enough. An empty field leaves the column out."""
    account: str | None = None
    currency: str | None = None
    timezone: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    positive: Literal["in", "out"] | None = None
    negative: Literal["reversal", "unsigned"] | None = None
    encoding: str | None = None
    sheet: str | None = None
    channels: dict[str, str] = {}
    """The channel of each of the bank's type codes, where recognition is not enough."""
    own: str | None = None
    """Which accounts are the bank's own: all, senders, receivers, none, or those at the bank with this code."""
    fees: Literal["added", "included"] | None = None
    keep_columns: bool = False
    include: tuple[int, ...] = ()
    """Lines to import that would be left out or questioned."""

    def over(self, saved: "Options") -> "Options":
        """These options, with a saved mapping filling what they leave open."""
        given = msgspec.to_builtins(self)
        given |= {"columns": saved.columns | self.columns, "channels": saved.channels | self.channels}
        return msgspec.structs.replace(saved, **given)
