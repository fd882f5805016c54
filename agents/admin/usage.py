from typing import Any

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from agents.llm.budget import budget_for
from agents.models import ModelUsage, Purpose
from agents.policy.versions import active_policy
from sentry_site.accounts.roles import Permission
from sentry_site.admin_site.base import ReadOnlyAdmin, can
from sentry_site.presentation.wording import money


@admin.register(ModelUsage)
class ModelUsageAdmin(ReadOnlyAdmin[ModelUsage]):
    about = "The models in use, and their calls, tokens and cost for each day."
    change_list_template = "admin/agents/usage.html"
    list_display = ["date", "purpose", "calls", "failed_calls", "tokens_in", "tokens_out", "spent"]
    list_display_links = None
    list_filter = ["purpose"]
    ordering = ["-day", "purpose"]

    def has_view_permission(self, request: HttpRequest, obj: ModelUsage | None = None) -> bool:
        # Tokens spent on reports show that there are reports.
        return super().has_view_permission(request, obj) and can(request, Permission.VIEW_REPORTS)

    @admin.display(description="Day", ordering="day")
    def date(self, row: ModelUsage) -> str:
        return row.day.isoformat()

    @admin.display(ordering="input_tokens")
    def tokens_in(self, row: ModelUsage) -> str:
        return f"{row.input_tokens:,}"

    @admin.display(ordering="output_tokens")
    def tokens_out(self, row: ModelUsage) -> str:
        return f"{row.output_tokens:,}"

    @admin.display(description="Cost", ordering="cost")
    def spent(self, row: ModelUsage) -> str:
        return "No price set" if row.cost is None else money(float(row.cost), "USD")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        rules = active_policy().policy.language_model
        used = {
            row.purpose: row.input_tokens + row.output_tokens
            for row in ModelUsage.objects.filter(day=timezone.localdate())
        }
        context = {
            "chat": settings.LANGUAGE_MODEL,
            "embedding": settings.EMBEDDING_MODEL,
            "rules": rules,
            "budgets": [(one.label, used.get(one, 0), budget_for(one, rules)) for one in Purpose],
        }
        return super().changelist_view(request, context)
