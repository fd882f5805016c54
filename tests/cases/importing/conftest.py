import csv
import io
from types import SimpleNamespace

import pytest
from django.core.management import call_command


@pytest.fixture
def file(tmp_path):
    def write(content, name="export.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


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
        return SimpleNamespace(rows=rows, flows=flows, notes=err.getvalue())

    return run
