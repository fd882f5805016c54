"""A signal is one file, and so is a typology. The policy holds every figure, and travels as a file."""

import json
import sys

import pytest
from django.core.cache import cache
from django.core.management import CommandError, call_command

import agents.signals.pattern
import agents.typologies
from agents.admin import policy_layout
from agents.catalogue import signal, typology
from agents.catalogue.signal import signal_classes
from agents.catalogue.typology import typologies
from agents.policy.versions import activate_policy, active_policy, policy_of
from cases.log.payloads import decode
from sar.reports.record import read_report
from sentry_site.accounts.roles import Role
from tests.agents.test_panel import customer, findings, groceries, judge, reasons
from tests.agents.test_policy_admin import Filled
from tests.ledgers import ago, alert, investigate, load, payment, steady_history
from tests.sar.desk import Desk, set_institution

pytestmark = pytest.mark.django_db

SIGNALS = "/admin/agents/signalpage/"
SIGNAL = '''
from agents.catalogue.parameters import count, share
from agents.catalogue.signal import Signal
from cases.lifecycle.findings import Specialist


class Tulips(Signal):
    """The customer keeps paying for tulips."""

    code = "tulips"
    title = "Payments for tulips"
    specialist = Specialist.PATTERN
    next_step = "Ask to see the bulbs."

    payments = count(2, "Fewer bulbs are no concern.")
    weight = share(0.8, "Its weight.")

    def judge(self, card):
        if len(rows := [row for row in card.activity.debits if row.memo == "tulips"]) >= self.payments:
            card.concern(self.code, self.weight, f"{len(rows)} payments were for tulips.", card.history, rows)
'''
TYPOLOGY = """
from agents.catalogue.reporting import Code, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="tulip_mania",
    title="Tulip mania",
    signals=("tulips",),
    customer_role=Role.SUBJECT,
    codes=(Code(3999, text="Tulip mania"),),
    story=Story(suspicion="speculation in tulips", view="The payments appear to have bought bulbs for resale."),
    guidance=Guidance(paragraphs=("Name the growers.",), source="A test."),
)
"""


def forget_the_catalogue():
    for module in (signal, typology, policy_layout):
        for one in vars(module).values():
            if hasattr(one, "cache_clear"):
                one.cache_clear()


@pytest.fixture
def two_more_files(tmp_path, monkeypatch):
    for package, name, text in (
        (agents.signals.pattern, "tulips", SIGNAL),
        (agents.typologies, "tulip_mania", TYPOLOGY),
    ):
        (folder := tmp_path / name).mkdir()
        (folder / f"{name}.py").write_text(text)
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(folder)])
    forget_the_catalogue()
    yield
    monkeypatch.undo()
    del sys.modules["agents.signals.pattern.tulips"], sys.modules["agents.typologies.tulip_mania"]
    forget_the_catalogue()


def test_a_new_signal_and_typology_show_in_the_panel_the_policy_form_and_a_draft(two_more_files, client, user_with):
    rows = [payment("a", "grower", 900, ago(days), memo="tulips") for days in (3, 2, 1)]
    assert reasons(judge(rows, **customer()))["tulips"].text == "3 payments were for tulips."
    client.force_login(user_with(Role.COMPLIANCE_ADMIN))
    assert "Payments for tulips" in client.get(SIGNALS).text
    assert "Fewer bulbs are no concern." in client.get(f"{SIGNALS}tulips/tune/").text
    set_institution()
    desk = Desk(user_with(Role.REPORT_OFFICER), user_with(Role.REPORT_OFFICER))
    report = read_report(desk.draft(alert("a", transaction=rows[-1]["id"])).id)
    assert "speculation in tulips" in " ".join(one.text for one in report.narrative.sentences.values())


def test_every_signal_and_parameter_is_described_and_every_typology_names_real_signals():
    for code, one in signal_classes().items():
        assert (one.__module__.rpartition(".")[2], bool(one.__doc__), one.next_step[-1]) == (code, True, ".")
        assert all(parameter.description.endswith(".") for parameter in one.parameters().values()), code
    assert {code for one in typologies().values() for code in one.signals} <= signal_classes().keys()


def test_a_signal_is_tuned_and_switched_off_under_the_two_person_rule(client, user_with):
    load(transactions=steady_history("a"), **customer(kyc_status="failed"))
    client.force_login(user_with(Role.COMPLIANCE_ADMIN))
    for version, change, weight in (
        (2, {"signals-kyc_status-failed": "0.25"}, 0.25),
        (3, {"signals-kyc_status-enabled": ""}, None),
    ):
        form = dict(Filled(client.get(f"{SIGNALS}kyc_5Fstatus/tune/").text).data.lists()) | change | {"note": "Tuning"}
        page = client.post(f"{SIGNALS}kyc_5Fstatus/tune/", form, follow=True)
        assert [one.section for one in page.context["differences"]] == ["KYC not passed"]
        activate_policy(version=version, admin=user_with(Role.COMPLIANCE_ADMIN))
        found = reasons(investigate(alert("a"))[0]).get("kyc_status")
        assert (found and found.weight) == weight
    cache.clear()
    assert "In 1 of the latest 2 cases" in client.get(f"{SIGNALS}kyc_5Fstatus/change/").text


def test_a_measurement_of_zero_is_kept():
    assert findings(judge([groceries()]))["transaction_pattern"].signals["declined"] == 0


def test_the_policy_travels_as_a_file(tmp_path, capsys):
    call_command("export_policy", file := tmp_path / "policy.json")
    call_command("propose_policy", file)
    assert "nothing was proposed" in capsys.readouterr().out
    policy = json.loads(file.read_text())
    policy["signals"]["structuring"]["just_under"] = 0.7
    file.write_text("\ufeff" + json.dumps(policy))
    call_command("propose_policy", file)
    assert "Just under: 0.8 -> 0.7" in capsys.readouterr().out
    assert (active_policy().version, policy_of(2).signals["structuring"]["just_under"]) == (1, 0.7)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{"decisions": {"aprove_below": 5}}', "no setting decisions.aprove_below"),
        ('{"signals": {"structurng": {}}}', "no setting signals.structurng"),
        ('{"signals": {"dormant": {"weight": 7}}}', "A dormant account wakes"),
        ("{", "not a usable policy file"),
    ],
)
def test_a_bad_policy_file_is_refused_with_its_cause(tmp_path, text, problem):
    (file := tmp_path / "policy.json").write_text(text)
    with pytest.raises(CommandError, match=problem):
        call_command("propose_policy", file)


def test_figures_that_a_policy_of_0_1_0_changed_stay_changed():
    detection = {"unusual_multiple": 7, "dormant_days": 20, "burst_attempts": 5, "fan_counterparties": 9, "far_km": 80}
    policy = decode(
        "policy.proposed", 1, json.dumps({"number": 2, "note": "", "policy": {"detection": detection}})
    ).policy
    tuned = signal.tuned(policy).all
    assert (tuned["fan_in"].senders, tuned["dormant"].idle.days, tuned["far_from_home"].kilometres) == (9, 20, 80)
