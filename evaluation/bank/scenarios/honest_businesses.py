"""Businesses whose everyday work has the shape of laundering, and has had it for months."""

from datetime import timedelta

from evaluation.bank import places
from evaluation.bank.customers import business, open_account, person
from evaluation.bank.life import at_random, live, ordinary_business, trade
from evaluation.bank.monitor import Trigger
from evaluation.bank.scene import Scene


def cash_business(s: Scene) -> Trigger:
    """Takings banked as they come: uneven sums, which cross the reporting threshold whenever trade is good."""
    takings, every = s.between((1500, 4000), (5000, 7500), (8500, 11_500)), s.rng.choice((2.5, 3.5, 7))
    industry = s.rng.choice(("Restaurant", "Grocery", "Car Wash", "Laundromat"))
    firm = business(s, revenue=takings * 30 / every, industry=industry, sign=industry)
    trade(s, firm, sales=0)
    for at in [*s.earlier(every=every, since=firm.since), s.at]:
        payment = s.pay(None, firm.account, round(s.about(takings, 0.33), s.rng.choice((0, 2))), "cash", at)
    return Trigger(firm, payment)


def payroll(s: Scene) -> Trigger:
    """A payroll account is funded and emptied on the same day, to the same staff, with the odd new hire."""
    wages = [s.about(1900, 0.35) for _ in range(s.count((5, 9), (9, 16), (14, 24)))]
    staff = [s.stranger() for _ in wages]
    firm = trade(s, business(s, revenue=sum(wages) * 4.5), costs=0.4)
    account = firm.account if s.easy else open_account(s, firm, "business")
    for payday in [*s.earlier(every=s.rng.choice((14, 30.4)), since=firm.since), s.at]:
        if s.chance(s.pick(0.1, 0.3, 0.7)):
            staff[s.rng.randrange(len(staff))] = s.stranger()
        if account != firm.account:
            s.pay(firm.account, account, round(sum(wages) * 1.03, -2), "other", payday - timedelta(hours=3))
        for employee, wage, at in zip(staff, wages, s.moments(len(staff), hours=0.05, until=payday), strict=True):
            payment = s.pay(account, employee, s.about(wage, 0.03), "ach", at)
    return Trigger(firm, payment)


def landlord(s: Scene) -> Trigger:
    """The same tenants pay the same rents each month, and most of it goes on to the mortgage."""
    rents = [round(s.about(1250, 0.25), -1) for _ in range(s.count((3, 5), (6, 10), (10, 16)))]
    tenants, lender = [s.stranger() for _ in rents], s.world.common_firm(s.market, "Mortgage", 4)
    who = live(s, person(s, income=sum(rents), occupation=s.rng.choice(("Landlord", ""))), pace=0.5, salaried=False)
    instalment, channel = sum(rents) * s.between((0.4, 0.6), (0.6, 0.8), (0.8, 0.9)), s.rng.choice(("p2p", "ach"))
    for due in [*s.earlier(every=30.4, since=who.since + timedelta(days=5)), s.at]:
        if s.chance(s.pick(0, 0.3, 0.7)):
            tenants[s.rng.randrange(len(tenants))] = s.stranger()
        for tenant, rent in zip(tenants, rents, strict=True):
            s.pay(tenant, who.account, rent, channel, due - timedelta(hours=s.rng.uniform(3, 100)))
        payment = s.pay(who.account, lender, instalment, "ach", due)
    return Trigger(who, payment)


def escrow(s: Scene) -> Trigger:
    """A title company takes each buyer's money and pays it to the seller, as it declared and as it does weekly."""
    price, every = s.about(260_000, 0.3), s.between((3, 5), (5, 8), (8, 12))
    firm = business(s, revenue=price * 33 / every, industry="Title and escrow services", sign="Title")
    for closing in [*s.earlier(every=every, since=firm.since + timedelta(days=4)), s.at]:
        amount = s.about(price, 0.35)
        buyer = s.world.common_firm(s.market, "Mortgage", 4) if s.chance(0.6) else s.stranger()
        s.pay(buyer, firm.account, amount, "wire", closing - timedelta(hours=s.rng.uniform(3, 70)))
        payment = s.pay(firm.account, s.stranger(), amount * s.rng.uniform(0.975, 0.995), "wire", closing)
    return Trigger(firm, payment)


