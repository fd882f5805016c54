"""The links at the top of every page. Each app adds its own in a `panels` module."""

from dataclasses import dataclass

from django.http import HttpRequest

from sentry_site.accounts.roles import Permission
from sentry_site.models import User


@dataclass(frozen=True, kw_only=True)
class Link:
    label: str
    path: str
    permission: Permission
    order: int
    key: str = ""  # pressed after "g"


_links: list[Link] = []


def add_link(*, label: str, path: str, permission: Permission, order: int, key: str = "") -> None:
    _links.append(Link(label=label, path=path, permission=permission, order=order, key=key))
    _links.sort(key=lambda link: link.order)


def links_for(user: User) -> list[Link]:
    granted = user.granted
    return [link for link in _links if link.permission in granted]


def navigation(request: HttpRequest) -> dict[str, object]:
    """A context processor: the user's links, and the one that leads to this page or the section it is in."""
    user = getattr(request, "user", None)
    links = links_for(user) if isinstance(user, User) else []
    above = [link for link in links if request.path.startswith(link.path)]
    return {"links": links, "current_link": max(above, key=lambda link: len(link.path), default=None)}
