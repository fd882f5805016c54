"""Finding customers, outside parties and people who are only named, by any name or identifier in the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import BooleanField, Case, F, Min, Q, QuerySet, TextField, Value, When
from django.db.models.expressions import RawSQL
from django.db.models.functions import Concat
from django.urls import reverse

from cases.ledger.loading import current_position
from review.models import SearchTerm, TermKind
from review.search.text import identifier_query, name_query, sort_key
from sentry_site.db import sql

ORDER = ("place", "party", "person")

DESCRIPTIONS = """
SELECT coalesce(c.name, a.holder,
        (SELECT min(text) FROM review_searchterm WHERE account = asked.account AND kind = 'payment')),
    c.kind, c.born_on, concat_ws(', ', c.city, c.region, a.institution, coalesce(c.country, a.country))
FROM unnest(%(customers)s::text[], %(accounts)s::text[]) WITH ORDINALITY asked (customer, account, place)
LEFT JOIN LATERAL (SELECT * FROM customers_at(%(position)s) WHERE id = asked.customer LIMIT 1) c ON true
LEFT JOIN LATERAL (SELECT * FROM accounts_at(%(position)s) WHERE id = asked.account LIMIT 1) a ON true
ORDER BY place
"""


@dataclass(frozen=True)
class Found:
    """A party, or with a `term` that has a `person`, somebody who is named on that party's page."""

    term: SearchTerm
    customer: str | None
    account: str | None
    party_name: str
    kind: str | None
    born_on: date | None
    place: str

    @property
    def name(self) -> str:
        return self.term.text if self.term.person else self.party_name

    @property
    def standing(self) -> str:
        return "Named only" if self.term.person else "Customer" if self.customer else "Account"

    @property
    def found_by(self) -> str:
        """Why it is in the results, where its name does not show that."""
        label = TermKind(self.term.kind).label
        if self.term.person:
            return f"{label} {self.party_name}"
        return "" if self.term.text == self.party_name else f"{label}: {self.term.text}"

    @property
    def url(self) -> str:
        page = "review:customer" if self.customer else "review:account"
        query = {"words": self.term.text} if self.term.kind == TermKind.MENTION else None
        return reverse(page, args=[self.customer or self.account], query=query)


def terms_matching(text: str, *, investigations: bool = False) -> QuerySet[SearchTerm]:
    query = " | ".join(filter(None, [name_query(text), identifier_query(text)]))
    if not query:
        return SearchTerm.objects.none()
    # Cast, and not parsed by to_tsquery, which would split and stem the lexemes again.
    terms = SearchTerm.objects.filter(RawSQL("lexemes @@ %s::tsquery", [query], BooleanField()))
    return terms.filter(party="") if investigations else terms.exclude(party="")


def parties_matching(text: str) -> QuerySet[Any]:
    """A row for each party, to be put in ORDER: identifiers and whole names first, and customers before others."""
    whole = Q(sort_key=sort_key(text)) | Q(kind__in=[TermKind.CUSTOMER_ID, TermKind.ACCOUNT, TermKind.TAX_ID])
    closeness = Case(When(whole, then=Value("0")), When(kind=TermKind.ADDRESS, then=Value("2")), default=Value("1"))
    standing = Case(When(person="", party__startswith="customer", then=Value("0")), default=Value("1"))
    telling = Case(*(When(kind=kind, then=rank) for rank, kind in enumerate(TermKind)))
    return (
        terms_matching(text)
        .values("party", "person")
        .annotate(
            place=Min(Concat(closeness, standing, F("sort_key"), output_field=TextField())),
            terms=ArrayAgg("id", order_by=(closeness, telling, "text")),
        )
        .values_list("party", "person", "place", "terms", named=True)
    )


def describe(rows: Sequence[Any]) -> list[Found]:
    """Rows of `parties_matching`, with what tells namesakes apart."""
    if not rows:
        return []
    terms = SearchTerm.objects.defer("lexemes").in_bulk([row.terms[0] for row in rows])
    rows = [row for row in rows if row.terms[0] in terms]
    customers, accounts = ([id_in(row.party, kind) for row in rows] for kind in ("customer", "account"))
    asked = {"customers": customers, "accounts": accounts, "position": current_position()}
    return [
        Found(terms[row.terms[0]], customer, account, name or str(customer or account), *details)
        for row, customer, account, (name, *details) in zip(
            rows, customers, accounts, sql.execute(DESCRIPTIONS, asked), strict=True
        )
    ]


def id_in(party: str, kind: str) -> str | None:
    """The customer's or the account's id in a party's key, if it is of that kind."""
    own_kind, _, identifier = party.partition(" ")
    return identifier if own_kind == kind else None
