"""One small ledger for each typology. Each loads its rows, and returns the alert on them."""

from tests.ledgers import ago, alert, load, payment, steady_history, structured_cash

INSTITUTION = {
    "name": "Example Savings Bank",
    "address": "1 Example Street",
    "city": "Vienna",
    "region": "VA",
    "postcode": "22180",
    "contact_office": "Compliance Office",
    "contact_name": "BSA Officer",
    "phone": "(703) 555-0100",
    "tax_id": "98-7654321",
    "regulator": "2",
    "type": "2",
    "control_code": "TBSATEST",
}
PERSON = {
    "name": "Zoë Marín",
    "kind": "person",
    "born_on": "1980-10-25",
    "tax_id": "987-65-4320",
    "address": "2 Example Avenue",
    "city": "Dayton",
    "region": "OH",
    "postcode": "45402",
    "country": "US",
    "occupation": "barber",
    "expected_monthly_volume": "4000",
    "kyc_status": "verified",
}


def customer(account, rows, *, profile=(), opened=900, accounts=(), links=(), **on_alert):
    load(
        customers=[PERSON | {"id": f"C-{account}"} | dict(profile)],
        accounts=[{"id": account, "customer": f"C-{account}", "kind": "checking", "opened_at": ago(opened)}, *accounts],
        transactions=[*steady_history(account, min(opened, 70)), *rows],
        links=list(links),
    )
    return alert(account, **on_alert)


def structuring(account="7001002003", **more):
    payee = {"id": f"9{account}", "holder": "Dunewick Trading Ltd", "institution": "Gulf Bank", "country": "AE"}
    wire = payment(account, payee["id"], 60_000, ago(hours=1), to_country="AE", from_country="US")
    return customer(account, [*structured_cash(account), wire], accounts=[payee], **more)


def rapid_movement(account="7001002004", currency="USD"):
    rows = []
    for turn in range(3):
        rows.append(payment(f"8{account}", account, 50_000 + turn * 7000, ago(20 - 6 * turn), currency=currency))
        rows.append(payment(account, f"9{account}", 49_000 + turn * 7000, ago(19.8 - 6 * turn), currency=currency))
    return customer(account, rows)


def layering(account="7001002005"):
    chain = ["5550001111", "5550002222", account, "5550003333", "5550004444"]
    rows = [payment(chain[hop], chain[hop + 1], 90_000 - hop * 900, ago(3 - hop / 2)) for hop in range(4)]
    return customer(account, rows, profile={"kind": "business", "name": "Figment Holdings LLC", "born_on": None})


def round_trip(account="7001002006"):
    route = [account, "5560001111", "5560002222", account]
    return customer(account, [payment(route[n], route[n + 1], 80_000 - n * 800, ago(20 - 6 * n)) for n in range(3)])


def collection(account="7001002007", senders=12):
    rows = [payment(f"61{n:08}", account, 900 + n % 700, ago(2 + 6 * n / senders), "p2p") for n in range(senders)]
    return customer(account, [*rows, payment(account, "5570001111", 800 * senders, ago(1))])


def mule(account="7001002008"):
    rows = [
        payment(f"62{n:08}", account, 900 + n, ago(hours=30 - n), "p2p", from_name=f"Sender {name}")
        for n, name in enumerate(["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak"])
    ]
    return customer(
        account, [*rows, payment(account, "5580001111", 5000, ago(hours=3), "p2p", to_name="Rex Collector")]
    )


def high_risk_jurisdiction(account="7001002009"):
    rows = [
        payment(account, "5590001111", 6000 + n, ago(2 + 9 * n), from_country="US", to_country="MM") for n in (0, 1)
    ]
    return customer(account, rows)


def card_fraud(account="7001002010"):
    statuses = ["declined", "declined", "completed", "declined", "completed"]
    rows = [
        payment(account, f"web-{n}", f"1.{n}5", ago(minutes=60 - n), "card", status=s) for n, s in enumerate(statuses)
    ]
    return customer(account, [*rows, payment(account, "gadgets", 1400, ago(minutes=20), "card")])


def account_takeover(account="7001002011"):
    rows = [payment(account, "5600001111", 9000, ago(minutes=30))]
    session = {"proxy": True, "impossible_travel": True, "ip": "203.0.113.9", "ip_country": "RO"}
    return customer(account, rows, transaction=rows[0]["id"], **session)


def synthetic_identity(account="7001002012"):
    ring = [account, "6300000001", "6300000002", "6300000003"]
    links = [{"account": one, "kind": "device", "value": f"device-{account}", "seen_at": ago(20)} for one in ring]
    rows = [payment(account, f"jeweller-{n}", 1800 + n, ago(hours=5 + n), "card") for n in range(3)]
    return customer(account, rows, profile={"kyc_status": "failed"}, opened=25, links=links)


STORIES = {
    story.__name__: (story, codes)
    for story, codes in {
        structuring: {114},
        rapid_movement: {805, 925},
        layering: {807, 805},
        round_trip: {807, 925},
        collection: {824},
        mule: {809},
        high_risk_jurisdiction: {928},
        card_fraud: {305},
        account_takeover: {920, 312},
        synthetic_identity: {4999, 409},
    }.items()
}
