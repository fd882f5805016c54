"""Taking a report through its life cycle in tests."""

from dataclasses import dataclass

import msgspec
from django.utils import timezone

from cases import jobs
from cases.watchlists.loading import load_watchlist
from sar.checker import Verdict
from sar.filing.institution import record_institution
from sar.models import Institution
from sar.reports import actions, revising
from sar.reports.document import read_document
from sar.reports.record import read_report
from sentry_site.models import User
from tests.ledgers import investigate
from tests.sar.stories import INSTITUTION


def set_institution(**changes):
    record_institution(Institution(**INSTITUTION | changes), actor="system:tests")


def watchlist(tmp_path, *names):
    rows = "".join(f"{number},{name},SDGT\n" for number, name in enumerate(names, 7001))
    (tmp_path / "sanctions.csv").write_text(f"id,name,program\n{rows}")
    load_watchlist([tmp_path / "sanctions.csv"], actor="system:tests")


def unsound(found):
    sentences = found.narrative.sentences.values()
    return [one.text for one in sentences if one.check.verdict in (Verdict.UNVERIFIED, Verdict.CONTRADICTED)]


def sentence_with(report, words):
    return next(one for one in read_report(report.id).narrative.sentences.values() if words in one.text)


@dataclass
class Desk:
    officer: User
    approver: User

    def drafted(self, report):
        jobs.run_due_jobs(actions.DRAFT_JOB)
        report.refresh_from_db()
        return report

    def draft(self, alert):
        return self.drafted(actions.start_report(case=investigate(alert)[0], officer=self.officer))

    def rewrite(self, report, words, text, by=None):
        key = sentence_with(report, words).key
        return revising.revise(report_id=report.id, key=key, text=text, officer=by or self.officer)

    def change(self, report, **changes):
        filing = msgspec.structs.replace(read_report(report.id).filing, **changes)
        actions.change_filing(report_id=report.id, filing=filing, officer=self.officer)

    def approve(self, report, by=None):
        report.refresh_from_db()
        if report.status == "draft":
            actions.submit(report_id=report.id, officer=self.officer)
        actions.approve(report_id=report.id, digest=read_document(report).digest, approver=by or self.approver)
        report.refresh_from_db()
        return report

    def file(self, report, bsa_id="31000000000001"):
        self.approve(report)
        actions.mark_filed(report_id=report.id, filed_on=timezone.localdate(), officer=self.officer)
        actions.acknowledge(report_id=report.id, bsa_id=bsa_id, officer=self.officer)
        report.refresh_from_db()
        return report
