"""What ISO 20022's messages say beyond the amount, and how several messages about one payment meet."""

from itertools import permutations

import pytest

from cases.importing.problems import BadRows
from tests.ledgers import load

pytestmark = pytest.mark.django_db

OWN = "DE89370400440532013000"


def party(role, name, account=None):
    number = f"<{role}Acct><Id><Othr><Id>{account}</Id></Othr></Id></{role}Acct>" if account else ""
    return f"<{role}><Nm>{name}</Nm></{role}>{number}"


def agent(role, routing):
    return f"<{role}><FinInstnId><ClrSysMmbId><MmbId>{routing}</MmbId></ClrSysMmbId></FinInstnId></{role}>"


def transfer(name="Birch Bakery", bank="011104238", reference="E1", more=""):
    return (
        f"<FIToFICstmrCdtTrf><CdtTrfTxInf><PmtId><EndToEndId>{reference}</EndToEndId></PmtId>"
        f'<IntrBkSttlmAmt Ccy="USD">250</IntrBkSttlmAmt><IntrBkSttlmDt>2026-03-02</IntrBkSttlmDt>{more}'
        f"{party('Dbtr', name, 123456)}{agent('DbtrAgt', bank)}{agent('CdtrAgt', '021040078')}"
        f"{party('Cdtr', 'Pine Imports', 8001)}</CdtTrfTxInf></FIToFICstmrCdtTrf>"
    )


def returned(parties):
    return (
        '<PmtRtr><TxInf><OrgnlEndToEndId>E1</OrgnlEndToEndId><RtrdIntrBkSttlmAmt Ccy="USD">240</RtrdIntrBkSttlmAmt>'
        f"<IntrBkSttlmDt>2026-03-03</IntrBkSttlmDt>{parties}</TxInf></PmtRtr>"
    )


def camt(kind, *entries):
    return f"<BkToCstmrX><{kind}><Acct><Id><IBAN>{OWN}</IBAN></Id></Acct>{''.join(entries)}</{kind}></BkToCstmrX>"


def entry(*details, day="<Dt>2026-03-02</Dt>", reference="R1", amount=30, more=""):
    return (
        f'<Ntry><Amt Ccy="EUR">{amount}</Amt><CdtDbtInd>CRDT</CdtDbtInd>{more}<BookgDt>{day}</BookgDt>'
        f"<AcctSvcrRef>{reference}</AcctSvcrRef><NtryDtls>{''.join(details)}</NtryDtls></Ntry>"
    )


def paid_by(name, amount=30, role="Dbtr"):
    return f'<TxDtls><Amt Ccy="EUR">{amount}</Amt><RltdPties>{party(role, name)}</RltdPties></TxDtls>'


TIMED = "<DtTm>2026-03-02T10:30:00+01:00</DtTm>"


def test_ultimate_parties_agents_and_charges_are_kept(store, ledger):
    more = (
        f'{party("UltmtDbtr", "Quillon &amp; Sons")}<ChrgsInf><Amt Ccy="USD">5</Amt></ChrgsInf>'
        "<IntrmyAgt1><FinInstnId><BICFI>RHEIDEFF</BICFI><Nm>Rhine Bank</Nm></FinInstnId></IntrmyAgt1>"
    )
    store(transfer(more=more))
    assert ledger("other_parties, from_institution, attributes ->> 'charges'") == [
        ("Rhine Bank (RHEIDEFF)|Quillon & Sons", "011104238", "5 USD")
    ]


@pytest.mark.parametrize("is_one_file", [True, False])
def test_one_number_at_two_banks_is_two_accounts(store, ledger, is_one_file):
    files = [transfer(), transfer("Quillon Maritime", "121042882", "E2"), transfer("BIRCH BAKERY", "121042882", "E3")]
    for content in ["".join(files[:2])] * 2 if is_one_file else files[:2] * 2:
        store(content, own="021040078")
    assert ledger("id, holder, customer", "accounts") == [
        ("121042882/123456", "Quillon Maritime", None),
        ("123456", "Birch Bakery", None),
        ("8001", "Pine Imports", "holder:PINE IMPORTS"),
    ]
    assert ledger("from_account") == ["121042882/123456", "123456"]


def test_with_no_customer_on_record_the_user_is_asked_which_accounts_are_ours(store, ledger):
    assert "Give --own" in store(transfer()).files[0].notes[0]
    store(transfer(), own="receivers")
    assert ledger("id, customer", "accounts") == [("123456", None), ("8001", "holder:PINE IMPORTS")]


