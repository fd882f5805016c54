"""What the admin's base gives every form: it acts once, undoes no colleague's save, and is offered only to the fit."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from ipaddress import ip_network
from threading import Barrier

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client

from cases.accounts import users
from cases.accounts.api_keys import find_key
from cases.models import ApiKey, Event, Webhook
from review.actions.claims import claim_case
from sar.filing.institution import current_institution
from sentry_site.accounts.roles import Role
from sentry_site.models import FormReceipt, User
from tests.html_forms import filled
from tests.ledgers import escalated_case
from tests.sar.desk import set_institution

USERS, NEW_KEY = "/admin/sentry_site/user/", "/admin/cases/apikey/add/"
HOOK = {"name": "payments", "url": "http://127.0.0.1:9/"}


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def admin(compliance_admin, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    return signed_in(compliance_admin)


def secret_in(page):
    return re.search(r'id="secret">(.+?)<', page.text)[1]


@pytest.mark.parametrize(
    ("path", "typed"),
    [
        (NEW_KEY, {"name": "gateway"}),
        (USERS + "add/", {"username": "night-shift", "roles": ["reviewer"]}),
        (USERS + "{user}/reset-password/", {}),
        ("/admin/cases/webhook/add/", HOOK),
        ("/admin/cases/webhook/{webhook}/replace-secret/", {}),
    ],
)
def test_a_form_sent_twice_acts_once_and_shows_its_secret_until_that_is_copied(admin, reviewer, path, typed):
    admin.post("/admin/cases/webhook/add/", filled(admin.get("/admin/cases/webhook/add/")) | HOOK)
    path = path.format(user=reviewer.pk, webhook=Webhook.objects.get().pk)
    form, events = filled(admin.get(path)) | typed, Event.objects.count()
    first, second = admin.post(path, form), admin.post(path, form)
    assert secret_in(first) == secret_in(second)
    assert secret_in(first) not in str(list(FormReceipt.objects.values()))

    admin.post(path, filled(second))
    third = admin.post(path, form, follow=True)
    assert "was done before" in third.text
    assert secret_in(first) not in third.text
    assert Event.objects.count() == events + 1


def test_a_secret_that_nobody_copies_is_soon_withheld(admin):
    form = filled(admin.get(NEW_KEY)) | {"name": "gateway"}
    secret = secret_in(admin.post(NEW_KEY, form))
    FormReceipt.objects.update(at=F("at") - timedelta(minutes=11))
    assert secret not in admin.post(NEW_KEY, form, follow=True).text
    assert ApiKey.objects.count() == 1


def test_a_repeat_is_told_what_was_done_and_a_changed_form_is_no_repeat(admin, reviewer):
    path = f"{USERS}{reviewer.pk}/deactivate/"
    form = filled(admin.get(path)) | {"reason": "Left"}
    admin.post(path, form, follow=True)
    assert "was deactivated. The form came twice, and was acted on once." in admin.post(path, form, follow=True).text
    form = filled(admin.get(NEW_KEY))
    assert len({secret_in(admin.post(NEW_KEY, form | {"name": name})) for name in ("first", "second")}) == 2


def test_two_clicks_at_the_same_moment_make_one_key(committing_db):
    user = User.objects.create_user("admin", roles=[Role.COMPLIANCE_ADMIN])
    clients, together = [signed_in(user) for _ in range(4)], Barrier(4)
    form = filled(clients[0].get(NEW_KEY)) | {"name": "gateway"}

    def click(client):
        together.wait()
        try:
            return secret_in(client.post(NEW_KEY, form))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        [secret] = set(pool.map(click, clients))
    assert find_key(f"Bearer {secret}") == ApiKey.objects.get()


def test_a_stale_form_shows_the_conflict_and_then_keeps_both_changes(admin, user_with):
    user = user_with(Role.REVIEWER, Role.REPORT_OFFICER)
    form = filled(admin.get(path := f"{USERS}{user.pk}/edit/")) | {"email": "new@bank.example", "name": "Mine"}
    users.change_user(user=user, roles=[Role.REVIEWER], mfa_required=True, name="Theirs", actor="system:tests")
    page = admin.post(path, form)
    assert [(one.label, one.theirs.split(":")[0], one.yours) for one in page.context["conflicts"]] == [
        ("Full name", "Theirs", "Mine"),
        ("Roles", "Reviewer", None),
        ("Two-factor required", "yes", None),
    ]
    assert "Nothing was saved" in page.text
    assert User.objects.get(pk=user.pk).email == ""

    assert admin.post(path, filled(page)).status_code == 302
    user.refresh_from_db()
    assert (user.email, user.name, user.roles, user.mfa_required) == ("new@bank.example", "Theirs", ["reviewer"], True)


def test_the_institutions_details_keep_a_colleagues_save(admin):
    set_institution()
    form = filled(admin.get(path := f"/admin/sar/institution/{current_institution().pk}/edit/")) | {"city": "Reston"}
    set_institution(phone="(703) 555-0199")
    page = admin.post(path, form)
    assert [one.theirs for one in page.context["conflicts"]] == ["(703) 555-0199"]
    admin.post(path, filled(page))
    assert (current_institution().city, current_institution().phone) == ("Reston", "(703) 555-0199")


def test_a_button_that_would_be_refused_gives_way_to_the_reason(admin, compliance_admin, reviewer):
    made, _ = users.create_user(username="made", roles=[Role.REVIEWER], actor=compliance_admin.actor)
    case = escalated_case()
    claim_case(case_id=case.id, reviewer=reviewer)
    for row, slug, why in [
        (f"{USERS}{made.pk}/", "vouch/", "Another admin must vouch"),
        (f"{USERS}{compliance_admin.pk}/", "deactivate/", "last active compliance admin"),
        (f"/admin/review/queueitem/{case.id}/", "approve/", "is claimed by"),
    ]:
        page = admin.get(row + "change/").text
        assert (row + slug in page, why in page) == (False, True)
        assert admin.get(row + slug).url == row + "change/"
