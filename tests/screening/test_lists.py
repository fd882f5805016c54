import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from agents.screening.alerts import screener_now
from cases.importing.problems import ImportRefused
from cases.models import Load, WatchlistEntry
from cases.watchlists.loading import load_watchlist
from tests.screening.lists import ALT, BLANKS, SDN

pytestmark = pytest.mark.django_db

# Each lists Teodor Quillon, born in 1961, with the alias Isolde Varnhagen and the passport PA7731905.
FILES = {
    "OFAC SDN": """<sdnList xmlns="urn:x"><publshInformation/><sdnEntry>
        <uid>1</uid><firstName>Teodor</firstName><lastName>QUILLON</lastName><sdnType>Individual</sdnType>
        <idList><id><uid>5</uid><idType>Passport</idType><idNumber>PA7731905</idNumber></id></idList>
        <akaList><aka><uid>6</uid><category>weak</category><lastName>Daniel Varnquist</lastName></aka>
        <aka><uid>7</uid><category>strong</category><firstName>Isolde</firstName><lastName>VARNHAGEN</lastName></aka>
        </akaList>
        <dateOfBirthList><dateOfBirthItem><dateOfBirth>02 Feb 1961</dateOfBirth></dateOfBirthItem></dateOfBirthList>
        </sdnEntry></sdnList>""",
    "UN": """<CONSOLIDATED_LIST><INDIVIDUALS><INDIVIDUAL><DATAID>1</DATAID><FIRST_NAME>TEODOR</FIRST_NAME>
        <SECOND_NAME>QUILLON</SECOND_NAME>
        <INDIVIDUAL_ALIAS><QUALITY>Low</QUALITY><ALIAS_NAME>Daniel Varnquist</ALIAS_NAME></INDIVIDUAL_ALIAS>
        <INDIVIDUAL_ALIAS><QUALITY>Good</QUALITY><ALIAS_NAME>Isolde Varnhagen</ALIAS_NAME></INDIVIDUAL_ALIAS>
        <INDIVIDUAL_DATE_OF_BIRTH><YEAR>1961</YEAR></INDIVIDUAL_DATE_OF_BIRTH>
        <INDIVIDUAL_DOCUMENT><NUMBER>PA 7731905</NUMBER></INDIVIDUAL_DOCUMENT>
        </INDIVIDUAL></INDIVIDUALS><ENTITIES/></CONSOLIDATED_LIST>""",
    "EU xml": """<export xmlns="urn:x"><sanctionEntity logicalId="1"><subjectType code="person"/>
        <nameAlias firstName="Teodor" lastName="" wholeName="Teodor Quillon" strong="true" logicalId="8"/>
        <nameAlias wholeName="Isolde Varnhagen" strong="true"/><nameAlias wholeName="Daniel Varnquist" strong="false"/>
        <birthdate birthdate="1961-02-02"/><identification number="PA7731905"/></sanctionEntity></export>""",
    "EU csv": "\ufeffEntity_LogicalId;Entity_SubjectType;NameAlias_WholeName;BirthDate_Year;Identification_Number\n"
    "1;P;Teodor Quillon;;\n1;P;Isolde Varnhagen;;\n1;P;;1961;\n1;P;;;PA7731905\n",
    "UK xml": """<Designations><Designation><UniqueID>1</UniqueID><Names>
        <Name><Name6>Isolde Varnhagen</Name6><NameType>Alias</NameType></Name>
        <Name><Name1>Teodor</Name1><Name6>QUILLON</Name6><NameType>Primary Name</NameType></Name></Names>
        <IndividualEntityShip>Individual</IndividualEntityShip><IndividualDetails><Individual><DOBs><DOB>dd/mm/1961</DOB>
        </DOBs><PassportDetails><Passport><PassportNumber>PA7731905</PassportNumber></Passport></PassportDetails>
        </Individual></IndividualDetails></Designation></Designations>""",
    "UK csv": "Report Date: 13-Feb-2026\n"
    "Unique ID,Name 6,Name 1,Name type,Alias strength,Designation Type,D.O.B,Passport number\n"
    "1,VARNHAGEN,Isolde,Alias,Good quality a.k.a,Individual,02/02/1961,PA7731905\n"
    "1,VARNQUIST,Daniel,Alias,Low quality a.k.a,Individual,,\n1,QUILLON,Teodor,Primary Name,,Individual,,\n",
    "US consolidated": "_id,source,type,name,source_list_url,alt_names,dates_of_birth,ids\n"
    '1,EL,Individual,Teodor QUILLON,,TQ; Isolde Varnhagen,1961-02-02,"Passport, PA7731905, PA; Gender, Male"\n',
    "OpenSanctions": "id,schema,name,aliases,birth_date,countries,identifiers,dataset,first_seen\n"
    "1,Person,Teodor Quillon,Isolde Varnhagen;T. Q.,1961-02-02,pa,PA7731905,Some list,2026-01-02\n",
    "Internal": "tracking_number,last_name,first_name,alias_last_name,alias_first_name,number,number_type,dob\n"
    "1,Quillon,Teodor,Varnhagen,Isolde,PA7731905,Passport,2/2/1961\n",
}


@pytest.fixture
def load_text(tmp_path):
    def run(text, file="list", **how):
        (tmp_path / file).write_text(text)
        return load_watchlist([tmp_path / file], actor="system:tests", **how)

    return run


