"""A draft takes in the whole of a scheme and its people, and leaves out the ordinary life around it."""

import pytest

from sar.filing.pdf import as_html
from sar.reports import actions, events
from sar.reports.document import read_document
from tests.ledgers import ago, alert, load, payment, structured_cash
from tests.sar import stories
from tests.sar.desk import unsound, watchlist

OWN = "8200000001"
FIRM = {"kind": "business", "name": "Figment Freight LLC", "born_on": None, "expected_monthly_volume": "60000"}


@pytest.fixture
def draft(desk):
    def drafted(story):
        document = read_document(desk.draft(story))
        assert unsound(document.record) == []
        return document

    return drafted


def subjects(document):
    return {one.name for one in document.filing.subjects}


def crimes(document):
    return document.record.get(events.Classified).typologies


def covers(document, rows):
    return {row.id for row in document.rows} == {row["id"] for row in rows}


def person(account, name):
    load(
        customers=[stories.PERSON | {"id": f"C-{account}", "name": name}],
        accounts=[{"id": account, "customer": f"C-{account}", "kind": "checking", "opened_at": ago(900)}],
    )


def trade():
    """Five months of a firm's customers and suppliers."""
    rows = []
    for party in range(4):
        for day in range(3 + party, 150, 21):
            buyer, supplier = {"from_name": f"Buyer {party} Inc"}, {"to_name": f"Supplier {party} Inc"}
            rows.append(payment(f"buyer-{party}", OWN, 6000 + 9 * day, ago(day), "check", **buyer))
            rows.append(payment(OWN, f"supplier-{party}", 4000 + 7 * day, ago(day + 9), "ach", **supplier))
    return rows


def passed_through():
    rows = []
    for turn in range(3):
        came, went = {"from_name": "Source Holdings Ltd"}, {"to_name": "Sink Equipment Ltd", "to_country": "HK"}
        rows.append(payment("source", OWN, 90_000 + turn * 7000, ago(26 - 7 * turn), **came))
        rows.append(payment(OWN, "sink", 88_000 + turn * 7000, ago(25.5 - 7 * turn), from_country="US", **went))
    return rows


def test_a_firms_scheme_has_its_ends_and_controlling_owner_and_not_its_trade_or_a_bounced_check(draft):
    scheme, ordinary = passed_through(), trade()
    bounced = payment(OWN, "buyer-0", ordinary[0]["amount"], ago(1), "check", reverses=ordinary[0]["id"], memo="NSF")
    story = stories.customer(OWN, [*scheme, *ordinary, bounced], profile=FIRM)
    owners = {"Ann Major": "70", "Bo Minor": "30"}
    load(relations=[{"customer": f"C-{OWN}", "kind": "owner", "name": one, "share": owners[one]} for one in owners])
    document = draft(story)
    assert subjects(document) == {"Figment Freight LLC", "Source Holdings Ltd", "Sink Equipment Ltd", "Ann Major"}
    assert covers(document, scheme)
    assert "check_fraud" not in crimes(document)


def test_a_firm_whose_checks_were_disowned_is_their_victim(draft):
    forged = payment(OWN, "forger", 4900, ago(9), "check", to_name="Fay Forger")
    back = payment("forger", OWN, 4900, ago(7), "check", reverses=forged["id"], memo="Returned: altered item")
    cashed = payment(OWN, "friend", 4700, ago(8), "check", to_name="Cal Casher")
    document = draft(stories.customer(OWN, [*trade(), forged, back, cashed], profile=FIRM))
    assert (crimes(document), document.filing.victims) == (("forged_checks",), ("Figment Freight LLC",))
    assert subjects(document) == {"Fay Forger", "Cal Casher"}
    assert covers(document, [forged, back, cashed])


def test_a_customer_who_complains_of_something_unexplained_is_no_subject(draft):
    assert subjects(draft(stories.customer(OWN, trade(), profile=FIRM, source="customer_report"))) == set()


@pytest.mark.parametrize(
    ("channel", "payee", "crime"), [("p2p", "thief", "account_takeover"), ("cash", None, "card_fraud")]
)
def test_a_burst_that_runs_into_refusals_is_a_theft_and_no_scam(draft, channel, payee, crime):
    rows = [payment(OWN, payee, 1500 + n, ago(hours=20 - n), channel) for n in range(6)]
    rows.append(payment(OWN, payee, 1900, ago(hours=14), channel, status="declined"))
    savings = {"id": "8200000002", "customer": f"C-{OWN}", "kind": "savings"}
    document = draft(stories.customer(OWN, rows, accounts=[savings]))
    assert crimes(document) == (crime,)
    assert "The seven reported debits and attempts were made within 6 hours" in document.text
    assert ">Subject</text>" not in as_html(document)


