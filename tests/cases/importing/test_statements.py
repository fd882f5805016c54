from decimal import Decimal

import pytest
from django.core.management import CommandError

OWN, OTHER = "DE89370400440532013000", "GB82WEST12345698765432"


def camt(*entries, closing="100"):
    def balance(code, amount):
        return (
            f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>"
            f'<Amt Ccy="EUR">{amount}</Amt><CdtDbtInd>CRDT</CdtDbtInd></Bal>'
        )

    return "\n".join(
        [
            '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt><Stmt><Id>S1</Id>',
            f"<Acct><Id><IBAN>{OWN}</IBAN></Id></Acct>{balance('PRCD', 100)}{balance('CLBD', closing)}",
            *entries,
            "</Stmt></BkToCstmrStmt></Document>",
        ]
    )


def entry(amount, side, *details, more="<Sts><Cd>BOOK</Cd></Sts>"):
    return (
        f'<Ntry><Amt Ccy="EUR">{amount}</Amt><CdtDbtInd>{side}</CdtDbtInd>{more}'
        f"<BookgDt><Dt>2026-03-04+01:00</Dt></BookgDt><NtryDtls>{''.join(details)}</NtryDtls></Ntry>"
    )


def to(name, amount):
    return (
        f'<TxDtls><Amt Ccy="EUR">{amount}</Amt><RltdPties><Cdtr><Pty><Nm>{name}</Nm></Pty></Cdtr></RltdPties></TxDtls>'
    )


def test_a_batch_entry_becomes_its_payments_when_they_add_up(preview):
    seen = preview(
        camt(entry(30, "DBIT", to("Ash", 10), to("Elm", 20)), entry(9, "DBIT", to("Ash", 1), to("Elm", 2)), closing=61)
    )
    assert [flow[1:4] for flow in seen.flows] == [(OWN, "name:ASH", "10"), (OWN, "name:ELM", "20"), (OWN, "", "9")]
    assert "disagree" not in seen.notes


def test_a_returned_payment_flows_back_from_the_party_it_went_to(preview):
    parties = (
        f"<RltdPties><DbtrAcct><Id><IBAN>{OWN}</IBAN></Id></DbtrAcct>"
        f"<CdtrAcct><Id><IBAN>{OTHER}</IBAN></Id></CdtrAcct></RltdPties>"
    )
    seen = preview(camt(entry(5, "CRDT", f"<TxDtls>{parties}</TxDtls>", more="<RvslInd>true</RvslInd>")))
    assert seen.flows == [("2026-03-04", OTHER, OWN, "5", "EUR")]
    assert "give 105 EUR, but the closing balance is 100 EUR" in seen.notes


def test_a_pending_entry_is_left_out_and_reported(preview):
    seen = preview(camt(entry(5, "DBIT", more="<Sts>PDNG</Sts>")))
    assert seen.rows == []
    assert "pending, with no id to tie it to its booking: line 3" in seen.notes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<!DOCTYPE d [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + camt("&b;"), "entities"),
        (camt(entry(5, "DBIT"))[:-20], "cut short"),
        (camt(entry(5, "DBIT"), entry("5,5", "DBIT")), "line 4, column Amt"),
        (camt(entry(5, "")), "CRDT or DBIT"),
        ("<a>" * 200, "nested"),
        ("<Document><CstmrCdtTrfInitn/></Document>", "format is unknown"),
    ],
)
def test_faulty_xml_is_refused_with_its_cause(preview, content, cause):
    with pytest.raises(CommandError, match=cause):
        preview(content)


PLAIN = camt(entry(5, "DBIT", to("Café", 5)))
DECLARATION = '<?xml version="1.0" encoding="{}"?>\n'
CAMT_DIALECTS = {
    "envelope": f'<e:DataPDU xmlns:e="urn:e"><e:Body><AppHdr/>{PLAIN}</e:Body></e:DataPDU>',
    "header beside the document": f"\n{DECLARATION.format('UTF-8')}<AppHdr/>{PLAIN}",
    "documents in a row": "".join(DECLARATION.format("UTF-8") + one for one in (camt(), PLAIN)),
    "declared encoding": (DECLARATION.format("GB18030") + PLAIN).encode("gb18030"),
    "wrongly declared as UTF-16": DECLARATION.format("utf-16") + PLAIN,
    "first version": PLAIN.replace("BkToCstmrStmt", "BkToCstmrStmtV01"),
    "signed debit": PLAIN.replace(">5<", ">-5<"),
    "currency of the account": PLAIN.replace(' Ccy="EUR"', "").replace("</Acct>", "<Ccy>EUR</Ccy></Acct>"),
    "ultimate creditor": PLAIN.replace("Cdtr>", "UltmtCdtr>"),
    "own word for pending": camt(
        entry(5, "DBIT", to("Café", 5)), entry(7, "DBIT", more="<Sts><Prtry>PENDING</Prtry></Sts>")
    ),
}


@pytest.mark.parametrize("content", CAMT_DIALECTS.values(), ids=CAMT_DIALECTS)
def test_camt_dialects_give_the_same_entry(preview, content):
    assert preview(content).flows == [("2026-03-04", OWN, "name:CAFÉ", "5", "EUR")]


def test_a_long_statement_keeps_its_lines_and_reports_other_messages(preview):
    content = camt(*[entry(1, "CRDT", more="\n" * 200)] * 400, closing=500) + "\n<FICdtTrf><A>1</A></FICdtTrf>"
    seen = preview(content)
    assert len(seen.rows) == 400
    assert f"(pacs.009), which is not read: line {content.count(chr(10)) + 1}.\n" in seen.notes


