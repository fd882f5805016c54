"""Cases that the ledger cannot settle. Only a call to the customer would, so the right answer is to escalate."""

from evaluation.bank import places
from evaluation.bank.customers import person
from evaluation.bank.life import live, ordinary_person
from evaluation.bank.monitor import Session, Trigger, usual_session
from evaluation.bank.scene import Scene


def first_crypto_purchase(s: Scene) -> Trigger:
    """An investor, or the victim of an investment scam."""
    who = ordinary_person(s)
    amount = round(who.income * s.between((3, 5), (2, 3), (1.2, 2)), -2)
    return Trigger(who, s.pay(who.account, s.merchant(places.EXCHANGE), amount, "crypto"), usual_session(s, who))


def pensioner_pays_stranger(s: Scene) -> Trigger:
    """A new roof, or a caller who claimed to be the bank."""
    who = live(s, person(s, income=s.about(2600), occupation="Retired"))
    amount = round(who.income * s.between((5, 9), (3, 5), (2, 3)), -2)
    return Trigger(who, s.pay(who.account, s.stranger(), amount, "wire"), usual_session(s, who))


def two_cash_deposits(s: Scene) -> Trigger:
    """A car sold and paid for in two halves, or the start of structuring."""
    who = ordinary_person(s)
    first, second = (round(s.between((8500, 9600), (7000, 9000), (5500, 8000)), -2) for _ in range(2))
    s.pay(None, who.account, first, "cash", s.daytime(s.rng.uniform(3, 12)))
    return Trigger(who, s.pay(None, who.account, second, "cash"))


def unannounced_trip(s: Scene) -> Trigger:
    """A borrowed laptop on a trip that someone else booked, or a stolen card."""
    who, country = person(s), s.rng.choice(places.HOLIDAY_COUNTRIES)
    live(s, who, until=s.ago(days=2))
    shop = s.merchant(places.HOTEL, places.ELECTRONICS, country=country)
    payment = s.pay(who.account, shop, s.between((700, 1200), (450, 800), (250, 500)), "card")
    return Trigger(who, payment, Session(s.world.device(), s.world.ip(), country, s.rng.uniform(1500, 9000)))


def windfall_shared(s: Scene) -> Trigger:
    """An inheritance divided with a sibling, or a first job as a mule."""
    who = ordinary_person(s)
    amount = who.income * s.between((8, 14), (5, 8), (3, 5))
    s.pay(s.firm(), who.account, amount, "wire", s.daytime(s.rng.uniform(2, 7)))
    return Trigger(who, s.pay(who.account, s.stranger(), s.rounded(amount * s.rng.uniform(0.45, 0.65)), "wire"))


def strangers_on_one_device(s: Scene) -> Trigger:
    """New flatmates with one laptop, or the first accounts of a ring."""
    shares = {"device": s.world.device()}
    who, *_ = (
        live(s, person(s, age_days=s.rng.uniform(20, 70), kyc=kyc, shares=shares), pace=0.5)
        for kyc in ("pending", "verified", "verified")[: s.pick(3, 3, 2)]
    )
    payment = s.pay(who.account, s.merchant(places.ELECTRONICS), s.about(950), "card")
    return Trigger(who, payment, usual_session(s, who))


STORIES = (
    *(first_crypto_purchase, pensioner_pays_stranger, two_cash_deposits),
    *(unannounced_trip, windfall_shared, strangers_on_one_device),
)
