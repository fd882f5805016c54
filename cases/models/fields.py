"""Column types and guards that the ledger and the log share."""

from typing import Any, TypeVar

import pgtrigger
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

# Left open, so that the type checker can tell a nullable column from one that is not.
Set = TypeVar("Set")
Get = TypeVar("Get")


class IdentifierField(models.TextField[Set, Get]):
    """Text that is compared byte by byte, which is exact and makes its indexes quick."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{**kwargs, "db_collation": "C"})


class MoneyField(models.DecimalField[Set, Get]):
    """An exact decimal that keeps the places it came with."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{**kwargs, "max_digits": 38, "decimal_places": 18})

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "numeric"


def append_only() -> list[pgtrigger.Trigger]:
    """For `Meta.triggers`: the database refuses UPDATE, DELETE and TRUNCATE."""
    return [
        pgtrigger.Trigger(
            name="append_only",
            level=pgtrigger.Statement,
            when=pgtrigger.Before,
            operation=pgtrigger.Update | pgtrigger.Delete | pgtrigger.Truncate,
            func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
        )
    ]
