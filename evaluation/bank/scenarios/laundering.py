"""Placing cash unreported, and moving money so as to lose its source."""

from datetime import timedelta
from itertools import pairwise

from evaluation.bank import places
from evaluation.bank.customers import Customer, business, open_account, person
from evaluation.bank.life import live, ordinary_business, ordinary_person, trade
from evaluation.bank.monitor import Trigger
from evaluation.bank.scenarios.fraud import way_out
from evaluation.bank.scene import Scene
from evaluation.bank.world import Account


def _front(s: Scene) -> Customer:
    """An empty shell, a barely trading one, or a real business that launders on the side."""
    if s.hard:
        return ordinary_business(s)
    firm = business(s, revenue=s.about(14_000), age_days=s.between((45, 120), (120, 500), (0, 0)))
    return firm if s.easy else trade(s, firm, sales=0.3, costs=0.2)


def _far_firm(s: Scene) -> Account:
    countries = s.pick(places.HIGH_RISK_COUNTRIES + places.OFFSHORE_COUNTRIES, places.OFFSHORE_COUNTRIES, ("",))
    return s.firm(s.rng.choice(countries))


def _go_between(s: Scene) -> Account:
    # A shell banks here, or its onward payments would not be in the ledger at all.
    return business(s, revenue=s.about(12_000), age_days=s.rng.uniform(90, 700)).account


def structuring(s: Scene) -> Trigger:
    """Cash kept under the reporting threshold: plainly, over several accounts, or split within each day."""
    who = ordinary_person(s) if s.chance(0.7) else ordinary_business(s)
    for _ in range(s.count((0, 0), (1, 2), (0, 2))):
        open_account(s, who, "savings")
    visits = s.count((6, 14), (4, 7), (3, 5))
    days = sorted(s.rng.sample(range(1, round(visits * s.pick(1.3, 2.2, 4))), visits - 1), reverse=True)
    withdrawing, total = not s.easy and s.chance(0.2), 0.0
    if withdrawing:
        s.pay(s.firm(), who.account, s.rounded(visits * 12_500), "wire", s.daytime(days[0] + 2))
    for visit in [*map(s.daytime, days), s.at]:
        if s.hard:
            amounts = s.split(s.rng.uniform(10_600, 13_400), s.rng.randint(2, 3))
        else:
            amounts = [s.between((9000, 9950), (8000, 9900), (0, 0))]
        for amount, at in zip(amounts, s.moments(len(amounts), hours=4, until=visit), strict=True):
            account = s.rng.choice(who.accounts)
            source, target = (account, None) if withdrawing else (None, account)
            payment = s.pay(
                source, target, round(amount, s.rng.choice((-1, -1, -2)) if amount < 9900 else -1), "cash", at
            )
            total += amount
    if not withdrawing and s.chance(0.4):
        s.pay(who.account, _far_firm(s), s.rounded(total * 0.4 / len(who.accounts)), "wire", s.ago(hours=20))
    return Trigger(who, payment)


def layering(s: Scene) -> Trigger:
    """Large sums pass down a chain of companies, each keeping a sliver. The subject is in the middle."""
    firm = _front(s)
    upstream = [_far_firm(s), *(_go_between(s) for _ in range(s.rng.randint(1, 2))), firm.account]
    onward, end = [_go_between(s) for _ in range(s.count((1, 1), (1, 3), (2, 3)))], _far_firm(s)
    for turn in range(s.count((3, 5), (2, 3), (2, 3)) - 1, -1, -1):
        amount = firm.income * s.between((5, 14), (2, 7), (0.6, 1.6))
        hop = timedelta(hours=s.between((1, 6), (8, 30), (30, 70)))
        leaves = s.daytime(turn * s.rng.uniform(6, 8)) if turn else s.at
        for step, (source, target) in enumerate(pairwise(upstream)):
            s.pay(source, target, s.rounded(amount), "wire", leaves - hop * (len(upstream) - 1 - step))
            amount *= s.between((0.985, 0.998), (0.97, 0.99), (0.93, 0.98))
        times = s.moments(len(onward), hours=hop / timedelta(hours=3), until=leaves)
        for shell, part, at in zip(onward, s.split(amount, len(onward)), times, strict=True):
            payment = s.pay(firm.account, shell, part, "wire", at)
            s.pay(shell, end, s.rounded(part * 0.985), "wire", at + hop)
    return Trigger(firm, payment)


