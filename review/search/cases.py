"""Finding cases and investigations by a name or a pasted reference. Every way in has an index."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Substr

from cases.models import Case, Transaction
from review.models import Investigation, SearchTerm
from review.queue.selectors import blind_to
from review.search.indexing import ready_to_search
from review.search.parties import terms_matching
from review.search.text import id_ranges_in, references_in
from sentry_site.models import User

FEW_PARTIES = 500


def matching(text: str, *, through: str = "") -> Q:
    """A condition on cases, or `through` a relation to them."""
    ready_to_search()
    references, terms = references_in(text), terms_matching(text).filter(person="")
    paid = Transaction.objects.filter(id__in=references).values_list("from_account", "to_account")
    ways: list[tuple[str, object]] = [
        *((f"{column}__in", references) for column in ("alert", "transaction", "customer")),
        ("account__in", references | {account for parties in paid for account in parties if account}),
        ("account__in", _listed(terms.exclude(account="").values_list("account", flat=True))),
        ("customer__in", _listed(_customers_of(terms))),
    ]
    return Q(*((through + lookup, value) for lookup, value in ways), _connector=Q.OR) | with_id_in(text, through)


def cases_of(user: User, customer: str | None, accounts: list[str]) -> QuerySet[Case]:
    theirs = Q(account__in=accounts) | Q(customer__in=[customer] if customer else [])
    return Case.objects.filter(theirs).annotate(blind=blind_to(user)).order_by("-raised_at", "id")


def investigations_matching(text: str) -> QuerySet[Investigation]:
    """By its reference, its title, a party, or one of its cases."""
    parties = terms_matching(text).filter(person="").values_list("party", flat=True).distinct()
    quoted = Case.objects.filter(with_id_in(text) | Q(alert__in=references_in(text)), membership__isnull=False)
    titled = terms_matching(text, investigations=True).values_list("id", flat=True)
    ids = [*titled, *quoted.values_list("membership__investigation", flat=True)]
    ways = with_id_in(text) | Q(id__in=ids) | Q(party_keys__overlap=parties)
    return Investigation.objects.filter(ways)


def with_id_in(text: str, through: str = "") -> Q:
    return Q(*((f"{through}id__range", ids) for ids in id_ranges_in(text)), _connector=Q.OR)


def _customers_of(terms: QuerySet[SearchTerm]) -> QuerySet[Any]:
    prefix = "customer "
    return terms.filter(party__startswith=prefix).values_list(Substr("party", len(prefix) + 1), flat=True)


def _listed(values: QuerySet[Any]) -> Iterable[str]:
    # A list lets the search use its indexes. A subquery does not, but leaves out nobody who has a common name.
    few = list(values.distinct()[: FEW_PARTIES + 1])
    return few if len(few) <= FEW_PARTIES else values
