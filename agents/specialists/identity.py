"""The identity specialist: is this the customer, and is the customer who they say they are?"""

from agents.detectors.activity import DAY, before, since
from agents.evidence.activity import Movement
from agents.evidence.identity import IDENTIFIERS, PROFILE
from agents.evidence.network import SHARERS
from agents.panel.dossier import SETTLED_AFTER, Dossier, Reader
from agents.screening import parties
from agents.specialists.households import strangers
from agents.specialists.scorecard import Scorecard, ramp
from cases.lifecycle.findings import Finding, Specialist
from sentry_site.presentation.wording import country_name, day, duration, listed, plural

KYC_WEIGHTS = {"failed": 0.6, "unverified": 0.35, "pending": 0.18}
# Airlines, car hire and hotels have ranges of their own; the rest are carriers, lodging and travel agents.
TRAVEL_CATEGORIES = {*map(str, range(3000, 4000)), "4112", "4411", "4511", "4722", "7011", "7512"}


def gather(reader: Reader) -> None:
    reader.read_subject()
    reader.read_activity()
    reader.read_sharers()
    parties.gather(reader)


def assess(dossier: Dossier) -> Finding:
    card = Scorecard(Specialist.IDENTITY, dossier)
    known = [_judge_device(card), _judge_location(card), _judge_kyc(card), _judge_age(card)]
    _judge_contact_changes(card)
    parties.judge_hits(card)
    if any(known) and not card.has_reasons:
        card.note("nothing_unusual", "Nothing known of the device, the place or the customer is amiss.", [PROFILE])
    parties.note_coverage(card)
    if not any(known) and not card.risk:
        return card.abstain("Neither the alert nor the ledger says anything of the device, the place or the customer.")
    return card.report(0.15 * sum(known))


def _judge_device(card: Scorecard) -> bool:
    dossier, alert = card.dossier, card.dossier.alert
    if alert.emulator:
        card.concern("emulator", 0.55, "The alert says that the device is an emulator.")
    if alert.device is None:
        return alert.emulator is not None
    settled = [
        row
        for row in dossier.rows(IDENTIFIERS)
        if row.kind == "device" and dossier.raised_at - row.first_seen >= SETTLED_AFTER
    ]
    if known := next((row for row in settled if row.value == alert.device), None):
        card.clear(
            "known_device", f"The customer has used this device since {day(known.first_seen)}.", [IDENTIFIERS], [known]
        )
    elif settled:
        text = f"The device is new to a customer who had used {plural(len(settled), 'other')}"
        if dossier.is_settled("ip", alert.ip):
            card.concern(
                "new_device",
                0.08,
                f"{text}, but it is on a network that they have used before.",
                [IDENTIFIERS],
                settled,
            )
        else:
            card.concern("new_device", 0.22, f"{text}.", [IDENTIFIERS], settled)
    others = [
        row for member in strangers(dossier) for row in member.rows if (row.kind, row.value) == ("device", alert.device)
    ]
    if others:
        text = f"The device is also used by {plural(len(others), 'customer')} outside this household."
        card.concern("shared_device", ramp(len(others), (1, 0.15), (3, 0.4)), text, [SHARERS], others)
    return True


def _judge_location(card: Scorecard) -> bool:
    dossier, alert = card.dossier, card.dossier.alert
    home, own_device = dossier.profile.country, dossier.is_settled("device", alert.device)
    abroad = bool(home and alert.ip_country and alert.ip_country != home)
    far = (alert.distance_km or 0) >= dossier.policy.detection.far_km
    card.measure(distance_km=alert.distance_km)
    if alert.proxy:
        text = "The connection came through a proxy" + (", from the customer's own device." if own_device else ".")
        card.concern("proxy", 0.06 if own_device else 0.3, text)
    if alert.impossible_travel:
        # A private network moves its user across the world in a second.
        weight = 0.6 if not own_device else 0.12 if alert.proxy else 0.35
        card.concern(
            "impossible_travel", weight, "The alert says that nobody could have travelled here since the last use."
        )
    if abroad or far:
        where = listed(
            [(f"in {country_name(alert.ip_country or '')} while the customer lives in {country_name(home or '')}")]
            * abroad
            + [f"{alert.distance_km or 0:,.0f} km from home"] * far
        )
        if not alert.impossible_travel and (trip := _signs_of_a_trip(dossier)):
            text = f"The connection was {where}, and {plural(len(trip), 'earlier payment')} show a trip."
            card.clear("traveller", text, dossier.history_names, trip)
        elif own_device:
            card.concern(
                "far_from_home", 0.06, f"The connection was {where}, but from their own device.", [PROFILE, IDENTIFIERS]
            )
        else:
            card.concern("far_from_home", 0.38 if abroad else 0.25, f"The connection was {where}.", [PROFILE])
    return any(
        value is not None
        for value in (alert.proxy, alert.impossible_travel, alert.distance_km, home and alert.ip_country)
    )


