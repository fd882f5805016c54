"""Opening a case by hand."""

from uuid import uuid4

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from cases.ledger.cards import mask_cards
from cases.ledger.loading import current_position
from review.actions.notes import ATTACHMENT_LIMIT_MB
from review.actions.referrals import Origin, open_case
from review.investigations.parties import holders_of
from review.views.form_responses import cleaned, go_to, refusable
from review.views.queue import in_list
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission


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
    holders = [one for one in holders_of([text], current_position()).values() if one.known] if text else []
    return render(request, "review/account_choices.html", {"text": text, "holders": holders})
