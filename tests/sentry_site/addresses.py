"""One real row of everything that a URL can name, so that a walk of the routes gets past each view's lookup."""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from django.contrib.admin import site
from django.contrib.admindocs.views import simplify_regex
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone

from agents.models import ModelUsage, RuleDraft, SignalPage
from agents.rules.drafts import as_typed
from agents.rules.starters import STARTERS
from cases.accounts.api_keys import create_key
from cases.importing import uploads
from cases.importing.importer import import_paths
from cases.lifecycle.events import EvidenceRead, FindingMade
from cases.log.reading import read, read_kind
from cases.models import Case, Webhook
from cases.webhooks.endpoints import send_test
from evaluation.models import RunCase
from review.actions.notes import add_note
from review.investigations import gathering
from review.models import Notice
from review.requests.actions import ask
from sar.knowledge.documents import install_shipped
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.ledgers import load
from tests.review.cases import judged
from tests.sar import stories
from tests.sar.desk import Desk, sentence_with, set_institution

# Training takes too long for a walk. The learning tests open these pages on a real model.
WITHOUT_A_ROW = "admin/agents/modelversion/"


@dataclass
class Addresses:
    values: dict

    def path(self, route):
        def value(parameter):
            # A parameter's meaning can depend on the part of the route before it.
            before = route.partition(parameter[0])[0]
            narrow = (value for key, value in self.values.items() if f"{before}:{parameter[1]}".endswith(f"/{key}"))
            return str(next(narrow, None) or self.values[parameter[1]])

        return re.sub(r"<(?:\w+:)?(\w+)>", value, simplify_regex(route) if "(?P" in route else f"/{route}")


def fill_product():
    admin = User.objects.create_user("filler", roles=[Role.COMPLIANCE_ADMIN])
    set_institution()
    install_shipped()
    report = Desk(admin, admin).draft(stories.structuring())
    case = Case.objects.get(id=report.case)
    add_note(case_id=case.id, text="", author=admin, file=SimpleUploadedFile("invoice.txt", b"An invoice"))
    attached = read(case.id)[-1]
    colleague = User.objects.create_user("asked", roles=[Role.REVIEWER]).username
    asked = ask(subject=case, asked_of=colleague, question="Why?", due_on=timezone.localdate(), reviewer=admin)
    gathered = gathering.open_investigation(case_ids=[judged(account=case.account).id], investigator=admin)
    gathering.add_note(investigation_id=gathered.id, text="", author=admin, file=SimpleUploadedFile("a.txt", b"A"))
    load(rates=[{"day": "2026-01-01", "currency": "EUR", "to_currency": "USD", "rate": "1.1"}])
    with TemporaryDirectory() as folder:
        path = uploads.write_file(Path(folder), "accounts.csv", [b"id\nimported\n"])
        imported = import_paths([path], actor=admin.actor)
    create_key(name="filler", actor=admin.actor)
    send_test(webhook=Webhook.objects.create(name="filler", topics=[]), actor=admin.actor)
    ModelUsage.objects.create(day=timezone.localdate(), purpose="cases")
    call_command("evaluate", "--cases=4", "--seed=1", verbosity=0)
    draft = RuleDraft.objects.create(author=admin.actor, content=as_typed(STARTERS["surge"]))
    result = RunCase.objects.first()
    rows = {
        f"{model._meta.model_name}/:object_id": row.pk
        for model in site._registry
        if model is not SignalPage
        and (row := model.objects.filter(**({"kind": FindingMade.kind} if model._meta.proxy else {})).first())
    }
    return Addresses(
        {
            **rows,
            "modelversion/:object_id": 1,
            "signalpage/:object_id": "structuring",
            "app_label": "cases",
            "model_name": "apikey",
            "subject_id": case.id,
            "request_id": asked.id,
            "notice_id": Notice.objects.get().id,
            "draft_id": draft.id,
            "hit_id": 1,
            "case_id": case.id,
            "tabs/:name": "network",
            "reasons/:sequence": read_kind(FindingMade, [case.id])[0].sequence,
            "index": 0,
            "ref": read_kind(EvidenceRead, [case.id])[0].payload.evidence.ref,
            "files/:sequence": attached.sequence,
            "investigation_id": gathered.id,
            "attachments/:sequence": read(gathered.id)[-1].sequence,
            "customer_id": case.customer,
            "account_id": case.account,
            "history/:number": imported.number,
            "upload_id": uploads.receive(file=SimpleUploadedFile("a.csv", b"a,b\n1,2\n"), actor=admin.actor).id,
            "report_id": report.id,
            "key": sentence_with(report, "cash").key,
            "steps/:name": "submit",
            "extension": "xml",
            "run_id": result.run_id,
            "result_id": result.id,
            "alert": result.alert,
        }
    )