def test_with_customers_on_record_the_others_are_outside(store, ledger):
    load(accounts=[{"id": "8001", "customer": "C1"}])
    assert store(transfer()).files[0].notes == []
    assert ledger("id, customer", "accounts") == [("123456", None), ("8001", "C1")]


@pytest.mark.parametrize(
    "parties",
    [
        f"<RtrChain>{party('Dbtr', 'Pine Imports', 8001)}{party('Cdtr', 'Birch Bakery', 123456)}</RtrChain>",
        f"<OrgnlTxRef>{party('Cdtr', 'Pine Imports', 8001)}{party('Dbtr', 'Birch Bakery', 123456)}</OrgnlTxRef>",
        agent("InstgAgt", "021040078"),
    ],
)
def test_a_return_flows_back_and_names_its_payment(store, ledger, parties):
    store(transfer())
    [first] = ledger("id")
    assert [store(returned(parties)).files[0].new for _ in "12"] == [1, 0]
    assert ledger("reverses, from_account, to_account, amount")[0] == (first, "8001", "123456", 240)


@pytest.mark.parametrize("reference", ["R1", ""])
@pytest.mark.parametrize("order", [1, -1])
def test_a_notification_and_a_statement_of_one_entry_are_one_row(store, ledger, order, reference):
    twins = [entry(paid_by("Ash"), day=day, reference=reference) * 2 for day in (TIMED, "<Dt>2026-03-02</Dt>")]
    for content in [camt("Ntfctn", twins[0]), camt("Stmt", twins[1])][::order] * 2:
        store(content)
    assert ledger("from_name, amount") == [("Ash", 30)] * 2


@pytest.mark.parametrize("day", [TIMED, "<Dt>2026-03-02</Dt>"])
@pytest.mark.parametrize(
    "files",
    list(permutations(["pending", "parts", "whole"])),
)
def test_the_fullest_telling_of_an_entry_is_kept_in_any_order(store, ledger, files, day):
    messages = {
        "pending": camt("Rpt", entry(day="<Dt>2026-03-01</Dt>", more="<Sts>PDNG</Sts>")),
        "parts": camt("Ntfctn", entry(paid_by("Ash", 10), paid_by("Elm", 20), day=day)),
        "whole": camt("Stmt", entry()),
    }
    for name in files * 2:
        store(messages[name])
    assert ledger("from_name, amount, status") == [("Ash", 10, "completed"), ("Elm", 20, "completed")]


def test_another_amount_under_one_reference_is_a_conflict(store):
    store(camt("Stmt", entry()))
    with pytest.raises(BadRows, match="another amount"):
        store(camt("Stmt", entry(amount=31)))


def test_a_batch_net_of_charges_replaces_the_one_row_that_was_stored_for_it(store, ledger):
    stored = {"id": f"{OWN}/2026-03-02/R1", "occurred_at": "2026-03-02", "to_account": OWN, "amount": 25}
    load(transactions=[stored | {"currency": "EUR"}])
    charges = '<Chrgs><TtlChrgsAndTaxAmt Ccy="EUR">5</TtlChrgsAndTaxAmt></Chrgs>'
    for _ in "12":
        store(camt("Stmt", entry(paid_by("Ash", 10), paid_by("Elm", 20), amount=25, more=charges)))
    assert ledger("amount, from_account") == [(5, OWN), (10, "name:ASH"), (20, "name:ELM")]


def test_a_reversal_keeps_a_party_that_has_only_a_name_and_the_id_that_it_had_without(preview):
    def read(*details):
        return preview(camt("Stmt", entry(*details, reference="", more="<RvslInd>true</RvslInd>"))).rows[0]

    assert read(paid_by("Ash", role="Cdtr"))["from_account"] == "name:ASH"
    assert read(paid_by("Ash", role="Cdtr"))["id"] == read()["id"]


@pytest.mark.parametrize(("code", "channel"), [("BCDP", "cash"), ("FCDP", "cash"), ("CHKD", "check"), ("OTHR", "")])
def test_the_counter_codes_tell_cash(preview, code, channel):
    codes = f"<BkTxCd><Domn><Fmly><Cd>CNTR</Cd><SubFmlyCd>{code}</SubFmlyCd></Fmly></Domn></BkTxCd>"
    assert preview(camt("Stmt", entry(more=codes))).rows[0]["channel"] == channel
