import re
from pathlib import Path

import pytest

from sar.checker import Verdict

ALLOWED = {
    "V": {Verdict.VERIFIED},
    "C": {Verdict.CONTRADICTED},
    "U": {Verdict.UNVERIFIED},
    "O": {Verdict.OPINION},
    "X": {Verdict.CONTRADICTED, Verdict.UNVERIFIED},
}
_, *PARTS = re.split(r"^\[(.+)\]$", Path(__file__).with_name("sentences.txt").read_text(), flags=re.MULTILINE)
BEHAVIOURS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_sentences_get_their_verdicts(checker, behaviour, caplog):
    narrative, wrong = [], []
    for line in BEHAVIOURS[behaviour].strip().splitlines():
        expected, text = line.split(" ", 1)
        narrative = [*narrative, text[1:]] if text.startswith(">") else [text]
        check = checker.check_all(narrative)[-1]
        if check.verdict not in ALLOWED[expected]:
            wrong.append(f"{line}\n  {check.verdict}: {[(c.text, c.description, c.found) for c in check.claims]}")
    assert not wrong, "\n".join(wrong)
    assert not caplog.records
