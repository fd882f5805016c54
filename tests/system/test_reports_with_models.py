"""Drafting with a language model and searching by meaning, through the real workers and scheduler."""

from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.models import Case
from sar.models import Excerpt, Report, Status
from sar.reports.actions import start_report
from sar.reports.record import read_report
from sar.search.finding import search
from sar.search.indexing import unembedded
from sentry_site.accounts.roles import Role
from sentry_site.llm_settings import Endpoint
from sentry_site.models import User
from tests.plugins.endpoint import judging
from tests.plugins.installation import small_installation, wait_for
from tests.sar import stories
from tests.sar.desk import set_institution, unsound
from tests.sar.test_model_drafting import reworded, rewording, text_of


def models(asked):
    if "input" in asked:
        vectors = [[float("sweetheart" in text or "met online" in text), 0.1] for text in asked["input"]]
        return {"data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]}
    drafting = any(tool in asked.tools for tool in ("submit_typologies", "submit_changes"))
    return (rewording(write=reworded) if drafting else judging())(asked)


def test_workers_draft_with_the_model_and_embed_guidance_but_no_report(tmp_path, scripted, settings, django_db_blocker):
    scripted.model, settings.EMBEDDING_MODEL = models, Endpoint(scripted.url, "topics", retries=0)
    installation = small_installation(
        tmp_path,
        SENTRYDESK_LLM_BASE_URL=scripted.url,
        SENTRYDESK_LLM_MODEL="scripted-1",
        SENTRYDESK_EMBEDDING_BASE_URL=scripted.url,
        SENTRYDESK_EMBEDDING_MODEL="topics",
    )
    with installation.serving("up", "--port=0") as server, django_db_blocker.unblock():
        assert server.url
        with installation.attached():
            set_institution()
            officer = User.objects.create_user("officer", roles=[Role.REPORT_OFFICER])
            [case] = intake.submit([intake.Submission(ALERTS.clean(stories.structuring()))], actor="system:tests")
            report = start_report(case=Case.objects.get(id=case.id), officer=officer)
            wait_for(lambda: Report.objects.filter(id=report.id, status=Status.DRAFT), what="the draft")
            found = read_report(report.id)
            assert found.drafted_by == "rules and the language model scripted-1"
            assert "amounting to" in text_of(found)
            assert unsound(found) == []

            wait_for(lambda: not unembedded().exists(), what="the guidance to be embedded")
            assert search("sweetheart", user=officer).hits[0].document.title == "Romance scam"
            assert "Dunewick" in text_of(found)
            assert search("Dunewick", user=officer).hits[0].excerpt.report == report
            assert not Excerpt.objects.filter(report=report, meaning__isnull=False).exists()
    assert "Marín" not in scripted.everything_sent
