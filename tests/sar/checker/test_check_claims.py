import io
import json

import pytest
from django.core.management import CommandError, call_command


def check_claims(folder, sentences, **options):
    call_command("check_claims", folder, sentences, **options, stdout=(out := io.StringIO()))
    return [json.loads(line) for line in out.getvalue().splitlines()]


@pytest.mark.django_db
def test_each_line_gets_a_verdict_in_order(tmp_path):
    (folder := tmp_path / "data").mkdir()
    (folder / "transactions.csv").write_text(
        "id,occurred_at,to_account,amount,currency,channel\nT1,2026-03-02T10:00:00Z,007,9400,USD,cash\n"
    )
    lines = [("007", "$9,400 was deposited."), ("007", "$9,500 was deposited."), ("unknown", "No cash was deposited.")]
    (file := tmp_path / "lines.jsonl").write_text(
        "".join(json.dumps({"account": a, "text": t}) + "\n" for a, t in lines)
    )
    results = check_claims(folder, file, trace=True)
    assert any(step.startswith("reading (usual): The total of") for step in results[0]["trace"])
    assert [result["verdict"] for result in results] == ["verified", "contradicted", "unverified"]
    assert results[0]["claims"][0]["transactions"] == ["T1"]


def test_a_bad_line_is_named(tmp_path):
    (file := tmp_path / "lines.jsonl").write_text('{"account": "1", "text": "Fine."}\n{"account": "1"}\n')
    with pytest.raises(CommandError, match=r"line 2.*text"):
        check_claims(tmp_path, file)


@pytest.mark.django_db
def test_reference_sentences_meet_the_targets(reference_dir):
    file = reference_dir / "data/claims.jsonl"
    verdicts = {True: [], False: []}
    for line, result in zip(file.read_text().splitlines(), check_claims(file.with_name("aml"), file), strict=True):
        verdicts[json.loads(line)["truth"]].append(result["verdict"])
    true, false = verdicts[True], verdicts[False]
    assert set(false) <= {"contradicted", "unverified"}
    assert false.count("contradicted") >= 0.7 * len(false)
    assert true.count("verified") >= 0.9 * len(true)
    assert true.count("contradicted") <= 0.01 * len(true)
