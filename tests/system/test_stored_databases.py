from pathlib import Path

import pytest

from tests.plugins.installation import Installation

FIRST = Path(__file__).parent / "stored/0.1.0.zip"


@pytest.mark.parametrize("backup", sorted({FIRST, *FIRST.parent.glob("*[0-9].zip")}), ids=lambda path: path.stem)
def test_database_of_each_released_version_migrates_and_verifies(backup, tmp_path):
    report = Installation(tmp_path).run("restore", backup).stdout
    assert "The log verifies" in report
    assert "holds no anchor" not in report
