"""The policy that a backtest runs under."""

from dataclasses import dataclass
from uuid import uuid4

from django.db import connection

from agents.models import PolicyVersion
from agents.policy.policy import Policy
from agents.policy.versions import SYSTEM, PolicyActivated, PolicyProposed, active_policy
from cases.log.writing import record


@dataclass(frozen=True)
class NamedPolicy:
    name: str
    policy: Policy
    version: int = 1

    def install(self) -> None:
        """Puts it in force in a scratch database that has no policy yet."""
        proposal = record(
            uuid4(), PolicyProposed(number=self.version, policy=self.policy, note=self.name), actor=SYSTEM
        )
        record(proposal.stream, PolicyActivated(number=self.version), actor=SYSTEM)


def policy_in_force() -> NamedPolicy:
    # A new installation has no tables yet, and asking it for its policy would write the first version into its log.
    has_tables = PolicyVersion._meta.db_table in connection.introspection.table_names()
    if not has_tables or not PolicyVersion.objects.exists():
        return NamedPolicy("the default policy", Policy())
    active = active_policy()
    return NamedPolicy(f"policy version {active.version}", active.policy, active.version)
