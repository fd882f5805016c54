"""Whether two accounts are sure to be two people.

An admin who has seen an account's password, or a key, could be the one using it. Until somebody else vouches for the
account, the two count as one person wherever a second is needed.
"""

from collections.abc import Iterable

from cases.models import ApiKey
from sentry_site.models import User


def people_behind(actor: str) -> set[str]:
    """The usernames of all who could have acted under this name in the log. The server's operator is trusted."""
    kind, _, name = actor.partition(":")
    if kind == "user" and (user := User.objects.filter(username=name).first()):
        return {user.username, *user.known_to}
    if kind == "key" and (key := ApiKey.objects.filter(prefix=name.rpartition("(")[2].removesuffix(")")).first()):
        return {*key.known_to, *(people_behind(key.user.actor) if key.user else ())}
    return set()


def doubt_about(second: str, firsts: Iterable[str]) -> str | None:
    """Why this actor cannot be the second person to those, if one person could have been both."""
    behind = people_behind(second)
    for first in firsts:
        if shared := behind & people_behind(first):
            remedy = (
                "Use an account, or a key that the server's operator made"
                if any(actor.startswith("key:") for actor in (first, second))
                else "Another admin, or the server's operator, must first vouch for the account"
            )
            names = " and ".join(actor.removeprefix("user:") for actor in (first, second))
            return f"{min(shared)} has had the means to act as both {names}, so they count as one person. {remedy}."
    return None
