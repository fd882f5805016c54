from typing import Any

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.forms import fields_for_model
from django.http import HttpRequest

from cases.accounts import users
from cases.accounts.events import stream_of
from cases.admin.history import history_of
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Role
from sentry_site.admin_site.base import Done, ReadOnlyAdmin, ReasonForm, Section, operation
from sentry_site.admin_site.columns import badge, moment_column
from sentry_site.models import User
from sentry_site.presentation.wording import listed, plural

Data = dict[str, Any]

DUTIES = {
    Role.REVIEWER: "works the queue and decides cases",
    Role.SENIOR_REVIEWER: "also confirms, reassigns and reopens",
    Role.REPORT_OFFICER: "reads cases; writes and approves reports",
    Role.COMPLIANCE_ADMIN: "everything, including this admin",
    Role.AUDITOR: "sees cases, reports and this admin",
    Role.API_CLIENT: "submits alerts and reads verdicts, with a key",
}
FIELDS: dict[str, Any] = fields_for_model(User, ["username", "name", "email", "mfa_required"])


class ProfileForm(forms.Form):
    name, email = FIELDS["name"], FIELDS["email"]
    roles = forms.MultipleChoiceField(
        choices=[(role.value, f"{role.label}: {duty}") for role, duty in DUTIES.items()],
        widget=forms.CheckboxSelectMultiple,
    )
    mfa_required = FIELDS["mfa_required"]


