"""Every list in force, searched with the policy's figures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from agents.catalogue.signal import tuned
from agents.policy.policy import Policy
from cases.watchlists.evidence import Edition
from cases.watchlists.index import Match, index_of

if TYPE_CHECKING:
    from agents.signals.identity.watchlist import Watchlist

LETTERS_OF_A_NAME_FOR_AN_ID = 7


def figures_of(policy: Policy) -> "Watchlist":
    return cast("Watchlist", tuned(policy).all["watchlist"])


class Screener:
    def __init__(self, lists: Sequence[Edition], position: int, policy: Policy) -> None:
        self.lists, self.position, self.figures = lists, position, figures_of(policy)
        self._indexes = [index_of(edition, position) for edition in lists]

    def name(self, name: str) -> list[Match]:
        least = self.figures.hit_points
        return self._hits([match for index in self._indexes for match in index.matches(name, least=least)])

    def text(self, text: str) -> list[Match]:
        least = self.figures.hit_points
        return self._hits(
            [match for index in self._indexes for match in index.matches(text, in_text=True, least=least)]
        )

    def number(self, number: str) -> list[Match]:
        return [match for index in self._indexes for match in index.matches_number(number)]

    def typed(self, text: str) -> list[Match]:
        """For what a person asks about, which may be a name or a number."""
        return list({match.entry.id: match for match in self.name(text) + self.number(text)}.values())

    def account(self, account: str) -> list[Match]:
        """An account's id may be a crypto address or an IBAN, and some exports put the holder's name there."""
        is_long = len(account) >= LETTERS_OF_A_NAME_FOR_AN_ID
        if (is_long and account.isalpha()) or (" " in account and not account.split()[0][-1].isdigit()):
            return self.name(account)
        return [match for index in self._indexes for match in index.matches_identifiers(account)]

    def _hits(self, matches: list[Match]) -> list[Match]:
        return matches if self.figures.weak_aliases else [match for match in matches if not match.is_weak]
