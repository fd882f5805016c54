"""Every line is in exactly one count, and what a line means is confirmed and not assumed."""

import csv
import io
import random
from decimal import Decimal

import pytest
from django.core.management import CommandError

from cases.importing.formats.detection import open_reading
from cases.importing.options import Options
from cases.importing.preview import Preview
from cases.ledger.rows import RowError

OURS = ("--account", "ME", "--currency", "EUR")
HEADER = "Transaction ID,Account Number,Posting Date,Description,Amount,Currency"
DAMAGE = [
    "",
    "#VALUE!",
    "########",
    "N/A",
    "Total",
    "Closing balance",
    "to be confirmed",
    '"55 TV',
    'TV 27"',
    "a,b",
    "0",
]


@pytest.mark.parametrize("seed", range(60))
def test_every_line_of_a_damaged_file_is_in_exactly_one_count(file, seed):
    chance = random.Random(seed)
    lines = ["Statement of account", HEADER]
    for number in range(40):
        cells = [f"T{number}", "600100", f"2026-03-{number % 28 + 1:02}", "Shop", f"-{number + 1}.50", "USD"]
        for _ in range(chance.choice([0, 0, 0, 1, 2])):
            cells[chance.randrange(2, 6)] = chance.choice(DAMAGE)
        lines += [",".join(cells[: chance.choice([6] * 9 + [3])]), *chance.choice([[]] * 8 + [[""], ["Thank you"]])]
    reading = open_reading(file("\n".join(lines) + "\n"), Options())
    preview = Preview(reading)
    records = list(preview.records())
    result = preview.result()
    assert result.read == len(lines) == result.held + result.skipped + result.not_data
    assert sorted(line for line, _ in records) == [at for at, text in enumerate(lines, 1) if text[1:2].isdigit()]
    assert all(row.text for _, row in records if isinstance(row, RowError))


def test_a_spreadsheets_error_values_are_bad_rows(preview):
    content = "Date,Text,Amount\n2026-03-04,Shop,-1\n#VALUE!,WIRE OUT,#VALUE!\nN/A,WIRE OUT,UNKNOWN\n,Total Wine,-50\n"
    assert "3 rejected" in preview(content, *OURS, "--skip-bad-rows").notes


def test_a_payment_described_as_a_balance_is_imported_or_questioned(preview):
    assert len(preview(f"{HEADER}\nX1,1,2026-03-04,Closing balance,-84.00,USD\n").rows) == 1
    content = "Date,Text,Amount\n2026-03-04,Shop,-1\n2026-03-05,Closing balance,-84\n"
    with pytest.raises(CommandError, match=r"line 3.*reads like a balance"):
        preview(content, *OURS)
    assert [flow[3] for flow in preview(content, *OURS, "--include", "3").flows] == ["1", "84"]


def test_a_stray_quote_costs_its_own_line_and_a_quoted_line_break_none(preview):
    rows = ['2026-03-04,"TV 55,-1', "2026-03-05,Wire,9000", '2026-03-06,Screen 27",-2', '2026-03-07,"Two\nlines",-3']
    seen = preview("\n".join(["Date,Text,Amount", *rows]), *OURS, "--skip-bad-rows")
    assert [flow[3] for flow in seen.flows] == ["9000", "2", "3"]
    assert "line 2: has a stray quotation mark" in seen.notes


def test_the_sums_the_period_and_the_accounts_are_shown(preview):
    rows = ["1,A,2026-03-04,x,-5.50,USD", "2,A,2026-03-09,x,1200.00,USD", "3,B,2026-03-05,x,-7,EUR"]
    notes = preview("\n".join([HEADER, *rows])).notes
    assert "2026-03-04 to 2026-03-09, 2 accounts; EUR 0 in, 7 out; USD 1,200.00 in, 5.50 out." in notes


@pytest.mark.parametrize(
    ("kind", "text", "channel"),
    [
        ("DEP", "CASH DEP", "cash"),
        ("CREDIT", "CASH IN TELLER 12", "cash"),
        ("CSH", "", "cash"),
        ("DEP", "DEPOSIT - CASH", "cash"),
        ("DEPOSIT", "CASH", "cash"),
        ("CREDIT", "CASH APP OAK", ""),
        ("DEPOSIT", "BRANCH DEPOSIT", ""),
    ],
)
def test_cash_is_recognised_or_asked_about(preview, kind, text, channel):
    content = (
        f"Date,Type,Text,Amount\n2026-03-04,{kind},{text},+9500.00\n2026-03-05,POS,Shop,-1\n2026-03-05,POS,Bar,-1\n"
    )
    seen = preview(content, *OURS)
    assert seen.rows[0]["channel"] == channel
    assert ("Not counted as cash" in seen.notes) == (not channel)
    assert preview(content, *OURS, "--channel", f"{kind}=check").rows[0]["channel"] == "check"


def test_a_name_that_stays_with_its_account_is_asked_about(preview):
    content = "Account,Date,Name,Text,Amount,Currency\n1,2026-03-04,Ann,Shop,-1,USD\n2,2026-03-04,Bo,Wire,-1,USD\n"
    with pytest.raises(CommandError, match="Name=holder"):
        preview(content)
    assert [(row["from_name"], row["to_account"]) for row in preview(content, "--map", "Name=holder").rows] == [
        ("Ann", ""),
        ("Bo", ""),
    ]
    assert preview(content.replace("\n2,", "\n1,")).rows[1]["to_name"] == "Bo"


