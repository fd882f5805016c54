from decimal import Decimal

import pytest
from django.core.management import CommandError

OAK, PINE = "12104288", "23138010"


def batch(kind="PPD", bank=OAK, day="260302"):
    return f"5200{'OAK TRADERS':36}1234567890{kind}{'PAYROLL':16}{day}   1{bank}0000001"


def detail(code=22, cents=125050, bank=PINE, name="MARA EICHE", trace=f"{OAK}0000001"):
    return f"6{code}{bank}4{'987654321':17}{cents:010}{'':15}{name:24}0{trace}"


def nacha(*records):
    return "\n".join([f"101 {PINE}4 {OAK}22603010900A094101".ljust(94), *records, "9".ljust(94, "0"), "9" * 94])


def returned(code=21, reason="R03"):
    addendum = f"799{reason}{OAK}0000001{'':6}{PINE}".ljust(94)
    return [batch(bank=PINE, day="260304"), detail(code, bank=OAK, trace=f"{PINE}0000009"), addendum]


PAID = ("2026-03-02", "1234567890", "987654321", "1250.50", "USD")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", ""])
def test_nacha_credits_and_debits_flow_opposite_ways_and_prenotes_are_counted(preview, line_end):
    seen = preview(nacha(batch(), detail(), detail(27, 5), detail(23, 0)).replace("\n", line_end))
    assert seen.flows == [PAID, ("2026-03-02", "987654321", "1234567890", "0.05", "USD")]
    assert [seen.rows[0][name] for name in ("to_name", "to_institution", "channel")] == [
        "MARA EICHE",
        "231380104",
        "ach",
    ]
    assert "3 entries read: 2 good, 0 rejected, 1 not data" in seen.notes


def test_a_nacha_batch_is_checked_against_its_control_record(preview):
    control = f"8200000001{0:010}{0:012}{125051:012}".ljust(94)
    assert "1250.51 disagrees with its credits" in preview(nacha(batch(), detail(), control)).notes
    with pytest.raises(CommandError, match="line 3, column amount"):
        preview(nacha(batch(), detail().replace("125050", "12.050")))


@pytest.mark.parametrize(("code", "return_code"), [(22, 21), (27, 26)])
def test_an_ach_return_flows_back_and_names_the_entry_that_it_undoes(store, ledger, db, code, return_code):
    store(nacha(batch(), detail(code), detail(code, trace=f"{OAK}0000002")))
    store(nacha(*returned(return_code)))
    rows = {reference: row for reference, *row in ledger("reference, id, from_account, to_account, reverses")}
    first, back = rows[f"{OAK}0000001"], rows[f"{PINE}0000009"]
    assert back[1:] == [first[2], first[1], first[0]]
    assert store(nacha(*returned(return_code))).files[0].repeated == 1


def test_an_international_entry_keeps_its_parties_banks_and_countries(preview):
    entry = f"622{PINE}40007{'':13}{900000:010}{'555':40}{OAK}0000001"
    addenda = [
        f"710BUS{'':40}Mara Eiche",
        "711Caspian Tools",
        f"712{'Tabriz*':35}IR*5166\\",
        f"713{'Anatolia Bank':35}02{'ANATTRIS':34}TR",
        f"714{'Pine Bank':35}01{'231380104':34}US",
        f"718{'Rhine Bank':35}02{'RHEIDEFF':34}DE",
    ]
    [row] = preview(nacha(batch("IAT"), entry, *addenda)).rows
    assert [row[name] for name in ("from_name", "from_country", "from_institution", "to_account", "other_parties")] == [
        *("Caspian Tools", "IR", "Anatolia Bank (ANATTRIS)", "555", "Rhine Bank (RHEIDEFF)")
    ]


BAI2 = """01,121042882,OAK,260303,0800,1,,,2/
02,OAK,121042882,1,260302,,USD,2/
03,1001,,010,1000,,,015,125550,,/
16,195,125050,S,100000,25050,0,REF1,,WIRE FROM PINE, INC.
88,INVOICE 03/16, PAID/
16,475,500,V,260301,,B2,1041/
16,890,,,,,NOTICE
49,252100,6/
03,1002,JPY/
16,366,9000,D,2,0,4000,1,5000,B3,,/
49,9000,3/
98,261100,2,11/
99,261100,1,13/
"""


