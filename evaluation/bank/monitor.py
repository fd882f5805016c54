"""The blunt upstream monitor. It names its rule from the activity alone and never sees a label."""

from dataclasses import asdict, dataclass
from datetime import timedelta

from evaluation.bank.customers import Customer
from evaluation.bank.scene import Scene
from evaluation.bank.world import Payment, Row, stamp


@dataclass(frozen=True)
class Session:
    """What the sender's device and location vendors saw."""

    device: str
    ip: str
    ip_country: str
    distance_km: float
    proxy: bool = False
    emulator: bool = False
    impossible_travel: bool = False


@dataclass(frozen=True)
class Trigger:
    """The payment that trips the monitor. Without a session, the customer is on their usual device, if on any."""

    customer: Customer
    payment: Payment
    session: Session | None = None
    vendors_silent: bool = False


def usual_session(s: Scene, customer: Customer) -> Session:
    ip = customer.home.ip if s.chance(0.7) else s.rng.choice(s.world.carrier_ips)
    return Session(customer.identifiers["device"], ip, s.market.country, s.about(6, 1))


def raise_alert(s: Scene, trigger: Trigger) -> Row:
    payment, session = trigger.payment, trigger.session
    outgoing = payment.source in trigger.customer.accounts
    account = payment.source if outgoing else payment.target
    assert account is not None
    if session is None and outgoing and payment.channel not in ("cash", "check") and s.chance(0.6):
        session = usual_session(s, trigger.customer)
    alert = {
        "id": s.world.new_id("A"),
        "raised_at": stamp(payment.at + timedelta(seconds=s.rng.randint(1, 90))),
        "account": account.id,
        "transaction": payment.id,
        "rule": _rule(s, trigger),
    }
    if session and not trigger.vendors_silent:
        seen = asdict(session) | {"distance_km": round(session.distance_km)}
        # Vendors leave out what they could not measure, but always report what they found.
        alert |= {
            name: str(value).lower() if isinstance(value, bool) else str(value)
            for name, value in seen.items()
            if value is not False or s.chance(0.8)
        }
    elif payment.channel != "card" and s.chance(0.15):
        # An overnight review of the account, which names no single payment.
        alert["transaction"] = ""
    return alert


def _rule(s: Scene, trigger: Trigger) -> str:
    payment, own = trigger.payment, trigger.customer.accounts
    week = [other for other in s.payments if timedelta(0) <= payment.at - other.at <= timedelta(days=7)]
    received = [other for other in week if other.target in own]
    sent = [other for other in week if other.source in own]
    tripped = {
        "Cash activity": payment.channel == "cash",
        "Payment velocity": sum(payment.at - other.at <= timedelta(days=1) for other in sent) >= 4,
        "Session risk": trigger.session is not None and not trigger.vendors_silent,
        "Cross-border payment": any(
            side and side.country != s.market.country for side in (payment.source, payment.target)
        ),
        "Many senders": len({other.source for other in received}) >= 4,
        "Funds in and out": payment.source in own and sum(other.amount for other in received) >= payment.amount > 500,
        "Large amount": payment.amount >= 1000,
        "Risk score over threshold": True,
    }
    return s.rng.choice([rule for rule, holds in tripped.items() if holds])
