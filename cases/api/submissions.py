"""From request bodies to ledger rows. The rules themselves are in `cases.ledger.tables`."""

from typing import Any

from cases.api.errors import InvalidError
from cases.api.limits import MAX_PROBLEMS_NAMED, MAX_ROWS_IN_A_LIST
from cases.ledger.rows import RowError
from cases.ledger.tables import ALERTS, R, Table
from cases.lifecycle.intake import INLINE_TABLES, Submission

INLINE_BY_NAME = {table.name: table for table in INLINE_TABLES}


def read_submission(body: object) -> Submission:
    if not isinstance(body, dict):
        raise InvalidError({"alert": "must be a JSON object"})
    alert = read_row(ALERTS, {name: value for name, value in body.items() if name not in INLINE_BY_NAME}, "")
    inline = {
        table: read_rows(table, body[name]) for name, table in INLINE_BY_NAME.items() if body.get(name) is not None
    }
    return Submission(alert, inline)


def read_list(body: object, name: str, limit: int) -> list[Any]:
    """A list, given bare or as {name: [...]}."""
    items = body[name] if isinstance(body, dict) and body.keys() == {name} else body
    if not isinstance(items, list):
        raise InvalidError({name: "must be a list, and the only field of its object"})
    if len(items) > limit:
        raise InvalidError({name: f"holds {len(items):,} entries, and the limit is {limit:,}"})
    return items


def read_rows(table: Table[R], body: object) -> list[R]:
    rows, problems = [], dict[str, str]()
    for index, given in enumerate(read_list(body, table.name, MAX_ROWS_IN_A_LIST)):
        try:
            rows.append(read_row(table, given, f"{table.name}[{index}]."))
        except InvalidError as error:
            problems |= error.fields
            if len(problems) >= MAX_PROBLEMS_NAMED:
                break
    if problems:
        raise InvalidError(problems)
    return rows


def read_row(table: Table[R], given: object, path: str) -> R:
    if not isinstance(given, dict):
        raise InvalidError({path.rstrip("."): "must be a JSON object"})
    # A misspelt field would otherwise be lost without a word, and it might be the sanctions flag.
    problems = {name[:100]: f"is not a field of {table.name}" for name in given if name not in table.columns}
    try:
        row = table.clean(given)
    except RowError as error:
        problems |= error.problems
    if problems:
        raise InvalidError({path + name: problem for name, problem in problems.items()})
    return row
