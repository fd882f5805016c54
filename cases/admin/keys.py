from typing import Any

from django import forms
from django.contrib import admin

from cases.accounts.api_keys import KeyRefusedError, create_key, revoke_key
from cases.models import ApiKey, Scope
from sentry_site.accounts.access import UserRequest
from sentry_site.admin_site.base import Done, ReadOnlyAdmin, Section, operation
from sentry_site.admin_site.columns import badge, moment_column
from sentry_site.models import User


class KeyForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="The system that will use it. The log names the key by this.")
    scopes = forms.MultipleChoiceField(
        choices=Scope.choices, widget=forms.CheckboxSelectMultiple, initial=[Scope.SUBMIT, Scope.READ]
    )
    user = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by("username"),
        label="Bound to",
        required=False,
        empty_label="Nobody",
        help_text="A bound key can do no more than its user, and ends when the user is deactivated.",
    )


@admin.register(ApiKey)
class ApiKeyAdmin(ReadOnlyAdmin[ApiKey]):
    section = Section.ACCESS
    about = "What other systems call the API with. A key is shown once, and only its hash is stored."
    refusals = (KeyRefusedError,)
    list_display = ["name", "prefix", "scopes", "bound_to", "state", "created"]
    fields = ["name", "prefix", "scopes", "bound_to", "state", "created", "revoked"]
    list_select_related = ["user"]
    search_fields = ["name", "prefix", "user__username"]
    search_help_text = "Name, prefix or user"
    ordering = ["-revoked_at", "name"]

    created = moment_column("created_at", "Created")
    revoked = moment_column("revoked_at", "Revoked")

    def bound_to(self, key: ApiKey) -> str:
        return key.user.username if key.user else "Nobody"

    def state(self, key: ApiKey) -> str:
        return badge("Revoked") if key.revoked_at else badge("Live", "good")

    @operation("Create a key", form=KeyForm, on_list=True)
    def add(self, request: UserRequest, row: None, data: dict[str, Any]) -> Done:
        key, secret = create_key(**data, actor=request.user.actor)
        return Done("Send this key in the Authorization header, after the word Bearer:", secret, key)

    @operation("Revoke", "Calls with this key are refused from now on, for good.", when=lambda key: not key.revoked_at)
    def revoke(self, request: UserRequest, key: ApiKey, data: dict[str, Any]) -> Done:
        revoke_key(key=key, actor=request.user.actor)
        return Done(f"{key} was revoked.")
