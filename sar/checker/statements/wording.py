"""How a statement words what the ledger holds."""

from collections.abc import Collection, Sequence
from datetime import date

from sar.checker.proof.rows import ANY_STATUS, Row, Rows, totals
from sentry_site.presentation.wording import country_name, listed, money

SMALL_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
# By channel: what a row is called when it comes in, when it goes out, and where rows do both.
NOUNS: dict[str | None, tuple[str, str, str]] = {
    "cash": ("cash deposit", "cash withdrawal", "cash transaction"),
    "wire": ("incoming wire", "outgoing wire", "wire"),
    "ach": ("ACH credit", "ACH debit", "ACH transfer"),
    "p2p": ("incoming peer-to-peer transfer", "outgoing peer-to-peer transfer", "peer-to-peer transfer"),
    "check": ("check deposit", "check payment", "check"),
    "crypto": ("incoming cryptocurrency transfer", "outgoing cryptocurrency transfer", "cryptocurrency transfer"),
    "card": ("card credit", "card payment", "card transaction"),
}
SHORT_NAMES = {"HK": "Hong Kong", "MO": "Macao", "MM": "Myanmar"}
WITH_ARTICLE = frozenset({"AE", "BS", "DO", "GB", "KY", "MH", "MV", "NL", "PH", "SC", "US", "VG"})
FILTER_WORDS = {
    "counterparties": "{toward} account", "parties": "{toward}", "banks": "{toward} accounts at", "currencies": "in",
    "memos": "with the memo", "branches": "at branch", "conductors": "conducted by", "references": "with the reference",
}  # fmt: skip
BOUNDS = ("at_least", "more_than", "at_most", "less_than")


def number(count: int) -> str:
    return SMALL_NUMBERS[count] if count < len(SMALL_NUMBERS) else f"{count:,}"


def day(value: date, *, day_first: bool, year: bool = True) -> str:
    if day_first:
        return f"{value.day} {value:%B}" + (f" {value.year}" if year else "")
    return f"{value:%B} {value.day}" + (f", {value.year}" if year else "")


def span(first: date, last: date, words: tuple[str, str], *, day_first: bool) -> str:
    if first == last:
        return f"on {day(first, day_first=day_first)}"
    two_years = first.year != last.year
    start = day(first, day_first=day_first, year=two_years) + ("," if two_years and not day_first else "")
    return f"{words[0]} {start} {words[1]} {day(last, day_first=day_first)}"


def country(code: str) -> str:
    name = SHORT_NAMES.get(code) or country_name(code).replace("&", "and")
    return f"the {name}" if code in WITH_ARTICLE else name


def sums(rows: Collection[Row]) -> str:
    return listed([money(total, currency) for currency, total in totals(rows).items()])


def series(items: Sequence[str]) -> str:
    """Semicolons part the items where they hold commas of their own, as dates do."""
    if len(items) > 2 and any(", " in item for item in items):
        return "; ".join([*items[:-1], f"and {items[-1]}"])
    return listed(items)


def noun(rows: Rows, *, many: bool = True) -> str:
    """What the filter's direction, channel and status call a row."""
    channel = rows.channels[0] if rows.channels and len(rows.channels) == 1 else None
    name = NOUNS.get(channel, ("credit", "debit", "transaction"))[{"in": 0, "out": 1, None: 2}[rows.direction]]
    if rows.channels and channel not in NOUNS:
        name = f"{' or '.join(rows.channels).replace('ach', 'ACH').replace('p2p', 'peer-to-peer')} {name}"
    status = {"completed": "", ANY_STATUS: "attempted ", "reversal": "reversing "}.get(rows.status, f"{rows.status} ")
    return status + name + ("s" if many else "")


def noun_of(row: Row) -> str:
    channels = (row.channel,) if row.channel in NOUNS else None
    return noun(Rows(direction=row.direction, status=row.status, channels=channels), many=False)  # type: ignore[arg-type]


def conditions(rows: Rows) -> list[str]:
    """What the filter asks beyond its noun, its days and its picks."""
    toward = {"in": "from", "out": "to", None: "with"}[rows.direction]
    currency = rows.currencies[0] if rows.currencies and len(rows.currencies) == 1 else ""
    bounds = [
        f"{name.replace('_', ' ')} {money(value, currency).strip()}"
        for name in BOUNDS
        if (value := getattr(rows, name)) is not None
    ]
    words = [f"of {' and '.join(bounds)}"] if bounds else []
    for name, lead in FILTER_WORDS.items():
        if (values := getattr(rows, name)) and not (name == "currencies" and bounds and currency):
            words.append(f"{lead.format(toward=toward)} {' or '.join(values)}")
    if rows.countries:
        words.append(f"{toward} {' or '.join(map(country, rows.countries))}")
    if rows.external is not None:
        words.append(f"({'not counting' if rows.external else 'only'} moves between the holder's own accounts)")
    return words


def describe(rows: Rows) -> str:
    """The whole filter in plain words."""
    words = [f"the {rows.pick} of the" if rows.pick else "the", noun(rows), *conditions(rows)]
    if rows.ids is not None:
        words.append(f"among {len(rows.ids):,} picked")
    if rows.accounts:
        words.append(f"on account {' or '.join(rows.accounts)}")
    if rows.days:
        words.append(span(*rows.days, ("from", "through"), day_first=False))
    return " ".join(words)
