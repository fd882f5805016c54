"""Walks every WebSocket route, as every role and as nobody."""

from contextlib import asynccontextmanager
from datetime import timedelta

from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from cases.accounts import users
from sentry_site.accounts.roles import Role
from sentry_site.asgi import application, socket_routes
from tests.ledgers import escalated_case
from tests.sentry_site.addresses import Addresses
from tests.sentry_site.test_routes import signed_in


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
        consumer, path = route.callback.consumer_class, Addresses({"stream": case.id}).path(str(route.pattern))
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
