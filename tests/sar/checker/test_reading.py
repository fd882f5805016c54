import re
from datetime import date
from pathlib import Path

from cases.importing.importer import import_paths
from cases.ledger.loading import current_position
from sar.checker import Checker, Party, Scope, Verdict
from sar.checker.phrases import lists, parser
from tests.ledgers import load, payment

HERE = Path(__file__).parent
ALLOWED = {
    "V": {Verdict.VERIFIED},
    "C": {Verdict.CONTRADICTED},
    "U": {Verdict.UNVERIFIED},
    "O": {Verdict.OPINION},
    "T": {Verdict.VERIFIED, Verdict.UNVERIFIED},
    "X": {Verdict.CONTRADICTED, Verdict.UNVERIFIED},
}
VICTIM, MULE = ("3300104471", "3300104488"), ("3300209035",)
OF_AN_INVESTIGATION = """
V The victim sent the subject $4,300 by Zelle.
C The subject sent the victim $4,300 by Zelle.
V The subject, Terrence Okafor, sent $6,900 to Coinvault Inc on March 13.
V Okafor received six Zelle payments totaling $8,825.
V >He then withdrew $800 at an ATM.
V All of Okafor's crypto transfers went to Coinvault.
X All of Okafor's Zelle credits came from the victim.
X Okafor received only two Zelle payments.
C Okafor made no cash withdrawals.
V Okafor is a delivery driver.
X The victim is a delivery driver.
V The victim withdrew $40 at branch 12.
V The victim sent two wires March 5–March 19.
V The victim has no history of cash deposits in 2026.
C The victim has no history of cash deposits.
V A third party deposited $40 in cash on June 2, 2025.
V All cash deposits in 2025 were made by third parties.
V Third-party cash deposits totaled $40 in 2025.
X A third party withdrew $40 in cash on June 3, 2025.
U The victim's first cash transaction was on March 23.
"""


def sections(name):
    _, *parts = re.split(r"^\[(.+)\]$", (HERE / name).read_text(), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def misread(checker, lines, fired):
    narrative = []
    for line in lines.strip().splitlines():
        expected, text = line.split(" ", 1)
        narrative = [*narrative, text[1:]] if text.startswith(">") else [text]
        check = checker.check_all(narrative)[-1]
        fired.update(step.removeprefix("pattern: ") for step in checker.trace)
        if check.verdict not in ALLOWED[expected]:
            yield f"{line}\n  {check.verdict}: {[(c.text, c.description, c.found) for c in check.claims]}"


def test_sentences_get_their_verdicts_and_every_pattern_is_needed_for_one(checker, caplog):
    fired = set()
    wrong = [one for lines in sections("sentences.txt").values() for one in misread(checker, lines, fired)]
    import_paths([HERE / "credit_union"], actor="system:tests", open_cases=False)
    for heading, lines in sections("everyday.txt").items():
        wrong += misread(Checker(Scope.around(heading.split()[-1], position=current_position())), lines, fired)

    before_the_review = [
        payment(None, VICTIM[0], 40, "2025-06-02T12:00:00Z", "cash", conductor="Ned Ames"),
        payment(VICTIM[0], None, 40, "2025-06-03T12:00:00Z", "cash", branch="12"),
    ]
    load(transactions=before_the_review)
    parties = (
        Party(name="Dolores Whitaker", accounts=VICTIM, role="victim"),
        Party(name="Terrence Okafor", accounts=MULE, role="subject"),
    )
    period = (date(2026, 1, 1), date(2026, 4, 30))
    scope = Scope(accounts=VICTIM, position=current_position(), period=period, parties=parties)
    wrong += misread(Checker(scope), OF_AN_INVESTIGATION, fired)

    assert not wrong, "\n".join(wrong)
    assert not caplog.records
    patterns = [rule.pattern for grammar in (*parser.GRAMMARS, lists.grammar) for rule in grammar.rules]
    assert not (unused := [one for one in patterns if one not in fired]), "\n".join(unused)


def test_a_branch_is_read_from_the_memos_only_where_every_one_names_it(db):
    memos = ["Cash deposit - Main Street branch", "Cash deposit - Main Street branch", "Deposit - Eastgate branch"]
    for account, last in (("1000000001", "ATM deposit"), ("1000000002", "Cash deposit")):
        load(transactions=[payment(None, account, 900, "2026-03-02T12:00:00Z", "cash", memo=m) for m in (*memos, last)])
    known, in_part = (Checker(Scope.around(one, position=current_position())) for one in ("1000000001", "1000000002"))
    counted = "Two cash deposits were made at the Main Street branch."
    assert known.check(counted).verdict is Verdict.VERIFIED
    assert known.check("All cash deposits were made at the Main Street branch.").verdict is Verdict.UNVERIFIED
    assert in_part.check(counted).verdict is Verdict.UNVERIFIED


def test_consecutive_months_go_by_the_calendar(db):
    days = {"1000000003": ("01-31", "03-01"), "1000000004": ("01-01", "02-28")}
    load(transactions=[payment(None, one, 900, f"2026-{day}T12:00:00Z", "cash") for one in days for day in days[one]])
    checkers = (Checker(Scope.around(one, position=current_position())) for one in days)
    verdicts = [one.check("Cash was deposited in two consecutive months.").verdict for one in checkers]
    assert [verdict is Verdict.VERIFIED for verdict in verdicts] == [False, True]
