import re
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_network
from threading import Barrier
from uuid import uuid4

import pytest
from django.contrib.admin import site
from django.core.exceptions import ValidationError
from django.db import DatabaseError, connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from cases import jobs
from cases.accounts import users
from cases.accounts.api_keys import create_key, find_key
from cases.log.payloads import known_kinds
from cases.models import ApiKey, Delivery, Event, Webhook
from sentry_site.accounts.roles import GRANTS, Permission, Role
from sentry_site.models import User
from tests.ledgers import alert, investigate
from tests.listeners import listening

USERS, KEYS, EVENTS = "/admin/sentry_site/user/", "/admin/cases/apikey/", "/admin/cases/event/"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def admin(client, compliance_admin, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    client.force_login(compliance_admin)
    return client


def secret_in(response):
    assert "no-store" in response.headers["Cache-Control"]
    return re.search(r'id="secret">(.+?)<', response.text)[1]


def last_event():
    return Event.objects.values_list("kind", "actor").latest("id")


def test_a_new_user_gets_a_temporary_password_that_is_stored_nowhere(admin, compliance_admin):
    password = secret_in(admin.post(USERS + "add/", {"username": "night-shift", "name": MARKUP, "roles": ["reviewer"]}))
    user = User.objects.get(username="night-shift")
    assert (user.check_password(password), user.password_is_temporary) == (True, True)
    assert last_event() == ("access.user_created", compliance_admin.actor)
    assert not Event.objects.filter(payload__contains=password).exists()
    for page in (USERS, f"{USERS}{user.pk}/change/", f"{EVENTS}{Event.objects.latest('id').pk}/change/"):
        assert "&lt;img" in (text := admin.get(page).text)
        assert MARKUP not in text


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"username": "TAKEN"}, "username is taken"),
        ({"username": "user:name"}, "valid username"),
        ({"email": "Taken@bank.example"}, "Another user has this email"),
        ({"roles": ["root"]}, "valid choice"),
        ({"single_sign_on_only": "on"}, "so give one"),
    ],
)
def test_a_bad_new_user_is_refused_with_the_cause(admin, given, problem, settings):
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {}}
    User.objects.create_user("taken", email="taken@bank.example")
    assert problem in admin.post(USERS + "add/", {"username": "new", "roles": ["reviewer"]} | given).text
    assert User.objects.count() == 2


def test_a_change_of_roles_is_logged_with_before_and_after(admin, reviewer):
    page = admin.post(f"{USERS}{reviewer.pk}/edit/", {"roles": ["auditor"], "username": "other"}, follow=True)
    assert "roles from Reviewer to Auditor (read-only)" in page.text
    assert User.objects.get(username=reviewer.username).roles == ["auditor"]


def test_djangos_own_ways_of_changing_a_row_are_closed(admin, reviewer):
    assert admin.post(f"{USERS}{reviewer.pk}/change/", {"roles": "compliance_admin"}).status_code == 403
    assert admin.post(f"{USERS}{reviewer.pk}/delete/", {"post": "yes"}).status_code == 404
    admin.post(USERS, {"action": "delete_selected", "_selected_action": reviewer.pk, "post": "yes"})
    assert User.objects.get(pk=reviewer.pk).roles == ["reviewer"]
    assert admin.get("/admin/auth/group/").status_code == admin.get("/admin/mfa/authenticator/").status_code == 404


@pytest.mark.parametrize("statement", ["DELETE FROM sentry_site_user", "UPDATE sentry_site_user SET username = 'new'"])
def test_the_database_refuses_to_delete_or_rename_a_user(reviewer, statement):
    with pytest.raises(DatabaseError, match="Cannot"), transaction.atomic():
        connection.cursor().execute(statement)


def test_two_factor_can_be_required_of_many_but_not_by_an_auditor(admin, reviewer, user_with):
    chosen = {"action": "require_two_factor", "_selected_action": [reviewer.pk]}
    auditor = Client()
    auditor.force_login(user_with(Role.AUDITOR))
    auditor.post(USERS, chosen)
    assert not User.objects.filter(mfa_required=True).exists()
    admin.post(USERS, chosen)
    assert User.objects.get(mfa_required=True) == reviewer
    assert last_event()[0] == "access.user_changed"