def test_a_kind_of_card_is_no_direction(preview):
    content = "created,amount,card_last4,card_funding\n2026-03-04,25,1111,credit\n2026-03-05,40,2222,debit\n"
    assert [flow[2] for flow in preview(content, *OURS).flows] == ["ME", "ME"]
    for header in ("Plastic", "Payment method"):
        with pytest.raises(CommandError, match="--positive"):
            preview(f"Date,Amount,{header}\n2026-03-04,25,credit\n2026-03-05,40,debit\n", *OURS)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Transaction Amount,Transaction Currency,Billing Amount,Billing Currency", "-100,USD,-92,EUR"),
        ("Amount,Currency,Settlement amount (EUR)", "-100,USD,-92"),
        ("Amount,Account currency,Transaction amount,Transaction currency", "-92,EUR,-100,USD"),
        ("Amount (EUR),Original amount,Original currency", "-92,-100,USD"),
        ("Direction,Source amount,Source currency,Target amount,Target currency", "IN,100,USD,92,EUR"),
        ("Direction,Source amount,Source currency,Target amount,Target currency", "OUT,92,EUR,100,USD"),
    ],
)
def test_of_two_amounts_the_accounts_side_is_booked(preview, header, row):
    [booked] = preview(f"Date,{header}\n2026-03-04,{row}\n", "--account", "ME").rows
    assert (booked["amount"], booked["currency"], booked["attributes"]) == ("92", "EUR", '{"other amount":"100 USD"}')


@pytest.mark.parametrize(
    ("rows", "net"),
    [
        ("Amount,Fee,Balance\n500,0,500\n-300,2,198\n0,7.99,190.01", "190.01"),
        ("Gross,Fee,Balance\n100,-3,97\n50,-1,146\n-50,1,97", "97"),
        ("Amount,Total fees,Balance\n500,0,500\n-302,2,198", "198"),
    ],
)
def test_a_fee_is_a_row_unless_the_balance_shows_it_to_be_in_the_amount(preview, rows, net):
    seen = preview("Date," + rows.replace("\n", "\n2026-03-04,"), *OURS)
    assert sum(Decimal(amount) * (1 if to else -1) for _, _, to, amount, _ in seen.flows) == Decimal(net)
    assert all(Decimal(flow[3]) for flow in seen.flows)
    assert "disagree" not in seen.notes


def test_reversed_returned_and_pending_rows_keep_their_state(preview):
    rows = "".join(f"{state},2026-03-04,-5,{state}\n" for state in ("REVERSED", "Returned", "Pending", "Posted"))
    statuses = [row["status"] for row in preview(f"Id,Date,Amount,Status\n{rows}", *OURS).rows]
    assert statuses == ["returned", "returned", "pending", "completed"]


def test_other_columns_are_named_and_can_be_kept(preview):
    content = "Date,Amount,Branch,Desk,Later\n2026-03-04,-5,Elm St,7,\n"
    assert "not imported: Desk, Later" in preview(content, *OURS).notes
    [row] = preview(content, *OURS, "--keep-columns").rows
    assert (row["branch"], row["attributes"]) == ("Elm St", '{"Desk":"7"}')


def test_one_mistyped_date_does_not_settle_the_order(preview):
    content = "Date,Amount\n12/01/2026,-1\n12/02/2026,-1\n21/04/2026,-1\n12/05/2026,-1\n"
    with pytest.raises(CommandError, match="21/04/2026 on line 4 may be mistyped"):
        preview(content, *OURS)
    content += "".join(f"12/{day}/2026,-1\n" for day in range(13, 25))
    with pytest.raises(CommandError, match="line 4, column Date"):
        preview(content, *OURS)


def test_a_date_far_from_the_rest_is_questioned(preview):
    content = "Date,Amount\n" + "2024-03-04,-1\n" * 5
    with pytest.raises(CommandError, match=r"line 7.*lies years from"):
        preview(f"{content}2142-03-04,-1\n", *OURS)
    assert "1 row: 2014-03-04 lies over a year" in preview(f"{content}2014-03-04,-1\n", *OURS).notes


def test_a_preview_runs_no_formula_and_imports_as_it_was(preview, store, ledger, db):
    texts = ["=1+1", "'=1+1", "+1 555", "@home", "'quoted"]
    seen = preview("Date,Text,Amount\n" + "".join(f"2026-03-04,{text},-1\n" for text in texts), *OURS)
    assert not [cell for row in csv.reader(io.StringIO(seen.text)) for cell in row if cell.startswith(tuple("=+-@"))]
    store(seen.text)
    assert sorted(ledger("memo")) == sorted(texts)


@pytest.mark.parametrize("content", ["Dear customer\nthank you, and\ngoodbye\n", "{1500}30 T\n{1510}1000\n", "<a/>"])
def test_an_unknown_format_is_called_that(preview, content):
    with pytest.raises(CommandError, match="format is unknown"):
        preview(content)
