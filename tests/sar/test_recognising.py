"""Crimes that no signal speaks of, each beside the honest account that looks most like it."""

import pytest

from sar.reports.document import read_document
from sar.reports.graph import money_flow
from tests.ledgers import ago, load, payment
from tests.sar import stories
from tests.sar.desk import unsound
from tests.sar.test_schemes import FIRM, OWN, covers, crimes, person, subjects, trade

NAMES = ["Ada Quill", "Ben Tarn", "Cy Underhay", "Dot Vane"]
SIGNER = "8200000009"


@pytest.fixture
def draft(desk):
    def drafted(rows, *, relations=(), **story):
        alert = stories.customer(OWN, rows, **story)
        load(relations=[{"customer": f"C-{OWN}"} | one for one in relations])
        document = read_document(desk.draft(alert))
        assert unsound(document.record) == []
        return document

    return drafted


def owner(name="Olive Owner"):
    return {"kind": "owner", "name": name, "share": "100"}


@pytest.mark.parametrize("payouts", [3, 1])
def test_investors_who_keep_getting_small_returns_are_victims_and_one_refund_each_is_no_scheme(draft, payouts):
    rows = [payment(OWN, "olive", 30_000, ago(9), to_name="Olive Owner")]
    for n, name in enumerate(NAMES):
        rows.append(payment(name, OWN, 24_000 + 3000 * n, ago(130 - 10 * n), from_name=name))
        rows += [payment(OWN, name, 700, ago(5 + n + 30 * month), "ach", to_name=name) for month in range(payouts)]
    document = draft(rows, profile=FIRM, relations=[owner()])
    assert ("ponzi" in crimes(document)) == (payouts > 1)
    if payouts > 1:
        assert (subjects(document), set(document.filing.victims)) == ({FIRM["name"], "Olive Owner"}, set(NAMES))
        assert covers(document, rows)
        assert "The loss to the senders who appear to be victims is $114,000" in document.text


@pytest.mark.parametrize("owned_by", ["Olive Owner", "Sid Signer"])
def test_a_signer_who_is_paid_beyond_wages_embezzles_unless_the_firm_is_theirs(draft, owned_by):
    person(SIGNER, "Sid Signer")
    wages = [payment(OWN, SIGNER, 2100, ago(day), "ach") for day in range(6, 150, 14)]
    taken = [payment(OWN, SIGNER, 3300 + 850 * n, ago(2 + 19 * n), "check") for n in range(5)]
    relations = [owner(owned_by), {"kind": "signer", "other_customer": f"C-{SIGNER}"}]
    document = draft([*trade(), *wages, *taken], profile=FIRM, relations=relations, transaction=taken[0]["id"])
    assert ("embezzlement" in crimes(document)) == (owned_by != "Sid Signer")
    if owned_by != "Sid Signer":
        assert (subjects(document), document.filing.victims) == ({"Sid Signer"}, (FIRM["name"],))
        assert covers(document, taken)
        assert "signing authority held by Sid Signer" in document.text


@pytest.mark.parametrize("seller", ["Regatta Yachts", "Lathe Works"])
def test_a_loan_is_misspent_on_the_owner_and_luxuries_and_not_on_the_business(draft, seller):
    rows = [
        payment("lender", OWN, 90_000, ago(25), "ach", from_name="Prairie Finance Inc", memo="Term loan"),
        payment(OWN, "olive", 20_000, ago(20), to_name="Olive Owner"),
        payment(OWN, "seller", 55_000, ago(8), to_name=seller),
    ]
    document = draft(rows, profile=FIRM, relations=[owner()])
    assert ("loan_fraud" in crimes(document)) == ("Yachts" in seller)
    if "Yachts" in seller:
        assert subjects(document) == {FIRM["name"], "Olive Owner"}
        assert (document.filing.victims, covers(document, rows)) == (("Prairie Finance Inc",), True)


@pytest.mark.parametrize(("payee", "crime"), [("Mo Mover", "fake_check_scam"), ("Zoë Marín", "check_fraud")])
def test_whoever_sends_a_bad_check_on_to_a_stranger_is_its_victim(draft, payee, crime):
    check = payment("maker", OWN, 4850, ago(12), "check", from_name="Mystery Shoppers Inc")
    sent = payment(OWN, "elsewhere", 4300, ago(11), to_name=payee)
    rows = [check, sent, payment(OWN, "maker", 4850, ago(3), "check", reverses=check["id"], memo="Counterfeit")]
    document = draft(rows)
    assert (crimes(document)[0], subjects(document), covers(document, rows)) == (crime, {payee}, True)
    assert money_flow(document).count(">$4,850<") == 1


@pytest.mark.parametrize("adverts", [3, 0])
def test_lodging_and_cash_suggest_trafficking_only_beside_advertising(draft, adverts):
    stays = [payment(OWN, "motel", 140 + n, ago(3.4 + 8 * n), "card", mcc="7011") for n in range(5)]
    cash = [payment(None, OWN, 1100 + 90 * n, ago(3 + 8 * n), "cash") for n in range(5)]
    placed = [payment(OWN, "listings", 75, ago(4 + 8 * n), "card", mcc="7311") for n in range(adverts)]
    document = draft([*stays, *cash, *placed], transaction=cash[0]["id"])
    assert (927 in document.filing.codes) == bool(adverts)
    assert covers(document, [*stays, *cash, *placed] if adverts else cash)
    assert ("five were made within 10 hours of a charge for lodging" in document.text) == bool(adverts)