def test_one_memo_among_many_does_not_name_the_scam(draft):
    memos = ["Family support", "Gift", "Investment", "Travel", "Loan"]
    rows = [
        payment(OWN, "suitor", 500 * 2**n, ago(45 - 11 * n), memo=memo, to_name="Sam Suitor")
        for n, memo in enumerate(memos)
    ]
    assert crimes(draft(stories.customer(OWN, rows))) == ("romance_scam",)


def test_the_people_in_whose_names_benefits_were_claimed_are_victims(draft):
    names, rows = ["Ida Ash", "Jon Birch", "Kay Cedar"], []
    for n, name in enumerate(names):
        rows.append(payment("irs", OWN, 5000 + n, ago(30 - 12 * n), "ach", from_name="IRS Treas 310", to_name=name))
        rows.append(payment(OWN, None, 4600, ago(25 - 12 * n), "cash"))
    document = draft(stories.customer(OWN, rows))
    assert crimes(document)[0] == "benefit_fraud"
    assert set(names) < set(document.filing.victims)
    assert covers(document, rows)


def test_relatives_who_bank_cash_and_hand_it_over_are_structuring_and_their_dinners_are_not(draft):
    rows = [payment(None, OWN, 8400 - 100 * n, ago(9 - n), "cash") for n in range(2)]
    relatives = {"8200000011": "Pat Marín", "8200000012": "Lee Marín"}
    for account, name in relatives.items():
        person(account, name)
        rows += [payment(None, account, 9400 - 100 * n, ago(9 - n), "cash") for n in range(2)]
        rows += [payment(account, OWN, 9200 - 100 * n, ago(6 - 4 * n), "check") for n in range(2)]
    dinner = payment("8200000011", OWN, 45, ago(15), "p2p")
    story = stories.customer(OWN, [*rows, dinner], transaction=rows[-1]["id"])
    load(relations=[{"customer": f"C-{OWN}", "kind": "relative", "other_customer": f"C-{one}"} for one in relatives])
    document = draft(story)
    assert (crimes(document)[0], subjects(document)) == ("structuring", {"Zoë Marín", *relatives.values()})
    assert covers(document, rows)
    for words in ("Pat Marín's account 8200000011 received", "records a family tie with"):
        assert words in document.text


def test_a_move_from_savings_is_told_and_not_counted_twice(draft):
    cash = [payment(OWN, None, 9500 - n, ago(2 * n + 1), "cash", memo="Teller withdrawal") for n in range(4)]
    moves = [payment("8200000002", OWN, 9600, ago(2 * n + 1.1), "other") for n in range(4)]
    savings = {"id": "8200000002", "customer": f"C-{OWN}", "kind": "savings"}
    document = draft(stories.customer(OWN, [*cash, *moves], accounts=[savings]))
    assert covers(document, cash)
    assert "$38,400 was moved from account 8200000002" in document.text
    assert "Teller withdrawal" not in document.text


def test_an_employee_who_banks_the_takings_is_no_subject(draft):
    carriers = ["Eve Clerk", "Rex Runner"]
    cash = [row | {"conductor": carriers[n % 2]} for n, row in enumerate(structured_cash(OWN))]
    wages = [payment(OWN, "clerk", 1500, ago(day), "ach", to_name="Eve Clerk") for day in range(10, 150, 14)]
    assert subjects(draft(stories.customer(OWN, [*cash, *wages], profile=FIRM))) == {FIRM["name"], "Rex Runner"}


def test_the_true_holder_of_a_lookalike_account_is_told(draft):
    diverted = payment(OWN, "5800000001", 14_000, ago(1), to_name="Supplier 1 Inc")
    account = {"id": "5800000001", "holder": "Hollow Shell Co"}
    document = draft(stories.customer(OWN, [*trade(), diverted], profile=FIRM, accounts=[account]))
    assert subjects(document) == {"Hollow Shell Co"}
    assert "Account 5800000001 is held by Hollow Shell Co, which is not the name on the payments." in document.text
    assert "<br>Account 5800000001" in as_html(document)


