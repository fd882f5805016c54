"""The policy's teams: which one a case goes to, and whose work it then is."""

from agents.catalogue.signal import title_of
from agents.policy.policy import Team
from agents.policy.versions import active_policy
from cases.ledger.rows import AlertRow
from cases.models import Case
from sentry_site.models import User


def team_names() -> list[str]:
    return list(dict.fromkeys(team.name for team in active_policy().policy.review.teams))


def team_for(teams: tuple[Team, ...], alert: AlertRow, case: Case) -> str:
    """The first that takes the case. With none, it goes to the general queue."""
    return next((team.name for team in teams if _takes(team, alert, case)), "")


def teams_of_others(user: User) -> set[str]:
    """The teams that have members, of whom this user is none."""
    teams = active_policy().policy.review.teams
    own = {team.name for team in teams if user.username.casefold() in map(str.casefold, team.members)}
    return {team.name for team in teams if team.members} - own


def _names_of_rule(alert: AlertRow) -> set[str]:
    """The product's own alert answers to the code and the title of each of its signals."""
    rule = alert.rule or ""
    names = [*rule.split(", "), *map(title_of, rule.split(", "))] if alert.is_own else [rule]
    return {name.casefold() for name in names}


def _takes(team: Team, alert: AlertRow, case: Case) -> bool:
    """Every condition that the team sets must hold. One that sets none gets only the cases that are moved to it."""
    conditions = []
    if team.rules:
        conditions.append(any(rule.casefold() in _names_of_rule(alert) for rule in team.rules))
    if team.sources:
        conditions.append((alert.source or "monitoring") in team.sources)
    if team.from_amount is not None:
        conditions.append(case.currency == team.currency and (case.amount or 0) >= team.from_amount)
    return bool(conditions) and all(conditions)