def test_a_credit_transfer_takes_its_day_from_the_group_header(preview):
    content = f"""<p:Document xmlns:p="urn:iso:std:iso:20022:tech:xsd:pacs.008.001.02"><p:FIToFICstmrCdtTrf>
        <p:GrpHdr><p:NbOfTxs>2</p:NbOfTxs><p:IntrBkSttlmDt>2026-03-04</p:IntrBkSttlmDt></p:GrpHdr>
        <p:CdtTrfTxInf><p:IntrBkSttlmAmt Ccy="CHF">7.25</p:IntrBkSttlmAmt><p:Dbtr><p:Nm>Ash</p:Nm></p:Dbtr>
        <p:CdtrAcct><p:Id><p:IBAN>{OTHER}</p:IBAN></p:Id></p:CdtrAcct></p:CdtTrfTxInf></p:FIToFICstmrCdtTrf></p:Document>"""
    seen = preview(content)
    assert seen.flows == [("2026-03-04", "name:ASH", OTHER, "7.25", "CHF")]
    assert "counts 2 transfers, but 1" in seen.notes


MT940 = f"""{{1:F01BANKDEFFXXXX0000000000}}{{2:I940BANKDEFFXXXXN}}{{4:
:20:ONE
:25:{OWN}EUR
:60F:C991230EUR100,
:61:9912310102D5,NTRFNONREF
:86:/CNTP/{OTHER}/WESTGB2L/Oak Tra
ders//REMI/USTD//Invoice 7/
:61:991231RD5,NTRFNONREF
:61:991231RC2,50
:61:991231RC2,50
:62F:C991231EUR95,
:86:Closing remark
-}}
"""


def test_mt940_reversals_keep_their_sign_and_twins_stay_two(preview):
    seen = preview(MT940)
    assert seen.flows == [
        ("1999-12-31", OWN, OTHER, "5", "EUR"),
        ("1999-12-31", "", OWN, "5", "EUR"),
        *[("1999-12-31", OWN, "", "2.50", "EUR")] * 2,
    ]
    assert "disagree" not in seen.notes
    assert "Closing" not in seen.rows[-1]["memo"]


@pytest.mark.parametrize("damaged", ["991231D1.002,50NTRF", "991231D2.500NTRF", "991231X2,50NTRF", "991331D2,50NTRF"])
def test_a_damaged_mt940_entry_is_named_by_its_line(preview, damaged):
    with pytest.raises(CommandError, match="line 8, column :61:"):
        preview(MT940.replace("991231RD5,NTRF", damaged))


def test_an_impossible_booking_or_balance_date_does_not_cost_the_entries(preview):
    seen = preview(MT940.replace("9912310102D", "9912310230D").replace("C991230EUR", "C9912EUR"))
    assert seen.flows == preview(MT940).flows
    assert "is not checked" in seen.notes


MT940_DIALECTS = {
    "German": f"260304DR5,00NTRFNONREF\n:86:177?20SVWZ+what? rent?31{OTHER}?32Oak",
    "Polish": f"260304D5,00S020X\n:86:020~20rent~3112345~32O\nak~38{OTHER}",
    "code words": f"260304D5,NTRFX\n:86:/ORDP//NAME/Us/IBAN/{OWN}/BENM//NAME/Oak/IBAN/{OTHER}/REMI/rent",
    "padded": f"260304D0000000000000005,00N102EREF\n{OTHER}\n:86:/BENM//NAME/Oak/REMI/rent",
    "decimal point": f"260304D5.00NTRF{OTHER}//{'7' * 30}\none\ntwo\n:86:Oak rent",
    "wrapped time": f"260304D5,NTRFX\n:86:{OTHER} at 12\n:25:33 Oak rent",
    "non-SWIFT text": f"260304D5,NTRF{OTHER}\n:NS:01Oak rent\n:61:260305EC9,NTRFX",
}


@pytest.mark.parametrize("line_end", ["\r\n", "@@"])
@pytest.mark.parametrize("entry", MT940_DIALECTS.values(), ids=MT940_DIALECTS)
def test_mt940_dialects_give_the_same_entry(preview, entry, line_end):
    content = f":20:X\n:25:BANKDEFF/{OWN}\n:60F:C260304EUR5,\n:61:{entry}\n:62F:C260304EUR0,\n-"
    seen = preview(content.replace("\n", line_end))
    assert [(*flow[:3], Decimal(flow[3])) for flow in seen.flows] == [("2026-03-04", OWN, OTHER, 5)]
    assert all(word in seen.rows[0]["memo"] for word in ("Oak", "rent"))
    assert "balance" not in seen.notes


def test_a_statement_without_its_end_is_reported(preview):
    assert "cut short" in preview(MT940.partition(":62F:")[0]).notes


def test_every_public_mt940_entry_is_read_and_the_sound_statements_balance(preview, reference_dir):
    for path in (reference_dir / "data/formats/mt940").iterdir():
        seen = preview(path)
        assert len(seen.rows) == path.read_text().count("\n:61:")
        assert ("disagree" in seen.notes) == path.name.startswith("jejik")


@pytest.mark.parametrize(
    ("name", "options", "net"),
    [
        ("capitalone", [], "0"),
        ("creditunion", [], "-465000"),
        ("gls", [], "-98.76"),
        ("mint", [], "-3000"),
        ("pcmastercard", [], "-50.31"),
        ("schwab-checking", [], "-215.27"),
        ("ubs-ch-fr_trimmed", [], "30"),
    ],
)
def test_public_bank_exports_have_the_right_signs(preview, reference_dir, name, options, net):
    path = reference_dir / f"data/formats/bank_csv/{name}.csv"
    flows = preview(path, "--account", "ME", "--currency", "USD", *options).flows
    assert sum(Decimal(amount) * (1 if to == "ME" else -1) for _, _, to, amount, _ in flows) == Decimal(net)
