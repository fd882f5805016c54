"""Honest one-offs. No habit explains them, so the explanation lies in what came before and where the money went."""

from dataclasses import replace
from datetime import timedelta

from evaluation.bank import places
from evaluation.bank.customers import open_account, person
from evaluation.bank.life import live, ordinary_person
from evaluation.bank.monitor import Trigger, usual_session
from evaluation.bank.scene import Scene
from evaluation.bank.world import Account


def _well_known(s: Scene, sign: str, usual: float, *, pays: bool = False) -> Account:
    """An institution that other people have been dealing with for months."""
    firm = s.world.common_firm(s.market, sign, 2)
    for _ in range(s.rng.randint(6, 12)):
        source, target = (firm, s.stranger()) if pays else (s.stranger(), firm)
        s.pay(source, target, s.about(usual, 0.5), "ach", s.daytime(s.rng.uniform(3, 150)))
    return firm


def home_deposit(s: Scene) -> Trigger:
    """Savings go to the title company that took the earnest money a month ago, from the usual device."""
    who = ordinary_person(s)
    amount = who.income * s.between((3, 6), (6, 10), (10, 16))
    title = _well_known(s, "Title", amount)
    s.pay(who.account, title, round(amount * 0.08, -2), "wire", s.daytime(s.rng.uniform(25, 50)))
    savings = open_account(s, who, "savings")
    s.pay(savings, who.account, round(amount + 500, -3), "other", s.ago(hours=s.rng.uniform(3, 70)))
    return Trigger(who, s.pay(who.account, title, amount, "wire"), usual_session(s, who))


def tuition(s: Scene) -> Trigger:
    """This term's fees, to the college that had last term's."""
    who = ordinary_person(s)
    fees = s.rounded(who.income * s.between((0.6, 1), (1, 1.6), (1.6, 2.2)))
    college = _well_known(s, "College", fees)
    s.pay(who.account, college, s.about(fees, 0.05), "ach", s.daytime(s.history_days - 3))
    return Trigger(who, s.pay(who.account, college, fees, "ach"))


def insurance_payout(s: Scene) -> Trigger:
    """The insurer that takes a premium each month pays a claim, and the garage gets it."""
    who = ordinary_person(s)
    claim, premium = s.between((900, 2000), (2000, 4500), (4500, 8000)), s.about(120)
    insurer = _well_known(s, "Insurance", claim, pays=True)
    for at in s.earlier(every=30.4, since=who.since):
        s.pay(who.account, insurer, premium, "ach", at)
    s.pay(insurer, who.account, claim, "ach", s.ago(hours=s.rng.uniform(20, 120)))
    return Trigger(who, s.pay(who.account, s.merchant(places.GARAGE), claim + s.rng.choice((0, 250, 500)), "card"))


def wedding_gifts(s: Scene) -> Trigger:
    """Months after the venue was booked, friends and relatives send modest round gifts, and the money stays."""
    who = ordinary_person(s)
    for shop in (s.merchant(places.JEWELLER), s.merchant(places.HOTEL)):
        s.pay(who.account, shop, s.about(1400), "card", s.daytime(s.rng.uniform(35, 65)))
    guests = s.count((5, 9), (9, 16), (16, 28))
    givers = [*who.friends, *(s.stranger() for _ in range(guests))]
    for giver, at in zip(givers, s.moments(guests, hours=s.rng.uniform(48, 200)), strict=False):
        payment = s.pay(giver, who.account, s.rng.choice((50, 50, 75, 100, 100, 150, 200, 300)), "p2p", at)
    return Trigger(who, payment)


def refunded_purchase(s: Scene) -> Trigger:
    """A large purchase is sent back, and the shop returns exactly what it took."""
    who = ordinary_person(s)
    shop = s.merchant(places.FURNITURE, places.ELECTRONICS, places.AIRLINE)
    amount = s.between((200, 500), (500, 1200), (1200, 2400))
    s.pay(who.account, shop, amount, "card", s.daytime(s.between((10, 25), (4, 10), (2, 4))))
    return Trigger(who, s.pay(shop, who.account, amount, "card"))


def back_from_away(s: Scene) -> Trigger:
    """After months of silence, the same device buys the usual things at the usual shops."""
    who = person(s)
    live(s, who, until=s.ago(days=s.history_days * s.between((0.3, 0.4), (0.4, 0.55), (0.55, 0.65))))
    for at in s.moments(s.count((1, 2), (2, 4), (3, 5)), hours=30):
        payment = s.pay(who.account, s.rng.choice(who.shops), s.about(55, 0.5), "card", at)
    return Trigger(who, payment, usual_session(s, who))


def colleagues(s: Scene) -> Trigger:
    """Long-standing customers who share their office's network and nothing else."""
    who, office = ordinary_person(s), s.world.ip()
    for colleague in (who, *(person(s) for _ in range(s.count((3, 5), (5, 9), (9, 14))))):
        s.link(colleague.account, "ip", office, s.daytime(s.rng.uniform(2, 60)))
        if colleague is not who:
            for at in s.earlier(every=30.4, since=colleague.since + timedelta(days=1)):
                s.pay(who.employer, colleague.account, colleague.income, "ach", at)
    payment = s.pay(who.account, s.merchant(places.ONLINE_SHOP), s.about(110, 0.5), "card")
    return Trigger(who, payment, replace(usual_session(s, who), ip=office))


STORIES = (home_deposit, tuition, insurance_payout, wedding_gifts, refunded_purchase, back_from_away, colleagues)
