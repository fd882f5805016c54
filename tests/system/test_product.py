from uuid import uuid4

from cases.keys import create_key
from sentry_site.accounts.roles import Role
from sentry_site.models import User


def test_health_needs_no_key_and_names_each_part(product):
    reply = product.call("GET", "/health")
    assert reply.status == 200
    assert reply.json() == {"status": "ok", "database": True, "broker": True, "worker": True, "language_model": False}


def test_browser_and_orm_share_the_running_product(product, page, sign_in):
    sign_in(User.objects.create_user(uuid4().hex, roles=[Role.REVIEWER]))
    _, key = create_key(name="tests", actor="system:tests")
    assert page.request.get("/api/stats", headers={"Authorization": f"Bearer {key}"}).status == 200
    assert page.request.get("/api/stats").status == 401
