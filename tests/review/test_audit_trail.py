import json
import subprocess
import sys

import pgtrigger
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cases.accounts.api_keys import ACCESS_STREAM
from cases.log.reading import read
from cases.models import Event
from review.audit.export import export_trail, public_key
from review.audit.verify_trail import TrailError, chains_of, subject_of, verify
from review.investigations import gathering
from review.models import Attachment
from tests.ledgers import escalated_case
from tests.review.cases import decide, judged, kinds

CHANGES = {
    "payload": lambda trail: trail["events"][-1].update(payload=trail["events"][-1]["payload"].replace("ap", "de")),
    "actor": lambda trail: trail["events"][-1].update(actor="user:other"),
    "summary": lambda trail: trail["events"][-1].update(summary="Nothing happened."),
    "gap": lambda trail: trail["events"].pop(1),
    "tail": lambda trail: (trail["events"].pop(), trail.update(head=trail["events"][-1]["hash"])),
}


def test_an_auditor_verifies_the_export_with_the_script_alone(user_with, auditor, browsing, tmp_path):
    case = decide(escalated_case(), user_with("reviewer", name="réviseur"), reason='Said "₹5" \u2028\x7f\t😀')
    client, before = browsing(auditor), kinds(case)
    exported = client.post(f"/cases/{case.id}/trail")
    (tmp_path / "trail.json").write_bytes(exported.content)
    (tmp_path / "verify_trail.py").write_bytes(client.get("/cases/verify_trail.py").content)

    def run(key):
        command = [sys.executable, "-I", "verify_trail.py", "trail.json", key]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert run(public_key()).stdout.startswith(f"Verified {len(before)} events")
    assert "another key" in run("11" * 32).stderr
    assert "transactions_at" in json.dumps(exported.json()["queries"])
    assert (kinds(case), read(ACCESS_STREAM)[-1].actor) == (before, auditor.actor)


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_export_fails(reviewer, change):
    trail = export_trail(decide(judged(), reviewer))
    verify(trail, public_key())
    CHANGES[change](trail)
    with pytest.raises(TrailError):
        verify(trail, public_key())


def test_an_investigations_trail_holds_its_cases_and_what_was_merged_into_it(reviewer, auditor, browsing):
    cases = [escalated_case(), judged()]
    kept, merged = (gathering.open_investigation(case_ids=[case.id], investigator=reviewer) for case in cases)
    gathering.add_note(investigation_id=merged.id, text="Before the merge", author=reviewer)
    gathering.merge(investigation_id=kept.id, other_id=merged.id, investigator=reviewer)
    trail = browsing(auditor).post(f"{kept.get_absolute_url()}/trail").json()
    verify(trail, public_key())
    lengths = {subject_of(chain)[1]: len(chain["events"]) for chain in chains_of(trail)}
    assert lengths == {str(one.id): len(read(one.id)) for one in (kept, merged, *cases)}
    assert "transactions_at" in json.dumps(trail["queries"])
    trail["included"][-1]["events"][0]["actor"] = "user:other"
    with pytest.raises(TrailError, match="Event 1 was changed"):
        verify(trail, public_key())
    trail["included"].pop()
    with pytest.raises(TrailError, match="changed after it was signed"):
        verify(trail, public_key())


def test_a_damaged_log_is_not_signed(auditor, browsing):
    case = judged()
    with pgtrigger.ignore("cases.Event:append_only"):
        Event.objects.filter(stream_id=case.id, sequence=2).update(actor="user:other")
    answer = browsing(auditor).post(f"/cases/{case.id}/trail")
    assert (answer.status_code, "Event 2 was changed" in answer.text) == (409, True)


def test_an_attachment_comes_back_as_a_download_and_only_unchanged(reviewer, browsing):
    case, client, content = judged(), browsing(reviewer), b"<script>alert(1)</script>"
    client.post(f"/cases/{case.id}/notes", {"file": SimpleUploadedFile("reçu.html", content, "text/html")})
    url = f"/cases/{case.id}/files/{len(kinds(case))}"
    answer = client.get(url)
    assert (answer.content, answer["Content-Type"]) == (content, "application/octet-stream")
    assert answer["Content-Disposition"].startswith("attachment")
    with pgtrigger.ignore("review.Attachment:append_only"):
        Attachment.objects.update(content=b"other")
    assert client.get(url).status_code == 409


def test_an_attachment_over_the_limit_is_refused_with_its_note(reviewer, browsing):
    case, file = judged(), SimpleUploadedFile("scan.pdf", bytes(10 * 2**20 + 1))
    answer = browsing(reviewer).post(f"/cases/{case.id}/notes", {"text": "The scan", "file": file})
    assert (answer.status_code, answer.text) == (409, "An attachment may be at most 10 MB.")
    assert kinds(case)[-1] == "case.queued"
