"""Stolen cards, stolen accounts, invented people and mules."""

from evaluation.bank import places
from evaluation.bank.customers import Customer, open_account, person
from evaluation.bank.life import live, ordinary_person
from evaluation.bank.monitor import Session, Trigger
from evaluation.bank.scene import Scene
from evaluation.bank.world import Account, Payment


def intruder(s: Scene) -> Session:
    """A stranger's device. The careless come from abroad through a proxy; the careful from the next region."""
    abroad = s.chance(s.pick(1, 0.5, 0))
    return Session(
        device=s.world.device(),
        ip=s.world.ip(),
        ip_country=s.rng.choice(places.FAR_COUNTRIES) if abroad else s.market.country,
        distance_km=s.rng.uniform(3000, 11_000) if abroad else s.between((600, 2500), (600, 2500), (90, 900)),
        proxy=s.chance(s.pick(0.8, 0.45, 0.1)),
        emulator=s.chance(s.pick(0.5, 0.15, 0)),
        impossible_travel=abroad and s.chance(s.pick(0.8, 0.3, 0)),
    )


def way_out(s: Scene) -> tuple[Account, str]:
    """Where stolen money goes, and by which channel. Crews reuse some of their drop accounts."""
    roll = s.rng.random()
    if roll < 0.25:
        return s.merchant(places.EXCHANGE), "crypto"
    if roll < s.pick(0.7, 0.5, 0.3):
        return s.firm(s.rng.choice(places.FAR_COUNTRIES + places.OFFSHORE_COUNTRIES)), "wire"
    drop = s.world.common_firm(s.market, "Ventures", 25) if s.chance(0.4) else s.stranger()
    return drop, s.rng.choice(("p2p", "ach", "wire"))


def card_testing(s: Scene) -> Trigger:
    """Small payments find out whether a stolen card works, and then it buys something to resell."""
    victim = ordinary_person(s)
    probes = s.count((12, 30), (6, 11), (4, 6))
    *times, last = s.moments(probes + 1, hours=s.between((0.1, 0.5), (0.5, 3), (3, 18)))
    refused = s.rng.sample(range(probes), round(probes * s.between((0.5, 0.85), (0.3, 0.6), (0.2, 0.45))))
    shops = [s.merchant(*places.SMALL_ONLINE) for _ in range(probes if s.hard else s.rng.choice((1, 3, probes)))]
    for turn, at in enumerate(times):
        amount = s.between((0.3, 2), (0.5, 5), (1, 9))
        s.pay(victim.account, shops[turn % len(shops)], amount, "card", at, declined=turn in refused)
    if not s.hard and s.chance(0.3):
        payment = s.pay(victim.account, shops[0], s.rng.uniform(0.5, 3), "card", last, declined=s.chance(0.5))
    else:
        amount = s.between((900, 3000), (500, 1800), (280, 900))
        payment = s.pay(victim.account, s.merchant(*places.RESELLABLE), amount, "card", last)
    return Trigger(victim, payment, intruder(s), vendors_silent=s.chance(s.pick(0.1, 0.3, 0.6)))


def account_takeover(s: Scene) -> Trigger:
    """An intruder signs in, changes how the owner is reached, and sends or spends the money."""
    victim = person(s)
    live(s, victim, until=s.ago(days=s.rng.uniform(0.4, 0.6) * s.history_days) if s.chance(0.2) else None)
    session, hours = intruder(s), s.between((0.3, 2), (1, 10), (8, 40))
    if s.chance(0.7):
        s.link(victim.account, "device", session.device, s.ago(hours=hours))
    changes = [("email", s.world.email()), ("phone", s.world.phone())]
    for kind, value in s.rng.sample(changes, s.count((1, 2), (1, 2), (2, 2))):
        s.link(victim.account, kind, value, s.ago(hours=hours * 0.95))
    if s.chance(0.25):
        return Trigger(victim, _spree(s, victim, hours=hours * 0.5), session)
    total = victim.income * s.between((3, 8), (1.5, 4), (0.45, 1.3))
    if s.chance(0.5):
        s.pay(open_account(s, victim, "savings"), victim.account, s.rounded(total), "other", s.ago(hours=hours * 0.8))
    payee, channel = way_out(s)
    if s.chance(s.pick(0.2, 0.4, 0.8)):
        s.pay(victim.account, payee, s.rng.randint(1, 10), channel, s.ago(hours=hours * 0.7))
    parts = s.count((3, 5), (1, 3), (1, 2))
    for amount, at in zip(s.split(total, parts), s.moments(parts, hours=hours * 0.5), strict=True):
        payment = s.pay(victim.account, payee, amount, channel, at)
        if s.chance(0.5):
            payee, channel = way_out(s)
    return Trigger(victim, payment, session)


