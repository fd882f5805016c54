"""Random claims that range over rows, on random ledgers, in many wordings, against an oracle that shares no code."""

import random
from collections import Counter
from datetime import date, timedelta
from itertools import product

import pytest

from cases.evidence.rerun import rerun
from cases.ledger.loading import current_position
from sar.checker import Checker, Scope, Verdict
from tests.ledgers import load, payment

ACCOUNTS = {"checking": "4400112201", "savings": "4400112202"}
PARTIES = {"Alder Mills LLC": "Panama", "Birch Freight Ltd": "Malta"}
PERIOD = (date(2026, 2, 1), date(2026, 3, 31))
# The noun, the participle and the preposition for the holder's account.
KINDS = {
    ("cash", "in"): ("cash deposit", "made", "into"),
    ("cash", "out"): ("cash withdrawal", "made", "from"),
    ("wire", "out"): ("outgoing wire", "sent", "from"),
    ("wire", "in"): ("incoming wire", "received", "into"),
}
WORDINGS = {
    "all": [
        "All {noun}s were {verb} {said}.",
        "Every {noun} was {verb} {said}.",
        "Each of the {noun}s was {verb} {said}.",
        "The {noun}s were all {verb} {said}.",
        "The {noun}s were {verb} {said}.",
        "{noun}s were {verb} only {said}.",
        "{noun}s were {verb} exclusively {said}.",
        "{noun}s were {verb} {said} only.",
        "The customer's {noun}s were always {verb} {said}.",
        "The customer had {size} {noun}s, all {said}.",
        "All {size} {noun}s were {verb} {said}.",
    ],
    "most": [
        "Most {noun}s were {verb} {said}.",
        "The majority of the {noun}s were {verb} {said}.",
        "The {noun}s were mostly {verb} {said}.",
    ],
    "none": [
        "No {noun}s were {verb} {said}.",
        "The customer has no history of {noun}s {said}.",
        "The member never had any {noun}s {said}.",
    ],
    "two": ["Two of the {noun}s were {verb} {said}.", "Of the {size} {noun}s, two were {verb} {said}."],
    "largest": ["The largest {noun} was {verb} {said}.", "The biggest of the {noun}s was {verb} {said}."],
    "smallest": ["The smallest {noun} was {verb} {said}.", "The customer's smallest {noun} was {verb} {said}."],
    "first": ["The first {noun} was {verb} {said}.", "The earliest {noun} was {verb} {said} and was for {amount}."],
    "last": ["The last {noun} was {verb} {said}.", "The most recent {noun} was {verb} {said} and was for {amount}."],
    "only": ["The only {noun} was {verb} {said}.", "The customer had just one {noun}, which was {verb} {said}."],
}


