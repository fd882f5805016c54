"""The builder. Its script posts the whole draft after each change, and gets back how the rule reads."""

from textwrap import dedent
from typing import Any
from uuid import UUID

import msgspec
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import capfirst
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect

from agents.models import RuleDraft, RuleTest
from agents.policy.versions import active_policy
from agents.rules.checking import problems_of, problems_of_logic
from agents.rules.compiling import compile_rule
from agents.rules.definition import Effect, Rule
from agents.rules.drafts import TypedRule, as_typed, rule_from
from agents.rules.fields import COUNTABLE, FIELDS, OF_A_STEP, OF_THE_RULE, OPERATORS, Field, Kind
from agents.rules.history import Result
from agents.rules.jobs import start_test, stop_test
from agents.rules.starters import BLANK, STARTERS
from agents.rules.wording import EFFECTS, MEASURES, STATES, choice_words, rule_words
from cases.jobs import progress
from sentry_site.accounts.access import UserRequest
from sentry_site.presentation.wording import day, plural

Data = dict[str, Any]

PERIODS = (30, 90, 180, 365)
LIST = "admin:agents_ruledraft_changelist"


def page(request: HttpRequest, template: str, title: str, context: Data) -> HttpResponse:
    frame = admin.site.each_context(request) | {"title": title, "opts": RuleDraft._meta}
    return render(request, f"admin/agents/rules/{template}.html", frame | context)


@require_POST
def start(request: UserRequest) -> HttpResponse:
    """From a rule in force, from a starter, or from nothing. A second click finds the draft that the first made."""
    replaced = next((one for one in active_policy().policy.rules if one.name == request.POST.get("rule")), None)
    content = as_typed(replaced or STARTERS.get(request.POST.get("starter", ""), BLANK))
    replaces = msgspec.json.decode(msgspec.json.encode(replaced))
    alike = RuleDraft.objects.filter(author=request.user.actor, content=content, proposed_as=None)
    draft = next((one for one in alike if one.replaces == replaces), None)
    draft = draft or RuleDraft.objects.create(author=request.user.actor, content=content, replaces=replaces)
    return redirect("admin:rules_build", draft.id)


@require_http_methods(["GET", "POST"])
def build(request: UserRequest, draft_id: UUID) -> HttpResponse:
    if (draft := RuleDraft.objects.filter(id=draft_id, author=request.user.actor).first()) is None:
        messages.warning(request, "That draft was discarded, or is a colleague's.")
        return HttpResponseClientRedirect(reverse(LIST)) if request.method == "POST" else redirect(LIST)
    if request.method == "GET":
        return page(request, "builder", "Build a rule", _choices() | reading(draft) | test_context(draft))
    try:
        content = msgspec.to_builtins(msgspec.json.decode(request.POST.get("draft", ""), type=TypedRule))
    except msgspec.DecodeError as error:
        return HttpResponseBadRequest(f"The draft was not saved: {error}", content_type="text/plain")
    if content != draft.content:
        draft.content, draft.proposed_as = content, None
        draft.save(update_fields=["content", "proposed_as", "changed_at"])
    read, action, days = reading(draft), request.POST.get("action"), request.POST.get("days", "")
    if action == "propose" and not read["problems"]:
        return HttpResponseClientRedirect(reverse("admin:agents_ruledraft_submit", args=[draft.id]))
    if action == "test" and read["words"] and days in map(str, PERIODS):
        start_test(draft, read["rule"], int(days))
    elif action == "stop":
        stop_test(draft)
    return render(request, "admin/agents/rules/saved.html", read | test_context(draft) | {"editing": True})


@require_GET
def history_test(request: UserRequest, draft_id: UUID) -> HttpResponse:
    if (draft := RuleDraft.objects.filter(id=draft_id).first()) is None:
        return HttpResponseClientRedirect(reverse(LIST))
    context = test_context(draft) | {"editing": draft.author == request.user.actor}
    return render(request, "admin/agents/rules/test.html", context)


def reading(draft: RuleDraft) -> Data:
    rule, policy = rule_from(draft.content), active_policy().policy
    problems = list(problems_of(rule, policy))
    others = {one.name.casefold() for one in policy.rules if one.name != (draft.replaces or {}).get("name")}
    if rule.name.casefold() in others:
        problems.append("A rule in force has this name. Choose another, or open that rule to change it.")
    if any(problems_of_logic(rule, policy)):
        return {"rule": rule, "problems": problems, "words": ""}
    sql = dedent(compile_rule(rule, policy.listed).query.sql).strip()
    too_light = (
        rule.effect is Effect.ALERT and policy.decisions.approves and rule.weight < policy.decisions.approve_below
    )
    read = {"words": rule_words(rule), "state": STATES[rule.state], "sql": sql, "too_light": too_light}
    return {"rule": rule, "problems": problems, **read}


def test_context(draft: RuleDraft) -> Data:
    if (test := RuleTest.objects.filter(draft=draft).first()) is None:
        return {"draft": draft, "test": None}
    tested = msgspec.convert(test.rule, Rule)
    return {
        "draft": draft,
        "test": test,
        "noun": "alert" if tested.raises_alerts else "case",
        "is_current": tested.logic == rule_from(draft.content).logic,
        "progress": test.is_running and progress.of(str(test.id)),
        "result": msgspec.convert(test.result, Result | None),
        "hits": test.samples.order_by("-at"),
    }


def test_in_words(draft: RuleDraft) -> str:
    """For the proposal's note, so that the second admin knows what the first one saw."""
    context = test_context(draft)
    if not (result := context.get("result")) or not context["is_current"]:
        return "It was not tested on history in this form."
    found = f"{plural(result.found.alerts, context['noun'])}, or {result.found.a_month:,.1f} a month"
    caught = f", and {result.found.caught:,} of {plural(result.frauds, 'known fraud')}" if result.frauds else ""
    return f"Tested on {day(result.start)} to {day(result.end)}: {found}{caught}."


def _choices() -> Data:
    return {
        "editing": True,
        "periods": PERIODS,
        "effects": EFFECTS,
        "measures": MEASURES,
        "countable": COUNTABLE,
        "lists": active_policy().policy.lists,
        "step_fields": _by_scope(OF_A_STEP),
        "rule_fields": _by_scope(OF_THE_RULE),
        "fields": {key: _described(field) for key, field in FIELDS.items()},
    }


def _by_scope(fields: dict[str, Field]) -> dict[str, list[tuple[str, str]]]:
    groups: dict[str, list[tuple[str, str]]] = {}
    for key, field in fields.items():
        groups.setdefault(field.scope.capitalize(), []).append((key, str(capfirst(field.words.removeprefix("the ")))))
    return groups


def _described(field: Field) -> Data:
    return {
        "attribute": field.kind is Kind.ATTRIBUTE,
        "example": "GB, FR" if field.kind is Kind.COUNTRY else "One or more, with commas between",
        "choices": [(value, choice_words(value)) for value in field.choices],
        "comparisons": [(one, OPERATORS[one].words, OPERATORS[one].takes) for one in field.comparisons],
    }