def test_deactivating_ends_sessions_and_keys_for_good(admin, reviewer):
    theirs = Client()
    theirs.force_login(reviewer)
    _, secret = create_key(name="script", scopes=["read"], user=reviewer, actor="system:tests")
    admin.post(f"{USERS}{reviewer.pk}/deactivate/", {"reason": "On leave"})
    admin.post(f"{USERS}{reviewer.pk}/reactivate/", {"reason": "Back"})
    assert last_event()[0] == "access.user_reactivated"
    assert theirs.get("/accounts/").status_code == 302
    assert find_key(f"Bearer {secret}") is None


@pytest.mark.parametrize(("page", "form"), [("edit", {"roles": ["auditor"]}), ("deactivate", {"reason": "Leaving"})])
def test_the_last_admin_cannot_lock_everyone_out(admin, compliance_admin, page, form):
    assert "last active compliance admin" in admin.post(f"{USERS}{compliance_admin.pk}/{page}/", form).text
    assert User.objects.get().can(Permission.GOVERN)


def test_two_admins_cannot_deactivate_each_other_at_once(committing_db):
    admins = [User.objects.create_user(name, roles=[Role.COMPLIANCE_ADMIN]) for name in ("first", "second")]
    together = Barrier(2)

    def deactivate(user):
        together.wait()
        try:
            users.deactivate_user(user=user, reason="Dispute", actor="system:tests")
        except ValidationError:
            return "refused"
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        results = set(pool.map(deactivate, admins))
    assert results == {None, "refused"}


def test_a_key_is_shown_once_and_works_until_it_is_revoked(admin, compliance_admin):
    assert "bound to a reviewer" in admin.post(KEYS + "add/", {"name": "gateway", "scopes": ["decide"]}).text
    secret = secret_in(admin.post(KEYS + "add/", {"name": "gateway", "scopes": ["read"]}))
    key, bearer = ApiKey.objects.get(), {"Authorization": f"Bearer {secret}"}
    assert secret not in admin.get(f"{KEYS}{key.pk}/change/").text
    assert Client().get("/api/stats", headers=bearer).status_code == 200
    admin.post(f"{KEYS}{key.pk}/revoke/")
    assert Client().get("/api/stats", headers=bearer).status_code == 401
    assert last_event() == ("access.key_revoked", compliance_admin.actor)


def test_a_webhook_is_added_tested_and_resent_from_the_admin(admin, settings):
    with listening(lambda request: (418, {}, b"")) as receiver:
        form = {"name": "payments", "url": receiver.url, "topics": ["case.verdict_reached"]}
        assert "private address" in admin.post("/admin/cases/webhook/add/", form).text
        assert not Webhook.objects.exists()
        settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
        secret = secret_in(admin.post("/admin/cases/webhook/add/", form))
        page = f"/admin/cases/webhook/{Webhook.objects.get().pk}/"
        delivery = admin.post(page + "test/").url
        jobs.run_due_jobs("deliver_webhooks")
        assert "HTTP 418" in admin.get(delivery).text
        admin.post(delivery.replace("change", "resend"))
        jobs.run_due_jobs("deliver_webhooks")
    assert len(receiver.requests) == Delivery.objects.count() == 2
    assert "2 waiting" in (text := admin.get(page + "change/").text)
    assert "Failing</span> HTTP 418" in admin.get("/admin/cases/webhook/").text
    assert secret not in text + admin.get(page + "edit/").text
    assert Event.objects.filter(kind__startswith="webhook.").count() == 3


def test_events_are_paged_without_counting_and_none_is_skipped(admin):
    investigate(*(alert(f"a{n}") for n in range(12)))
    seen, query = [], ""
    with CaptureQueriesContext(connection) as queries:
        while query is not None:
            listed = admin.get(EVENTS + query).context["cl"]
            seen, query = seen + listed.result_list, listed.older
    assert len(seen) > 50
    assert seen == list(Event.objects.order_by("-id"))
    assert not [each for each in queries if "COUNT(" in each["sql"] or "OFFSET" in each["sql"]]


