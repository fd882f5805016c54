"""A rule in force: its words, its SQL, its record and its hits in shadow."""

from textwrap import dedent
from typing import Any

import msgspec
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max, Min, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from agents.admin.rules_builder import LIST, page
from agents.catalogue.record import signals_record
from agents.models import RuleHit
from agents.policy.policy import Policy
from agents.policy.versions import active_policy
from agents.rules.compiling import compile_rule
from agents.rules.definition import Rule
from agents.rules.wording import STATES, rule_words
from cases.evidence.display import show_evidence
from cases.evidence.query import EvidenceRecord
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission

HITS_A_PAGE = 50


def shadow_hits(of: Rule) -> "QuerySet[RuleHit]":
    """Those of the rule as it now stands."""
    return RuleHit.objects.filter(test=None, rule=of.name, logic=of.logic)


def summaries(policy: Policy) -> list[dict[str, Any]]:
    return [{"rule": one, "words": rule_words(one), "hits": shadow_hits(one).count()} for one in policy.rules]


@require_GET
def rule(request: UserRequest) -> HttpResponse:
    active = active_policy()
    if (found := next((one for one in active.policy.rules if one.name == request.GET.get("name")), None)) is None:
        messages.warning(request, "The policy in force has no such rule.")
        return redirect(LIST)
    hits, record = shadow_hits(found), signals_record()
    context = {
        "rule": found,
        "words": rule_words(found),
        "state": STATES[found.state],
        "version": active.version,
        "sql": dedent(compile_rule(found, active.policy.listed).query.sql).strip(),
        "may_build": request.user.can(Permission.GOVERN),
        "record": record,
        "fired": record.fired[found.code],
        "with_outcome": record.fired_with_outcome[found.code],
        "on_fraud": record.fired_on_fraud[found.code],
        "shadow": hits.aggregate(customers=Count("subject", distinct=True), first=Min("at"), last=Max("at")),
        "hits": Paginator(hits.defer("evidence").order_by("-at", "id"), HITS_A_PAGE).get_page(request.GET.get("page")),
    }
    return page(request, "rule", found.name, context)


@require_GET
def hit(request: UserRequest, hit_id: int) -> HttpResponse:
    found = RuleHit.objects.filter(id=hit_id).first()
    evidence = found and show_evidence(
        msgspec.convert(found.evidence, EvidenceRecord), cited=found.rows, page=request.GET.get("page")
    )
    return render(request, "admin/agents/rules/hit.html", {"hit": found, "evidence": evidence})
