"""The filters of the queue and of the case list. They live in the URL, so any list can be bookmarked or shared."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils import timezone

from review.models import OPEN_NEEDS, Need, QueueItem
from review.queue.selectors import ORDERS, claimed, open_to
from review.search.cases import matching
from review.search.indexing import ready_to_search
from sentry_site.models import User

VIEWS = {
    "open": "Open",
    "mine": "Mine",
    "overdue": "Overdue",
    "confirm": "To confirm",
    "blind": "Blind review",
    "quality": "Quality check",
}
GENERAL = "-"  # in a URL, the queue of no team


def choice(label: str, choices: Any, anything: str = "Any") -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", anything), *choices], required=False)


class DayField(forms.DateField):
    """A day, as the moment when it starts in the institution's zone, or with `end`, when the next one does."""

    def __init__(self, label: str, *, end: bool = False, formats: list[str] | None = None) -> None:
        widget = forms.DateInput({"type": "date", "min": "1900-01-01", "max": "2199-12-31"})
        super().__init__(label=label, required=False, widget=widget, input_formats=formats)
        self.end = end

    def clean(self, value: Any) -> datetime | None:
        if (day := super().clean(value)) is None:
            return None
        if not date(1900, 1, 1) <= day < date(2200, 1, 1):
            raise forms.ValidationError("Enter a date from 1900 to 2199.")
        return timezone.make_aware(datetime.combine(day + timedelta(days=self.end), time()))


class Filter(forms.Form):
    """A field that is not valid shows its error, and narrows nothing."""

    def given(self, **lookups: str) -> dict[str, Any]:
        """The values given, each under the lookup that is named for its field."""
        self.is_valid()
        return {lookup: value for name, lookup in lookups.items() if (value := self.cleaned_data.get(name))}

    def value(self, name: str) -> Any:
        return self.given(**{name: name}).get(name)


class CaseSearch(Filter):
    q = forms.CharField(
        label="Search",
        max_length=200,
        required=False,
        widget=forms.SearchInput({"placeholder": "Name or reference", "size": 18, "data-key": "f"}),
    )
    min_risk = forms.FloatField(label="Risk from", min_value=0, max_value=100, required=False)
    min_amount = forms.DecimalField(label="Amount from", min_value=0, max_digits=38, required=False)
    rule = forms.CharField(max_length=300, required=False, widget=forms.TextInput({"size": 10}))

    def lags(self) -> bool:
        """Whether the search may miss names that a large import has just brought."""
        return bool(self.value("q")) and not ready_to_search()

    def search(self, through: str = "") -> Q:
        found = matching(text, through=through) if (text := self.value("q")) else Q()
        return found & Q(**self.given(rule=f"{through}rule"))


class QueueFilter(CaseSearch):
    view = forms.ChoiceField(choices=VIEWS, required=False, widget=forms.HiddenInput)
    order = choice("Order by", [("amount", "Amount"), ("due", "Due time")], "Risk, amount, due time")
    unclaimed = forms.BooleanField(required=False)
    hard_stop = forms.BooleanField(label="Mandatory review", required=False)
    team = forms.CharField(max_length=60, required=False, widget=forms.HiddenInput)

    def offer_teams(self, names: list[str]) -> None:
        if names:
            choices = [("", "Any"), (GENERAL, "General"), *((name, name) for name in names)]
            self.fields["team"].widget = forms.Select(choices=choices)

    @property
    def of_team(self) -> Q:
        team = self.value("team")
        return Q(team="" if team == GENERAL else team) if team else Q()

    @property
    def ordering(self) -> tuple[str, ...]:
        return ORDERS[self.value("order") or "risk"]

    def items(self, user: User) -> QuerySet[QueueItem]:
        items = view_of(self.value("view") or "open", user).filter(self.search("case__"), self.of_team)
        items = items.filter(**self.given(min_risk="risk__gte", min_amount="amount__gte", hard_stop="hard_stop"))
        return (items.exclude(claimed()) if self.value("unclaimed") else items).order_by(*self.ordering)


def view_of(view: str, user: User) -> QuerySet[QueueItem]:
    items = QueueItem.objects.all()
    match view:
        case "mine":
            return items.filter(claimed(), claimed_by=user.username)
        case "overdue":
            return items.filter(need__in=OPEN_NEEDS, due_at__lt=timezone.now())
        case "confirm":
            return items.filter(need=Need.CONFIRMATION)
        case "blind":
            return open_to(user, Need.BLIND_REVIEW)
        case "quality":
            return items.filter(need=Need.QUALITY_CHECK)
    return items.filter(need=Need.DECISION)
