"""Finding cases and investigations by a name or a pasted reference. Every way in has an index."""

from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Func, Q, QuerySet
from django.db.models.functions import Substr

from cases.models import Case, Transaction
from review.models import Investigation, SearchTerm
from review.queue.selectors import blind_to
from review.search.indexing import ready_to_search
from review.search.parties import terms_matching
from review.search.text import id_ranges_in, references_in
from sentry_site.models import User


def matching(text: str, *, through: str = "") -> Q:
    """A condition on cases, or `through` a relation to them."""
    ready_to_search()
    references, terms = references_in(text), terms_matching(text).filter(person="")
    paid = Transaction.objects.filter(id__in=references).values_list("from_account", "to_account")
    quoted = Q(alert__in=references) | Q(transaction__in=references) | Q(customer__in=references) | with_id_in(text)
    ways = [
        quoted | Q(account__in=references | {account for parties in paid for account in parties if account}),
        Q(account__in=terms.exclude(account="").values("account")),
        Q(customer__in=_customers_of(terms)),
    ]
    # A union, since subqueries that are joined by OR make PostgreSQL read every case.
    first, *others = (Case.objects.filter(way).values("id") for way in ways)
    # As an array, since with many matches it would compare each case with each of them, hoping to fill a page early.
    found = Func(ArraySubquery(first.union(*others, all=True)), template="(SELECT unnest(%(expressions)s))")
    return Q((f"{through}id__in", found))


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


def with_id_in(text: str) -> Q:
    return Q(*(("id__range", ids) for ids in id_ranges_in(text)), _connector=Q.OR)


def _customers_of(terms: QuerySet[SearchTerm]) -> QuerySet[Any]:
    prefix = "customer "
    return terms.filter(party__startswith=prefix).values_list(Substr("party", len(prefix) + 1), flat=True)
