"""A page for each signal: its purpose, its parameters and its record. It is what an examiner asks for."""

from operator import itemgetter
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from agents.admin.policy import PROPOSING, propose, readable
from agents.admin.policy_form import PolicyForm
from agents.admin.policy_layout import signal_group, values_of
from agents.catalogue.record import signals_record
from agents.catalogue.signal import MonitoredSignal, Signal, signal_classes, tuned
from agents.catalogue.typology import typologies
from agents.models import SignalPage
from agents.policy.versions import PolicyError, active_policy
from cases.exports.lists import Columns
from cases.lifecycle.findings import Specialist
from sentry_site.accounts.access import UserRequest
from sentry_site.admin_site.base import Done, ReadOnlyAdmin, Section, operation

Data = dict[str, Any]


def summary(signal: Signal) -> Data:
    record, code = signals_record(), signal.code
    with_outcome = record.fired_with_outcome[code]
    return {
        "signal": signal,
        "raises_alerts": signal.enabled and isinstance(signal, MonitoredSignal) and signal.monitored,
        "record": record,
        "fired": record.fired[code],
        "fired_share": record.fired[code] / record.cases if record.cases else None,
        "with_outcome": with_outcome,
        "on_fraud": record.fired_on_fraud[code],
        "fraud_share": record.fired_on_fraud[code] / with_outcome if with_outcome else None,
    }


@admin.register(SignalPage)
class SignalAdmin(ReadOnlyAdmin[SignalPage]):
    section = Section.POLICY
    about = "What the specialists and monitoring look for. Each has its purpose, its figures and its record."
    refusals = (PolicyError,)
    change_form_template = "admin/agents/signal.html"
    fields = ["purpose", "specialist", "settled_by"]

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> SignalPage | None:
        return SignalPage(object_id, signal_classes()[object_id].title) if object_id in signal_classes() else None

    def changelist_view(self, request: HttpRequest, extra_context: Data | None = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        rows, _ = self.listed()
        groups = [(each, [row for row in rows if row["signal"].specialist is each]) for each in Specialist]
        context = {
            "title": self.list_title,
            "about": self.about,
            "opts": self.opts,
            "groups": groups,
            "record": signals_record(),
        }
        return TemplateResponse(request, "admin/agents/signals.html", self.admin_site.each_context(request) | context)

    def listed(self) -> tuple[list[Data], Columns]:
        signals = [one for code, one in tuned(active_policy().policy).all.items() if code in signal_classes()]
        columns: Columns = {
            "signal": lambda row: row["signal"].title,
            "specialist": lambda row: row["signal"].specialist.label,
            "purpose": lambda row: row["signal"].purpose(),
            "enabled": lambda row: row["signal"].enabled,
            **{name: itemgetter(name) for name in ("raises_alerts", "fired", "with_outcome", "on_fraud")},
        }
        return [summary(one) for one in sorted(signals, key=lambda one: one.title)], columns

    def row_context(self, request: HttpRequest, row: SignalPage) -> Data:
        active = active_policy()
        signal, values = tuned(active.policy).all[row.code], values_of(active.policy)
        return summary(signal) | {
            "version": active.version,
            "settings": [(each, readable(each, values)) for each in signal_group(row.code).settings],
            "typologies": [one for one in typologies().values() if row.code in one.signals],
            "same_fact": [
                (one.code, one.title)
                for one in signal_classes().values()
                if one.fact == signal.fact != "" and one.code != row.code
            ],
        }

    def purpose(self, row: SignalPage) -> str:
        return signal_classes()[row.code].purpose()

    def specialist(self, row: SignalPage) -> str:
        return signal_classes()[row.code].specialist.label

    @admin.display(description="What would settle it")
    def settled_by(self, row: SignalPage) -> str:
        return signal_classes()[row.code].next_step

    @operation(
        "Propose a change",
        PROPOSING,
        form=PolicyForm,
        when=lambda row: signal_classes()[row.code].parameters(),
        initial=lambda row: {"policy": active_policy().policy, "signal": row.code},
        template="admin/agents/propose.html",
    )
    def tune(self, request: UserRequest, row: SignalPage, data: Data) -> Done:
        return propose(request, data)