def entries_for(text):
    return [match.entry.id for match in screener_now().typed(text)]


@pytest.mark.parametrize("source", FILES)
def test_each_publishers_file_gives_its_names_dates_and_numbers(load_text, source):
    loaded = load_text(FILES[source])
    assert (loaded.watchlist, loaded.entries) == (source.removesuffix(" xml").removesuffix(" csv"), 1)
    for text in ("Teodor Quillon", "Isolde Varnhagen", "PA7731905"):
        assert entries_for(text) == [f"{loaded.watchlist}/1"]
    entry = WatchlistEntry.objects.get()
    assert "quillon" in entry.name.lower()
    assert "1961" in entry.born
    weak = [match.is_weak for match in screener_now().name("Daniel Varnquist")]
    assert weak == [True] * ("varnquist" in FILES[source].lower())


@pytest.mark.parametrize("source", ["OFAC SDN", "UN", "EU csv", "US consolidated"])
def test_a_file_that_is_cut_short_is_refused(load_text, source):
    with pytest.raises(ImportRefused, match=r"cut short|line \d"):
        load_text(FILES[source][:-14])


@pytest.mark.parametrize(
    "text",
    [
        "Surname,Name,Shoe size\nVarnhagen,Isolde,39\n",
        "Exits, 2026\n\nlast_name;first_name;Shoe size\nVarnhagen;Isolde;39\n",
        '[{"first name": "Isolde", "name": "Varnhagen", "Shoe size": 39}]',
    ],
)
def test_names_apart_are_joined_and_columns_not_read_are_named(load_text, text):
    assert load_text(text).describe().endswith("Columns not read: Shoe size.")
    assert WatchlistEntry.objects.get().name == "Varnhagen, Isolde"


def test_several_columns_can_be_mapped_to_the_name(tmp_path):
    (tmp_path / "own.csv").write_text("a,b\nQuillon,Teodor\n")
    with pytest.raises(CommandError, match="--map COLUMN=name"):
        call_command("import_watchlist", tmp_path / "own.csv")
    call_command("import_watchlist", tmp_path / "own.csv", "--map=b=name", "--map=a=name")
    assert WatchlistEntry.objects.get().name == "Teodor Quillon"


def test_ofacs_comments_file_carries_on_the_remarks(tmp_path):
    (tmp_path / "sdn.csv").write_text(f'7,"ORLEKH, Marat","individual","SDGT"{BLANKS},"DOB 1970; a.k.a. \'VARNQ"\r\n')
    (tmp_path / "sdn_comments.csv").write_text('7,"UIST, Daniel\'."\r\n\x1a')
    load_watchlist([tmp_path], actor="system:tests")
    assert entries_for("Daniel Varnquist") == ["OFAC SDN/7"]


def test_a_new_edition_delists_and_the_same_one_changes_nothing(publish):
    publish()
    loads = Load.objects.count()
    publish()
    assert Load.objects.count() == loads
    assert publish(SDN.partition("\n")[2]).removed == 1
    assert entries_for("Teodor Quillon") == []


def test_an_edition_erases_the_weak_aliases_that_it_lacks(load_text):
    load_text(FILES["UN"])
    load_text(FILES["UN"].replace("<ALIAS_NAME>Daniel Varnquist</ALIAS_NAME>", ""))
    assert entries_for("Daniel Varnquist") == []


def test_a_second_list_with_no_name_leaves_the_first_in_force(load_text):
    load_text("id,name\n1,Teodor Quillon\n", "exits.csv")
    assert load_text("id,name\n1,Isolde Varnhagen\n", "fraud.csv").watchlist == "fraud"
    assert (entries_for("Teodor Quillon"), entries_for("Isolde Varnhagen")) == (["Internal/1"], ["fraud/1"])
    with pytest.raises(ImportRefused, match="would remove 1 of the 1 entries of Internal"):
        load_text("id,name\n1,Marat Orlekh\n", "exits.csv")
    assert load_text("id,name\n1,Teodor Quillon\n2,Marat Orlekh\n", "exits-june.csv").watchlist == "Internal"


def test_a_retired_list_is_no_longer_screened_and_can_come_back(publish, capsys):
    publish()
    call_command("screen_names", "Daniel Varnquist", "Elm Birch")
    out = capsys.readouterr().out
    assert '"the same name, on a weak alias",weak' in out
    assert "Elm Birch,,," in out
    call_command("import_watchlist", "--retire=OFAC SDN")
    with pytest.raises(CommandError, match="no watchlist is loaded"):
        call_command("screen_names", "Teodor Quillon")
    with pytest.raises(CommandError, match="No list is named"):
        call_command("import_watchlist", "--retire=OFAC SDN")
    assert publish().added == 3


def test_only_an_importer_loads_or_retires_a_list_and_a_reviewer_searches_it(client, reviewer, compliance_admin):
    def send():
        files = [SimpleUploadedFile("SDN.CSV", SDN.encode()), SimpleUploadedFile("ALT.CSV", ALT.encode())]
        return client.post("/imports/watchlists", {"edition": files})

    client.force_login(compliance_admin)
    assert send().status_code == 302
    client.force_login(reviewer)
    assert send().status_code == client.post("/imports/watchlists/retire", {"list": "OFAC SDN"}).status_code == 403
    assert "02 Feb 1961; 1962" in client.get("/imports/watchlists", {"name": "Abu Tadros Marzuq"}).text
