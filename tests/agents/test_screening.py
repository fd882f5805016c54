import random
import string
from pathlib import Path

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from cases.evidence.rerun import rerun
from cases.lifecycle.events import EvidenceRead, FindingMade
from cases.lifecycle.findings import Specialist
from cases.log.reading import read_kind
from cases.models import Decision, Load
from cases.watchlists.clearing import ClearanceRefused, hits_of, judge_hit
from cases.watchlists.evidence import Entry
from cases.watchlists.index import Index
from cases.watchlists.loading import load_watchlist
from cases.watchlists.ofac import read_ofac
from sentry_site.accounts.roles import Role
from tests.ledgers import ago, alert, investigate, load, payment, steady_history

BLANKS = ",-0- " * 7
SDN = (
    f'1,"QUILLON VARGA, Teodor Ansel","individual","SDGT"{BLANKS},"DOB 02 Feb 1961; alt. DOB 1962."\r\n'
    f'2,"BRINDLEWICK TRADING CORP.",-0- ,"IRAN"{BLANKS},-0- \r\n\x1a'
)
ALT = '1,10,"aka","AL-MARZUQ, Abu Tadros",-0- \r\n\x1a'


def entry(name, aliases=None):
    return Entry(name, 1, "Tests", name, aliases, *[None] * 5)


NAMES = ["QUILLON VARGA, Teodor Ansel", "BRINDLEWICK TRADING CORP.", "ORRA BANK", "WORLD TRADE HOLDING LTD"]
INDEX = Index(map(entry, NAMES))


@pytest.mark.parametrize(
    "name",
    [
        "Teodor Ansel Quillón Varga",
        "varga teodor quillon ansel",
        "Teodor Ansel Quilon Varga",
        "TeodorAnsel Quillon-Varga",
        "Mr Teodor Quillon",
        "Теодор Ансел Варга",
        "Brindlewick Trading Ltd",
        "Brindelwick",
        "Brindlewick Trading, 4 Quay Street",
        "Bank Orra",
        "World Trade Holding Ltd.",
    ],
)
def test_a_listed_name_is_found_however_it_is_written(name):
    assert len(INDEX.matches(name)) == 1


@pytest.mark.parametrize(
    "name",
    [
        "Bank",
        "Trading Corp",
        "Oak Trading Corp.",
        "Oak Bank",
        "Orra Shipping",
        "Orra",
        "Teodor",
        "Ansel Varga",
        "World Trade",
        "",
    ],
)
def test_common_words_and_scraps_of_a_name_make_no_match(name):
    assert INDEX.matches(name) == []


def mistyped(name, chance):
    at, letter = chance.randrange(len(name) - 1), chance.choice(string.ascii_uppercase)
    edits = [letter + name[at + 1], name[at + 1], letter + name[at : at + 2], name[at + 1] + name[at]]
    return name[:at] + chance.choice(edits) + name[at + 2 :]


def reordered(name, chance):
    words = name.replace(",", "").split()
    return " ".join(chance.sample(words, len(words)))


@pytest.mark.parametrize("change", [mistyped, reordered])
def test_nearly_all_public_ofac_names_are_found_after_a_change(reference_dir, change):
    entries = [entry(row.name, row.aliases) for row in read_ofac(list((reference_dir / "reference/ofac").iterdir()))]
    index, chance = Index(entries), random.Random(7)
    found = [
        one in [match.entry for match in index.matches(change(name, chance))]
        for one in entries
        for name in [one.name, *one.alias_list] * 10
    ]
    assert sum(found) / len(found) >= 0.97


@pytest.fixture
def publish(db, tmp_path):
    def run(sdn=SDN, alt=ALT, **how):
        (tmp_path / "sdn.csv").write_text(sdn)
        (tmp_path / "alt.csv").write_text(alt)
        return load_watchlist([tmp_path / "sdn.csv", tmp_path / "alt.csv"], actor="system:tests", **how)

    return run


def customer_named(name):
    load(
        customers=[{"id": "C1", "name": name, "kyc_status": "verified"}],
        accounts=[{"id": "ours", "customer": "C1"}],
        transactions=steady_history("ours"),
    )


def case_and_reasons():
    [case] = investigate(alert("ours"))
    findings = (event.payload.finding for event in read_kind(FindingMade, [case.id]))
    [identity] = [finding for finding in findings if finding.specialist is Specialist.IDENTITY]
    return case, {reason.code: reason.text for reason in identity.reasons}


def test_without_a_list_the_finding_says_not_screened(db):
    customer_named("Teodor Quillon")
    case, reasons = case_and_reasons()
    assert case.decision == Decision.AUTO_APPROVE
    assert "not screened" in reasons["not_screened"]


