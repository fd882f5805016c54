"""The case page with a language model's findings, and every page with names that are hard to lay out."""

from uuid import uuid4

import pytest
from django.db import transaction
from playwright.sync_api import expect

from agents.llm.panel.routing import ADVISE
from cases import jobs
from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from review.actions.notes import add_note
from review.investigations.gathering import open_investigation
from review.models import QueueItem
from tests.accessibility import serious_findings
from tests.ledgers import ago, load, payment
from tests.plugins.installation import wait_for
from tests.review.test_browser import submit
from tests.review.test_races import person

BROKEN_AMOUNTS = """cells => cells.filter(cell => {
    const range = new Range(); range.selectNodeContents(cell.firstChild)
    return cell.scrollWidth > cell.clientWidth || range.getBoundingClientRect().height > 30
}).map(cell => cell.textContent)"""


@pytest.fixture
def advised(product, llm):
    """Made before the browser starts, since the model's client cannot run beside Playwright's event loop."""
    # Before the commit, so that the work is done here, where a model is configured, and not by the product's workers.
    with transaction.atomic():
        case = submit(uuid4().hex)
        jobs.run_due_jobs(intake.INVESTIGATE, ADVISE)
    return case


def test_a_language_models_findings_open_their_evidence(advised, page, sign_in):
    sign_in(person())
    page.goto(advised.get_absolute_url())
    card = page.locator("#panel-language-model")
    expect(card).to_contain_text("none clears it")
    card.locator("summary").first.click()
    assert serious_findings(page) == []
    card.locator(".reason").first.click()
    expect(page.locator("#drawer")).to_contain_text("Same rows as when it was read")


def test_long_names_fit_a_phone(page, sign_in):
    key, name = uuid4().hex * 3, "Wolfeschlegelsteinhausenbergerdorff" * 4
    rows = [payment(key, f"payee-{key}", 98_765_432_109, ago(1), id=key, memo=name, to_name=name)]
    load(customers=[{"id": key, "name": name, "occupation": name}], accounts=[{"id": key, "customer": key}])
    load(transactions=rows)
    alerts = [{"id": f"{key}-{n}", "account": key, "transaction": key, "raised_at": ago(), "rule": key} for n in (1, 2)]
    accepted = intake.submit([intake.Submission(ALERTS.clean(one)) for one in alerts], actor="system:tests")
    wait_for(lambda: QueueItem.objects.filter(case__rule=key).count() == 2)
    add_note(case_id=accepted[0].id, text=name, author=(user := person()))
    sign_in(user)
    page.set_viewport_size({"width": 375, "height": 700})

    def overflow(url):
        page.goto(url)
        expect(page.locator(".spinner:visible, .htmx-request")).to_have_count(0)
        names = page.locator(".cases [data-row]").all()
        assert all(name.bounding_box()["width"] > 200 for name in names), url
        assert page.locator(".members .num, .transactions td.num").evaluate_all(BROKEN_AMOUNTS) == [], url
        return page.evaluate("document.documentElement.scrollWidth") - 375

    urls = [f"/queue?rule={key}", f"/cases?rule={key}", f"/cases/{accepted[0].id}", f"/customers/{key}"]
    assert [overflow(url) for url in urls] == [0] * 4
    investigation = open_investigation(case_ids=[accepted[0].id], investigator=user)
    assert [overflow(url) for url in (investigation.get_absolute_url(), "/investigations")] == [0] * 2
