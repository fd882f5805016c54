import csv
import io
from types import SimpleNamespace

import pytest
from django.core.management import call_command

from cases.importing.importer import import_paths
from cases.importing.options import Options
from cases.ledger.loading import current_position
from sentry_site.db import sql


@pytest.fixture
def file(tmp_path):
    def write(content, name="export.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def store(file):
    """Imports some text, or a file. Keywords that are no flags of the import are its options."""

    def run(content, name="export.csv", **given):
        flags = {flag: given.pop(flag) for flag in ("skip_bad_rows", "correct", "again") if flag in given}
        path = file(content, name) if isinstance(content, str | bytes) else content
        result = import_paths([path], actor="system:tests", options=Options(**given), **flags)
        [one] = result.files
        assert one.read + one.further_rows == one.held + one.skipped + one.not_data
        return result

    return run


@pytest.fixture
def ledger():
    """Some columns of a table's rows, as they stand now or at a position."""

    def select(columns, table="transactions", at=None):
        rows = sql.execute(f"SELECT {columns} FROM {table}_at(%s) ORDER BY {columns}", [at or current_position()])
        return [row if len(row) > 1 else row[0] for row in rows]

    return select


@pytest.fixture
def preview(file):
    """The command's preview of a file or of some text. `flows` has each row's day, parties, amount and currency."""

    def run(content, *options, name="export.csv"):
        path = file(content, name) if isinstance(content, str | bytes) else content
        out, err = io.StringIO(), io.StringIO()
        call_command("import_data", "--preview", path, *options, stdout=out, stderr=err)
        rows = list(csv.DictReader(io.StringIO(out.getvalue())))
        flows = [
            (row["occurred_at"][:10], row["from_account"], row["to_account"], row["amount"], row["currency"])
            for row in rows
            if "occurred_at" in row
        ]
        return SimpleNamespace(rows=rows, flows=flows, text=out.getvalue(), notes=err.getvalue())

    return run
