import random
import string
from datetime import date

import pytest
from faker import Faker

from cases.importing.options import Options
from cases.watchlists.evidence import Entry
from cases.watchlists.formats.detection import read_list
from cases.watchlists.index import Index
from cases.watchlists.ranking import Known, rank
from tests.screening.lists import WALLET


def entry(name, kind=None, **more):
    return Entry(**dict.fromkeys(Entry._fields) | {"id": name, "version": 1, "name": name, "kind": kind} | more)


REMARKS = f"Passport PA7731905; National ID No. 4471902 (Panama); Digital Currency Address - ETH {WALLET}"


@pytest.fixture(scope="module")
def index():
    return Index(
        [
            entry("QUILLON VARGA, Teodor Ansel", "person", born="02 Feb 1961", places="Colon, Panama", remarks=REMARKS),
            entry("ORLEKH, Muhammad", "person", remarks="a.k.a. 'VARNQUIST, Daniel'; a.k.a. 'Tony'."),
            entry("GARCIA LOPEZ, Maria", "person"),
            entry("BRINDLEWICK TRADING COMPANY"),
            entry("ORRA BANK", remarks="SWIFT/BIC ORRVIRTH."),
            entry("WORLD TRADE HOLDING LTD"),
            entry("SOUTHERN PROVINCES SHIPPING LINES AND HARBOUR SERVICES"),
            entry("GOOD LAND COMPANY"),
            entry("TEACO", "business"),
            entry("VISTA", "vessel"),
        ]
    )


@pytest.mark.parametrize(
    "name",
    [
        "Teodor Ansel Quillón Varga",
        "varga teodor quillon ansel",
        "Teodor Ansel Quilon Varga",
        "TeodorAnsel Quillon-Varga",
        "Mr Teodor Quillon",
        "Teodor A. Quillon",
        "Теодор Ансел Куиллон Варга",
        "Mohammed Orlekh",
        "Brindlewick Trading Ltd",
        "BRINDLEWICK TRADING COMP",
        "BRINDLEWICK TRAD",
        "B R I N D L E W I C K Trading",
        "Orra Bank, Quay Street 4",
        "Bank Orra",
        "World Trade Holding Ltd.",
        "SOUTHERN PROVINCES SHIPPING LINES A",
        "Vista",
    ],
)
def test_a_listed_name_is_found_however_it_is_written(index, name):
    assert len(index.matches(name)) == 1
    assert len(index.matches(f"WIRE FROM {name} REF 7", in_text=True)) == 1


@pytest.mark.parametrize(
    "name",
    [
        *("Bank", "Trading Corp", "Oak Trading Corp.", "Oak Bank", "Orra Shipping", "Orra", "World Trade", ""),
        *("Teodor", "Ansel Varga", "Mario Garcia Lopez", "Maria Garcia Perez", "Tony"),
        *("Tesco", "Visa", "Buena Vista", "Vista Dental", "Good Hand Company"),
    ],
)
def test_common_words_scraps_and_neighbouring_names_make_no_match(index, name):
    assert index.matches(name) == []
    assert index.matches(f"WIRE FROM {name} REF 7", in_text=True) == []


def test_a_bic_or_an_address_after_a_name_is_no_part_of_it(index):
    for text in ("Orra Bank (ABCDPAPA)", "Orra Bank, Quay Street 4"):
        assert index.matches(text)[0].why == "the same name"


def test_a_memo_is_read_to_its_end(index):
    memo = " ".join(f"INV-2026-{number} quillon" for number in range(100)) + " for Teodor Quillon Varga"
    assert [match.listed_as for match in index.matches(memo, in_text=True)] == ["QUILLON VARGA, Teodor Ansel"]


@pytest.mark.parametrize(
    ("text", "is_hit"),
    [
        (f"eth:{WALLET.upper()}", True),
        ("via ORRVIRTHXXX", True),
        ("ref PA7731905", True),
        ("national id 4471902", True),
        ("invoice 4471902", False),
    ],
)
def test_an_identifier_is_a_hit_unless_it_could_be_any_number(index, text, is_hit):
    assert [match.is_identifier for match in index.matches(text, in_text=True)] == [True] * is_hit


def test_the_points_name_every_word_and_difference(index):
    [match] = index.matches("Brindelwick Trading")
    assert match.steps == [
        (10, "“brindlewick”"),
        (-1, "written “brindelwick”"),
        (2, "“trading”"),
        (3, "nothing missing"),
        (2, "nothing added"),
    ]
    assert match.why == "the same words, but “brindelwick” for “brindlewick”"


@pytest.mark.parametrize(
    ("name", "known", "strength", "fact"),
    [
        ("Teodor Ansel Quillon Varga", Known(), "strong", None),
        ("Teodor Ansel Quillon Varga", Known(born_on=date(1999, 1, 1)), "possible", "year of birth differs"),
        ("Teodor Ansel Quillon Varga", Known(kind="business"), "possible", "is a business"),
        ("Teodor Ansel Quillon Varga", Known(country="US"), "strong", "does not name"),
        ("Teodor Quillon", Known(country="PA"), "possible", "names the party's country, Panama"),
        ("Teodor Quillon", Known(born_on=date(1961, 2, 2)), "strong", "date of birth is the same"),
        ("Daniel Varnquist", Known(), "weak", None),
    ],
)
def test_what_else_is_known_ranks_a_match_and_explains_it(index, name, known, strength, fact):
    ranked = rank(index.matches(name)[0], known)
    assert ranked.strength == strength
    assert [fact in one.text for one in ranked.facts] == [True] * bool(fact)


@pytest.fixture(scope="module")
def public(reference_dir):
    """The whole SDN and UN lists, as one."""
    folders = {name: sorted((reference_dir / "reference" / name).iterdir()) for name in ("ofac/full", "un")}
    entries = [
        Entry(**{field: getattr(row, field, None) for field in Entry._fields} | {"id": f"{name}/{row.id}"})
        for name, files in folders.items()
        for row in read_list(files, Options()).entries
    ]
    return Index(entries), [(one, name) for one in entries for name in [one.name, *one.alias_list]]


def mistyped(name, chance):
    at, letter = chance.randrange(max(len(name) - 1, 1)), chance.choice(string.ascii_uppercase)
    one, two = name[at], name[at + 1 : at + 2]
    return name[:at] + chance.choice([letter + two, two, letter + one + two, two + one]) + name[at + 2 :]


@pytest.mark.parametrize(("change", "least"), [(lambda name, chance: name, 0.99), (mistyped, 0.97)])
def test_names_of_the_full_lists_are_found_inside_memos(public, change, least):
    (index, names), chance = public, random.Random(7)
    found = [
        one in [match.entry for match in index.matches(f"WIRE FROM {change(name, chance)} REF 7", in_text=True)]
        for one, name in chance.sample(names, 1_500)
    ]
    assert sum(found) / len(found) >= least


def test_few_ordinary_names_hit_the_full_lists(public):
    fakers = [Faker(locale) for locale in ("en_US", "en_GB", "es_MX", "de_DE", "pt_BR", "tr_TR", "en_IN", "ar_AA")]
    for faker in fakers:
        faker.seed_instance(7)
    names = {make() for faker in fakers for make in (faker.name, faker.company) for _ in range(400)}
    assert sum(bool(public[0].matches(name)) for name in names) / len(names) <= 0.002
    assert not any(
        map(public[0].matches, ["Tesco", "Visa", "TD Bank", "Scania", "Jarritos", "National Bank of Canada"])
    )