def test_an_ordinary_customer_is_screened_and_approved(publish):
    publish()
    customer_named("Ada Oak")
    case, reasons = case_and_reasons()
    assert case.decision == Decision.AUTO_APPROVE
    assert reasons["screened"] == "Screened 1 name against OFAC SDN, with no match."


def test_a_customer_under_an_alias_is_a_hard_stop_that_says_why(publish):
    publish()
    customer_named("Abu Tadross al-Marzuq")
    case, reasons = case_and_reasons()
    assert (case.decision, case.hard_stop) == (Decision.ESCALATE, True)
    assert "an alias of QUILLON VARGA, Teodor Ansel (OFAC SDN/1, SDGT)" in reasons["watchlist"]
    assert "“tadross” for “tadros”" in reasons["watchlist"]


@pytest.mark.parametrize(
    "rows",
    [
        {
            "accounts": [{"id": "far", "holder": "Brindlewick Trading"}],
            "transactions": [payment("ours", "far", 9, ago(99))],
        },
        {"transactions": [payment("Brindlewick Trading", "ours", 9, ago(3))]},
        {"transactions": [payment("ours", None, 9, ago(3), memo="WIRE OUT 0042 BRINDLEWICK TRADING REF 7")]},
    ],
)
def test_a_listed_counterparty_is_a_hard_stop(publish, rows):
    publish()
    customer_named("Ada Oak")
    load(**rows)
    assert case_and_reasons()[0].hard_stop


def test_a_clearance_is_remembered_until_the_entry_changes(publish, client, reviewer):
    publish()
    customer_named("Teodor Quillon")
    first, _ = case_and_reasons()
    client.force_login(reviewer)
    client.post(
        f"/cases/{first.id}/watchlist-hit", {"hit": hits_of(first.id)[0].key, "action": "clear", "reason": "Born 1999"}
    )
    publish(SDN.replace("IRAN", "CUBA"))
    second, reasons = case_and_reasons()
    assert second.decision == Decision.AUTO_APPROVE
    assert "A reviewer cleared it" in reasons["watchlist_cleared"]
    publish(SDN.replace("DOB 1962", "DOB 1999"))
    assert case_and_reasons()[0].hard_stop
    assert all(rerun(event.payload.evidence).reproduced for event in read_kind(EvidenceRead, [first.id, second.id]))


def test_a_clearance_needs_a_reviewer_and_a_reason_and_can_be_withdrawn(publish, reviewer, user_with):
    publish()
    customer_named("Teodor Quillon")
    case, _ = case_and_reasons()
    hit = {"case_id": case.id, "key": hits_of(case.id)[0].key}
    with pytest.raises(PermissionDenied):
        judge_hit(**hit, cleared=True, reviewer=user_with(Role.AUDITOR), reason="Born 1999")
    with pytest.raises(ClearanceRefused):
        judge_hit(**hit, cleared=True, reviewer=reviewer, reason=" ")
    judge_hit(**hit, cleared=True, reviewer=reviewer, reason="Born 1999")
    judge_hit(**hit, cleared=False, reviewer=reviewer, reason="The passport was forged")
    assert case_and_reasons()[0].hard_stop


def test_a_new_edition_delists_and_the_same_one_changes_nothing(publish):
    publish()
    loads = Load.objects.count()
    publish()
    assert Load.objects.count() == loads
    assert publish(SDN.partition("\n")[2]).removed == 1
    customer_named("Teodor Quillon")
    assert not case_and_reasons()[0].hard_stop


def test_an_own_list_is_loaded_and_not_emptied_by_mistake(db, tmp_path: Path, capsys):
    path = tmp_path / "exits.csv"
    path.write_text("Full name;AKA;Reason\nOak, Adaline;Addie Oakley|A. O. Tree;Exited\n")
    call_command("import_watchlist", path)
    call_command("screen_names", "Addie Oakly", "Elm Birch")
    assert "Addie Oakly,Internal/" in (out := capsys.readouterr().out)
    assert "Elm Birch,,," in out
    path.write_text("name\nBirch, Elm\n")
    with pytest.raises(CommandError, match="would remove 1 of the 1 entries"):
        call_command("import_watchlist", path)


def test_only_an_importer_loads_a_list_on_the_page_and_a_reviewer_searches_it(client, reviewer, compliance_admin):
    def send():
        files = [SimpleUploadedFile("SDN.CSV", SDN.encode()), SimpleUploadedFile("ALT.CSV", ALT.encode())]
        return client.post("/imports/watchlists", {"edition": files})

    client.force_login(compliance_admin)
    assert send().status_code == 302
    client.force_login(reviewer)
    assert send().status_code == 403
    assert "02 Feb 1961; 1962" in client.get("/imports/watchlists", {"name": "Abu Tadros Marzuq"}).text
