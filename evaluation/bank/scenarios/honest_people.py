"""Private customers who trip the monitor, each with the innocent explanation somewhere in the ledger."""

from dataclasses import replace
from datetime import timedelta

from evaluation.bank import places
from evaluation.bank.customers import open_account, person
from evaluation.bank.life import at_random, live, ordinary_person
from evaluation.bank.monitor import Session, Trigger, usual_session
from evaluation.bank.scene import Scene


def everyday_purchase(s: Scene) -> Trigger:
    """A bigger basket than usual, at a shop of the kind that everyone uses."""
    who = ordinary_person(s)
    shop = s.merchant(places.GROCER, places.RESTAURANT, places.ONLINE_SHOP)
    for at in at_random(s, per_month=s.pick(3, 1.5, 0.3), since=who.since, until=s.ago(days=1)):
        s.pay(who.account, shop, s.about(65, 0.5), "card", at)
    return Trigger(who, s.pay(who.account, shop, s.between((50, 130), (110, 240), (200, 380)), "card"))


def big_purchase(s: Scene) -> Trigger:
    """A sofa, a repair or a laptop, bought from the usual device at home, often out of savings."""
    who = ordinary_person(s)
    amount = who.income * s.between((0.1, 0.25), (0.2, 0.45), (0.4, 0.8))
    if s.chance(0.6):
        savings = open_account(s, who, "savings")
        s.pay(savings, who.account, s.rounded(amount), "other", s.ago(hours=s.rng.uniform(2, 70)))
    shop = s.merchant(places.FURNITURE, places.GARAGE, places.DENTIST, places.ELECTRONICS, places.AIRLINE)
    return Trigger(who, s.pay(who.account, shop, amount, "card"), usual_session(s, who))


def household(s: Scene) -> Trigger:
    """A family with one address, one tablet and sometimes one phone number."""
    shares = {"device": s.world.device()} | ({"phone": s.world.phone()} if s.hard else {})
    who = live(s, person(s, shares=shares))
    for _ in range(s.count((1, 1), (2, 3), (3, 4))):
        relative = live(s, person(s, relative=who, shares=shares), pace=0.3)
        allowance = s.about(250, 0.6)
        for at in s.earlier(every=s.rng.choice((14, 30.4)), since=max(who.since, relative.since)):
            s.pay(who.account, relative.account, s.rounded(s.about(allowance)), "p2p", at)
    payment = s.pay(who.account, relative.account, s.rounded(s.about(allowance * 1.3)), "p2p")
    return Trigger(who, payment, usual_session(s, who))


def traveller(s: Scene) -> Trigger:
    """A flight booked weeks ago, then meals and a hotel abroad, with the customer's own phone."""
    who, country = person(s), s.rng.choice(places.HOLIDAY_COUNTRIES)
    days = s.between((3, 8), (1.5, 4), (0.4, 1.2))
    live(s, who, until=s.ago(days=days + 1))
    s.pay(who.account, s.merchant(places.AIRLINE), s.about(780), "card", s.daytime(s.rng.uniform(12, 50)))
    for at in s.moments(round(days * 2) + 1, hours=days * 24)[:-1]:
        shop = s.merchant(places.RESTAURANT, places.TRANSIT, places.GROCER, country=country)
        s.pay(who.account, shop, s.about(30, 0.6), "card", at)
    payment = s.pay(who.account, s.merchant(places.HOTEL, country=country), s.about(s.pick(180, 320, 520)), "card")
    session = Session(who.identifiers["device"], s.world.ip(), country, s.rng.uniform(1500, 9500))
    return Trigger(who, payment, replace(session, proxy=s.hard and s.chance(0.3)))


