"""What a scenario is written with: a moment, a market, a difficulty, and ways to move money."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import TypeVar

from evaluation.bank.places import Market, Trade
from evaluation.bank.world import Account, Payment, World, stamp

T = TypeVar("T")
Span = tuple[float, float]

# Memos depend on the channel alone, so that none can give a label away.
_MEMOS = {
    "wire": ("Invoice {}", "Contract {}", "Ref {}", "Settlement {}"),
    "ach": ("Payment {}", "Ref {}", "Transfer"),
    "p2p": ("Thanks", "As agreed", "For last week", "Sent from mobile"),
    "check": ("Check {}",),
}


class Difficulty(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"


@dataclass
class Scene:
    """One alert in the making. The story is written backwards from `at`, when the alerted payment is made."""

    world: World
    market: Market
    difficulty: Difficulty
    at: datetime
    payments: list[Payment] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.rng = self.world.rng
        self.faker = self.world.fakers[self.market]
        self._records_countries = self.chance(0.7)
        # Some institutions export little: a short history, or no due-diligence details.
        short = self.chance(self.pick(0, 0.15, 0.4))
        self.history_days = self.rng.uniform(68, 95) if short else self.between((140, 200), (110, 170), (95, 130))
        self.knows_customers = self.chance(self.pick(1, 0.9, 0.75))

    @property
    def easy(self) -> bool:
        return self.difficulty is Difficulty.EASY

    @property
    def hard(self) -> bool:
        return self.difficulty is Difficulty.HARD

    def pick(self, easy: T, medium: T, hard: T) -> T:
        return easy if self.easy else hard if self.hard else medium

    def between(self, easy: Span, medium: Span, hard: Span) -> float:
        return self.rng.uniform(*self.pick(easy, medium, hard))

    def count(self, easy: tuple[int, int], medium: tuple[int, int], hard: tuple[int, int]) -> int:
        return self.rng.randint(*self.pick(easy, medium, hard))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def about(self, amount: float, spread: float = 0.2) -> float:
        return amount * self.rng.lognormvariate(0, spread)

    def rounded(self, amount: float) -> float:
        """As a person would type it: to the cent at times, but more often to a round figure."""
        step = self.rng.choice((0.01, 1, 10, 50, 100) if amount > 500 else (0.01, 1, 5))
        return max(step, round(amount / step) * step)

    def split(self, total: float, parts: int) -> list[float]:
        weights = [self.rng.uniform(1, 2.5) for _ in range(parts)]
        return [self.rounded(total * weight / sum(weights)) for weight in weights]

    def ago(self, *, days: float = 0, hours: float = 0) -> datetime:
        return self.at - timedelta(days=days, hours=hours)

    def daytime(self, days_ago: float) -> datetime:
        """A waking hour about that many days back."""
        return waking_hour(self.world, self.market, self.ago(days=days_ago))

    def moments(self, count: int, *, hours: float, until: datetime | None = None) -> list[datetime]:
        """That many moments within the given hours, in order, the last of them being `until` or the scene's own."""
        last = until or self.at
        return [*sorted(last - timedelta(hours=self.rng.uniform(0, hours)) for _ in range(count - 1)), last]

    def earlier(self, *, every: float, since: datetime) -> Iterator[datetime]:
        """The past occurrences of a habit whose latest falls at the scene's moment."""
        for turn in range(int((self.at - since).days / every), 0, -1):
            yield self.daytime(turn * every + self.rng.uniform(-0.04, 0.04) * every)

    def stranger(self, country: str = "") -> Account:
        holder = f"{self.faker.first_name()} {self.faker.last_name()}"
        return self.world.outside_account(holder=holder, country=country or self.market.country, kind="checking")

    def firm(self, country: str = "", sign: str = "") -> Account:
        holder = self.world.firm_name(self.market, sign)
        return self.world.outside_account(holder=holder, country=country or self.market.country, kind="business")

    def merchant(self, *trades: Trade, country: str = "") -> Account:
        return self.world.merchant(self.market, self.rng.choice(trades), country)

    def link(self, account: Account, kind: str, value: str, at: datetime) -> None:
        self.world.tables["links"].append({"account": account.id, "kind": kind, "value": value, "seen_at": stamp(at)})

    def pay(
        self,
        source: Account | None,
        target: Account | None,
        amount: float,
        channel: str,
        at: datetime | None = None,
        *,
        declined: bool = False,
    ) -> Payment:
        payment = Payment(self.world.new_id("T", 10), at or self.at, source, target, amount, channel, declined)
        self.payments.append(payment)
        row = {
            "id": payment.id,
            "occurred_at": stamp(payment.at),
            "from_account": source.id if source else "",
            "to_account": target.id if target else "",
            "amount": f"{amount * self.market.price_level:.2f}",
            "currency": self.market.currency,
            "channel": channel,
            "status": "declined" if declined else "completed",
            "mcc": target.mcc if target else "",
        }
        if self._records_countries or (source and target and source.country != target.country):
            row["from_country"] = source.country if source else ""
            row["to_country"] = target.country if target else ""
        if channel in _MEMOS and self.chance(0.5):
            row["memo"] = self.rng.choice(_MEMOS[channel]).format(self.rng.randrange(1000, 9999))
        if payment.at <= self.world.end:
            self.world.tables["transactions"].append(row)
        return payment


def waking_hour(world: World, market: Market, day: datetime) -> datetime:
    """Some time between 8 and 21, local time, on the day given."""
    offset = timedelta(hours=market.utc_offset)
    midnight = (day + offset).replace(hour=0, minute=0, second=0, microsecond=0) - offset
    return midnight + timedelta(seconds=int(world.rng.triangular(8, 21, 13) * 3600))
