import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from agents.policy.policy import Policy
from agents.policy.versions import PolicyError, activate_policy, active_policy, propose_policy
from cases.accounts import users
from cases.accounts.api_keys import create_key
from cases.models import Event, Scope
from review.actions import decisions
from review.actions.guards import ReviewError
from sar.reports import actions
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.review.cases import LARGE, decide, judged
from tests.sar import stories
from tests.sar.desk import Desk, set_institution


@pytest.fixture
def admins(db, settings):
    """The two of a new installation."""
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    call_command("create_first_users")
    return User.objects.order_by("username")[:]


def made_by(admin, role=Role.COMPLIANCE_ADMIN, temporary=False):
    name = f"made-{User.objects.count()}"
    return users.create_user(username=name, roles=[role], temporary=temporary, actor=admin.actor)[0]


def change_policy(proposer, activator):
    version = propose_policy(policy=Policy(), note="A change", admin=proposer).version
    activate_policy(version=version, admin=activator)
    assert active_policy().version == version


def test_the_first_two_admins_count_as_two(admins):
    change_policy(*admins)


def test_an_admin_is_no_second_person_through_accounts_of_their_own_making(admins):
    first, second = admins
    own, sibling = made_by(first), made_by(first)
    for pair in ((first, own), (own, first), (own, sibling), (made_by(own), first)):
        with pytest.raises(PolicyError, match="admin has had the means to act as both"):
            change_policy(*pair)
    change_policy(own, second)


@pytest.mark.parametrize(
    "take_over", [users.reset_password, lambda **who: users.change_user(email="mine@bank.example", **who)]
)
def test_nor_through_an_account_that_they_could_have_taken_over(admins, settings, take_over):
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {}}
    first, second = admins
    take_over(user=second, actor=first.actor)
    with pytest.raises(PolicyError, match="count as one person"):
        change_policy(first, second)
    User.objects.update(password_is_temporary=False)
    call_command("vouch", second.username)
    change_policy(first, second)


def test_only_an_independent_admin_vouches_and_only_once_the_password_is_replaced(admins, client):
    first, second = admins
    new = made_by(first, temporary=True)
    for voucher in (first, new, made_by(first)):
        with pytest.raises(ValidationError, match="Another admin must vouch"):
            users.vouch_for(user=new, actor=voucher.actor)
    client.force_login(second)
    page = f"/admin/sentry_site/user/{new.pk}/vouch/"
    assert "must first replace the temporary password" in client.post(page).text
    User.objects.update(password_is_temporary=False)
    assert "was vouched for" in client.post(page, follow=True).text
    assert Event.objects.latest("id").actor == second.actor
    change_policy(first, new)


def test_an_admin_cannot_confirm_their_own_decision_by_a_made_account_or_a_colleagues_key(admins):
    first, second = admins
    case = decide(judged(amount=LARGE), first)
    with pytest.raises(ReviewError, match="vouch"):
        decisions.confirm_decision(case_id=case.id, reviewer=made_by(first, Role.SENIOR_REVIEWER))
    key, _ = create_key(name="theirs (really)", scopes=[Scope.DECIDE], user=second, actor=first.actor)
    with pytest.raises(ReviewError, match="a key that the server's operator made"):
        decisions.confirm_decision(case_id=case.id, reviewer=second, actor=key.actor)
    decisions.confirm_decision(case_id=case.id, reviewer=second)


def test_an_admin_cannot_approve_their_own_report_by_a_made_account(admins):
    set_institution()
    desk = Desk(admins[0], made_by(admins[0], Role.REPORT_OFFICER))
    with pytest.raises(actions.ReportError, match="count as one person"):
        desk.approve(desk.draft(stories.structuring()))
