"""Walks every URL and WebSocket route, as every role and as nobody."""

import re
from contextlib import asynccontextmanager
from datetime import timedelta
from uuid import uuid4

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.contrib.admindocs.views import simplify_regex
from django.contrib.sessions.models import Session
from django.db import connection
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from agents.policy.versions import active_policy
from cases.access import users
from cases.api.access import KeyView
from cases.keys import NEEDS, create_key
from cases.models import ApiKey, Event, Scope
from sentry_site.accounts.roles import Permission, Role
from sentry_site.asgi import application, socket_routes
from sentry_site.models import User
from tests.ledgers import escalated_case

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


def walk(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from (
            walk(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [(route, pattern.callback)]
        )


ROUTES = list(walk(get_resolver().url_patterns))
CALLS = [(route, view.cls) for route, view in ROUTES if issubclass(getattr(view, "cls", object), KeyView)]
PAGES = [(route, view.required_permission) for route, view in ROUTES if getattr(view, "required_permission", None)]


def path_of(route, case):
    def value(parameter):
        if parameter[2] in ("case_id", "stream"):
            return str(case.id)
        return str(uuid4()) if parameter[1] == "uuid:" else "1"

    return re.sub(r"<(\w+:)?(\w+)>", value, simplify_regex(route) if "(?P" in route else f"/{route}")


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


def test_nobody_is_sent_to_sign_in_from_every_page(db, client):
    case = escalated_case()
    for route, _ in PAGES:
        for method in (client.get, client.post):
            assert method(path_of(route, case)).get("Location", "").startswith("/accounts/login/?next="), route


@pytest.mark.parametrize("role", [*Role.values, None])
def test_a_role_opens_the_pages_that_it_is_granted_and_no_others(db, role):
    case, client = escalated_case(), signed_in(role)
    for route, permission in PAGES:
        path = path_of(route, case)
        if client.user.can(permission) and (client.user.can(Permission.VIEW_GOVERNANCE) or "admin/" not in route):
            # allauth has a refusal of its own for a user with no password or code to confirm, as these users are.
            assert client.get(path).status_code in (200, 204, 302, 400, 404, 405) or "reauthenticate" in route, route
        else:
            assert client.post(path).status_code == 403, route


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


def test_an_auditor_changes_nothing_by_posting_anywhere(db):
    case, client = escalated_case(), signed_in(Role.AUDITOR)
    active_policy()
    last_event = Event.objects.latest("id").id
    writes = "SELECT relname, n_tup_ins + n_tup_upd + n_tup_del FROM pg_stat_xact_user_tables"
    before = set(connection.cursor().execute(writes))
    for route, _ in PAGES:
        assert client.post(path_of(route, case), {"reason": "Because", "text": "Text"}).status_code < 500, route
    written = {table for table, _ in set(connection.cursor().execute(writes)) - before}
    # Looking leaves only these: the session, the text of each query run, and the event of an export.
    assert written <= {"django_session", "cases_evidencequery", "cases_event", "cases_stream"}
    assert set(Event.objects.filter(id__gt=last_event).values_list("kind", flat=True)) <= {"access.exported"}


@pytest.mark.parametrize("role", [*Role.values, None])
def test_a_call_needs_a_key_whose_user_is_granted_its_scope(db, role):
    case, client = escalated_case(), signed_in(role)
    key, secret = create_key(name="walk", actor="system:tests")
    ApiKey.objects.filter(pk=key.pk).update(scopes=Scope.values, user=client.user)
    for route, view in CALLS:
        for method, scope in view.scopes.items():
            assert client.generic(method, path_of(route, case)).status_code == 401, route
            status = (
                Client()
                .generic(method, path_of(route, case), headers={"Authorization": f"Bearer {secret}"})
                .status_code
            )
            assert status in ((200, 400, 404) if client.user.can(NEEDS[scope]) else (403,)), route


@asynccontextmanager
async def socket(path, client, origin="http://testserver"):
    cookie = "; ".join(f"{name}={morsel.value}" for name, morsel in client.cookies.items())
    headers = [(b"host", b"testserver"), (b"origin", origin.encode()), (b"cookie", cookie.encode())]
    scope = {"type": "websocket", "path": path, "query_string": b"", "headers": headers}
    peer = ApplicationCommunicator(application, scope)
    await peer.send_input({"type": "websocket.connect"})
    peer.accepted = (await peer.receive_output(10))["type"] == "websocket.accept"
    yield peer
    await peer.send_input({"type": "websocket.disconnect", "code": 1000})
    await peer.wait(10)


@async_to_sync
async def opens(*arguments):
    async with socket(*arguments) as peer:
        return peer.accepted


def test_a_socket_opens_only_for_a_role_that_is_granted_it_on_this_site(committing_db):
    case, clients = escalated_case(), [signed_in(role) for role in (*Role, None)]
    for route in socket_routes:
        consumer, path = route.callback.consumer_class, path_of(str(route.pattern), case)
        assert not opens(path, Client()), path
        for client in clients:
            # Of a stream of any other kind, there is none with the case's id.
            exists = consumer.stream_kind == "case" or str(case.id) not in path
            assert opens(path, client) == (exists and client.user.can(consumer.required_permission)), path
            assert not opens(path, client, "https://elsewhere.example"), path


ENDINGS = {
    "deactivated": lambda user: users.deactivate_user(user=user, reason="Left", actor="system:tests"),
    "role taken away": lambda user: users.change_user(user=user, roles=[], actor="system:tests"),
    "two-factor required": lambda user: users.change_user(user=user, mfa_required=True, actor="system:tests"),
    "signed out by an admin": lambda user: users.end_sessions(user=user, actor="system:tests"),
    "idle": lambda user: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1)),
}


def test_an_open_socket_ends_with_the_users_access(committing_db, monkeypatch):
    monkeypatch.setattr("cases.live.consumers.RECHECK_SECONDS", 0.02)
    case = escalated_case()

    @async_to_sync
    async def closing_code(client, ending):
        async with socket(f"/ws/cases/{case.id}", client) as peer:
            assert (await peer.receive_output(10))["type"] == "websocket.send"
            await sync_to_async(ending)(client.user)
            while (message := await peer.receive_output(10))["type"] != "websocket.close":
                pass
            return message["code"]

    for name, ending in ENDINGS.items():
        assert closing_code(signed_in(Role.REVIEWER), ending) == 4403, name
