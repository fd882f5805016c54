"""Walks every URL, as every role and as nobody."""

import re
from urllib.parse import urljoin

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils.html import strip_tags

from cases.accounts.api_keys import NEEDS, create_key
from cases.api.access import KeyView
from cases.models import ApiKey, Event, Scope
from sentry_site.accounts.roles import Permission, Role
from sentry_site.asgi import socket_routes
from sentry_site.models import User
from tests.sentry_site.addresses import WITHOUT_A_ROW, fill_product

# On one worker, so that the rows are made once.
pytestmark = pytest.mark.xdist_group("routes")

PUBLIC = {
    "health",
    "api/docs",
    "api/schema",
    "admin/login/",
    "accounts/login/",
    "accounts/logout/",
    "accounts/inactive/",
    "accounts/2fa/authenticate/",
    "accounts/oidc/<provider_id>/login/",
    "accounts/oidc/<provider_id>/login/callback/",
    "accounts/oidc/cancelled/",
}
LISTS = {"queue", "investigations", "cases", "dashboard/decisions", "requests"}


def walk(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from (
            walk(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [(route, pattern.callback)]
        )


ROUTES = list(walk(get_resolver().url_patterns))
CALLS = [(route, view.cls) for route, view in ROUTES if issubclass(getattr(view, "cls", object), KeyView)]
PAGES = [(route, view.required_permission) for route, view in ROUTES if getattr(view, "required_permission", None)]


@pytest.fixture(scope="module")
def filled(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield fill_product()
        transaction.set_rollback(True)


def signed_in(role):
    client = Client()
    client.user = User.objects.create_user(f"{role}-{User.objects.count()}", roles=[role] if role else [])
    client.force_login(client.user)
    return client


def test_every_route_states_its_permission_and_only_these_are_public():
    stated = {route for route, _ in CALLS + PAGES}
    assert {route for route, _ in ROUTES} - stated == PUBLIC
    assert all(view.required_permission is None for route, view in ROUTES if route in PUBLIC)
    assert all(isinstance(route.callback.consumer_class.required_permission, Permission) for route in socket_routes)
    assert len(PAGES) > 50


def test_nobody_is_sent_to_sign_in_from_every_page(filled, db, client):
    for route, _ in PAGES:
        for method in (client.get, client.post):
            assert method(filled.path(route)).get("Location", "").startswith("/accounts/login/?next="), route


@pytest.mark.parametrize("role", [*Role.values, None])
def test_a_role_opens_the_pages_that_it_is_granted_and_no_others(filled, db, role):
    client = signed_in(role)
    for route, permission in PAGES:
        path = filled.path(route)
        if not client.user.can(permission) or ("admin/" in route and not client.user.can(Permission.VIEW_GOVERNANCE)):
            assert (client.get(path).status_code, client.post(path).status_code) == (403, 403), route
        elif not route.startswith(("accounts/", WITHOUT_A_ROW)):
            status = client.get(path).status_code
            # The admin answers an unknown id with a redirect.
            assert status in ((200,) if route.endswith("/change/") else (200, 204, 302, 405)), route
        else:
            # allauth has refusals of its own for a user with no password or code, as these users are.
            assert client.get(path).status_code in (200, 302, 404) or "reauthenticate" in route, route


@pytest.mark.parametrize(
    ("path", "roles"),
    [
        ("/queue", "reviewer senior_reviewer report_officer compliance_admin auditor"),
        ("/admin/", "compliance_admin auditor"),
        ("/admin/sentry_site/user/add/", "compliance_admin"),
        ("/imports", "compliance_admin"),
    ],
)
def test_the_roles_are_granted_what_the_manual_says(db, path, roles):
    assert {role for role in Role if signed_in(role).get(path).status_code == 200} == set(roles.split())


def test_an_auditor_changes_nothing_by_posting_anywhere(filled, db):
    client = signed_in(Role.AUDITOR)
    last_event = Event.objects.latest("id").id
    writes = "SELECT relname, n_tup_ins + n_tup_upd + n_tup_del FROM pg_stat_xact_user_tables"
    before = set(connection.cursor().execute(writes))
    for route, _ in PAGES:
        assert client.post(filled.path(route), {"reason": "Because", "text": "Text"}).status_code < 500, route
    written = {table for table, _ in set(connection.cursor().execute(writes)) - before}
    # Looking leaves only these: the session, the text of each query run, and the event of an export.
    assert written <= {"django_session", "cases_evidencequery", "cases_event", "cases_stream"}
    assert set(Event.objects.filter(id__gt=last_event).values_list("kind", flat=True)) <= {"access.exported"}


@pytest.mark.parametrize("role", [*Role.values, None])
def test_a_call_needs_a_key_whose_user_is_granted_its_scope(filled, db, role):
    client = signed_in(role)
    key, secret = create_key(name="walk", actor="system:tests")
    ApiKey.objects.filter(pk=key.pk).update(scopes=Scope.values, user=client.user)
    for route, view in CALLS:
        for method, scope in view.scopes.items():
            assert client.generic(method, filled.path(route)).status_code == 401, route
            status = (
                Client().generic(method, filled.path(route), headers={"Authorization": f"Bearer {secret}"}).status_code
            )
            assert status in ((200, 400) if client.user.can(NEEDS[scope]) else (403,)), route


@pytest.mark.parametrize("role", [Role.REVIEWER, Role.COMPLIANCE_ADMIN])
def test_every_list_has_a_button_that_exports_it(filled, db, role):
    client, exporting = signed_in(role), set()
    for route, permission in PAGES:
        if client.user.can(permission) and "<" not in route and not route.startswith("accounts/"):
            html = client.get(f"/{route}").text
            for action in re.findall(r'action="([^"]*)" data-download>(?=.*Export CSV)', html):
                assert client.post(urljoin(f"/{route}", action))["Content-Type"].startswith("text/csv"), route
                exporting.add(route)
    admins = {route for route, view in ROUTES if getattr(view, "__name__", "") == "changelist_view"}
    assert exporting >= LISTS | (
        {*admins, "imports", "evaluation", "reports"} if role == Role.COMPLIANCE_ADMIN else set()
    )
    assert len(admins) > 8


def test_pages_use_the_investigators_words(filled, db):
    client, found = signed_in(Role.COMPLIANCE_ADMIN), {}
    jargon = r"hard.stop|request detail|abstain|dissent|tax id|\bmend\b|thin ring|amiss"
    # An actor's id and a setting that lists signals' codes are stored values.
    jargon += r"|(?<!agent:)precedent|spree(?!, \w+_)"
    # The log shows stored values as they are, and guidance quotes other people.
    for route in (route for route, _ in PAGES if not route.startswith(("admin/cases/event", "search", "accounts/"))):
        answer = client.get(filled.path(route))
        if answer.get("Content-Type", "").startswith("text/html"):
            text = strip_tags(re.sub(r"(?s)<(pre|code)\b.*?</\1>", "", answer.text))
            found |= {match[0]: route for match in re.finditer(f"(?i).{{0,30}}({jargon}).{{0,30}}", text)}
    assert found == {}