@pytest.mark.parametrize("content", [BAI2, BAI2.replace("/\n", "/ ")])
def test_bai2_entries_have_their_direction_channel_and_text(preview, content):
    seen = preview(content)
    assert [(*flow[1:], row["channel"]) for flow, row in zip(seen.flows, seen.rows, strict=True)] == [
        ("", "1001", "1250.50", "USD", "wire"),
        ("1001", "", "5.00", "USD", "check"),
        ("", "1002", "9000", "JPY", "cash"),
    ]
    assert (seen.rows[0]["memo"], seen.rows[1]["reference"]) == ("WIRE FROM PINE, INC. INVOICE 03/16, PAID", "1041")
    assert "disagree" not in seen.notes


def test_a_damaged_bai2_entry_is_named_and_a_missing_one_shows(preview):
    with pytest.raises(CommandError, match="line 6, column amount"):
        preview(BAI2.replace("475,500", "475,5.00"))
    assert "control total of 2521.00 disagrees" in preview(BAI2.replace("16,475,500,V,260301,,B2,1041/\n", "")).notes


def ofx(end):
    def values(**given):
        return "\n".join(f"<{tag}>{value}" + (f"</{tag}>" if end else "") for tag, value in given.items())

    first = values(TRNTYPE="CHECK", DTPOSTED="20260302220000.000[-5:EST]", TRNAMT="-63,89", FITID=1, NAME="AT&amp;T")
    second = values(TRNTYPE="XFER", DTPOSTED="20260304000000[+1]", TRNAMT="+5", FITID=1)
    return (
        f"<OFX><STMTRS>{values(CURDEF='USD')}<BANKACCTFROM>{values(ACCTID=1001)}</BANKACCTFROM><BANKTRANLIST>"
        f"<STMTTRN>{first}</STMTTRN><STMTTRN>{second}<BANKACCTTO>{values(ACCTID=1002)}</BANKACCTTO></STMTTRN>"
        "</BANKTRANLIST></STMTRS></OFX>"
    )


@pytest.mark.parametrize(
    "content", [f"OFXHEADER:100\n\n{ofx(False)}", f"DATA:OFXSGML\n{ofx(False)}", f'<?xml version="1.0"?>{ofx(True)}']
)
def test_ofx_is_read_as_sgml_and_as_xml(preview, content):
    assert preview(content).flows == [
        ("2026-03-03", "1001", "name:AT&T", "63.89", "USD"),
        ("2026-03-04", "1002", "1001", "5", "USD"),
    ]
    with pytest.raises(CommandError, match="cut short"):
        preview(content[:-40])


MT103 = """{1:F01BANKUS33AXXX0000000000}{2:O1031200260302MELIIRTHAXXX00000000002603021200N}{4:
:20:REF1
:32A:260302USD25000,
:50F:/123
1/CASPIAN
1/TOOLS
3/AE/DUBAI
:56D:RHINE BANK
:59:/1001
OAK TRADERS LLC
1 ELM ROAD
:70:INVOICE
1041
-}{5:{CHK:123456789ABC}}"""


def test_an_mt103_keeps_its_parties_and_banks(preview):
    seen = preview(MT103 + MT103.replace("REF1", "REF2") + "$\n" + MT103.replace("O103", "O202"))
    assert seen.flows == [("2026-03-02", "123", "1001", "25000", "USD")] * 2
    names = ("from_name", "from_country", "from_institution", "to_name", "other_parties", "memo")
    assert [seen.rows[0][name] for name in names] == [
        *("CASPIAN TOOLS", "AE", "MELIIRTH", "OAK TRADERS LLC", "RHINE BANK", "INVOICE 1041")
    ]
    assert "an MT202, which is not read" in seen.notes
    assert Decimal(preview(MT103.partition("{4:")[2]).rows[0]["amount"]) == 25000