def synthetic_identity(s: Scene) -> Trigger:
    """Invented people, opened together on one operator's phone or device, behave for a while and then bust out."""
    kit = {"device": s.world.device(), "phone": s.world.phone(), "email": s.world.email()}
    shares = dict(s.rng.sample(sorted(kit.items()), s.pick(3, 2, s.rng.randint(1, 2))))
    age, funder = s.between((12, 45), (45, 110), (110, 200)), s.stranger()
    ring = [_invented_person(s, shares, age, funder) for _ in range(s.count((5, 8), (3, 5), (3, 4)))]
    hours = s.between((3, 12), (12, 40), (24, 60))
    for member in ring[1:]:
        if s.chance(0.7):
            _spree(s, member, hours=hours, days_ago=s.rng.uniform(0.5, 6))
    return Trigger(ring[0], _spree(s, ring[0], hours=hours))


def _invented_person(s: Scene, shares: dict[str, str], age: float, funder: Account) -> Customer:
    kyc = s.rng.choice(s.pick(("failed", "unverified"), ("pending", "unverified", "verified"), ("verified",)))
    flags = s.rng.choice(("ssn_name_mismatch", "thin_file", "mail_drop")) if s.chance(s.pick(0.8, 0.4, 0)) else ""
    who = person(s, age_days=age * s.rng.uniform(0.85, 1.15), kyc=kyc, flags=flags, shares=shares)
    s.pay(funder, who.account, s.rounded(s.about(400)), "p2p", who.since + (s.at - who.since) * 0.05)
    return live(s, who, pace=0.2, until=s.ago(days=3), salaried=False)


def _spree(s: Scene, who: Customer, *, hours: float, days_ago: float = 0) -> Payment:
    for at in s.moments(s.count((4, 7), (3, 5), (2, 4)), hours=hours, until=s.ago(days=days_ago)):
        amount = s.between((1200, 4000), (800, 2600), (450, 1400))
        payment = s.pay(who.account, s.merchant(*places.RESELLABLE), amount, "card", at)
    return payment


def money_mule(s: Scene) -> Trigger:
    """Someone of small means takes in strangers' money and passes it on, less a cut."""
    shares = {"device": s.world.device()} if s.chance(s.pick(0.7, 0.3, 0)) else {}
    occupation = s.rng.choice(("Student", "Unemployed", "", ""))
    age = s.pick(s.rng.uniform(10, 50), 0, 0)
    mule = live(s, person(s, income=s.about(1700), age_days=age, occupation=occupation, shares=shares), pace=0.7)
    for _ in range(s.rng.randint(2, 3) if shares else 0):
        live(s, person(s, income=1500, age_days=s.rng.uniform(10, 70), shares=shares), pace=0.2, salaried=False)
    total = mule.income * s.between((8, 20), (4, 9), (2, 4))
    senders, wait = s.count((5, 9), (3, 5), (2, 3)), s.between((1, 6), (6, 24), (24, 60))
    arrivals = s.moments(senders, hours=s.between((12, 48), (24, 72), (24, 96)), until=s.ago(hours=wait))
    for amount, at in zip(s.split(total, senders), arrivals, strict=True):
        s.pay(s.stranger(), mule.account, amount, s.rng.choice(("p2p", "ach", "wire")), at)
    parts = s.count((1, 3), (2, 3), (3, 4))
    passed = s.split(total * s.between((0.92, 0.98), (0.88, 0.96), (0.82, 0.93)), parts)
    for amount, at in zip(passed, s.moments(parts, hours=wait * 0.9), strict=True):
        if amount < 5000 and s.chance(0.35):
            payment = s.pay(mule.account, None, round(amount, -1), "cash", at)
        else:
            payee, channel = way_out(s)
            payment = s.pay(mule.account, payee, amount, channel, at)
    return Trigger(mule, payment)


STORIES = (card_testing, account_takeover, synthetic_identity, money_mule)