def test_what_an_employee_did_with_their_wages_is_no_part_of_the_route(draft):
    person("8200000011", "Eve Clerk")
    chain = ["5550001111", "5550002222", OWN, "5550003333", "5550004444"]
    hops = [payment(chain[n], chain[n + 1], 90_000 - n * 900, ago(3 - n / 2)) for n in range(4)]
    wages = [payment(OWN, "8200000011", 1500, ago(day + 0.2), "ach") for day in range(2, 150, 14)]
    rent = payment("8200000011", "landlord", 1400, ago(1), "ach", to_name="Landlord Co")
    stories.customer(OWN, [*hops, *wages, rent], profile=FIRM)
    document = draft(alert(OWN))
    assert document.record.get(events.Analysed).route == (hops[0]["id"], hops[3]["id"])
    assert "Landlord" not in document.text


def test_a_crime_that_only_a_person_can_recognise_is_told_with_its_facts_and_parties(desk):
    report = desk.draft(stories.customer(OWN, [*trade(), *passed_through()], profile=FIRM))
    actions.redraft(report_id=report.id, period=None, typologies=("trade_based",), officer=desk.officer)
    document = read_document(desk.drafted(report))
    assert "which is 98% of the reported credits of $291,000" in document.text
    assert subjects(document) == {"Figment Freight LLC", "Source Holdings Ltd", "Sink Equipment Ltd"}


def test_a_listed_payee_is_a_subject(draft, tmp_path):
    watchlist(tmp_path, "KORVANTIS SHIPPING LIMITED")
    wire = payment(OWN, "5610000001", 8000, ago(1), to_name="Korvantis Shipping Ltd")
    assert "Korvantis Shipping Ltd" in subjects(draft(stories.customer(OWN, [wire])))


def test_a_firm_that_gets_its_wires_back_has_lost_nothing(draft):
    rows, abroad = [], {"from_country": "US", "to_country": "CY", "to_name": "Loop Consulting Ltd"}
    for turn in range(3):
        rows.append(payment(OWN, "loop", 120_000 + turn * 9000, ago(28 - 9 * turn), **abroad))
        rows.append(payment("loop", OWN, 116_000 + turn * 9000, ago(21 - 9 * turn), from_name="Loop Consulting Ltd"))
    document = draft(stories.customer(OWN, [*trade(), *rows], profile=FIRM))
    assert ("round_trip" in crimes(document), document.filing.victims) == (True, ())
    assert covers(document, rows)


def test_a_shop_that_structures_still_has_innocent_suppliers(draft):
    cash, seller = structured_cash(OWN), {"to_name": "Steady Goods Inc"}
    invoices = [payment(OWN, "steady", 8000 + 9 * day, ago(day), **seller) for day in (100, 60, 5, 4, 2, 1, 0.05)]
    document = draft(stories.customer(OWN, [*trade(), *cash, *invoices], profile=FIRM))
    assert subjects(document) == {FIRM["name"]}
    assert covers(document, cash)


def test_wages_that_are_handed_to_a_signer_are_a_fraud_on_the_employer(draft):
    people, rows = {"8200000011": "Gus Ghost", "8200000012": "Hal Hollow", "8200000013": "Sy Signer"}, []
    for account, name in people.items():
        person(account, name)
    for day in range(3, 70, 14):
        rows += [payment(OWN, one, 1600, ago(day), "ach") for one in list(people)[:2]]
        rows += [payment(one, "8200000013", 1000, ago(day - 2), "p2p") for one in list(people)[:2]]
    story = stories.customer(OWN, [*trade(), *rows], profile=FIRM)
    load(relations=[{"customer": f"C-{OWN}", "kind": "signer", "other_customer": "C-8200000013"}])
    document = draft(story)
    assert (crimes(document)[0], document.filing.victims) == ("ghost_payroll", (FIRM["name"],))
    assert subjects(document) == set(people.values())


def test_a_spree_after_card_tests_is_no_bust_out(draft):
    tests = [payment(OWN, "web", f"1.{n}5", ago(hours=40, minutes=-n), "card") for n in range(4)]
    spree = [payment(OWN, f"store-{n}", 1300 + n, ago(hours=36 - 3 * n), "card", mcc="5944") for n in range(11)]
    spree += [payment(OWN, "store-0", 1500, ago(hours=1 + n), "card", status="declined") for n in range(2)]
    stories.customer(OWN, [*tests, *spree])
    load(accounts=[{"id": OWN, "customer": f"C-{OWN}", "kind": "credit_card", "opened_at": ago(200)}])
    document = draft(alert(OWN))
    assert (crimes(document), subjects(document)) == (("card_fraud",), set())


