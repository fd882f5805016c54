"""The rows of the invented institution, and the outside parties that its customers have in common."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from ipaddress import IPv4Network
from random import Random

from evaluation.bank.places import MARKETS, Market, Trade

Row = dict[str, str]

# Every id starts with this, so that a synthetic row says what it is wherever it shows.
SYNTHETIC = "SYN"
# Reserved for benchmarking by RFC 2544, so no address here is anybody's.
_ADDRESSES = IPv4Network("198.18.0.0/15")
_BANKS = ("Harbor Trust Bank", "Larkspur Savings", "Northgate Bank", "Old Mill Credit Union", "Tern Valley Bank")
_FIRMS = ("Trading", "Holdings", "Logistics", "Consulting", "Supply", "Partners", "Services", "Ventures")


@dataclass(frozen=True, slots=True)
class Account:
    id: str
    country: str
    mcc: str = ""


@dataclass(frozen=True, slots=True)
class Payment:
    id: str
    at: datetime
    source: Account | None
    target: Account | None
    amount: float
    channel: str
    declined: bool


def stamp(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


class World:
    def __init__(self, *, seed: int, end: datetime) -> None:
        from faker import Faker  # Slow to import, and the pages load this module only for the scenarios' names.

        self.rng = Random(seed)
        self.end = end
        self.tables: dict[str, list[Row]] = defaultdict(list)
        self.fakers = {market: Faker(market.locale, use_weighting=False) for market in MARKETS}
        for faker in self.fakers.values():
            faker.seed_instance(seed)
        self._taken: set[str] = set()
        self._pools: dict[tuple[object, ...], Account] = {}
        self.carrier_ips = [self.ip() for _ in range(6)]

    def unique(self, make: Callable[[], str]) -> str:
        while (value := make()) in self._taken:
            pass
        self._taken.add(value)
        return value

    def new_id(self, letter: str, digits: int = 8) -> str:
        """Random rather than serial, so that an id says nothing of the scenario that made it."""
        return self.unique(lambda: f"{SYNTHETIC}-{letter}{self.rng.getrandbits(4 * digits):0{digits}X}")

    def account_number(self) -> str:
        return self.unique(lambda: f"{SYNTHETIC}{self.rng.randrange(10**10):010d}")

    def device(self) -> str:
        return f"dev-{self.rng.getrandbits(48):012x}"

    def phone(self) -> str:
        return self.unique(lambda: f"+1555{self.rng.randrange(10**7):07d}")

    def email(self) -> str:
        return self.unique(lambda: f"{self.fakers[MARKETS[0]].user_name()}{self.rng.randrange(100)}@example.com")

    def ip(self) -> str:
        # Repeats are left in: providers do hand one address to several homes.
        return str(_ADDRESSES[self.rng.randrange(_ADDRESSES.num_addresses)])

    def firm_name(self, market: Market, sign: str = "") -> str:
        return f"{self.fakers[market].last_name()} {sign or self.rng.choice(_FIRMS)}"

    def outside_account(self, *, holder: str, country: str, kind: str, mcc: str = "") -> Account:
        account = Account(self.account_number(), country, mcc)
        # An institution often knows nothing of the far side of a transfer but its number.
        if kind == "merchant" or self.rng.random() < 0.85:
            institution = self.rng.choice(_BANKS)
            row = {"id": account.id, "holder": holder, "institution": institution, "kind": kind, "country": country}
            self.tables["accounts"].append(row)
        return account

    def merchant(self, market: Market, trade: Trade, country: str = "") -> Account:
        """A few chains take most of the custom, and a long tail of shops takes the rest."""
        rank = int(60 ** self.rng.random())
        return self._shared(market, trade.sign, rank, country or market.country, "merchant", trade.mcc)

    def common_firm(self, market: Market, sign: str, among: int) -> Account:
        """One of the employers, utilities or lenders that many customers deal with."""
        return self._shared(market, sign, self.rng.randrange(among), market.country, "business", "")

    def _shared(self, market: Market, sign: str, rank: int, country: str, kind: str, mcc: str) -> Account:
        key = (market.country, sign, rank, country)
        if key not in self._pools:
            name = self.firm_name(market, sign)
            self._pools[key] = self.outside_account(holder=name, country=country, kind=kind, mcc=mcc)
        return self._pools[key]
