"""Insert fact: choose transactions by a filter or by hand, and get a proved sentence."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from msgspec.structs import replace

from cases.ledger.rows import CHANNELS
from sar.checker import Checker, Rows
from sar.checker.proof.rows import ANY_STATUS
from sar.models import Status
from sar.reports import revising
from sar.reports.actions import ReportError
from sar.reports.checking import checker_for
from sar.reports.facts import offers
from sar.views.access import record_or_404, report_view
from sar.views.forms import date_field
from sar.views.report import page_context
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission

SHOWN_ROWS = 200
CHANNEL_LABELS = {"ach": "ACH", "p2p": "Peer-to-peer"}
ANY = [("", "Any")]


class FilterForm(forms.Form):
    whose = forms.ChoiceField(label="Whose transactions")
    direction = forms.ChoiceField(required=False, choices=[*ANY, ("in", "Money in"), ("out", "Money out")])
    channel = forms.ChoiceField(
        required=False, choices=ANY + [(one, CHANNEL_LABELS.get(one, one.title())) for one in CHANNELS]
    )
    status = forms.ChoiceField(choices=[(one, one.title()) for one in ("completed", "declined", "returned", "pending")])
    party = forms.ChoiceField(label="Other party", required=False)
    currency = forms.ChoiceField(required=False)
    first = date_field("First day")
    last = date_field("Last day")
    at_least = forms.DecimalField(label="Amount of at least", required=False, min_value=0, max_digits=20)
    less_than = forms.DecimalField(label="Amount of less than", required=False, min_value=0, max_digits=20)

    def __init__(self, given: QueryDict, checker: Checker) -> None:
        scope = checker.scope
        assert scope.period
        defaults = {"whose": "customer", "status": "completed", "first": scope.period[0], "last": scope.period[1]}
        super().__init__(defaults | given.dict())
        # By choice: its label, its accounts, and whether they are all of a holder's.
        self.holders = {"customer": ("The customer", scope.accounts, True)}
        self.holders |= {
            f"account {one}": (f"Account {one}", (one,), False) for one in scope.accounts if scope.accounts[1:]
        }
        others = [one for one in scope.parties if one.accounts and not set(one.accounts) & set(scope.accounts)]
        self.holders |= {f"party {one.accounts[0]}": (one.name, one.accounts, True) for one in others}
        _, self.accounts, self.whole_holder = self.holders.get(self.data["whose"], self.holders["customer"])
        # The page keeps its lists while "whose" changes, so they hold everyone's parties and currencies.
        everyone = tuple(sorted({account for _, accounts, _ in self.holders.values() for account in accounts}))
        rows = [
            row
            for way in ("in", "out")
            for row in checker.books.rows(Rows(accounts=everyone, direction=way, status=ANY_STATUS), ["party"])
        ]
        self.currencies = sorted({row.currency for row in rows})
        for field in self.fields.values():
            field.widget.attrs["class"] = "narrows"
        self._offer("whose", [(key, label) for key, (label, *_) in self.holders.items()])
        self._offer("party", ANY + [(name, name) for name in sorted({row.party for row in rows if row.party})])
        self._offer("currency", ANY + [(one, one) for one in self.currencies])

    def _offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        self.fields[name].choices = choices  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if (
            given.get("first")
            and given.get("last")
            and not (given["first"] <= given["last"] and given["last"].year < 9000)
        ):
            self.add_error("last", "Give a day that is not before the first.")
        if (given.get("at_least") is not None or given.get("less_than") is not None) and not given.get("currency"):
            if len(self.currencies) > 1:
                self.add_error("currency", "Choose the currency that the amount is in.")
            given["currency"] = self.currencies[0] if self.currencies else None
        return given

    def rows(self) -> Rows:
        given = self.cleaned_data
        lists = {"channels": given["channel"], "parties": given["party"], "currencies": given["currency"]}
        return Rows(
            accounts=self.accounts,
            direction=given["direction"] or None,
            status=given["status"],
            days=(given["first"], given["last"]),
            at_least=given["at_least"],
            less_than=given["less_than"],
            **{name: (value,) for name, value in lists.items() if value},  # type: ignore[arg-type]
        )


@report_view(Permission.WRITE_REPORTS, "GET", "POST")
def insert_fact(request: UserRequest, report_id: UUID, key: str) -> HttpResponse:
    found = record_or_404(report_id, drafted=True)
    if found.report.status != Status.DRAFT or key not in found.narrative.sentences:
        raise ReportError("The report has changed meanwhile, so nothing was inserted. Choose the sentence again.")
    checker, given = checker_for(found.scope, found.filing.codes), request.POST or request.GET
    form, matching, ticked, offered = FilterForm(given, checker), [], set(given.getlist("row")), {}
    if form.is_valid():
        rows = form.rows()
        # Money moved between a holder's own accounts would swell every total.
        if checker.books.rows(replace(rows, external=False)):
            rows = replace(rows, external=True)
        matching = checker.books.rows(rows, ["party", "memo"])
        if ids := tuple(row.id for row in matching if row.id in ticked):
            rows = Rows(accounts=rows.accounts, ids=ids, status=rows.status)
        offered = {one.text: one for _, one in offers(checker, rows, whole_holder=form.whole_holder)}
    if request.method == "POST":
        if statement := offered.get(given.get("sentence", "")):
            new = revising.insert_statement(report_id=report_id, after=key, statement=statement, officer=request.user)
            return redirect(f"{found.report.get_absolute_url()}?sentence={new.key}")
        messages.error(request, "Nothing was inserted. Choose one of the sentences that are offered now.")
    context = {
        "form": form,
        "rows": matching[:SHOWN_ROWS],
        "matching": len(matching),
        "ticked": ticked,
        "offered": offered,
    }
    context["after"] = found.narrative.sentences[key]
    if request.headers.get("HX-Request"):
        return render(request, "sar/fact_choices.html", context)
    return render(request, "sar/insert_fact.html", page_context(request, found, "narrative") | context)
