"""A customer's page. An account that has no customer gets the same page for itself."""

from typing import Any, NamedTuple, TypeVar

from dateutil.relativedelta import relativedelta
from django.db.models import BooleanField
from django.db.models.expressions import RawSQL
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from cases.ledger.loading import current_position
from cases.models import Account, Customer, Relation
from cases.models.ledger import LedgerRow
from review.casework.activity import activity_charts
from review.investigations.events import party_key
from review.investigations.selectors import involving
from review.models import SearchTerm, TermKind
from review.search.cases import cases_of
from review.views.tabs import CASES_SHOWN
from review.views.transactions import MOST_ACCOUNTS, table_context
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.slots import Slot, render_panels

R = TypeVar("R", bound=LedgerRow)

# What the other party is to the customer, and what the customer is to the other party.
RELATIONS = {
    "owner": ("Owned by", "Owner of"),
    "joint_holder": ("Joint holder with", "Joint holder with"),
    "signer": ("Signer", "Signer for"),
    "attorney": ("Power of attorney held by", "Holds power of attorney for"),
    "relative": ("Relative of", "Relative of"),
}
NAMES_SHOWN = 10


class Related(NamedTuple):
    how: str
    name: str
    customer: str | None
    relation: Relation


@requires(Permission.VIEW_CASES)
def customer(request: UserRequest, customer_id: str) -> HttpResponse:
    position = current_position()
    profile = next(iter(_rows(Customer, position, "id = %s", customer_id)), None)
    accounts = _rows(Account, position, "customer = %s", customer_id)
    related = _related_to(customer_id, position)
    if profile is None and not accounts and not related:
        raise Http404
    context = {
        "title": profile.name if profile else next((one.holder for one in accounts if one.holder), customer_id),
        "customer_id": customer_id,
        "profile": profile,
        "age": relativedelta(timezone.localdate(), profile.born_on).years if profile and profile.born_on else None,
        "related": related,
        "panels": render_panels(request, Slot.CUSTOMER, customer_id),
        "accounts_left_out": accounts[MOST_ACCOUNTS:],
    }
    dealings = _dealings(request, customer_id, accounts[:MOST_ACCOUNTS], position)
    return render(request, "review/customer.html", context | dealings)


@requires(Permission.VIEW_CASES)
def account(request: UserRequest, account_id: str) -> HttpResponse:
    position = current_position()
    known = next(iter(_rows(Account, position, "id = %s", account_id)), None)
    if known and known.customer and "alone" not in request.GET:
        return redirect(reverse("review:customer", args=[known.customer], query=request.GET))
    context = _dealings(request, None, [known or Account(id=account_id)], position)
    if not (known or context["page"].rows or context["cases"] or request.GET.get("words")):
        raise Http404
    paid_as = SearchTerm.objects.filter(account=account_id, kind=TermKind.PAYMENT).order_by("text")
    names = list(paid_as.values_list("text", flat=True)[:NAMES_SHOWN])
    title = (known and known.holder) or next(iter(names), account_id)
    return render(request, "review/customer.html", context | {"title": title, "names": names})


def _rows(model: type[R], position: int, condition: str, *values: object) -> list[R]:
    """The rows as they stand, without earlier versions."""
    current = f"(id, version) IN (SELECT id, version FROM {model._meta.model_name}s_at(%s) WHERE {condition})"
    return list(model._default_manager.filter(RawSQL(current, [position, *values], BooleanField())).order_by("id"))


def _related_to(customer_id: str, position: int) -> list[Related]:
    relations = _rows(Relation, position, "customer = %s OR other_customer = %s", customer_id, customer_id)
    others = [one.other_customer if one.customer == customer_id else one.customer for one in relations]
    known = _rows(Customer, position, "id = ANY(%s)", list(filter(None, others))) if any(others) else []
    names: dict[str | None, str] = {one.id: one.name for one in known}
    related = []
    for relation, other in zip(relations, others, strict=True):
        own_record = relation.customer == customer_id
        name = names.get(other) or (relation.name if own_record else None) or str(other)
        related.append(Related(RELATIONS[relation.kind][not own_record], name, other, relation))
    return sorted(related, key=lambda one: (one.how, one.name))


def _dealings(request: UserRequest, customer_id: str | None, accounts: list[Account], position: int) -> dict[str, Any]:
    ids = [account.id for account in accounts]
    table = table_context(QueryDict(urlencode({"account": ids, "words": request.GET.get("words", "")}, doseq=True)))
    latest = table["page"].rows
    key = party_key(customer_id, ids[0] if ids else None)
    investigations: list[Any] = list(involving(key)[:CASES_SHOWN])
    for investigation in investigations:
        party = next(party for party in investigation.parties if party.key == key)
        investigation.role = party.role and party.role.label + ("" if party.confirmed else ", proposed")
    return table | {
        "held": accounts,
        "cases": cases_of(request.user, customer_id, ids)[:CASES_SHOWN],
        "investigations": investigations,
        "limit": CASES_SHOWN,
        "search": customer_id or ids[0],
        "charts": activity_charts(ids, latest[0].occurred_at, position=position) if latest else [],
    }
