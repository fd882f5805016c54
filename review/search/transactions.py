"""Finding transactions by a pasted reference, or on request by the words of their memos."""

from django.db import OperationalError, transaction
from django.db.models import Q
from django.db.models.functions import Upper
from django.db.models.lookups import In
from psycopg.errors import QueryCanceled

from cases.models import Transaction
from review.search.text import references_in
from sentry_site.db import sql

MEMO_SECONDS = 10


def by_reference(text: str, most: int) -> list[str]:
    """The ids of the latest, by their id, end-to-end id, check number or other reference."""
    references = references_in(text)
    quoted = {reference.upper() for reference in references}
    ways = Q(id__in=references)
    for column in ("reference", "end_to_end"):
        ways |= Q(In(Upper(column), sorted(quoted)), **{f"{column}__isnull": False})
    return _latest(ways, most) if references else []


def by_memo(text: str, most: int) -> list[str] | None:
    """The ids of the latest whose memo holds every word, or None if the ledger is too large to read in time.

    An index of memos would slow every load for the sake of a rare search, so this reads them all.
    """
    words = Q(*(("memo__icontains", word) for word in set(text.split())))
    try:
        with transaction.atomic():
            sql.execute("SELECT set_config('statement_timeout', %s, true)", [f"{MEMO_SECONDS}s"])
            return _latest(words, most)
    except OperationalError as error:
        if not isinstance(error.__cause__, QueryCanceled):
            raise
        return None


def _latest(condition: Q, most: int) -> list[str]:
    return list(Transaction.objects.filter(condition).order_by("-occurred_at").values_list("id", flat=True)[:most])
