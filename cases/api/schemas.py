"""OpenAPI schemas of request bodies, made from the tables that validate them."""

from typing import Any

from cases.api.limits import MAX_ALERTS_IN_A_BATCH, MAX_ROWS_IN_A_LIST
from cases.ledger.tables import ALERTS, Table
from cases.lifecycle.intake import INLINE_TABLES

Schema = dict[str, Any]


def row_schema(table: Table[Any], **more: Schema) -> Schema:
    return {
        "type": "object",
        "title": table.row.__name__.removesuffix("Row"),
        "properties": {name: dict(column.kind.schema) for name, column in table.columns.items()} | more,
        "required": [name for name, column in table.columns.items() if column.required],
        "additionalProperties": False,
    }


def rows_schema(table: Table[Any]) -> Schema:
    return {"type": "array", "items": row_schema(table), "maxItems": MAX_ROWS_IN_A_LIST}


SUBMISSION = row_schema(ALERTS, **{table.name: rows_schema(table) for table in INLINE_TABLES})
BATCH = {
    "type": "object",
    "properties": {"alerts": {"type": "array", "items": SUBMISSION, "maxItems": MAX_ALERTS_IN_A_BATCH}},
    "required": ["alerts"],
}
