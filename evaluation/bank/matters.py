"""The demo's matters: stories with several people or a referral in them, which end in an investigation.

The evaluation scores one alert for each story, so these are not among its scenarios.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from evaluation.bank.customers import person
from evaluation.bank.life import live
from evaluation.bank.places import MARKETS
from evaluation.bank.scene import Difficulty, Scene
from evaluation.bank.world import Account, Payment, Row, World, stamp

MULES = 4


@dataclass(frozen=True)
class Matters:
    tables: dict[str, list[Row]]
    alerts: dict[str, list[Row]]  # by the story's name


def mule_ring(s: Scene) -> list[Row]:
    """Four new customers with one phone pass strangers' money on to one collector. That makes twelve alerts."""
    shares, collector, alerts = {"device": s.world.device()}, _named_stranger(s), []
    for _ in range(MULES):
        mule = person(s, income=1500, age_days=s.rng.uniform(40, 70), occupation="Student", shares=shares)
        live(s, mule, pace=0.4, salaried=False)
        for days_ago in (6, 3, 0.5):
            leaves = s.ago(days=days_ago, hours=s.rng.uniform(0, 8))
            amounts = [s.rounded(s.rng.uniform(900, 1700)) for _ in range(2)]
            for amount in amounts:
                s.pay(_named_stranger(s), mule.account, amount, "p2p", leaves - timedelta(hours=s.rng.uniform(1, 5)))
            passed = s.pay(mule.account, collector, round(sum(amounts) * 0.94, -1), "p2p", leaves)
            alerts.append(_alert(s, mule.account, passed, "Funds in and out"))
    return alerts


def scam_victim(s: Scene) -> list[Row]:
    """A retired customer sends ever larger sums to somebody met online. The customer is the victim."""
    victim, suitor = live(s, person(s, income=3100, occupation="Retired")), _named_stranger(s, "GH")
    for days_ago, amount in ((27, 600), (20, 1_500), (13, 3_800), (6, 7_500), (0, 14_000)):
        payment = s.pay(victim.account, suitor, amount, "wire", s.ago(days=days_ago))
        _amend(s, memo=s.rng.choice(("For the customs fee", "Hospital bill", "Until the contract is paid")))
    return [_alert(s, victim.account, payment, "Cross-border payment")]


def branch_referral(s: Scene) -> list[Row]:
    """No monitor fired. A teller noticed who stands at the counter when a retired customer's cash is taken out."""
    customer = live(s, person(s, income=2800, occupation="Retired"))
    helper, branch = f"{s.faker.first_name()} {s.faker.last_name()}", f"{s.faker.city()} branch"
    for days_ago in (16, 9, 2):
        payment = s.pay(customer.account, None, 100 * s.rng.randint(14, 24), "cash", s.daytime(days_ago))
        _amend(s, conductor=helper, branch=branch)
    note = (
        f"From a teller at the {branch}: {helper}, a new acquaintance, has come in with the customer three times "
        "this month, does the talking and takes the cash. The customer seemed unsure what it was for."
    )
    referred = {"raised_at": stamp(s.at), "source": "referral", "note": note}
    return [_alert(s, customer.account, payment, "Branch referral") | referred]


STORIES: tuple[Callable[[Scene], list[Row]], ...] = (mule_ring, scam_victim, branch_referral)
MATTERS = {story.__name__: story.__doc__ or "" for story in STORIES}


def generate_matters(*, seed: int, end: datetime) -> Matters:
    world = World(seed=seed, end=end)
    at = end - timedelta(hours=2)
    alerts = {story.__name__: story(Scene(world, MARKETS[0], Difficulty.EASY, at)) for story in STORIES}
    return Matters(dict(world.tables), alerts)


def _named_stranger(s: Scene, country: str = "US") -> Account:
    account = Account(s.world.account_number(), country)
    holder = f"{s.faker.first_name()} {s.faker.last_name()}"
    s.world.tables["accounts"].append({"id": account.id, "holder": holder, "kind": "checking", "country": country})
    return account


def _amend(s: Scene, **columns: str) -> None:
    """Adds to the transaction last made."""
    s.world.tables["transactions"][-1] |= columns


def _alert(s: Scene, account: Account, payment: Payment, rule: str) -> Row:
    raised_at = stamp(payment.at + timedelta(minutes=1))
    return {
        "id": s.world.new_id("A"),
        "raised_at": raised_at,
        "account": account.id,
        "transaction": payment.id,
        "rule": rule,
    }
