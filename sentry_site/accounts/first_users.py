import secrets

from django.db import transaction

from sentry_site.accounts.roles import Role
from sentry_site.models import User

# Policies and reports need a second person, so there are two admins from the start.
ADMINS = {"admin": Role.COMPLIANCE_ADMIN, "second-admin": Role.COMPLIANCE_ADMIN}
DEMO_USERS = {role.value.replace("_", "-"): role for role in Role if role != Role.COMPLIANCE_ADMIN}


@transaction.atomic
def create_first_users(*, demo: bool) -> list[tuple[str, str]]:
    """Creates whichever first users are missing, and returns their names and generated passwords."""
    wanted = ({} if User.objects.exists() else ADMINS) | (DEMO_USERS if demo else {})
    taken = set(User.objects.filter(username__in=wanted).values_list("username", flat=True))
    sign_ins = [(name, secrets.token_urlsafe(12)) for name in wanted if name not in taken]
    for name, password in sign_ins:
        User.objects.create_user(name, password=password, roles=[wanted[name]])
    return sign_ins
