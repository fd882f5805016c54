"""Opening a case by hand."""

from uuid import uuid4

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from cases.evidence.query import Query
from cases.ledger.cards import mask_cards
from cases.ledger.loading import current_position
from review.actions.notes import ATTACHMENT_LIMIT_MB
from review.actions.referrals import Origin, open_case
from review.investigations.parties import holders_of
from review.search.indexing import ready_to_search
from review.search.parties import ORDER, id_in, parties_matching
from review.views.form_responses import cleaned, go_to, refusable
from review.views.queue import in_list
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission

MOST_OFFERED = 12

ACCOUNTS_OF = Query(
    "accounts_of",
    "These customers' accounts, in the order of the customers",
    """SELECT id FROM accounts_at(:position) WHERE customer = ANY (:customers)
    ORDER BY array_position(:customers, customer), id""",
    {"customers": "text[]"},
    str,
)


class NewCase(forms.Form):
    token = forms.UUIDField()
    origin = forms.TypedChoiceField(label="Where it comes from", choices=Origin.choices, coerce=Origin)
    account = forms.CharField(max_length=300, error_messages={"required": "Find the customer, and choose an account."})
    transaction_id = forms.CharField(label="Transaction", max_length=300, required=False)
    text = forms.CharField(required=False)


@requires(Permission.DECIDE_CASES)
@refusable
def new_case(request: UserRequest) -> HttpResponse:
    if request.method == "POST" and "token" in request.POST:
        said = cleaned(NewCase(request.POST))
        case_id = open_case(**said, files=request.FILES.getlist("file"), reviewer=request.user)
        return go_to(request, in_list(request, "review:case", case_id))
    context = {
        "token": uuid4(),
        "origins": Origin.choices,
        "attachment_limit": ATTACHMENT_LIMIT_MB,
        "who": request.GET.get("account", ""),
    }
    return render(request, "review/new_case.html", context)


@requires(Permission.DECIDE_CASES)
def account_choices(request: UserRequest) -> HttpResponse:
    """The accounts that a name or a number could mean, to choose one from."""
    text = mask_cards(request.GET.get("who", "").replace("\0", "").strip()[:300])
    ready_to_search()
    position, found = current_position(), parties_matching(text).filter(person="").order_by(*ORDER)
    parties = [row.party for row in found[: MOST_OFFERED + 1]]
    asked = {"customers": [id_in(party, "customer") for party in parties[:MOST_OFFERED]]}
    accounts = [*ACCOUNTS_OF.one(position, **asked).rows, *(id_in(party, "account") for party in parties)]
    holders = holders_of({text, *filter(None, accounts)}, position)
    # An account's own number means that account, and not the rest of its holder's.
    offered = [holders[text]] if holders[text].known else [holders[account] for account in accounts if account]
    context = {"text": text, "holders": offered, "more": len(parties) > MOST_OFFERED}
    return render(request, "review/account_choices.html", context)
