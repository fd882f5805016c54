"""What stands between a report and its approval or export, each with the field that mends it."""

from sar.checker.results import Verdict
from sar.filing import attachment
from sar.filing.fincen.batch import build_batch
from sar.filing.fincen.rules import Problem, check_batch
from sar.reports.content import ATTACHED
from sar.reports.document import Document
from sar.reports.rechecking import disagreements
from sar.reports.series import earlier_reports
from sentry_site.presentation.wording import money, plural

LISTED_DAYS = 5
INSTITUTION = "institution."


def problems_of(document: Document, *, quick: bool = False) -> list[Problem]:
    """`quick` is for showing a page. Approval and export check in full."""
    problems = _of_narrative(document) + _of_amount(document)
    if document.institution.files_with_fincen:
        batch = build_batch([document])
        problems += check_batch(batch.xml, batch.fields)
        if document.filing.attach_transactions:
            problems += attachment.problems_of(document, quick=quick)
    if document.record.approval:
        # The content is frozen, and met the rules of its day.
        problems = [one for one in problems if one.field.startswith(INSTITUTION) or one.field == "amount"]
        problems += _of_prior_id(document)
    return list(dict.fromkeys(problems))


def blockers_of(document: Document, problems: list[Problem], *, quick: bool = False) -> list[Problem]:
    """The institution's details hold up the XML, and not the approval: they are the admin's, not the report's."""
    own = [problem for problem in problems if not problem.field.startswith(INSTITUTION)]
    return [*own, *disagreements(document, quick=quick)]


def _of_prior_id(document: Document) -> list[Problem]:
    """An identifier that was corrected after approval is right in the form, and would be wrong in the narrative."""
    if document.record.filed or not document.follows_todays_rules:
        return []
    scope = document.record.scope
    standing = {one.reference for one in earlier_reports(document.report.accounts)}
    given = [one.reference for one in scope.earlier_reports or () if one.reference.isdecimal()]
    return [
        Problem("narrative", f"The narrative gives the BSA ID {old}, which was since corrected. Return it to draft.")
        for old in given
        if old not in standing and old in document.text
    ]


def _of_narrative(document: Document) -> list[Problem]:
    record, problems = document.record, []
    verdicts = [record.standing(key) for key in record.narrative.sentences]
    if not record.narrative.sentences:
        problems.append(Problem("narrative", "The narrative is empty."))
    if ATTACHED in document.text and not document.filing.attach_transactions:
        problems.append(Problem("narrative", "The narrative speaks of an attached file, and the filing has none."))
    if count := verdicts.count(Verdict.CONTRADICTED):
        problems.append(Problem("narrative", f"The ledger contradicts {plural(count, 'sentence')}."))
    if count := verdicts.count(Verdict.UNVERIFIED):
        problems.append(Problem("narrative", f"Reword or attest {plural(count, 'unverified sentence')}."))
    return problems


def _of_amount(document: Document) -> list[Problem]:
    valuation, problems = document.valuation, []
    for currency, days in valuation.missing_days.items():
        more = f" and {plural(len(days) - LISTED_DAYS, 'more day')}" if len(days) > LISTED_DAYS else ""
        problems.append(
            Problem(
                "rates",
                f"{money(valuation.unconverted[currency], currency)} is not in the amount: no rate from {currency} to "
                f"{valuation.currency} is recorded for {', '.join(map(str, days[:LISTED_DAYS]))}{more}.",
            )
        )
    if valuation.currency != document.institution.currency:
        problems.append(Problem("amount", "The reporting currency has changed since approval. Approve it again."))
    return problems
