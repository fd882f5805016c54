from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from sar.filing.institution import current_institution
from sar.knowledge.documents import documents_for
from sar.search.finding import Among, search
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission


class SearchForm(forms.Form):
    q = forms.CharField(max_length=300, required=False)
    among = forms.ChoiceField(choices=[(one, one) for one in Among], required=False)


@requires(Permission.VIEW_CASES)
@require_safe
def page(request: UserRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    given = form.cleaned_data if form.is_valid() else {}
    words, among = given.get("q", ""), Among(given.get("among") or Among.ALL)
    context = {
        "form": form,
        "words": words,
        "among": among,
        "choices": Among.open_to(request.user),
        "found": search(words, user=request.user, among=among) if words else None,
        "documents": [] if words else documents_for(current_institution().country),
    }
    return render(request, "sar/search.html", context, status=400 if form.errors else 200)
