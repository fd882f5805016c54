import gzip
import io
import zipfile
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st

from cases.importing.values.amounts import Amounts
from cases.importing.values.dates import Dates

OURS = ("--account", "ME", "--currency", "EUR")
CLEAN = "Date,Description,Amount\n2026-03-04,Café Noël,-1234.50\n2026-03-25,Salary,20.00\n"
FLOWS = [("2026-03-04", "ME", "", "1234.50", "EUR"), ("2026-03-25", "", "ME", "20.00", "EUR")]
DATASET = "id,occurred_at,from_account,to_account,amount,currency\n"

SAME_AS_CLEAN = {
    "bom": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "titles": "Statement of account\nPeriod:,2026-03-01\n\n DATE , description ,AMOUNT\n\n"
    '2026-03-04,Café Noël,"(1,234.50)"\n'
    ",,\n2026-03-25, Salary ,€20.00\nTotal,,-1214.50\nThank you for banking with us\n",
    "german": "Buchungstag;Valuta;Verwendungszweck;Umsatz;Soll/Haben\n04.03.26;05.03.26;Café Noël;1.234,50;S\n"
    "25.03.26;26.03.26;Salary;20,00;H\n01.03.26;;Anfangssaldo;1.219,50;H\n31.03.26;;Endsaldo;5,00;H\n",
    "french": "Date opération;Libellé;Débit;Crédit\n04/03/2026;Café Noël;-1\u202f234,50 €;\n"
    "25/03/2026;Salary;;+20,00 €\n",
    "dutch": 'Datum,Mededelingen,Af Bij,Bedrag (EUR)\n20260304,Café Noël,Af,"1234,50"\n20260325,Salary,Bij,"20,00"\n',
    "american": 'Posting Date,Memo,Withdrawals,Deposits,Status\n3/4/26,Café Noël,"$1,234.50",0.00,Posted\n'
    "3/25/26,Salary,0.00,20.00,Posted\n3/26/26,Fuel,5.00,,Pending\n",
    "indian": 'Txn Date,Narration,Amount\n04-Mar-2026,Café Noël,"1,234.50 Dr"\n25-Mar-2026,Salary,20.00 Cr\n',
    "swiss": "Datum;Text;Betrag\n4. März 2026;Café Noël;1'234.50-\n25. März 2026;Salary;20.00\n",
    "serial days": "Date|Description|Amount\n46085|Café Noël|−1234.50\n46106|Salary|2.000E+1\n",
    "unknown headers": "Kiam,Kio,Kiom\n2026-03-04,Café Noël,-1234.50\n2026-03-25,Salary,20.00\n",
    "no headers": '"03/04/2026","-1234.50","*","Café Noël"\n"03/25/2026","20.00","*","Salary"\n',
    "weekdays": 'Date,Text,Amount\n"Wed, March 4, 2026","Café Noël" ,-1234.50\nWednesday 25 Mar 2026,Salary,20.00\n',
    "json lines": '# March\n{"date": "2026-03-04", "memo": "Café Noël", "amount": -1234.50}\n\n'
    '{"amount": "20.00", "date": "Mar 25, 2026", "memo": "Salary"}\n',
    "json array": '[\n {"date": "2026-03-04", "memo": "Café Noël", "amount": {"value": -1234.50}},\n'
    ' {"amount": {"value": "20.00"}, "date": "2026-03-25", "memo": "Salary"}\n]',
    "no headers, a balance": "20260304,-1234.50,Café Noël,100.00,20260304\n20260325,20.00,Salary,120.00,20260325\n",
    "unnamed direction": "Datum;Text;Ref;Umsatz; \n04.03.2026;Café Noël;;1.234,50;S\n25.03.2026;Salary;;20,00;H\n",
    "card": "Date,Description,Type,Card Member,Amount\n2026-03-04,Café Noël,Purchase,A,1234.50\n"
    "2026-03-25,Salary,Refund,A,-20.00\n",
    "footers": f"{CLEAN}Disclaimer:\nRegistered office: Oak House, 1 Elm Road, Ahmedabad 380006\n"
    "STATEMENT SUMMARY :-\nDebits,Credits,Count\n1234.5,20,2\n",
    "pending and memo lines": "Date,Description,Amount,Status,Balance Impact\nPENDING - 03/26/2026,Fuel,-5,,\n"
    "03/04/2026 as of 03/03/2026,Café Noël,-1234.50,Sent,Debit\n03/04/2026,Hold,-9.00,Completed,Memo\n"
    "03/25/2026,Salary,20.00,Refunded,Credit\n",
    "a state that is no status": "Date,Text,State,Amount\n2026-03-04,Café Noël,NY,-1234.50\n2026-03-25,Salary,,20.00\n",
}