def _signs_of_a_trip(dossier: Dossier) -> list[Movement]:
    """Tickets bought beforehand, or card payments in that country on earlier days. A thief's device has no trip."""
    alert, activity = dossier.alert, dossier.activity
    cards = [row for row in before(activity.debits, dossier.raised_at - DAY / 2) if row.channel == "card"]
    there = [row for row in cards if alert.ip_country == row.to_country != dossier.profile.country and row.to_country]
    own_device = alert.device is None or dossier.is_settled("device", alert.device)
    tickets = (
        [row for row in since(cards, dossier.raised_at - 60 * DAY) if row.mcc in TRAVEL_CATEGORIES]
        if own_device
        else []
    )
    return [] if alert.proxy else [*tickets, *there]


def _judge_kyc(card: Scorecard) -> bool:
    profile = card.dossier.profile
    if weight := KYC_WEIGHTS.get(profile.kyc_status or ""):
        card.concern("kyc_status", weight, f"The customer's KYC status is {profile.kyc_status}.", [PROFILE])
    flags = profile.kyc_flags.split("|") if profile.kyc_flags else []
    if sanctions := card.dossier.policy.hard_stops.sanctions_among(flags):
        text = f"The customer carries the sanctions flag {listed([f'“{flag}”' for flag in sanctions])}."
        card.concern("sanctions_flag", 0.9, text, [PROFILE], hard_stop=True)
    if others := [f"“{flag}”" for flag in flags if flag not in sanctions]:
        text = f"The customer carries the KYC flag{'s' * (len(others) > 1)} {listed(others)}."
        card.concern("kyc_flags", ramp(len(others), (1, 0.2), (3, 0.55)), text, [PROFILE])
    return bool(profile.kyc_status or flags)


def _judge_age(card: Scorecard) -> bool:
    dossier = card.dossier
    if (opened := dossier.profile.opened_at) is None or opened > dossier.raised_at:
        return False
    age, new_for = dossier.raised_at - opened, dossier.policy.detection.new_account_days
    card.measure(account_days=age / DAY)
    # A new account of an old customer is no new identity.
    if age.days < new_for and not before(dossier.activity.rows, opened - 7 * DAY):
        weight = ramp(age.days / new_for, (0.2, 0.18), (1, 0.1))
        card.concern("new_account", weight, f"The account was opened {duration(age)} before the alert.", [PROFILE])
    return True


def _judge_contact_changes(card: Scorecard) -> None:
    """Whoever takes over an account first redirects its messages."""
    dossier = card.dossier
    contacts = [row for row in dossier.rows(IDENTIFIERS) if row.kind in ("email", "phone")]
    had = {row.kind for row in contacts if dossier.raised_at - row.first_seen >= 30 * DAY}
    lately = [row for row in contacts if dossier.raised_at - 7 * DAY < row.first_seen <= dossier.review_end]
    if changed := [row for row in lately if row.kind in had]:
        kinds = sorted({row.kind for row in changed})
        # A second look also sees what came after the alert.
        side = "after" if changed[0].first_seen > dossier.raised_at else "before"
        gap = duration(abs(dossier.raised_at - changed[0].first_seen))
        text = f"A new {listed(kinds)} appeared on the account {gap} {side} the alert."
        weight = 0.08 if dossier.is_settled("device", dossier.alert.device) else 0.15 + 0.15 * len(kinds)
        card.concern("contact_changed", weight, text, [IDENTIFIERS], changed)