def new_phone(s: Scene) -> Trigger:
    """A device never seen before, on the home network, paying someone long known."""
    who = ordinary_person(s)
    if s.chance(0.5):
        s.pay(who.account, s.merchant(places.ELECTRONICS), s.about(700), "card", s.daytime(s.rng.uniform(2, 6)))
    session = replace(usual_session(s, who), device=s.world.device())
    if not s.hard:
        session = replace(session, ip=who.home.ip)
    if s.chance(0.7):
        s.link(who.account, "device", session.device, s.ago(hours=s.between((10, 40), (1, 10), (0.1, 1))))
    payee, usual = who.friends[0], s.about(s.pick(70, 200, 450))
    for at in s.earlier(every=30.4, since=who.since):
        s.pay(who.account, payee, s.rounded(s.about(usual)), "p2p", at)
    return Trigger(who, s.pay(who.account, payee, s.rounded(s.about(usual)), "p2p"), session)


def privacy_minded(s: Scene) -> Trigger:
    """Always behind a VPN, on the same device as ever, at the same shops as ever."""
    who = ordinary_person(s)
    country = s.market.country if s.easy else s.rng.choice(("NL", "CH", "SE"))
    session = Session(who.identifiers["device"], s.world.ip(), country, s.pick(300, 4000, 7000) * s.about(1), True)
    if not s.hard:
        s.link(who.account, "ip", session.ip, who.since + timedelta(days=3))
    return Trigger(who, s.pay(who.account, s.rng.choice(who.shops), s.about(60, 0.5), "card"), session)


def own_account_sweep(s: Scene) -> Trigger:
    """Round sums go to savings and come back, all within one customer's accounts."""
    who = ordinary_person(s)
    savings, usual = open_account(s, who, "savings"), who.income * s.between((0.2, 0.5), (0.5, 1), (1, 2.2))
    for at in s.earlier(every=s.pick(14, 30.4, 45), since=who.since):
        amount = round(s.about(usual), -2)
        s.pay(who.account, savings, amount, "other", at)
        s.pay(savings, who.account, round(amount * s.rng.uniform(0.7, 1), -2), "other", at + timedelta(days=5))
    amount = round(s.about(usual * 1.3), -2)
    s.pay(who.account, savings, amount, "other", s.ago(hours=s.rng.uniform(5, 90)))
    return Trigger(who, s.pay(savings, who.account, amount, "other"))


def subscription_retries(s: Scene) -> Trigger:
    """Services that have billed the same sum every month keep retrying a card that has run dry."""
    who, hours = ordinary_person(s), s.between((48, 96), (10, 40), (1, 6))
    for _ in range(s.count((1, 1), (1, 2), (2, 3))):
        service = s.merchant(places.STREAMING, places.APPS)
        fee = s.rng.choice((0.99, 2.99, 4.99, 9.99, 15.49))
        for at in s.earlier(every=30.4, since=who.since):
            s.pay(who.account, service, fee, "card", at)
        for at in s.moments(s.rng.randint(3, 4), hours=hours, until=s.ago(hours=s.rng.uniform(0.05, 0.4))):
            s.pay(who.account, service, fee, "card", at, declined=True)
    return Trigger(who, s.pay(who.account, service, fee, "card", declined=s.chance(0.5)))


def small_payment_habit(s: Scene) -> Trigger:
    """Bursts of tiny payments to one game or transit operator, as on many days before."""
    who, shop = ordinary_person(s), s.merchant(places.GAMES, places.TRANSIT)
    for day in [*s.earlier(every=s.pick(10, 18, 30), since=who.since), s.at]:
        for at in s.moments(s.count((3, 5), (4, 7), (6, 9)), hours=s.pick(8, 3, 1), until=day):
            payment = s.pay(who.account, shop, s.rng.choice((0.99, 1.99, 2.75, 4.99)), "card", at)
    return Trigger(who, payment)


