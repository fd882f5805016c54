"""What every review action checks first."""

from collections.abc import Collection
from uuid import UUID

from cases.ledger.cards import mask_cards
from cases.lifecycle.events import ActivityJoined
from cases.log.writing import lock_streams
from cases.models import Case, Event, Status
from review.models import OPEN_NEEDS, Membership, Need, QueueItem
from review.queue.selectors import open_to
from sentry_site.models import User

TEXT_LIMIT = 2_000


class ReviewError(ValueError):
    """The action is refused, and nothing was changed. The message tells the reviewer why."""


def lock_cases(ids: Collection[UUID]) -> list[Case]:
    """The cases as they stand once nobody else can change them. Call it in a transaction."""
    lock_streams(dict.fromkeys(ids, "case"))
    cases = list(Case.objects.filter(id__in=ids).select_related("item").order_by("id"))
    if not cases or len(cases) < len(set(ids)):
        raise ReviewError("There is no such case.")
    return cases


def item_of(case: Case) -> QueueItem | None:
    return getattr(case, "item", None)


def is_waiting(case: Case) -> bool:
    """Whether a person has yet to decide the case, or to confirm the decision."""
    item = item_of(case)
    return item is not None and item.need in OPEN_NEEDS


def waiting_item(case: Case, need: Need | None = None) -> QueueItem:
    """The case's place in the queue, which must be for this need if one is named."""
    item = item_of(case)
    if item and need in (None, item.need):
        return item
    if case.status == Status.PENDING:
        raise ReviewError(f"{case} is still being analysed.")
    if item and item.need in OPEN_NEEDS:
        raise ReviewError(f"{case} now {Need(item.need).label.lower()}.")
    raise ReviewError(f"{case} has already been decided.")


def require_fit(item: QueueItem, user: User) -> None:
    if not open_to(user, Need(item.need)).filter(pk=item.pk).exists():
        raise ReviewError(
            {
                Need.DECISION: f"{user.username} may not decide cases.",
                Need.CONFIRMATION: "A senior reviewer other than the one who decided must confirm.",
                Need.BLIND_REVIEW: f"{user.username} can see this verdict, and so cannot review it blind.",
                Need.QUALITY_CHECK: "A senior reviewer who had no part in the decision must check it.",
            }[Need(item.need)]
        )


def require_free(item: QueueItem, user: User) -> None:
    if item.holder not in (None, user.username):
        raise ReviewError(f"{item.case} is claimed by {item.holder}.")


def require_alone(case: Case) -> None:
    if membership := Membership.objects.filter(case=case).select_related("investigation").first():
        raise ReviewError(f"{case} is part of {membership.investigation}, and is decided there.")


def require_seen(case_ids: Collection[UUID], additions: int | None) -> None:
    """`additions` is how often monitoring had added to these cases when the form was made.

    A closed case counts as having looked at all that was added, so nobody may close it on less.
    """
    if additions is not None and additions != count_additions(case_ids):
        raise ReviewError("Monitoring has added activity since you began. Reload and read it: your words are kept.")


def count_additions(case_ids: Collection[UUID]) -> int:
    return Event.objects.filter(stream_id__in=case_ids, kind=ActivityJoined.kind).count()


def written(text: str, what: str = "reason") -> str:
    """A person's words as the log keeps them."""
    if not (text := text.strip()):
        raise ReviewError(f"A {what} is required.")
    if len(text) > TEXT_LIMIT or "\0" in text:
        raise ReviewError(f"A {what} must be text of at most {TEXT_LIMIT:,} characters.")
    return mask_cards(text)
