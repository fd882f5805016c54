"""The pages of allauth that apply here. Nobody signs up or resets a password by email: an admin does both."""

from allauth.account import views as account
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as codes
from allauth.mfa.totp import views as totp
from allauth.socialaccount import views as social
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.urls import path

from sentry_site.accounts import views
from sentry_site.accounts.access import public, requires
from sentry_site.accounts.roles import Permission

signed_in = requires(Permission.SIGNED_IN)

urlpatterns = [
    path("", views.account, name="account"),
    path("login/", public(account.login), name="account_login"),
    path("logout/", public(account.logout), name="account_logout"),
    path("inactive/", public(account.account_inactive), name="account_inactive"),
    path("reauthenticate/", signed_in(account.reauthenticate), name="account_reauthenticate"),
    path("password/", signed_in(account.password_change), name="account_change_password"),
    path("2fa/authenticate/", public(mfa.authenticate), name="mfa_authenticate"),
    path("2fa/reauthenticate/", signed_in(mfa.reauthenticate), name="mfa_reauthenticate"),
    path("2fa/activate/", views.activate_two_factor, name="mfa_activate_totp"),
    path("2fa/deactivate/", signed_in(totp.deactivate_totp), name="mfa_deactivate_totp"),
    path("2fa/codes/", views.recovery_codes, name="mfa_view_recovery_codes"),
    path("2fa/codes/generate/", views.generate_recovery_codes, name="mfa_generate_recovery_codes"),
    path("2fa/codes/download/", signed_in(codes.download_recovery_codes), name="mfa_download_recovery_codes"),
    path("oidc/<provider_id>/login/", public(oidc.login), name="openid_connect_login"),
    path("oidc/<provider_id>/login/callback/", public(oidc.callback), name="openid_connect_callback"),
    path("oidc/cancelled/", public(social.login_cancelled), name="socialaccount_login_cancelled"),
    # Names that allauth redirects to.
    path("", views.account, name="mfa_index"),
    path("", views.account, name="account_set_password"),
]
