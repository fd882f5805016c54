"""What a proposal changes in the rules and the named lists, in plain words."""

from collections.abc import Iterator

from agents.policy.policy import Policy
from agents.rules.definition import Rule
from agents.rules.wording import STATES, rule_words

Change = tuple[str, str, str, str]  # the section, the setting, before and after


def rule_changes(before: Policy, after: Policy) -> Iterator[Change]:
    old, new = ({rule.name: rule for rule in policy.rules} for policy in (before, after))
    for name in old | new:
        if name not in new:
            yield "Rules", name, f"{_whole(old[name])} (removed)", ""
        elif name not in old:
            yield "Rules", name, "", f"{_whole(new[name])} (new)"
        else:
            was, now = _parts(old[name]), _parts(new[name])
            yield from (("Rules", f"{name}{part}", was[part], now[part]) for part in was if was[part] != now[part])
    for name in before.listed | after.listed:
        was_listed, now_listed = (dict.fromkeys(policy.listed.get(name, ())) for policy in (before, after))
        gone = ", ".join(value for value in was_listed if value not in now_listed)
        added = ", ".join(value for value in now_listed if value not in was_listed)
        if gone or added:
            yield "Named lists", name, gone and f"{gone} removed", added and f"{added} added"


def _parts(rule: Rule) -> dict[str, str]:
    return {"": rule_words(rule), ", state": STATES[rule.state], ", purpose": rule.purpose, ", currency": rule.currency}


def _whole(rule: Rule) -> str:
    return f"{rule_words(rule)} {STATES[rule.state]} {rule.purpose}".strip()