class NewUserForm(ProfileForm):
    field_order = ["username"]
    username = FIELDS["username"]
    single_sign_on_only = forms.BooleanField(label="Single sign-on only, with no password", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.SOCIALACCOUNT_PROVIDERS:
            del self.fields["single_sign_on_only"]


class RoleFilter(admin.SimpleListFilter):
    title = parameter_name = "role"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        return Role.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> QuerySet[User]:
        return queryset.filter(roles__contains=[self.value()]) if self.value() else queryset


def profile_of(user: User) -> Data:
    return {name: getattr(user, name) for name in ProfileForm.base_fields}


@admin.register(User)
class UserAdmin(ReadOnlyAdmin[User]):
    section = Section.ACCESS
    about = "Who can sign in, how, and with which roles. A user is deactivated, never deleted."
    list_display = ["username", "name", "role_list", "state", "two_factor", "last_sign_in"]
    fields = [
        *("username", "name", "email", "role_list", "state", "second_person"),
        *("signs_in_by", "two_factor", "last_sign_in", "created"),
    ]
    list_filter = [RoleFilter, "is_active"]
    search_fields = ["username", "name", "email"]
    search_help_text = "Username, name or email"
    ordering = ["-is_active", "username"]
    actions = ["require_two_factor"]

    last_sign_in = moment_column("last_login", "Last sign-in")
    created = moment_column("date_joined", "Created")

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.annotate(
            has_app=Exists(Authenticator.objects.filter(user=OuterRef("pk"), type=Authenticator.Type.TOTP)),
            is_linked=Exists(SocialAccount.objects.filter(user=OuterRef("pk"))),
        )

    def row_context(self, request: HttpRequest, row: User) -> Data:
        return history_of(stream_of(row))

    @admin.display(description="Roles")
    def role_list(self, user: User) -> str:
        return user.role_names

    def state(self, user: User) -> str:
        if not user.is_active:
            return badge("Deactivated")
        return badge("Active, not vouched for", "warn") if user.known_to else badge("Active", "good")

    def second_person(self, user: User) -> str:
        return f"Counts as one person with {listed(user.known_to)}, until vouched for" if user.known_to else "Yes"

    @admin.display(description="Two-factor")
    def two_factor(self, user: Any) -> str:
        if user.has_app:
            return badge("On, required" if user.needs_mfa else "On", "good")
        return badge("Required, not set up", "warn") if user.needs_mfa else badge("Off")

    def signs_in_by(self, user: Any) -> str:
        password = "Temporary password" if user.password_is_temporary else "Password"
        ways = {password: user.has_usable_password(), "Single sign-on": user.is_linked}
        return ", ".join(way for way, usable in ways.items() if usable) or "Single sign-on, not used yet"

    @admin.action(description="Require two-factor sign-in", permissions=["govern"])
    def require_two_factor(self, request: Any, chosen: QuerySet[User]) -> None:
        for user in chosen:
            users.change_user(user=user, mfa_required=True, actor=request.user.actor)
        self.message_user(request, f"Two-factor sign-in is now required of {plural(len(chosen), 'user')}.", "success")

    @operation("Add a user", "They get a temporary password, to replace on signing in.", form=NewUserForm, on_list=True)
    def add(self, request: UserRequest, row: None, data: Data) -> Done:
        user, password = users.create_user(**data, actor=request.user.actor)
        message = f"The temporary password of {user}:" if password else f"{user} can now use single sign-on."
        return Done(message, secret=password, subject=user)

    @operation("Edit", "A change of roles applies at once, to open sessions too.", form=ProfileForm, initial=profile_of)
    def edit(self, request: UserRequest, user: User, data: Data) -> Done:
        users.change_user(user=user, **data, actor=request.user.actor)
        return Done(f"{user} was saved.")

    @operation(
        "Vouch",
        "Ask the user, in person or by a number you know, whether they alone hold this account and its email address. "
        "They are signed out, and then count as a second person for policies, large decisions and reports.",
        when=lambda user: user.known_to and user.is_active,
        barred=lambda admin, user: users.why_not_vouch(user, admin.actor),
    )
    def vouch(self, request: UserRequest, user: User, data: Data) -> Done:
        users.vouch_for(user=user, actor=request.user.actor)
        return Done(f"{user} now counts as a second person.")

    @operation(
        "Reset password",
        "Signs the user out, lifts a lockout, and gives a temporary password. As you will have seen it, the two of you "
        "count as one person until somebody else vouches for the user.",
    )
    def reset_password(self, request: UserRequest, user: User, data: Data) -> Done:
        return Done(f"The temporary password of {user}:", users.reset_password(user=user, actor=request.user.actor))

    @operation(
        "Reset two-factor",
        "Removes the user's authenticator app and recovery codes. Make sure first that it is they who ask.",
        when=lambda user: user.has_app,
    )
    def reset_two_factor(self, request: UserRequest, user: User, data: Data) -> Done:
        users.reset_mfa(user=user, actor=request.user.actor)
        return Done(f"{user} can set up an authenticator app again.")

    @operation(
        "Remove password",
        "Leaves single sign-on as the only way in, so that the provider's rules always apply.",
        when=lambda user: settings.SOCIALACCOUNT_PROVIDERS and user.is_linked and user.has_usable_password(),
    )
    def remove_password(self, request: UserRequest, user: User, data: Data) -> Done:
        users.remove_password(user=user, actor=request.user.actor)
        return Done(f"{user} now uses single sign-on alone.")

    @operation(
        "Unlink single sign-on",
        "For a user whose identity at the provider was replaced. The next sign-in is matched by email again.",
        when=lambda user: user.is_linked,
    )
    def unlink(self, request: UserRequest, user: User, data: Data) -> Done:
        users.unlink_single_sign_on(user=user, actor=request.user.actor)
        return Done(f"{user} was unlinked.")

    @operation("Sign out everywhere", "Ends every session of the user.", when=lambda user: user.last_login)
    def sign_out(self, request: UserRequest, user: User, data: Data) -> Done:
        users.end_sessions(user=user, actor=request.user.actor)
        return Done(f"{user} was signed out.")

    @operation(
        "Deactivate",
        "Ends the user's sessions and open pages, and revokes their API keys.",
        form=ReasonForm,
        when=lambda user: user.is_active,
        barred=lambda admin, user: users.why_indispensable(user),
    )
    def deactivate(self, request: UserRequest, user: User, data: Data) -> Done:
        users.deactivate_user(user=user, **data, actor=request.user.actor)
        return Done(f"{user} was deactivated.")

    @operation("Reactivate", "Their former keys stay revoked.", form=ReasonForm, when=lambda user: not user.is_active)
    def reactivate(self, request: UserRequest, user: User, data: Data) -> Done:
        users.reactivate_user(user=user, **data, actor=request.user.actor)
        return Done(f"{user} can sign in again.")