def test_a_roofer_whom_an_older_adult_cannot_stop_paying_is_no_life_event(draft):
    sums, roofer = [4100, 8300, 9200, 5000, 7500, 6200], {"to_name": "Driveby Roofing Co"}
    rows = [payment(OWN, "roofer", amount, ago(36 - 7 * n), "check", **roofer) for n, amount in enumerate(sums)]
    document = draft(stories.customer(OWN, rows, profile={"born_on": "1945-01-05"}))
    assert (subjects(document), document.filing.victims) == ({"Driveby Roofing Co"}, ("Zoë Marín",))
    assert covers(document, rows)


@pytest.mark.parametrize("others", [2, 9])
def test_mules_who_wire_one_obscure_firm_are_a_ring_and_clients_of_a_busy_firm_are_not(draft, others):
    def passed_on(account):
        for turn in range(3):
            sender = {"from_name": f"Sender {'ABC'[turn]}{account[-2:]} Reed"}
            yield payment(f"s{turn}-{account}", account, 11_000 + 300 * turn, ago(16 - 7 * turn), **sender)
            yield payment(account, "sink", 10_200 + 300 * turn, ago(15.8 - 7 * turn), to_name="Lanternfly Digital Ltd")

    ring = {f"82000000{30 + n}": f"Mo{'abcdefghi'[n]} Carrier" for n in range(others)}
    for account, name in ring.items():
        person(account, name)
    rows = [row for account in (OWN, *ring) for row in passed_on(account)]
    document = draft(stories.customer(OWN, rows))
    assert subjects(document) & set(ring.values()) == (set(ring.values()) if others == 2 else set())


def test_a_retiree_who_wires_away_their_own_retirement_savings_is_no_subject(draft):
    rows = []
    for turn, amount in enumerate((22_000, 24_000, 42_000)):
        own = {"from_name": "Northstar Funds", "memo": "IRA distribution"}
        rows.append(payment("fund", OWN, amount, ago(8 - 3 * turn), "ach", **own))
        rows.append(payment(OWN, "safe", amount - 500, ago(7.8 - 3 * turn), to_name="Safekeep Asset Services LLC"))
    document = draft(stories.customer(OWN, rows, profile={"born_on": "1950-05-14"}))
    assert (subjects(document), document.filing.victims) == ({"Safekeep Asset Services LLC"}, ("Zoë Marín",))


def test_a_clinic_that_pays_a_firm_is_no_life_event_of_that_firm(draft):
    credit = payment("clinic", OWN, 150_000, ago(3), from_name="Pinefield Medical Group LLC")
    cash = [payment(OWN, None, 9000 - 500 * n, ago(2 - n), "cash") for n in range(2)]
    rows = [credit, payment(OWN, "abroad", 120_000, ago(2), to_name="Ashline Trading Ltd"), *cash]
    assert covers(draft(stories.customer(OWN, rows, profile=FIRM)), rows)


def test_a_public_exchange_that_a_victim_wired_is_no_subject(draft):
    rows = [payment(OWN, "exchange", 4000 * 2**n, ago(30 - 7 * n), to_name="Coinbase Inc") for n in range(5)]
    document = draft(stories.customer(OWN, rows))
    assert (subjects(document), document.filing.victims) == (set(), ("Zoë Marín",))


def test_the_growing_gifts_that_open_a_scam_are_part_of_it_and_level_pocket_money_is_not(draft):
    gifts = [payment(OWN, "app", 300 + 250 * n, ago(66 - 9 * n), "p2p", to_name="Rex Suitor") for n in range(4)]
    pocket = [payment(OWN, "kid", 60, ago(65 - 9 * n), "p2p", to_name="Kit Junior") for n in range(4)]
    wires = [payment(OWN, "far", 4000 * 2**n, ago(25 - 8 * n), to_name="Val Abroad", to_country="GH") for n in range(4)]
    document = draft(stories.customer(OWN, [*gifts, *pocket, *wires]))
    assert (subjects(document), covers(document, [*gifts, *wires])) == ({"Rex Suitor", "Val Abroad"}, True)