def test_events_are_found_by_user_case_alert_and_area(admin, compliance_admin):
    case, _ = investigate(alert("a"), alert("b"))
    create_key(name="gateway", actor=compliance_admin.actor)

    def streams(**query):
        return {event.stream_id for event in admin.get(EVENTS, query).context["cl"].result_list}

    assert streams(q=case.alert) == streams(q=case.id) == streams(q=case.reference) == streams(q=str(case)) == {case.id}
    assert streams(q=compliance_admin.username) == streams(area="access") != set()
    assert streams(q="nothing of the kind") == set()


def test_a_failed_sign_in_is_found_by_the_name_of_its_user(admin, reviewer):
    Client().post("/accounts/login/", {"login": reviewer.username, "password": "a wrong guess"})
    [event] = admin.get(EVENTS, {"q": reviewer.username}).context["cl"].result_list
    assert event.kind == "access.sign_in_failed"


def test_single_sign_on_only_is_offered_only_with_a_provider(admin, settings):
    assert "Single sign-on only" not in admin.get(USERS + "add/").text
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {}}
    assert "Single sign-on only" in admin.get(USERS + "add/").text


def test_a_reports_events_show_only_with_the_report_permission(client, user_with, monkeypatch):
    kinds = [*known_kinds(), "report.begun"]
    monkeypatch.setattr("cases.admin.events.known_kinds", lambda: kinds)
    monkeypatch.setattr("cases.admin.events.EventAdmin.what_happened", lambda self, event: "")
    stored = {"at": "2026-01-01T00:00Z", "sequence": 1, "version": 1, "payload": "{}"}
    event = Event.objects.create(stream_id=uuid4(), kind="report.begun", **stored)
    client.force_login(user_with(Role.AUDITOR))
    pages = [EVENTS, f"{EVENTS}?q={event.stream_id}", f"{EVENTS}{event.pk}/change/"]
    assert all("report.begun" in client.get(page).text for page in pages)
    monkeypatch.setitem(GRANTS, Role.AUDITOR, GRANTS[Role.AUDITOR] - {Permission.VIEW_REPORTS})
    assert not any("report.begun" in client.get(page, follow=True).text for page in pages)


@pytest.mark.parametrize(
    "path",
    [
        f"{USERS}?password__startswith=md5",
        f"{KEYS}?digest__gt=8",
        f"{KEYS}?user__password__startswith=md5",
        "/admin/cases/delivery/?webhook__secret__startswith=g",
        f"{EVENTS}?kind=%00",
    ],
)
def test_a_list_is_filtered_only_by_what_it_offers(admin, path):
    assert admin.get(path).status_code == 400


@pytest.mark.parametrize(
    "odd", ["?q=%00", "?id__lt=x", f"?id__lt={10**30}", "?o=9.x", "?p=99", "%00/change/", "0/change/"]
)
def test_an_odd_address_breaks_no_admin_page(admin, odd):
    for model, model_admin in site._registry.items():
        assert admin.get(model_admin.url_of(None) + odd).status_code < 500, model


def test_no_column_is_hidden_by_a_field_of_the_same_name():
    for model, model_admin in site._registry.items():
        methods = {name for name, value in vars(type(model_admin)).items() if callable(value)}
        assert not methods & {field.name for field in model._meta.fields}, model


def test_an_unknown_api_address_gets_the_apis_error(api):
    assert api.get("/api/cases/not-an-id").json()["error"]["code"] == "not_found"


def test_an_unknown_host_is_told_which_setting_allows_it(db, client):
    page, call = (client.get(path, headers={"Host": "desk.example"}) for path in ("/queue", "/api/stats"))
    assert (page.status_code, call.status_code) == (400, 400)
    assert all("SENTRYDESK_ALLOWED_HOSTS" in text for text in (page.text, call.json()["error"]["message"]))
