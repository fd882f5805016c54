"""The stages of a draft by a language model. Each starts from the rule-based result, which is also its fallback."""

from collections.abc import Sequence
from uuid import UUID

from django.conf import settings
from msgspec.structs import replace

from agents.llm.failures import BROKEN_OFF, Failure
from agents.llm.privacy.parties import learn_parties
from agents.llm.privacy.pseudonyms import Kind, Pseudonyms
from agents.llm.session import Session
from agents.models import Purpose
from cases.lifecycle.findings import Mode
from cases.log.writing import record
from sar.checker import Checker
from sar.checker.proof.queries import RELATIONS
from sar.drafting.analyst import Analysis
from sar.drafting.assisted.rewriting import Rewriter
from sar.drafting.assisted.roles import editor, writer
from sar.drafting.assisted.typologies import weigh_typologies
from sar.knowledge.documents import Guidance
from sar.reports import events
from sentry_site.llm_settings import configured

GUIDANCE_LIMIT = 3000


class Assistant:
    def __init__(self, report_id: UUID, analysis: Analysis) -> None:
        self.analysis = analysis
        self.session = Session(
            endpoint=configured(settings.LANGUAGE_MODEL),
            purpose=Purpose.REPORTS,
            rules=analysis.policy.language_model,
            write=lambda payload, role: record(report_id, payload, actor=f"model:{role}"),
            call_event=events.ModelCalled,
            fallback_event=events.ModelFellBack,
        )
        self.pseudonyms = _pseudonyms(analysis)

    def classify(self, classified: events.Classified) -> events.Classified:
        return weigh_typologies(
            self.session, self.pseudonyms, self.analysis, classified, self._guidance(classified.guidance)
        )

    def write(self, written: events.Written, classified: events.Classified, checker: Checker) -> events.Written:
        done = Rewriter(self.session, self.pseudonyms, checker, writer(self._guidance(classified.guidance))).run(
            written.paragraphs
        )
        if not done.answered:
            return written
        return events.Written(
            paragraphs=done.paragraphs, by_model=done.kept, unverified=len(done.refused), mode=Mode.LANGUAGE_MODEL
        )

    def edit(self, edited: events.Edited, checker: Checker) -> events.Edited:
        done = Rewriter(self.session, self.pseudonyms, checker, editor()).run(edited.paragraphs)
        if not done.answered:
            return edited
        return replace(
            edited,
            paragraphs=done.paragraphs,
            kept=edited.kept + done.kept,
            dropped=(*edited.dropped, *done.refused),
            mode=Mode.LANGUAGE_MODEL,
        )

    def _guidance(self, documents: Sequence[Guidance]) -> str:
        """The typologies' own guidance comes first, so it is the general advice that is cut."""
        text = "\n".join(f"{one.title}: {' '.join(one.body.split())}" for one in documents)
        if len(text) > GUIDANCE_LIMIT:
            text = text[:GUIDANCE_LIMIT].rpartition(" ")[0]
        return "\n".join(map(self.pseudonyms.hide, text.splitlines()))


def assistant_for(report_id: UUID, analysis: Analysis, *, first_attempt: bool) -> Assistant | None:
    """A draft that broke off goes on by the rules alone, so that nothing a model does can cost the report."""
    if not settings.LANGUAGE_MODEL or not analysis.policy.language_model.writes_reports:
        return None
    if first_attempt:
        return Assistant(report_id, analysis)
    record(
        report_id,
        events.ModelFellBack(role="drafting", failure=Failure.INTERRUPTED, detail=BROKEN_OFF),
        actor="model:drafting",
    )
    return None


def _pseudonyms(analysis: Analysis) -> Pseudonyms:
    pseudonyms, alert, rows = Pseudonyms(), analysis.opened.alert, [*analysis.rows, *analysis.scheme.route]
    accounts = {account for row in rows for account in (row.from_account, row.to_account) if account}
    learn_parties(pseudonyms, accounts | {*analysis.result.accounts})
    related = RELATIONS.one(analysis.scope.position, accounts=analysis.result.accounts).rows
    pseudonyms.learn(Kind.NAME, [one.name for one in analysis.parties] + [one.name for one in related])
    pseudonyms.learn(
        Kind.NAME, {name for row in analysis.rows for name in (row.own_name, row.party_name, row.conductor)}
    )
    pseudonyms.learn(Kind.ID, {row.reference for row in analysis.reported})
    pseudonyms.learn(Kind.ADDRESS, {row.branch for row in analysis.reported})
    pseudonyms.learn(Kind.ID, [alert.id, alert.transaction, alert.device, alert.ip, *analysis.scope.references])
    for match in analysis.scope.watchlist_matches or ():
        pseudonyms.learn(Kind.NAME, [match.name, match.listed_as])
        pseudonyms.learn(Kind.ID, [match.citation])
    pseudonyms.learn_memos({row.memo for row in analysis.rows if row.memo})
    return pseudonyms