@pytest.mark.parametrize("content", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_ordinary_variation_gives_the_rows_and_ids_of_a_clean_file(preview, content):
    seen = preview(content, *OURS)
    assert seen.flows == FLOWS
    assert seen.rows == preview(CLEAN, *OURS).rows


@pytest.mark.parametrize(
    ("content", "option", "answer", "flow"),
    [
        ("Date,Amount\n03/04/2026,-5\n05/06/2026,1\n", "--date-order", "dmy", ("2026-04-03", "ME", "", "5")),
        ("Date,Amount\n03/04/2026,-5\n", "--date-order", "mdy", ("2026-03-04", "ME", "", "5")),
        ("Date,Amount\n26-03-04,-5\n", "--date-order", "ymd", ("2026-03-04", "ME", "", "5")),
        ("Date;Amount\n2026-03-04;-1.234\n", "--decimal", "comma", ("2026-03-04", "ME", "", "1234")),
        ("Date;Amount\n2026-03-04;-1,234\n", "--decimal", "comma", ("2026-03-04", "ME", "", "1.234")),
        ("Date,Amount\n2026-03-04,5\n", "--positive", "out", ("2026-03-04", "ME", "", "5")),
        (
            "Date,Card,Amount\n2026-03-04,1,5\n2026-03-05,1,6\n2026-03-06,1,-9\n",
            "--positive",
            "out",
            ("2026-03-04", "ME", "", "5"),
        ),
        (
            "Date,Text,Amount\n2026-03-04,Oak,5\n2026-03-06,PAYMENT - THANK YOU,-9\n",
            "--positive",
            "out",
            ("2026-03-04", "ME", "", "5"),
        ),
        (
            "Date,Amount,Balance\n2026-03-04,5,95\n2026-03-06,9,86\n",
            "--positive",
            "out",
            ("2026-03-04", "ME", "", "5"),
        ),
        ("Date,Amount,Status\n2026-03-04,-5,Tehty\n", "--map", "Status=", ("2026-03-04", "ME", "", "5")),
        ("Date,From,To,Amount\n2026-03-04,A,B,-5\n", "--negative", "reversal", ("2026-03-04", "B", "A", "5")),
        ("Date,From,To,Amount\n2026-03-04,A,B,-5\n", "--negative", "unsigned", ("2026-03-04", "A", "B", "5")),
        ("Date,Debit,Credit\n2026-03-04,,-5\n", "--negative", "unsigned", ("2026-03-04", "", "ME", "5")),
        ("Tag,Wann,Amount\n2026-03-04,2026-03-09,-5\n", "--map", "tag=occurred_at", ("2026-03-04", "ME", "", "5")),
        ("Date,Amount,Amount\n2026-03-04,-5,-6\n", "--map", "#3=amount", ("2026-03-04", "ME", "", "6")),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(preview, content, option, answer, flow):
    with pytest.raises(CommandError, match=option):
        preview(content, *OURS)
    assert preview(content, *OURS, option, answer).flows[0][:4] == flow


def test_a_late_row_settles_the_spelling_of_all_before_it(preview):
    content = "Date;Amount\n" + "03/04/2026;-1.234\n" * 300 + "13/04/2026;-5,50\n"
    assert preview(content, *OURS).flows[0] == ("2026-04-03", "ME", "", "1234", "EUR")


def test_a_file_that_mixes_date_orders_is_refused(preview):
    with pytest.raises(CommandError, match="mixes orders"):
        preview("Date,Amount\n13/04/2026,-1\n04/13/2026,-1\n", *OURS)


def test_every_missing_option_is_named_at_once(preview):
    with pytest.raises(CommandError, match=r"--account.*--date-order.*--currency"):
        preview("Date,Amount\n03/04/2026,-$5\n")


def test_an_account_is_taken_from_the_title(preview):
    content = "IBAN;DE89 3704 0044 0532 0130 00\n\nBuchung;Betrag;Waehrung\n04.03.2026;-4,00;EUR\noffen;-1,00;EUR\n"
    seen = preview(content)
    assert seen.flows == [("2026-03-04", "DE89370400440532013000", "", "4.00", "EUR")]
    assert "pending, with no date: line 5" in seen.notes


@pytest.mark.parametrize(
    "content",
    [
        'Account number:,="1001"\nCurrency: EUR\nDate,Counterparty,Amount\n2026-03-04,GB82 WEST 1234 5698 7654 32,-5\n',
        "Konto;1001\nKontostand;9,00 €\nDatum;Gegenkonto;Betrag\n04.03.2026;GB82WEST12345698765432;-5\n",
        "Account,Date,Payer,Beneficiary IBAN,Amount,Balance (EUR)\n1001,2026-03-04,A,GB82WEST12345698765432,-5,?\n",
    ],
)
def test_a_statement_that_says_whose_it_is_needs_no_option(preview, content):
    assert preview(content).flows == [("2026-03-04", "1001", "GB82WEST12345698765432", "5", "EUR")]


def test_the_other_partys_account_is_not_taken_for_the_statements(preview):
    with pytest.raises(CommandError, match="whose statement"):
        preview("Date,Payee,Account number,Amount (EUR)\n2026-03-04,Oak,1,-5\n2026-03-05,Elm,2,-5\n")
    content = "Giro;DE89370400440532013000\nDatum;IBAN;Betrag (€)\n04.03.2026;GB82WEST12345698765432;-5\n"
    assert preview(content).flows[0][1:3] == ("DE89370400440532013000", "GB82WEST12345698765432")


@pytest.mark.parametrize("row", [",Rent,-900.00", "Rent,2026-03-26 -9.00,", "2026-03-26;Rent;-900", "2026-03-26,Rent,"])
def test_a_damaged_entry_is_not_taken_for_a_remark(preview, row):
    with pytest.raises(CommandError, match="line 4"):
        preview(f"{CLEAN}{row}\n", *OURS)


def test_a_fee_is_never_taken_for_the_amount(preview):
    with pytest.raises(CommandError, match="COLUMN=amount"):
        preview("Date,Sent,Transfer fee\n2026-03-04,500,-1.50\n", *OURS)


def test_a_header_can_put_times_in_utc(preview):
    seen = preview("created_utc,gross\n2026-03-04 10:00,-5\n", *OURS, "--timezone", "Asia/Tokyo")
    assert seen.rows[0]["occurred_at"] == "2026-03-04T10:00:00Z"


def test_a_negative_debit_among_positive_ones_is_a_reversal(preview):
    seen = preview("Date,Debit,Credit\n2026-03-04,5,\n2026-03-05,(5),\n2026-03-06,,7\n2026-03-07,,-7\n", *OURS)
    assert [flow[1] for flow in seen.flows] == ["ME", "", "", "ME"]


def test_times_are_read_in_the_given_zone_unless_they_name_one(preview):
    content = "Date,Time,Amount\n2026-07-01,6:50 PM,-1\n2026-01-01,18.50,-1\n2026-01-01,18:50 GMT+5,-1\n"
    rows = preview(content, *OURS, "--timezone", "Europe/Berlin").rows
    assert [row["occurred_at"][11:] for row in rows] == ["16:50:00Z", "17:50:00Z", "13:50:00Z"]


def test_a_statement_names_the_other_party_and_the_channel(preview):
    content = "Date,Payee,Type,Amount\n2026-03-04,Oak Traders,Outgoing wire,-5\n2026-03-05,,ATM,9\n"
    seen = preview(content, *OURS)
    assert [(row["from_account"], row["to_account"], row["channel"]) for row in seen.rows] == [
        ("ME", "name:OAK TRADERS", "wire"),
        ("", "ME", "cash"),
    ]


def test_running_balances_are_checked_in_either_order(preview):
    rows = ["2026-03-04,-5,95", "2026-03-05,20,115"]
    assert "disagree" not in preview("\n".join(["Date,Amount,Balance", *reversed(rows)]), *OURS).notes
    notes = preview("\n".join(["Date,Amount,Balance", *rows, "2026-03-06,-10,90"]), *OURS).notes
    assert "give 105 EUR, but the closing balance is 90 EUR" in notes


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("T2,2026-02-30,A,B,5,USD", "line 3, column occurred_at"),
        ("T2,,A,B,5,USD", "line 3, column occurred_at: is required"),
        ("T2,2026-03-04,A,B,about 5,USD", "line 3, column amount: 'about 5' is not a number"),
        ("T2,2026-03-04,A,B,5 EUR,USD", "another currency"),
        ("T2,2026-03-04,A,B,1,234.50,USD", "7 values for 6 columns"),
        ("T2,2026-03-04,1.23457E+15,B,5,USD", "rounded by a spreadsheet"),
        ('T2,2026-03-04,"A,B,5,USD\nT1,2026-03-04,A,B,5,USD', "line 3: has a stray quotation mark"),
        (",2026-03-04,A,B,5,USD", "column id: is required"),
        ("T1,2026-03-04,A,B,6,USD", "T1 stands earlier"),
        ("Total,2026-03-04,A,B,lots,USD", "line 3"),
        ("T2", "line 3"),
    ],
)
def test_a_bad_row_is_named_by_line_column_and_cause(preview, row, cause):
    content = f"{DATASET}T1,2026-03-04,A,B,5,USD\n{row}\n"
    with pytest.raises(CommandError, match=cause):
        preview(content)
    assert [row["id"] for row in preview(content, "--skip-bad-rows").rows] == ["T1"]


def test_the_dataset_format_has_a_decimal_point_and_keeps_leading_zeros(preview):
    assert preview(f"{DATASET}T1,2026-03-04,007,B,1.234,btc\n").flows == [("2026-03-04", "007", "B", "1.234", "BTC")]


@pytest.mark.parametrize(
    ("content", "column", "value"),
    [
        ("Alert ID,Raised At,Account,Proxy\nA1,4 Mar 2026,X,Yes\n", "proxy", "true"),
        ("known_at,label,account\n2026-03-04,FRAUD,X\n", "label", "fraud"),
        ("account,kind,value,seen_at\nX,Email,a@example.org,2026-03-04\n", "kind", "email"),
        ("id,holder,country\nX,Oak Traders,Germany\nTotal,,\n", "country", "DE"),
        ("Customer ID;Full name;DOB\nC1;Ada Oak;31/01/1961\n", "born_on", "1961-01-31"),
    ],
)
def test_a_dataset_table_is_recognised_by_its_headers(preview, content, column, value):
    assert [row[column] for row in preview(content).rows] == [value]


def test_a_json_array_streams_and_its_faults_have_lines(preview, monkeypatch):
    monkeypatch.setattr("cases.importing.formats.text_tables.LONGEST_LINE", 60)
    items = [f'{{"date": "2026-03-04",\n "amount": {amount}}}' for amount in [*range(-20, 0), '"lots"']]
    content = "[\n" + ",\n".join(items) + "\n]\n"
    with pytest.raises(CommandError, match="line 42, column amount"):
        preview(content, *OURS)
    assert [int(row["amount"]) for row in preview(content, *OURS, "--skip-bad-rows").rows] == [*range(20, 0, -1)]


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        sheet["A2"].number_format = "00000"
    book.save(content)
    return content.getvalue()


def test_a_workbook_is_read_from_the_sheet_that_holds_the_table(preview):
    rows = [
        ["Account", "Date", "Amount"],
        [42, date(2026, 3, 4), -1.234],
        ["7", datetime.fromisoformat("2026-03-05"), 0.1 + 0.2],
    ]
    seen = preview(workbook(Cover=[["Quarterly export"]], March=rows), "--currency", "EUR")
    assert [(*flow[1:3], Decimal(flow[3])) for flow in seen.flows] == [
        ("00042", "", Decimal("1.234")),
        ("", "7", Decimal("0.3")),
    ]
    with pytest.raises(CommandError, match="--sheet"):
        preview(workbook(March=rows, April=rows), "--currency", "EUR")
    assert len(preview(workbook(March=rows, April=rows[:2]), "--currency", "EUR", "--sheet", "April").rows) == 1


def rezipped(content, name, change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if name in member else old.read(member))
    return out.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: rezipped(workbook(), "sheet1", lambda xml: xml + b" " * 20_000_000), "zip bomb"),
        (lambda: rezipped(workbook(), "sheet1", lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml), "entities"),
        (lambda: gzip.compress(CLEAN.encode() + b"2026-03-04,x,-1\n" * 1_000_000), "zip bomb"),
        (lambda: gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (lambda: b"PK\x03\x04 no more", "damaged"),
        (lambda: CLEAN + "," * 2_000_000, "line over the limit"),
        (lambda: '[{"date": "2026-03-04", "amount": -1}, {"date"', "cut short"),
        (lambda: '[{"date": ' + "[" * 5000 + "]" * 5000 + "}]", "damaged"),
        (lambda: b"%PDF-1.7", "PDF"),
        (lambda: b"", "empty"),
    ],
)
def test_a_dangerous_or_foreign_file_is_refused_with_its_cause(preview, make, cause):
    with pytest.raises(CommandError, match=cause):
        preview(make(), *OURS)


def test_a_file_over_the_limit_is_refused(preview, settings):
    settings.IMPORT_LIMIT = 50
    with pytest.raises(CommandError, match="over the limit of 50"):
        preview(CLEAN, *OURS)


LOCALES = st.sampled_from(["en_US", "en_IN", "de_DE", "de_CH", "fr_FR", "nl_NL", "sv_SE", "pt_BR", "es_ES", "pl_PL"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.decimals(-(10**8), 10**8, places=2), LOCALES, st.sampled_from(["standard", "accounting"]))
def test_an_amount_is_read_back_as_any_locale_writes_it(amount, locale, style):
    text = format_currency(amount, "EUR", locale=locale, format_type=style)
    assert Amounts(stated=None, usual=None, survey=list).read(text) == (amount, "EUR")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dates(date(1950, 1, 1), date(2060, 1, 1)), LOCALES)
def test_a_date_is_read_back_as_any_locale_spells_it(day, locale):
    assert Dates(stated=None, survey=list).read(format_date(day, "long", locale=locale)).date() == day
