from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from uuid import uuid4

import django
import msgspec
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone
from tqdm import tqdm

from cases.importing.importer import import_paths
from cases.importing.problems import ImportRefused
from cases.ledger.rows import AlertRow, Role
from cases.lifecycle.intake import case_id
from cases.log.writing import Entry, append
from cases.models import Alert, Case
from sar.drafting.pipeline import ACTOR, draft
from sar.filing.pdf import as_html, typeset
from sar.models import Kind
from sar.reports import events
from sar.reports.deadlines import earliest_due_date
from sar.reports.document import document_of
from sar.reports.record import ReportRecord, read_report
from sentry_site.runtime.scratch import scratch_database


class Command(BaseCommand):
    help = "Drafts a report on each alert of a dataset folder, in a scratch database. Writes ALERT.json and ALERT.pdf."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
        parser.add_argument("--no-pdf", action="store_true", help="write only the JSON, which is several times quicker")

    def handle(self, *, folder: Path, out: Path, no_pdf: bool, **options: Any) -> None:
        failures, pdfs = [], {}
        # Typesetting takes several times as long as drafting, and needs no database, so other processes do it.
        typesetters = ProcessPoolExecutor(settings.CORES, get_context("spawn"), django.setup)
        try:
            out.mkdir(parents=True, exist_ok=True)
            with scratch_database():
                alerts = alerts_of(folder)
                for alert in tqdm(alerts, unit=" drafts", disable=None):
                    found = draft_on(alert)
                    if failed := found.latest(events.DraftingFailed):
                        failures.append(f"{alert.id}: {failed.payload.cause}")
                        continue
                    # An alert's id is anyone's text, and must not be able to name another folder.
                    name = alert.id.replace("%", "%25").replace("/", "%2F")
                    (out / f"{name}.json").write_bytes(as_json(found))
                    if not no_pdf:
                        pdfs[out / f"{name}.pdf"] = typesetters.submit(typeset, as_html(document_of(found)))
            for path in tqdm(list(pdfs), unit=" PDFs", disable=no_pdf or None):
                path.write_bytes(pdfs.pop(path).result())
        except (ImportRefused, OSError) as error:
            raise CommandError(str(error)) from error
        finally:
            typesetters.shutdown(cancel_futures=True)
        self.stdout.write(f"Drafted {len(alerts) - len(failures):,} of {len(alerts):,} reports into {out}")
        if failures:
            raise CommandError("\n".join(failures))


def alerts_of(folder: Path) -> list[AlertRow]:
    import_paths([folder], actor=ACTOR, open_cases=False, history=True)
    alerts = [AlertRow(**row) for row in Alert.objects.order_by("id").values(*AlertRow.__struct_fields__)]
    if not alerts:
        raise CommandError(f"{folder} has no alerts to draft on.")
    return alerts


def draft_on(alert: AlertRow) -> ReportRecord:
    """Runs the very job that a worker runs, with no case behind it."""
    case, report_id, today = Case(id=case_id(alert.id)), uuid4(), timezone.localdate()
    opened = events.Opened(
        case=case.id,
        case_reference=case.reference,
        alert=alert,
        name=alert.account,
        report_kind=Kind.INITIAL,
        detected_on=today,
        due_on=earliest_due_date(today),
    )
    append([Entry(report_id, opened, ACTOR), Entry(report_id, events.DraftRequested(), ACTOR)])
    draft(report_id)
    return read_report(report_id)


def as_json(found: ReportRecord) -> bytes:
    sentences = [
        {"text": one.text, "verdict": one.check.verdict, "transactions": one.check.transactions}
        for one in found.narrative.sentences.values()
    ]
    typologies = found.get(events.Classified).typologies
    parties = [one for one in found.get(events.Analysed).parties if one.role is Role.SUBJECT]
    # As the ledger spells them, which the form's four fields may not.
    subjects = [
        next(
            (party.name or party.accounts[0] for party in parties if one.is_known_as(party.name, party.accounts)),
            one.name,
        )
        for one in found.filing.subjects
    ]
    result = {
        "sentences": sentences,
        "activity_codes": found.filing.codes,
        "typologies": typologies,
        "subjects": subjects,
        "victims": found.filing.victims,
    }
    return msgspec.json.format(msgspec.json.encode(result)) + b"\n"