def random_ledger(rng):
    days = iter(rng.sample(range(90), 40))
    amounts = iter(rng.sample(range(1000, 9000), 40))
    for channel, way in KINDS:
        lean = rng.choice([0.03, 0.5, 0.97])
        for _ in range(rng.choice([1, 2, 3, 5])):
            yield {
                "channel": channel,
                "way": way,
                "day": date(2026, 1, 15) + timedelta(next(days) * 75 // 90),
                "amount": next(amounts),
                "account": list(ACCOUNTS)[rng.random() < lean],
                "party": list(PARTIES)[rng.random() < lean] if channel == "wire" else None,
                "stayed": rng.random() < 0.9,
            }


def store(rows):
    ids = {name: f"90000{n}" for n, name in enumerate(PARTIES)}
    payments = []
    for n, row in enumerate(rows):
        ends = (ACCOUNTS[row["account"]], ids.get(row["party"]))[:: 1 if row["way"] == "out" else -1]
        payments.append(payment(*ends, row["amount"], f"{row['day']}T10:{n:02}:00Z", row["channel"], id=f"t{n}"))
        if not row["stayed"]:
            undone = payment(*ends[::-1], row["amount"], f"{row['day']}T20:00:00Z", row["channel"], reverses=f"t{n}")
            payments.append(undone)
    load(
        customers=[{"id": "C", "name": "Ida Voss", "kind": "person"}],
        accounts=[{"id": number, "customer": "C", "kind": kind} for kind, number in ACCOUNTS.items()]
        + [
            {"id": ids[name], "holder": name, "country": {"Panama": "PA", "Malta": "MT"}[PARTIES[name]]} for name in ids
        ],
        transactions=payments,
    )


def comments(channel, way):
    """What can be said of a row, and how to tell whether it is so."""
    own, other = KINDS[channel, way][2], {"in": "from", "out": "to"}[way]
    for kind, number in ACCOUNTS.items():
        for words in (f"the {kind} account", f"account {number}"):
            yield f"{own} {words}", lambda row, kind=kind: row["account"] == kind
    for month, name in ((2, "February"), (3, "March")):
        yield f"in {name} 2026", lambda row, month=month: row["day"].month == month
    for party, country in PARTIES.items() if channel == "wire" else ():
        for words in (party, country):
            yield f"{other} {words}", lambda row, party=party: row["party"] == party


def oracle(claim, rows, fits):
    hits = [row for row in rows if fits(row)]
    by_amount, by_day = (sorted(rows, key=lambda row: row[key]) for key in ("amount", "day"))
    picks = {"largest": by_amount[-1:], "smallest": by_amount[:1], "first": by_day[:1], "last": by_day[-1:]}
    if claim in picks:
        return any(map(fits, picks[claim]))
    return {
        "all": bool(rows) and hits == rows,
        "most": 2 * len(hits) > len(rows),
        "none": not hits,
        "two": len(hits) == 2,
        "only": len(rows) == len(hits) == 1,
    }[claim]


@pytest.mark.parametrize("seed", range(4))
def test_a_claim_is_verified_only_where_the_oracle_says_that_it_is_true(db, seed, caplog):
    rng = random.Random(seed)
    ledger = list(random_ledger(rng))
    store(ledger)
    # One scope is that of `check_claims`. The other is a report's, whose review period leaves out January.
    period = PERIOD if seed % 2 else None
    main = None if period else ACCOUNTS["checking"]
    checker = Checker(
        Scope(accounts=tuple(ACCOUNTS.values()), position=current_position(), period=period, main_account=main)
    )
    seen, records = Counter(), {}
    for (channel, way), claim in product(KINDS, WORDINGS):
        ever = [row for row in ledger if (row["channel"], row["way"]) == (channel, way) and row["stayed"]]
        reviewed = [row for row in ever if not period or row["day"] >= period[0]]
        for (said, fits), wording in product(comments(channel, way), WORDINGS[claim]):
            if rng.random() < 0.7:
                continue
            # What the documentation says that such words cover.
            rows = ever if claim in ("none", "first", "last") or "The only" in wording else reviewed
            fitting = [row for row in rows if fits(row)] or rows or ledger
            amount = (min if claim == "first" else max)(fitting, key=lambda row: row["day"])["amount"]
            noun, verb, _ = KINDS[channel, way]
            text = wording.format(noun=noun, verb=verb, said=said, size=len(rows), amount=f"${amount:,}")
            check, truth = checker.check(text[0].upper() + text[1:]), oracle(claim, rows, fits)
            assert check.verdict is not (Verdict.CONTRADICTED if truth else Verdict.VERIFIED), (text, checker.trace)
            seen[truth, check.verdict] += 1
            for one in check.claims:
                assert set(one.transactions) <= {row for record in one.evidence for row in record.row_ids}
                records |= {record.ref: record for record in one.evidence}
    assert seen[True, Verdict.VERIFIED] > 9 * seen[True, Verdict.UNVERIFIED] > -1
    assert seen[False, Verdict.CONTRADICTED] > seen[False, Verdict.UNVERIFIED]
    assert all(rerun(record).reproduced for record in list(records.values())[:10])
    assert not caplog.records