def remittance(s: Scene) -> Trigger:
    """Part of every pay goes at once to the same relative abroad, at times in a high-risk country."""
    who = live(s, person(s), salaried=False)
    employer, relative = s.firm(), s.stranger(s.rng.choice(places.FAMILY_COUNTRIES))
    share = s.between((0.1, 0.2), (0.2, 0.35), (0.35, 0.5))
    for at in [*s.earlier(every=30.4, since=who.since), s.at]:
        s.pay(employer, who.account, s.about(who.income, 0.03), "ach", at - timedelta(hours=s.rng.uniform(2, 30)))
        payment = s.pay(who.account, relative, s.rounded(s.about(who.income * share, 0.15)), "wire", at)
    return Trigger(who, payment)


def loan_repaid(s: Scene) -> Trigger:
    """A friend of long standing borrows a sum and pays all of it back."""
    who = ordinary_person(s)
    friend, amount = who.friends[0], round(who.income * s.between((0.1, 0.3), (0.3, 0.6), (0.6, 1.1)), -2)
    for at in s.earlier(every=25, since=who.since):
        s.pay(friend, who.account, s.rounded(s.about(50, 0.6)), "p2p", at)
    s.pay(who.account, friend, amount, "p2p", s.daytime(s.between((30, 60), (12, 30), (4, 12))))
    return Trigger(who, s.pay(friend, who.account, amount, "p2p"))


def shared_bill(s: Scene) -> Trigger:
    """One person pays for the table or the cabin, and the others send their equal shares."""
    who, guests = ordinary_person(s), s.count((3, 5), (5, 8), (8, 12))
    share, hours = s.rounded(s.about(s.pick(45, 80, 130))), s.rng.uniform(10, 70)
    venue = s.merchant(places.RESTAURANT, places.HOTEL)
    s.pay(who.account, venue, share * (guests + 1), "card", s.ago(hours=hours + 1))
    payers = [*who.friends, *(s.stranger() for _ in range(guests))]
    for payer, at in zip(payers, s.moments(guests, hours=hours), strict=False):
        payment = s.pay(payer, who.account, share, "p2p", at)
    return Trigger(who, payment)


def bonus(s: Scene) -> Trigger:
    """The usual employer pays several months at once, and it goes straight to the customer's own savings."""
    who = ordinary_person(s)
    savings, amount = open_account(s, who, "savings"), who.income * s.between((0.8, 1.5), (1.5, 2.5), (2.5, 4))
    s.pay(who.employer, who.account, amount, "ach", s.ago(hours=s.between((24, 70), (6, 24), (1, 6))))
    return Trigger(who, s.pay(who.account, savings, round(amount * s.rng.uniform(0.7, 0.97), -2), "other"))


def new_customer(s: Scene) -> Trigger:
    """A young, verified account with a first pay and modest spending, maybe on a network that a campus shares."""
    campus = {"ip": s.world.carrier_ips[0]} if s.chance(0.5) else {}
    who = live(s, person(s, age_days=s.between((40, 70), (20, 40), (8, 20)), shares=campus), salaried=False)
    s.pay(s.firm(), who.account, who.income, "ach", who.since + timedelta(days=1))
    shop = s.merchant(places.GROCER, places.FURNITURE, places.ONLINE_SHOP)
    return Trigger(who, s.pay(who.account, shop, s.about(140, 0.4), "card"), usual_session(s, who))


def crypto_saver(s: Scene) -> Trigger:
    """The same modest purchase at the same exchange, month after month."""
    who, exchange = ordinary_person(s), s.merchant(places.EXCHANGE)
    usual = round(who.income * s.between((0.03, 0.06), (0.06, 0.12), (0.1, 0.2)), -1)
    for at in s.earlier(every=s.pick(7, 14, 30.4), since=who.since):
        s.pay(who.account, exchange, usual, "crypto", at)
    return Trigger(who, s.pay(who.account, exchange, usual * s.pick(1, 1, 2), "crypto"))


STORIES = (
    *(everyday_purchase, big_purchase, household, traveller, new_phone, privacy_minded, own_account_sweep),
    *(subscription_retries, small_payment_habit, remittance, loan_repaid, shared_bill, bonus, new_customer),
    crypto_saver,
)
