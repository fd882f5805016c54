import io

import pytest
from django.core.management import CommandError, call_command

from cases.evidence.query import Query
from cases.evidence.rerun import rerun
from cases.importing.importer import import_paths
from cases.importing.options import Options
from cases.importing.problems import BadRows
from cases.ledger import arrivals, loading
from cases.ledger.cards import mask_cards
from cases.ledger.countries import country_of
from cases.models import Account, Case, Event, Link, Load, Relation, Transaction
from sentry_site.db import sql
from tests.ledgers import load

pytestmark = pytest.mark.django_db

HEADER = "id,occurred_at,from_account,to_account,amount,currency\n"
OURS = Options(account="ME", currency="EUR")
AMOUNT = Query(
    "amount",
    "Amount",
    "SELECT amount FROM transactions_at(:position) WHERE id = :id",
    {"id": "text"},
    row=lambda amount: amount,
)


def run(*paths, **how):
    return import_paths(paths, actor="system:tests", **how)


def transfers(*amounts):
    return HEADER + "".join(f"T{n},2026-03-04,A,B,{amount},USD\n" for n, amount in enumerate(amounts, 1))


@pytest.fixture
def dataset(file, tmp_path):
    file(transfers(5, 6), "transactions.csv")
    file("id,raised_at,account,transaction\n" + "".join(f"A{n},2026-03-05,A,T{n}\n" for n in (1, 2, 3)), "alerts.csv")
    file("known_at,label,alert,transaction\n2026-04-01,fraud,A1,\n2026-04-01,legitimate,,T2\n", "outcomes.csv")
    file("Exported by the core system", "README.txt")
    return tmp_path


def test_only_an_alert_without_an_outcome_opens_a_case(dataset):
    result = run(dataset)
    assert list(Case.objects.values_list("alert", flat=True)) == ["A3"]
    assert [path.name for path in result.passed_over] == ["README.txt"]


def test_importing_again_changes_nothing(dataset):
    run(dataset)
    before = [model.objects.count() for model in (Load, Event, Case, Transaction)]
    out = io.StringIO()
    call_command("import_data", dataset, stdout=out)
    assert [model.objects.count() for model in (Load, Event, Case, Transaction)] == before
    assert "transactions.csv: transactions, 0 new, 2 already stored" in out.getvalue()


def test_one_bad_row_keeps_the_whole_folder_out(dataset, file, tmp_path_factory):
    file("known_at,label,alert\n2026-04-01,=1+1,A1\n", "outcomes.csv")
    rejects = tmp_path_factory.mktemp("out") / "rejects.csv"
    with pytest.raises(CommandError, match=r"outcomes\.csv, line 2, column label"):
        call_command("import_data", dataset, "--rejects", rejects)
    assert not Transaction.objects.exists()
    assert rejects.read_text().splitlines()[1].startswith("outcomes.csv,2,label,\"'=1+1' must be one of")


def test_overlapping_statements_add_nothing_twice_and_twins_stay_two(file):
    coffee, rent, fuel = "2026-03-04,Coffee,-3\n", "2026-03-01,Rent,-900\n", "2026-03-09,Fuel,-40\n"
    run(file(f"Date,Text,Amount\n{rent}{coffee}{coffee}"), options=OURS)
    [second] = run(file(f"Date,Text,Amount\n{fuel}{coffee * 3}".replace("-3\n", "-3.00\n")), options=OURS).files
    assert (second.new, second.repeated) == (2, 2)
    assert Transaction.objects.filter(memo="Coffee").count() == 3


def test_the_same_statement_in_another_zone_conflicts_and_is_not_doubled(file):
    path = file("Date,Amount\n2026-03-04,-3\n")
    run(path, options=OURS)
    with pytest.raises(BadRows, match="another occurred_at"):
        run(path, options=Options(timezone="Asia/Tokyo").over(OURS))


def test_a_statement_annotated_since_its_import_conflicts_and_is_not_doubled(file):
    run(file("Date,Text,Amount\n2026-03-04,Coffee,-3\n"), options=OURS)
    annotated = file("Date,Text,Amount,Notes\n2026-03-04,Coffee,-3,checked\n")
    with pytest.raises(BadRows, match="another memo"):
        run(annotated, options=OURS)
    run(annotated, options=OURS, correct=True)
    assert list(Transaction.objects.filter(version=2).values_list("memo", flat=True)) == ["Coffee checked"]


def test_a_changed_row_is_reported_and_can_be_corrected_without_changing_old_evidence(file):
    evidence = AMOUNT.one(run(file(transfers(5, 6))).position, id="T2")
    changed = file(transfers(5, 60, 7))
    with pytest.raises(BadRows, match="line 3, column amount: id T2 is already stored"):
        run(changed)
    [skipped] = run(changed, skip_bad_rows=True).files
    assert (skipped.new, skipped.skipped, skipped.repeated) == (1, 1, 1)
    assert AMOUNT.one(run(changed, correct=True).position, id="T2").rows == [60]
    assert rerun(evidence.record()).reproduced


