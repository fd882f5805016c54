"""What a decision on a scam means for the victim, and for whoever pays the same scammer."""

from datetime import timedelta

import pytest
from django.utils import timezone

from cases import jobs
from cases.ledger.labels import STUDY
from cases.ledger.rows import Role
from cases.models import Decision
from review.actions.decisions import decide_case
from review.events import Action
from review.investigations import gathering, roles
from review.investigations.proposed_roles import findings_of
from tests.ledgers import alert, investigate, load, payment
from tests.review.cases import judged
from tests.review.test_investigations import conclude


def at(days):
    return (timezone.now() + timedelta(days)).isoformat()


def alone(scam, reviewer):
    case = judged(account="victim", transaction=scam["id"], raised_at=at(-1))
    decide_case(case_id=case.id, action=Action.DECLINE, reason="A scam", typology="romance_scam", reviewer=reviewer)


def from_the_victims_case(scam, reviewer, account="victim"):
    case = judged(account=account, transaction=scam["id"], raised_at=at(-1))
    on = {"investigation_id": gathering.open_investigation(case_ids=[case.id], investigator=reviewer).id}
    gathering.gather(**on, accounts=["victim", "scammer"], investigator=reviewer)
    roles.set_role(**on, party="account victim", role=Role.VICTIM, investigator=reviewer)
    roles.set_role(**on, party="account scammer", role=Role.SUBJECT, investigator=reviewer)
    conclude(gathering.Investigation.objects.get(id=on["investigation_id"]), reviewer)


def from_the_scammers_case(scam, reviewer):
    from_the_victims_case(scam, reviewer, account="scammer")


@pytest.mark.parametrize("record_the_scam", [alone, from_the_victims_case, from_the_scammers_case])
def test_a_victims_next_purchase_is_not_suspect_and_anyones_payment_to_the_scammer_is(reviewer, record_the_scam):
    shopping = [
        payment(who, f"shop-{day % 4}", 40 + day % 17, at(-day), "card", mcc="5411")
        for who in ("victim", "stranger")
        for day in range(2, 60)
    ]
    earlier = [payment("victim", "scammer", amount, at(-day)) for day, amount in ((15, 1200), (8, 4000))]
    load(transactions=[*shopping, *earlier, scam := payment("victim", "scammer", 9000, at(-1.1))])
    record_the_scam(scam, reviewer)
    jobs.run_due_jobs(STUDY)

    def next_case(source, target, channel, day):
        load(transactions=[row := payment(source, target, 42, at(day), channel)])
        [case] = investigate(alert(source, transaction=row["id"], raised_at=at(day + 0.01)))
        reasons = [reason for finding in findings_of([case.id])[case.id] for reason in finding.reasons]
        return case, {reason.code for reason in reasons if reason.weight}

    purchase, concerns = next_case("victim", "shop-1", "card", 1)
    assert (purchase.decision, concerns) == (Decision.AUTO_APPROVE, set())
    for payer in ("victim", "stranger"):
        case, concerns = next_case(payer, "scammer", "p2p", 2)
        assert (case.decision != Decision.AUTO_APPROVE, "party_in_fraud" in concerns) == (True, True), payer