def online_seller(s: Scene) -> Trigger:
    """New buyers every day, as there always have been, and a weekly payment to the same supplier."""
    orders, ticket = s.between((15, 25), (25, 40), (35, 55)), s.about(70, 0.4)
    firm, supplier = business(s, revenue=orders * ticket * 1.2, industry="Online retail"), s.firm()
    for at in at_random(s, per_month=orders, since=firm.since, until=s.at):
        s.pay(s.stranger(), firm.account, s.about(ticket, 0.5), "p2p", at)
    for at in s.moments(s.count((2, 3), (3, 6), (7, 12)), hours=72):
        payment = s.pay(s.stranger(), firm.account, s.about(ticket, 0.5), "p2p", at)
    for at in s.earlier(every=7, since=firm.since):
        s.pay(firm.account, supplier, s.about(firm.income * 0.16), "ach", at)
    return Trigger(firm, payment)


def importer(s: Scene) -> Trigger:
    """Large round wires abroad, to the supplier that has had one every month."""
    firm = trade(s, business(s, revenue=s.about(120_000, 0.5), industry="Import and export"), costs=0.3)
    supplier = s.firm(s.rng.choice(places.TRADING_COUNTRIES))
    every = s.pick(14, 21, 30.4)
    usual = firm.income * 0.5 * every / 30.4
    for at in s.earlier(every=every, since=firm.since):
        s.pay(firm.account, supplier, round(s.about(usual, 0.25), -2), "wire", at)
    amount = round(usual * s.between((0.8, 1.2), (1.1, 1.5), (1.4, 2)), -3)
    return Trigger(firm, s.pay(firm.account, supplier, amount, "wire"))


def contractor(s: Scene) -> Trigger:
    """A client's stage payment goes out within days to the subcontractors who are paid after every stage."""
    stage = s.about(38_000, 0.4)
    firm = trade(s, business(s, revenue=stage * 1.8, industry="Construction"), sales=0.2, costs=0.1)
    client, crews = s.firm(), [s.firm() for _ in range(s.rng.randint(2, 5))]
    for done in [*s.earlier(every=s.pick(18, 24, 30), since=firm.since + timedelta(days=4)), s.at]:
        amount, hours = s.about(stage, 0.25), s.between((48, 90), (20, 48), (4, 20))
        if s.chance(s.pick(0, 0.15, 0.35)):
            client = s.firm()
        s.pay(client, firm.account, s.rounded(amount), "wire", done - timedelta(hours=hours))
        parts = s.split(amount * s.rng.uniform(0.7, 0.9), len(crews))
        for crew, part, at in zip(crews, parts, s.moments(len(crews), hours=hours / 2, until=done), strict=True):
            payment = s.pay(firm.account, crew, part, "ach", at)
    return Trigger(firm, payment)


def sister_companies(s: Scene) -> Trigger:
    """Two trading companies under one roof lend to each other before payday, and settle after, every month."""
    firm, sister, phone = ordinary_business(s), ordinary_business(s), s.world.phone()
    for company in (firm, sister):
        s.link(company.account, "phone", phone, company.since)
        s.link(company.account, "address", f"{firm.home.street}, {firm.home.city}", company.since)
    usual, days = firm.income * s.between((0.1, 0.2), (0.2, 0.4), (0.4, 0.7)), s.between((8, 12), (4, 8), (2, 4))
    for settled in [*s.earlier(every=30.4, since=firm.since + timedelta(days=days)), s.at]:
        amount = round(s.about(usual), -3) or 1000
        s.pay(firm.account, sister.account, amount, "wire", settled - timedelta(days=days))
        payment = s.pay(sister.account, firm.account, amount, "wire", settled)
    return Trigger(firm, payment)


def club_treasurer(s: Scene) -> Trigger:
    """A club collects the same dues from the same members every month, and pays for its hall."""
    members, dues = [s.stranger() for _ in range(s.count((8, 14), (14, 22), (22, 35)))], s.rng.choice((25, 40, 60, 90))
    club = business(s, revenue=len(members) * dues, industry="Sports club", sign="Athletic Club")
    hall = s.firm(sign="Properties")
    for due in [*s.earlier(every=30.4, since=club.since + timedelta(days=6)), s.at]:
        members += [s.stranger() for _ in range(s.count((0, 1), (0, 2), (2, 5)))]
        paying = [member for member in members if s.chance(0.9)]
        for member in paying:
            s.pay(member, club.account, dues, "p2p", due - timedelta(hours=s.rng.uniform(2, 130)))
        payment = s.pay(club.account, hall, s.rounded(len(paying) * dues * s.rng.uniform(0.75, 0.95)), "ach", due)
    return Trigger(club, payment)


STORIES = (
    *(cash_business, payroll, landlord, escrow, online_seller),
    *(importer, contractor, sister_companies, club_treasurer),
)