def collection(s: Scene) -> Trigger:
    """Many strangers pay into one account, which is then emptied to a single place."""
    who = live(s, person(s, age_days=s.pick(s.rng.uniform(25, 90), 0, 0)), pace=s.pick(0.3, 1, 1), salaried=not s.easy)
    senders, days = s.count((18, 40), (11, 17), (7, 10)), s.between((2, 6), (5, 9), (9, 14))
    ticket, total = s.between((900, 2500), (600, 1800), (500, 1400)), 0.0
    # A quick monitor may fire while the money is still coming in. Some of it may come as cash, from nobody.
    early, cash = not s.hard and s.chance(0.25), s.rng.choice((0, 0, 0.3, 0.7))
    for at in s.moments(senders, hours=days * 24, until=s.ago(hours=0 if early else s.rng.uniform(6, 30))):
        amount = s.rounded(s.about(ticket, 0.35))
        if s.chance(cash):
            payment = s.pay(None, who.account, round(amount, -1), "cash", at)
        else:
            payment = s.pay(s.stranger(), who.account, amount, s.rng.choice(("p2p", "p2p", "ach")), at)
        total += amount
    if early:
        return Trigger(who, payment)
    (payee, channel), parts = way_out(s), s.count((1, 1), (1, 2), (2, 3))
    passed = s.split(total * s.between((0.93, 0.99), (0.85, 0.97), (0.75, 0.9)), parts)
    for amount, at in zip(passed, s.moments(parts, hours=5), strict=True):
        payment = s.pay(who.account, payee, amount, channel, at)
    return Trigger(who, payment)


def round_trip(s: Scene) -> Trigger:
    """Money leaves, goes through other companies, and comes home looking like revenue."""
    firm = _front(s)
    route = [firm.account, *(_go_between(s) for _ in range(s.count((2, 2), (2, 3), (3, 4)))), firm.account]
    if not s.hard and s.chance(0.6):
        route[s.rng.randint(1, 2)] = _far_firm(s)
    elif not s.hard and s.chance(0.5):
        route[1:-1] = [_far_firm(s)]
    days = s.between((1, 3), (3, 8), (8, 14))
    for turn in range(s.count((3, 4), (2, 3), (1, 2)) - 1, -1, -1):
        amount = firm.income * s.between((5, 12), (2, 6), (0.6, 1.6))
        times = s.moments(len(route) - 1, hours=days * 24, until=s.ago(days=turn * (days + 2)))
        for (source, target), at in zip(pairwise(route), times, strict=True):
            payment = s.pay(source, target, s.rounded(amount), "wire", at)
            amount *= s.between((0.99, 1), (0.98, 0.995), (0.965, 0.99))
    return Trigger(firm, payment)


def rapid_movement(s: Scene) -> Trigger:
    """Sums far beyond the customer's means arrive from strangers and are gone again within hours."""
    who = person(s)
    live(s, who, until=s.ago(days=s.rng.uniform(0.5, 0.7) * s.history_days) if s.chance(s.pick(0.6, 0.2, 0)) else None)
    for turn in range(s.count((1, 2), (1, 3), (2, 3)) - 1, -1, -1):
        amount = who.income * s.between((15, 50), (5, 12), (1.8, 4))
        hours, leaves = s.between((0.5, 3), (4, 20), (20, 46)), s.ago(days=turn * s.rng.uniform(4, 6))
        s.pay(_far_firm(s), who.account, s.rounded(amount), "wire", leaves - timedelta(hours=hours))
        parts = s.count((1, 2), (2, 4), (2, 3))
        passed = s.split(amount * s.between((0.97, 0.995), (0.93, 0.99), (0.87, 0.96)), parts)
        for part, at in zip(passed, s.moments(parts, hours=hours * 0.8, until=leaves), strict=True):
            payee, channel = way_out(s)
            payment = s.pay(who.account, payee, part, channel, at)
    return Trigger(who, payment)


STORIES = (structuring, layering, collection, round_trip, rapid_movement)
