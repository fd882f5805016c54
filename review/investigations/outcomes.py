"""What an investigation's decision teaches beyond its alerts: whose accounts are subjects', and what victims lost."""

from collections.abc import Collection, Sequence
from datetime import datetime

from cases.ledger.rows import OutcomeRow, Role
from cases.log.payloads import Recorded
from cases.models import Outcome
from review.casework.activity import Entry
from review.investigations.events import Decided, Party
from review.investigations.parties import by_account


def subject_accounts(parties: Sequence[Party]) -> list[str]:
    return [account for party in parties if party.role is Role.SUBJECT for account in party.accounts]


def losses(parties: Sequence[Party], entries: Sequence[Entry]) -> list[str]:
    """The victims' payments to subjects, and the cash taken from them."""
    roles = {account: party.role for account, party in by_account(parties).items()}
    return [
        entry.id
        for entry in entries
        if roles.get(entry.from_account) is Role.VICTIM
        and (entry.to_account is None or roles.get(entry.to_account) is Role.SUBJECT)
    ]


def outcomes_of(
    decided: Recorded[Decided], earlier: Sequence[Recorded[Decided]], *, alerted: Collection[str | None]
) -> list[OutcomeRow]:
    """Also takes back what the decision before had marked and this one does not, unless something else marks it.

    An `alerted` transaction has just had its outcome through its alert, which is not to be taken back.
    """
    now, before = decided.payload, earlier[-1].payload if earlier else decided.payload
    ours = [event.at for event in earlier]

    def outcome(label: str, role: Role | None = None, **about: str) -> OutcomeRow:
        typology = now.typology if role else None
        return OutcomeRow(
            known_at=decided.at, label=label, role=role, typology=typology, note=now.reason, source="review", **about
        )

    cleared_accounts = _marked_only_at(ours, "account", {*before.subject_accounts} - {*now.subject_accounts})
    cleared_losses = _marked_only_at(ours, "transaction", {*before.losses} - {*now.losses})
    return [
        *(outcome("fraud", Role.SUBJECT, account=account) for account in now.subject_accounts),
        *(outcome("fraud", Role.VICTIM, transaction=loss) for loss in now.losses),
        *(outcome("legitimate", account=account) for account in cleared_accounts),
        *(outcome("legitimate", transaction=loss) for loss in cleared_losses if loss not in alerted),
    ]


def _marked_only_at(times: Sequence[datetime], column: str, ids: set[str]) -> list[str]:
    if not ids:
        return []
    others = Outcome.objects.filter(label="fraud", **{f"{column}__in": ids}).exclude(known_at__in=times)
    return sorted(ids - set(others.values_list(column, flat=True)))
