"""Each crime raises an alert as it arrives and is called by its name. Its innocent look-alike raises none."""

import pytest

from agents.catalogue.typology import typologies_shown
from agents.monitoring.subjects import spans_of
from agents.monitoring.triage import triage
from agents.monitoring.watching import Watch, find_alarms
from agents.panel.supervisor import in_force
from cases.ledger.loading import current_position
from tests.ledgers import ago, load, payment

pytestmark = pytest.mark.django_db

PERSON = {"name": "Ada Quillfeather", "kind": "person", "born_on": "1985-01-01", "country": "US"}
ELDER = PERSON | {"born_on": "1940-01-01"}
FIRM = {"name": "Quill Tools LLC", "kind": "business", "country": "US"}


def out(party, amount, days, channel="wire", **more):
    return payment("a", party, amount, ago(days), channel, **({"to_name": party} if party else {}) | more)


def into(party, amount, days, channel="wire", **more):
    return payment(party, "a", amount, ago(days), channel, **({"from_name": party} if party else {}) | more)


def ordinary_life():
    months = range(15, 180, 30)
    return [
        *(into("Employer Inc", 3200, days + 3, "ach") for days in months),
        *(out("Landlord Properties", 1400, days, "check", reference=str(900 - days // 30)) for days in months),
        *(out("Brindle Supply Co", 900, days + 5, "ach") for days in months),
        *(payment("a", f"shop-{days % 3}", 60 + days % 40, ago(days), "card", mcc="5411") for days in range(1, 180, 4)),
    ]


def others(*names, **profile):
    return {
        "customers": [{"id": one, "name": f"{one} Other", "kind": "person"} | profile for one in names],
        "accounts": [{"id": one, "customer": one} for one in names],
    }


def returned(deposit, days):
    return [
        deposit,
        payment("a", deposit["from_account"], deposit["amount"], ago(days), "check", reverses=deposit["id"]),
    ]


def relayed(mule, days):
    victims = [payment(f"victim-{mule}-{n}", mule, 450, ago(days + 0.5), "p2p") for n in range(2)]
    return [*victims, payment(mule, "a", 850, ago(days), "p2p")]


def mule_rounds():
    rounds = [
        [into(f"Sender {name}{n}", 420 + 60 * n, days + 0.3, "p2p") for n in range(2)] + [out(None, 860, days, "cash")]
        for name, days in (("A", 6), ("B", 4), ("C", 2))
    ]
    return [row for rows in rounds for row in rows]


HELPER = {"relations": [{"customer": "c", "kind": "attorney", "name": "Noel Brack"}]}
RELATIVE = others("b") | {"relations": [{"customer": "c", "kind": "relative", "other_customer": "b"}]}

# The typology: the customer, the crime's rows, its look-alike's rows, and other tables.
CRIMES = {
    "romance_scam": (
        PERSON,
        lambda: [
            out("Lee Varga", amount, days, "p2p") for amount, days in ((300, 40), (700, 28), (1500, 16), (2200, 2))
        ],
        lambda: [out("Lee Varga", 950, days, "p2p") for days in (92, 62, 32, 2)],
    ),
    "investment_scam": (
        PERSON,
        lambda: [out("Zenith Coin", amount, days, "crypto") for amount, days in ((900, 30), (2400, 18), (5000, 3))],
        lambda: [out("Zenith Coin", 150, days, "crypto") for days in range(3, 170, 14)],
    ),
    "impersonation_scam": (PERSON, lambda: [out("Lee Varga", 24_000, 1)], lambda: [out("Lakeside Title", 24_000, 1)]),
    "elder_exploitation": (
        ELDER,
        lambda: [out(None, 700, days, "cash", conductor="Noel Brack") for days in (24, 15, 9, 2)],
        lambda: [out(None, 120, days, "cash", conductor="Noel Brack") for days in range(2, 170, 14)],
        HELPER,
    ),
    "business_email_compromise": (
        FIRM,
        lambda: [out("Brindle Suply Co", 9_400, 1, "ach")],
        lambda: [out("Harbor Paper Co", 1_400, 1, "ach")],
    ),
    "compromise_proceeds": (
        PERSON,
        lambda: [into("Maple Foods Inc", 61_000, 2, to_name="Brindle Supply Co"), out("Lee Varga", 30_000, 1)],
        lambda: [into("Lakeside Title", 61_000, 2), out("Ada Quillfeather", 9_000, 1, "ach")],
    ),
    "check_fraud": (
        PERSON,
        lambda: [*returned(into("Maple Foods Inc", 1900, 6, "check"), 2), out(None, 1700, 5, "cash")],
        lambda: returned(into("Lee Varga", 900, 6, "check"), 2),
    ),
    "forged_checks": (
        PERSON,
        lambda: [out("Lee Varga", 1900, 1, "check", reference="899")],
        lambda: [out("Lee Varga", 1900, 1, "check", reference="901")],
    ),
    "check_kiting": (
        PERSON,
        lambda: [
            way("Ada Quillfeather", 3000 + 400 * n, 12 - 3 * n - lag, "check")
            for n in range(4)
            for way, lag in ((into, 0), (out, 1))
        ],
        lambda: [into("Ada Quillfeather", 1000, days, "check") for days in (12, 3)],
    ),
    "mule": (
        PERSON,
        mule_rounds,
        lambda: [*(into(f"Friend N{n}", 600, 3, "p2p") for n in range(8)), out("Alpine Chalets Ltd", 4800, 1)],
    ),
    "mule_herding": (
        PERSON,
        lambda: [*relayed("m1", 5), *relayed("m2", 3)],
        lambda: [payment(one, "a", 850, ago(3), "p2p") for one in ("m1", "m2")],
        others("m1", "m2"),
    ),
    "structuring": (
        PERSON,
        lambda: [payment(None, "b", 7000, ago(3), "cash"), into(None, 6500, 2, "cash")],
        lambda: [payment(None, "b", 900, ago(3), "cash"), into(None, 6500, 2, "cash")],
        RELATIVE,
    ),
    "collection": (
        PERSON,
        lambda: [into(None, 1400, 9 - n, "cash", branch=f"Branch {n}") for n in range(5)],
        lambda: [into(None, 1400, 9 - n, "cash", branch="Branch 1") for n in range(5)],
    ),
    "benefit_fraud": (
        PERSON,
        lambda: [
            into("State Unemployment", 640, 9 - 3 * n, "ach", to_name=name)
            for n, name in enumerate(["Lee Varga", "Noel Brack"])
        ],
        lambda: [
            into("State Unemployment", 640, 16 - 7 * n, "ach", to_name=name)
            for n, name in enumerate(["Ada Quillfeather", "Tom Quillfeather"])
        ],
    ),
    "ghost_payroll": (
        FIRM,
        lambda: [out("staff", 1900, 2, "ach", to_name=name, memo="PAYROLL") for name in ("Lee Varga", "Noel Brack")],
        lambda: [out(name, 1900, 2, "ach", memo="PAYROLL") for name in ("Lee Varga", "Noel Brack")],
    ),
    "card_fraud": (
        PERSON,
        lambda: [
            *(payment("a", "web-shop", f"1.{n}", ago(2, minutes=9 - n), "card") for n in range(3)),
            payment("a", "gadgets", 1300, ago(1), "card"),
        ],
        lambda: [payment("a", "parking", 2, ago(2), "card"), payment("a", "gadgets", 1300, ago(1), "card")],
    ),
    "bust_out": (
        PERSON,
        lambda: [
            payment("a", f"store-{n}", 950, ago(19 - 3 * n), "card", mcc=("5732", "6540")[n % 2]) for n in range(7)
        ],
        lambda: [payment("a", f"store-{n}", 1100, ago(2, hours=n), "card", mcc="5732") for n in range(3)],
    ),
    "account_takeover": (
        PERSON,
        lambda: [out("Lee Varga", 1500, 1, "p2p")],
        lambda: [out("Landlord Properties", 1400, 1, "ach")],
        {
            "links": [
                {"account": "a", "kind": kind, "value": f"{kind}-{days}", "seen_at": ago(days)}
                for kind in ("device", "phone")
                for days in (400, 2)
            ]
        },
    ),
}


def alerts_on(profile, rows, tables):
    load(
        customers=[{"id": "c"} | profile],
        accounts=[{"id": "a", "customer": "c"}],
        transactions=[*ordinary_life(), *rows],
    )
    load(**tables)
    watch = Watch(in_force(), current_position())
    found = find_alarms([one for one in spans_of(0, 2**62, watch.position) if one.account == "a"], watch)
    return triage([(alarms, []) for alarms in found], watch.active, watch.position).raised


@pytest.mark.parametrize("code", CRIMES)
def test_the_crime_raises_one_alert_and_is_called_by_its_name(code):
    profile, crime, _, *tables = CRIMES[code]
    [dossier] = alerts_on(profile, crime(), *tables or [{}])
    assert typologies_shown(dossier.findings.values())[0].code == code


@pytest.mark.parametrize("code", CRIMES)
def test_its_look_alike_raises_none(code):
    profile, _, look_alike, *tables = CRIMES[code]
    assert [one.alert.rule for one in alerts_on(profile, look_alike(), *tables or [{}])] == []


def test_a_check_that_comes_back_disowned_raises_an_alert_at_its_return():
    check = out("Lee Varga", 600, 4, "check", reference="901")
    back = into("Lee Varga", 600, 1, "check", reverses=check["id"], memo="Returned item: altered")
    [dossier] = alerts_on(PERSON, [check, back], {})
    assert (dossier.alert.rule, dossier.alert.transaction) == ("altered_check", back["id"])
