import pytest
from msgspec.structs import replace

from agents.policy.policy import LanguageModel
from agents.policy.versions import activate_policy, active_policy, propose_policy
from sentry_site.accounts.roles import Role


@pytest.fixture
def allow(user_with):
    """Activates a policy with these settings for the language model."""

    def activate(**settings):
        policy = replace(active_policy().policy, language_model=LanguageModel(**settings))
        proposed = propose_policy(policy=policy, note="Try the model.", admin=user_with(Role.COMPLIANCE_ADMIN))
        activate_policy(version=proposed.version, admin=user_with(Role.COMPLIANCE_ADMIN))

    return activate