def test_rows_stream_in_batches_and_a_clash_between_batches_is_caught(file, monkeypatch):
    monkeypatch.setattr(loading, "BATCH_ROWS", 4)
    monkeypatch.setattr(loading, "STAGE_ABOVE_ROWS", 2)
    content = transfers(*range(9))
    with pytest.raises(BadRows, match="line 11, column amount: id T1 also stands on line 2"):
        run(file(content + "T1,2026-03-04,A,B,99,USD\n"), correct=True)
    with pytest.raises(BadRows, match="line 11"):
        run(file(content + "T10,never,A,B,99,USD\n"))
    assert run(file(content)).files[0].new == 9


def test_a_named_party_becomes_an_account_but_never_replaces_one(file):
    load(accounts=[{"id": "KNOWN", "holder": "On Record"}])
    rows = "2026-03-04,KNOWN,Other Spelling,-1\n2026-03-04,NEW,Oak Traders,-1\n"
    run(file(f"Date,Counterparty account,Payee,Amount\n{rows}"), options=OURS)
    assert sorted(Account.objects.values_list("id", "holder", "customer")) == [
        ("KNOWN", "On Record", None),
        ("ME", None, "ME"),
        ("NEW", "Oak Traders", None),
    ]
    assert sorted(Transaction.objects.values_list("to_name", flat=True)) == ["Oak Traders", "Other Spelling"]


def test_a_card_number_is_never_stored_and_still_joins(file):
    card = "4111111111111111"
    run(
        file(f"Date,Card number,Id,Text,Amount\n2026-03-04,4111 1111 1111 1111,7,paid with {card},-3\n"),
        file(f"account,kind,value,seen_at\n{card},card,4111-1111-1111-1111,2026-03-04\n", "links.csv"),
        options=Options(currency="EUR"),
    )
    link = Link.objects.get()
    assert link.account == link.value == Transaction.objects.get().from_account
    assert link.value.startswith("card-1111-")
    for table in ("cases_transaction", "cases_link", "cases_account", "cases_event"):
        assert not sql.execute(f"SELECT FROM {table} t WHERE t::text ~ '4111.?1111'").fetchall()


@pytest.mark.parametrize("number", ["4111111111111112", "1000000000000008", "FI4111111111111111", "0073466246"])
def test_an_ordinary_account_number_stays_as_it_is(number):
    assert mask_cards(number) == number


def test_history_is_stored_without_being_monitored(file, monkeypatch):
    heard = []
    monkeypatch.setattr(arrivals, "_listeners", [heard.append])
    call_command("import_data", file(transfers(5)), "--history")
    call_command("import_data", file(transfers(5, 6)))
    assert [arrival.history for arrival in heard] == [True, False]


@pytest.mark.parametrize("staged_above", [0, 100])
def test_details_fill_in_a_stored_row_and_leaving_them_out_changes_nothing(file, monkeypatch, staged_above):
    monkeypatch.setattr(loading, "STAGE_ABOVE_ROWS", staged_above)
    detailed = f'{HEADER.strip()},reference,memo,attributes\nT1,2026-03-04,A,B,5,USD,1041,,"{{""desk"": 7}}"\n'
    run(file(transfers(5)))
    assert [run(file(content)).files[0].revised for content in (detailed, transfers(5), detailed)] == [1, 0, 0]
    assert Transaction.objects.values_list("reference", "memo", "attributes").get(version=2) == (
        "1041",
        None,
        {"desk": 7},
    )
    with pytest.raises(BadRows, match="another reference"):
        run(file(detailed.replace("1041", "1042")))


def test_of_two_lines_with_one_id_the_first_is_stored_and_the_second_rejected(file):
    result = run(file(f"{HEADER}T1,2026-03-09,B,A,5,USD\nT1,2026-03-04,A,B,6,USD\n"), skip_bad_rows=True)
    assert (Transaction.objects.get().amount, result.rejections[0].text) == (5, "T1,2026-03-04,A,B,6,USD")
    assert result.files[0].totals.sums[0].moved == 5


def test_a_correction_can_go_back_to_an_earlier_value(file):
    for amount in (10, 12, 10):
        position = run(file(transfers(amount)), correct=True).position
    assert AMOUNT.one(position, id="T1").rows == [10]


def test_relations_are_a_table_of_a_dataset(file):
    run(file("customer,kind,name,share\nC1,owner,Ada Oak,60\n", "relations.csv"))
    assert Relation.objects.values_list("name", "share").get() == ("Ada Oak", 60)


@pytest.mark.parametrize(
    ("identifier", "country"),
    [
        ("IR580540105180021273113007", "IR"),
        ("de89 3704 0044 0532 0130 00", "DE"),
        ("MELIIRTH", "IR"),
        ("CHASUS33XXX", "US"),
        ("DE88370400440532013000", None),
        ("011104238", None),
    ],
)
def test_an_iban_or_a_bic_shows_its_country(identifier, country):
    assert country_of(identifier) == country
