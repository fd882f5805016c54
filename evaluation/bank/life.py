"""Months of ordinary activity, given to honest and dishonest customers alike."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from evaluation.bank.customers import Customer, business, person
from evaluation.bank.places import TRADES
from evaluation.bank.scene import Scene, waking_hour

_SHARES = [trade.share for trade in TRADES]
# Life goes on after an alert, which lets a backtest show that later rows do not leak into a verdict.
_AFTERWARDS = timedelta(days=5)


def at_random(s: Scene, *, per_month: float, since: datetime, until: datetime) -> Iterator[datetime]:
    moment = since + timedelta(days=1)
    while (moment := moment + timedelta(days=s.rng.expovariate(per_month / 30))) < until:
        yield waking_hour(s.world, s.market, moment)


def regularly(s: Scene, *, every: float, since: datetime, until: datetime) -> Iterator[datetime]:
    moment = since + timedelta(days=s.rng.uniform(1, every))
    while moment < until:
        yield waking_hour(s.world, s.market, moment)
        moment += timedelta(days=every)


def live(s: Scene, who: Customer, *, pace: float = 1, until: datetime | None = None, salaried: bool = True) -> Customer:
    """Pay, housing, bills, shopping, cash and friends, with the odd decline and one-off that any life has."""
    account, since, until = who.account, who.since, until or s.at + _AFTERWARDS
    if salaried:
        who.employer = s.world.common_firm(s.market, "Group", 150)
        every, wobble = s.rng.choice((14, 14, 30.4, 7)), s.rng.choice((0, 0.02, 0.12))
        for at in regularly(s, every=every, since=since, until=until):
            s.pay(who.employer, account, s.about(who.income * every / 30.4, wobble), "ach", at)
    rent = round(who.income * s.rng.uniform(0.22, 0.38), -1)
    for sign, amount, wobble in (("Properties", rent, 0), ("Energy", 110, 0.25), ("Mobile", s.about(55), 0)):
        if s.chance(0.75 * pace):
            payee = s.world.common_firm(s.market, sign, 80 if sign == "Properties" else 3)
            for at in regularly(s, every=30.4, since=since, until=until):
                s.pay(account, payee, s.about(amount, wobble), "ach", at)
    _shop(s, who, per_month=s.rng.uniform(7, 24) * pace, until=until)
    for at in at_random(s, per_month=s.rng.uniform(0.1, 1.5) * pace, since=since, until=until):
        s.pay(account, None, 20 * s.rng.randint(1, 12), "cash", at)
    who.friends = [s.stranger() for _ in range(s.rng.randint(1, 4))]
    for at in at_random(s, per_month=s.rng.uniform(0.4, 3) * pace, since=since, until=until):
        friend = s.rng.choice(who.friends)
        source, target = (account, friend) if s.chance(0.6) else (friend, account)
        s.pay(source, target, s.rounded(s.about(45, 0.8)), "p2p", at)
    for at in at_random(s, per_month=0.15 * pace, since=since, until=until):
        s.pay(account, s.firm(), s.rounded(s.about(320, 0.6)), s.rng.choice(("check", "ach", "p2p")), at)
    return who


def _shop(s: Scene, who: Customer, *, per_month: float, until: datetime) -> None:
    habits = [(trade, s.merchant(trade)) for trade in s.rng.choices(TRADES, _SHARES, k=s.rng.randint(5, 11))]
    who.shops = [shop for _, shop in habits]
    for at in at_random(s, per_month=per_month, since=who.since, until=until):
        trade, shop = s.rng.choice(habits)
        if s.chance(0.2):
            trade = s.rng.choices(TRADES, _SHARES)[0]
            shop = s.merchant(trade)
        amount = s.about(trade.ticket * (who.income / 4300) ** 0.5, 0.55)
        s.pay(who.account, shop, amount, "card", at, declined=s.chance(0.015))


def trade(s: Scene, firm: Customer, *, sales: float = 1, costs: float = 0.8) -> Customer:
    """Invoices paid by regular clients, and suppliers and rent paid out; `sales` and `costs` are shares of revenue."""
    since, until = firm.since, s.at + _AFTERWARDS
    if sales:
        clients, rate = [s.firm() for _ in range(s.rng.randint(3, 9))], s.rng.uniform(5, 12)
        for at in at_random(s, per_month=rate, since=since, until=until):
            client = s.rng.choice(clients) if s.chance(0.9) else s.firm()
            amount = s.about(firm.income * sales / rate, 0.45)
            s.pay(client, firm.account, amount, s.rng.choice(("ach", "ach", "wire", "check")), at)
    firm.friends, rate = [s.firm() for _ in range(s.rng.randint(2, 6))], s.rng.uniform(4, 9)
    for at in at_random(s, per_month=rate, since=since, until=until):
        amount = s.about(firm.income * costs / rate, 0.45)
        s.pay(firm.account, s.rng.choice(firm.friends), amount, s.rng.choice(("ach", "ach", "wire")), at)
    landlord, rent = s.world.common_firm(s.market, "Properties", 80), round(firm.income * 0.06, -1)
    for at in regularly(s, every=30.4, since=since, until=until):
        s.pay(firm.account, landlord, rent, "ach", at)
    return firm


def ordinary_person(s: Scene) -> Customer:
    return live(s, person(s))


def ordinary_business(s: Scene) -> Customer:
    return trade(s, business(s))
