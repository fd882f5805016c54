"""A case that a person opens. Its alert names a source other than monitoring, so it is never closed automatically."""

from collections.abc import Sequence
from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.db import models, transaction
from django.utils import timezone

from cases.ledger.cards import mask_cards
from cases.ledger.loading import current_position
from cases.ledger.rows import AlertRow
from cases.lifecycle import intake
from cases.lifecycle.events import CaseOpened
from cases.log.reading import read_kind
from cases.log.writing import lock_streams
from review.actions.guards import ReviewError, written
from review.actions.notes import add_note
from review.casework.activity import TRANSACTION
from review.investigations.parties import holders_of
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

MOST_FILES = 10


class Origin(models.TextChoices):
    REFERRAL = "referral", "Referral from a colleague"
    CUSTOMER_REPORT = "customer_report", "Customer's report"
    LEGAL_PROCESS = "legal_process", "Legal process"
    HUNCH = "hunch", "Investigator's own suspicion"

    @property
    def source(self) -> str:
        return Origin.REFERRAL.value if self is Origin.HUNCH else self.value


@transaction.atomic
def open_case(
    *,
    token: UUID,
    origin: Origin,
    account: str,
    text: str,
    reviewer: User,
    transaction_id: str = "",
    files: "Sequence[UploadedFile[bytes]]" = (),
) -> UUID:
    """`token` is the form's own, so that a form which is sent twice opens one case."""
    require(reviewer, Permission.DECIDE_CASES)
    position, account = current_position(), mask_cards(account.strip())
    holder = holders_of([account], position)[account]
    if not holder.known:
        raise ReviewError(f"The ledger has no account {account}.")
    if transaction_id:
        _require_theirs(transaction_id, holder.accounts or [account], position)
    if len(files) > MOST_FILES:
        raise ReviewError(f"Attach at most {MOST_FILES} files now, and the rest on the case.")
    alert = AlertRow(
        id=f"manual-{token.hex}",
        raised_at=timezone.now(),
        account=account,
        transaction=transaction_id or None,
        rule=str(origin.label),
        source=origin.source,
        note=written(text, "description"),
    )
    case_id = intake.case_id(alert.id)
    lock_streams({case_id: "case"})
    if opened := read_kind(CaseOpened, [case_id]):
        first = opened[0].payload.alert
        if (first.account, first.note) != (alert.account, alert.note):
            raise ReviewError("This form has already opened another case. Reload the page to open a second.")
        return case_id
    [result] = intake.submit([intake.Submission(alert)], actor=reviewer.actor)
    if isinstance(result, intake.Refused):
        raise ReviewError(f"The alert was refused: its {result.field} {result.problem}.")
    for file in files:
        add_note(case_id=case_id, text="", file=file, author=reviewer)
    return case_id


def _require_theirs(transaction_id: str, accounts: list[str], position: int) -> None:
    rows = TRANSACTION.one(position, id=transaction_id).rows
    if not any(account in accounts for row in rows for account in (row.from_account, row.to_account)):
        raise ReviewError(f"This customer has no transaction {transaction_id}.")