def test_those_who_send_money_home_through_a_remitter_are_neither_victims_nor_subjects(draft):
    rows, abroad = [], {"to_name": "Far Agent Ltd", "from_country": "US", "to_country": "KE"}
    for day in (30, 10):
        rows += [payment(one, OWN, 800, ago(day), "p2p", from_name=one, memo="to my parents") for one in NAMES]
        rows.append(payment(OWN, "agent", 3100, ago(day - 2), **abroad))
    document = draft(rows)
    assert (913 in document.filing.codes, document.filing.victims, covers(document, rows)) == (True, (), True)
    assert subjects(document) == {"Zoë Marín", "Far Agent Ltd"}


def test_gift_cards_bought_with_ones_own_money_during_a_scam_are_no_bust_out(draft):
    cards = [payment(OWN, "cards", 1500, ago(9 - 2 * n), "card", mcc="6540") for n in range(4)]
    wires = [payment(OWN, "caller", 9000 + 2000 * n, ago(8 - 3 * n), to_name="Cal Caller") for n in range(3)]
    document = draft([*cards, *wires], profile={"born_on": "1944-03-02"})
    assert (subjects(document), covers(document, [*cards, *wires])) == ({"Cal Caller"}, True)


def test_a_wire_in_another_name_is_not_the_holders_own_money_whoever_sent_it(draft):
    came = payment("college", OWN, 88_000, ago(3), from_name="Tern Valley College", to_name="Apex Paving Inc")
    rows = [came, *(payment(OWN, name, 41_000, ago(2 - n), to_name=name) for n, name in enumerate(NAMES[:2]))]
    document = draft(rows, transaction=rows[-1]["id"])
    assert ("Zoë Marín" in subjects(document), document.filing.victims) == (True, ("Tern Valley College",))
    assert "The loss to Tern Valley College is $88,000" in document.text
    assert ("Zoë Marín" in money_flow(document), "Apex Paving" in money_flow(document)) == (True, False)


def test_checks_that_the_customer_disowns_are_no_scam(draft):
    rows = [payment(OWN, name, 6100 + n, ago(9 - 2 * n), "check", to_name=name) for n, name in enumerate(NAMES)]
    document = draft(rows, source="customer_report", note="She did not write these.", transaction=rows[-1]["id"])
    assert (crimes(document), subjects(document)) == (("forged_checks",), set(NAMES))


def test_mules_who_wire_to_the_same_person_are_one_ring(draft):
    person(SIGNER, "Second Mule")
    rows = []
    for place, mule in enumerate((OWN, SIGNER)):
        for n, day in enumerate((4 + place, 15 + place, 26 + place)):
            rows.append(payment(f"{mule}-{n}", mule, 5200 + 300 * n, ago(day), from_name=NAMES[n]))
            rows.append(payment(mule, "herder", 4900 + 300 * n, ago(day - 0.5), to_name="Hal Herder"))
    document = draft(rows)
    assert (subjects(document), covers(document, rows)) == ({"Zoë Marín", "Second Mule", "Hal Herder"}, True)
    assert (crimes(document)[0], set(document.filing.victims)) == ("mule", set(NAMES[:3]))


def test_an_impostors_name_is_set_beside_the_real_suppliers(draft):
    real = [payment(OWN, "real", 9000, ago(day), to_name="Harrow Timber Inc") for day in (130, 100, 70)]
    false = payment(OWN, "false", 31_000, ago(1), to_name="Harow Timber Inc")
    document = draft([*trade(), *real, false], profile=FIRM, transaction=false["id"])
    assert "Earlier payments to Harrow Timber Inc had gone to account real." in document.text


def test_builders_checks_for_labor_are_no_benefits(draft):
    rows = [
        payment(f"b{n}", OWN, 9000, ago(4 + 6 * n), "check", from_name=f"{name} Framing LLC", memo="labor, week 3")
        for n, name in enumerate(NAMES)
    ]
    assert "benefit_fraud" not in crimes(draft(rows, profile=FIRM))


@pytest.mark.parametrize("memo", ["visa fee", "rent"])
def test_workers_who_hand_over_their_wages_for_papers_are_victims_and_tenants_are_not(draft, memo):
    rows = []
    for n, name in enumerate(NAMES):
        person(worker := f"820000002{n}", name)
        for day in (3, 17, 31):
            rows.append(payment("agency", worker, 900 + day, ago(day + 0.2), "ach", from_name="Field Hands Inc"))
            rows.append(payment(worker, OWN, 800 + day, ago(day), "p2p", memo=memo))
    document = draft(rows, transaction=rows[1]["id"])
    assert ("human_trafficking" in crimes(document)) == (memo != "rent")
    if memo != "rent":
        assert (subjects(document), set(document.filing.victims)) == ({"Zoë Marín"}, set(NAMES))
        assert (list(crimes(document)), covers(document, rows[1::2])) == (["human_trafficking"], True)
        assert "$2,751 to Ada Quill" in document.text
