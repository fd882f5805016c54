"""A customer's page. An account that has no customer gets the same page for itself."""

from typing import Any

from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.http import urlencode

from cases.ledger.loading import current_position
from cases.models import Account, Customer
from review.casework.activity import activity_charts
from review.queue.search import cases_of
from review.views.tabs import CASES_SHOWN
from review.views.transactions import MOST_ACCOUNTS, table_context
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.slots import Slot, render_panels


@requires(Permission.VIEW_CASES)
def customer(request: UserRequest, customer_id: str) -> HttpResponse:
    profile = Customer.objects.filter(id=customer_id).order_by("version").last()
    ever_theirs = Account.objects.filter(id__in=Account.objects.filter(customer=customer_id).values("id"))
    accounts = [one for one in ever_theirs.order_by("id", "-version").distinct("id") if one.customer == customer_id]
    if profile is None and not accounts:
        raise Http404
    context = {
        "title": profile.name if profile else customer_id,
        "profile": profile,
        "panels": render_panels(request, Slot.CUSTOMER, customer_id),
        "accounts_left_out": len(accounts[MOST_ACCOUNTS:]),
    }
    return render(request, "review/customer.html", context | _dealings(request, customer_id, accounts[:MOST_ACCOUNTS]))


@requires(Permission.VIEW_CASES)
def account(request: UserRequest, account_id: str) -> HttpResponse:
    known = Account.objects.filter(id=account_id).order_by("version").last()
    if known and known.customer:
        return redirect("review:customer", known.customer)
    context = _dealings(request, None, [known or Account(id=account_id)])
    if not (known or context["page"].rows or context["cases"]):
        raise Http404
    return render(request, "review/customer.html", context | {"title": (known and known.holder) or account_id})


def _dealings(request: UserRequest, customer_id: str | None, accounts: list[Account]) -> dict[str, Any]:
    ids = [account.id for account in accounts]
    table = table_context(QueryDict(urlencode({"account": ids}, doseq=True)))
    latest = table["page"].rows
    return table | {
        "held": accounts,
        "cases": cases_of(request.user, customer_id, ids)[:CASES_SHOWN],
        "limit": CASES_SHOWN,
        "search": customer_id or ids[0],
        "charts": activity_charts(ids, latest[0].occurred_at, position=current_position()) if latest else [],
    }
