"""Policy versions: proposed by one admin, activated by another, and never changed."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID, uuid4

import msgspec
from django.db import transaction
from django.db.models import Max

from agents.catalogue.signal import with_every_parameter
from agents.learning.model import NOTHING_LEARNED, Learned
from agents.models import PolicyVersion
from agents.policy.policy import Policy
from agents.rules.checking import problems_of_policy
from cases.accounts.second_person import doubt_about
from cases.log.payloads import Payload, Recorded, event_kind
from cases.log.projections import projects, reduces
from cases.log.reading import read_kind
from cases.log.writing import record
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.db import sql
from sentry_site.models import User

POLICY_LOCK = 7_003
SYSTEM = "system:policy"


class PolicyError(ValueError):
    pass


@dataclass(frozen=True)
class Versioned:
    version: int
    policy: Policy
    learned: Learned = NOTHING_LEARNED  # see `agents.panel.supervisor.in_force`


@event_kind("policy.proposed", 2)
class PolicyProposed(Payload, frozen=True, kw_only=True):
    number: int
    policy: Policy
    note: str

    def describe(self) -> str:
        return f"Policy version {self.number} was proposed: {self.note}"


@event_kind("policy.proposed")
class PolicyProposedBeforeSignals(Payload, frozen=True, kw_only=True):
    """Some of what are now signals' parameters stood under "detection"."""

    number: int
    policy: dict[str, Any]
    note: str

    def upgrade(self) -> PolicyProposed:
        detection = self.policy["detection"]
        signals = {
            "unusual_amount": {"median_multiple": detection["unusual_multiple"]},
            "dormant": {"idle": detection["dormant_days"]},
            "card_testing": {"attempts": detection["burst_attempts"]},
            "fan_in": {"senders": detection["fan_counterparties"]},
            "fan_out": {"payees": detection["fan_counterparties"]},
            "far_from_home": {"kilometres": min(detection["far_km"], 100_000)},
        }
        policy = msgspec.json.decode(msgspec.json.encode(self.policy | {"signals": signals}), type=Policy)
        return PolicyProposed(number=self.number, policy=policy, note=self.note)


@event_kind("policy.activated")
class PolicyActivated(Payload, frozen=True, kw_only=True):
    number: int

    def describe(self) -> str:
        return f"Policy version {self.number} was activated."


@event_kind("policy.withdrawn")
class PolicyWithdrawn(Payload, frozen=True, kw_only=True):
    number: int
    reason: str

    def describe(self) -> str:
        return f"Policy version {self.number} was withdrawn: {self.reason}"


@projects(PolicyVersion, PolicyProposed)
def apply_proposal(row: PolicyVersion | None, event: Recorded[PolicyProposed]) -> PolicyVersion:
    proposal = event.payload
    return PolicyVersion(
        id=event.stream, version=proposal.number, note=proposal.note, proposed_by=event.actor, proposed_at=event.at
    )


@reduces(PolicyVersion, PolicyActivated)
def apply_activation(row: PolicyVersion, event: Recorded[PolicyActivated]) -> None:
    row.activated_by, row.activated_at = event.actor, event.at


@reduces(PolicyVersion, PolicyWithdrawn)
def apply_withdrawal(row: PolicyVersion, event: Recorded[PolicyWithdrawn]) -> None:
    row.withdrawn_by = event.actor


def active_policy() -> Versioned:
    """The policy in force. The first call on a new database logs the defaults as version 1."""
    if (active := _active()) is None:
        with transaction.atomic():
            sql.lock(POLICY_LOCK)
            if _active() is None:
                row = _propose(with_every_parameter(Policy()), "The starting policy.", SYSTEM)
                record(row.id, PolicyActivated(number=row.version), actor=SYSTEM)
        return active_policy()
    return active


def policy_of(version: int) -> Policy:
    [(stream,)] = sql.execute("SELECT id FROM agents_policyversion WHERE version = %s", [version])
    return _versioned(stream).policy


def validated(policy: Policy) -> Policy:
    """The policy as it would be stored, with every signal's parameters."""
    try:
        policy = msgspec.json.decode(msgspec.json.encode(policy), type=Policy)
        if problem := next(problems_of_policy(policy), None):
            raise PolicyError(problem)
        return with_every_parameter(policy)
    except msgspec.ValidationError as error:
        raise PolicyError(str(error)) from error


def propose_policy(*, policy: Policy, note: str, admin: User) -> PolicyVersion:
    require(admin, Permission.GOVERN)
    return record_proposal(policy=policy, note=note, actor=admin.actor)


@transaction.atomic
def record_proposal(*, policy: Policy, note: str, actor: str) -> PolicyVersion:
    active_policy()
    sql.lock(POLICY_LOCK)
    return _propose(validated(policy), note, actor)


def why_not_activate(admin: User, row: PolicyVersion) -> str | None:
    if row.proposed_by == admin.actor:
        return "You proposed this version, so another admin must activate it."
    return doubt_about(admin.actor, [row.proposed_by])


@transaction.atomic
def activate_policy(*, version: int, admin: User, replacing: int | None = None) -> None:
    """`replacing` is the version that the admin compared it with."""
    row = _open_proposal(version, admin)
    if doubt := why_not_activate(admin, row):
        raise PolicyError(doubt)
    if replacing not in (None, active_policy().version):
        raise PolicyError("Another version was activated meanwhile. Read what changes again before you confirm.")
    record(row.id, PolicyActivated(number=version), actor=admin.actor)


@transaction.atomic
def withdraw_policy(*, version: int, reason: str, admin: User) -> None:
    record(_open_proposal(version, admin).id, PolicyWithdrawn(number=version, reason=reason), actor=admin.actor)


def _open_proposal(version: int, admin: User) -> PolicyVersion:
    require(admin, Permission.GOVERN)
    sql.lock(POLICY_LOCK)
    row = PolicyVersion.objects.get(version=version)
    if row.withdrawn_by:
        raise PolicyError(f"Version {version} was withdrawn.")
    if version <= active_policy().version:
        raise PolicyError("Only a version newer than the active one is still open. Propose it again to go back.")
    return row


def _active() -> Versioned | None:
    latest = "SELECT id FROM agents_policyversion WHERE activated_at IS NOT NULL ORDER BY version DESC LIMIT 1"
    row = sql.execute(latest).fetchone()
    return _versioned(*row) if row else None


@lru_cache(maxsize=16)
def _versioned(stream: UUID) -> Versioned:
    [proposal] = read_kind(PolicyProposed, [stream])
    return Versioned(proposal.payload.number, proposal.payload.policy)


def _propose(policy: Policy, note: str, actor: str) -> PolicyVersion:
    number = (PolicyVersion.objects.aggregate(last=Max("version"))["last"] or 0) + 1
    event = record(uuid4(), PolicyProposed(number=number, policy=policy, note=note), actor=actor)
    return PolicyVersion.objects.get(id=event.stream)
