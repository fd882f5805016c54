"""Finding cases by id, name, account or transaction. Every way in has an index."""

import re
from collections.abc import Iterable
from uuid import UUID

from django.contrib.postgres.search import SearchQuery
from django.db.models import Q, QuerySet

from cases.ledger.cards import mask_cards
from cases.models import Case, Customer, Transaction
from cases.models.ledger import NAME_WORDS
from review.queue.selectors import blind_to
from sentry_site.models import User

FEW_CUSTOMERS = 500


def matching(text: str, *, through: str = "") -> Q:
    """A condition on cases, or `through` a relation to them."""
    accounts = {mask_cards(text)}
    for parties in Transaction.objects.filter(id=text).values_list("from_account", "to_account"):
        accounts.update(filter(None, parties))
    ways: dict[str, object] = {
        "alert": text,
        "transaction": text,
        "account__in": accounts,
        "customer": text,
        "customer__in": _customers_named(text),
    }
    if re.fullmatch("[0-9a-f]{8,32}", digits := text.lower().replace("-", "")):
        ways["id__range"] = (UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f")))
    return Q(*((through + lookup, value) for lookup, value in ways.items()), _connector=Q.OR)


def cases_of(user: User, customer: str | None, accounts: list[str]) -> QuerySet[Case]:
    theirs = Q(account__in=accounts) | Q(customer__in=[customer] if customer else [])
    return Case.objects.filter(theirs).annotate(blind=blind_to(user)).order_by("-raised_at", "id")


def _customers_named(text: str) -> Iterable[str]:
    """Each word typed must begin a word of the name."""
    words = [word.replace("\\", "").replace("'", "''") for word in text.split() if any(map(str.isalnum, word))]
    if not words:
        return []
    query = SearchQuery(" & ".join(f"'{word}':*" for word in words), search_type="raw", config="simple")
    named = Customer.objects.alias(words=NAME_WORDS).filter(words=query).values_list("id", flat=True)
    # A list lets the search use its indexes. A subquery does not, but leaves out nobody who has a common name.
    few = list(named[: FEW_CUSTOMERS + 1])
    return few if len(few) <= FEW_CUSTOMERS else named
