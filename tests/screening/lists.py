"""A small list in OFAC's form, and customers to screen against it."""

from datetime import timedelta

from django.utils import timezone

from agents.screening.jobs import SCREEN, SCREEN_IN_BULK
from cases import jobs
from cases.lifecycle import intake
from cases.lifecycle.events import FindingMade
from cases.lifecycle.findings import Specialist
from cases.log.reading import read_kind
from cases.models import Case, Job
from cases.watchlists.clearing import State, hits_of, judge_hit
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.ledgers import load

BLANKS = ",-0- " * 7
WALLET = "0x52a1c07be93f4d6688c0ffee1d2e3f4a5b6c7d8e"
SDN = (
    f'1,"QUILLON VARGA, Teodor Ansel","individual","SDGT"{BLANKS},"DOB 02 Feb 1961; alt. DOB 1962; nationality Panama; '
    f"Passport PA7731905 (Panama); Digital Currency Address - ETH {WALLET}; a.k.a. 'VARNQUIST, Daniel'.\"\r\n"
    f'2,"BRINDLEWICK TRADING CORP.",-0- ,"IRAN"{BLANKS},-0- \r\n'
    f'3,"ORRAVANE BANK",-0- ,"IRAN"{BLANKS},"SWIFT/BIC ORRVIRTH."\r\n\x1a'
)
ALT = '1,10,"aka","AL-MARZUQ, Abu Tadros",-0- \r\n\x1a'


def customer(name, key="C1", account="ours", **more):
    accounts = [{"id": account, "customer": key}] if account else []
    load(customers=[{"id": key, "name": name, "kyc_status": "verified", **more}], accounts=accounts)


def settle():
    """Runs screening and the panel until nothing waits, and returns the cases that screening has opened."""
    waiting = Job.objects.filter(kind__in=[SCREEN, SCREEN_IN_BULK, intake.INVESTIGATE])
    for _ in range(5):
        waiting.update(due_at=timezone.now() - timedelta(seconds=1))
        jobs.run_due_jobs(SCREEN, SCREEN_IN_BULK, intake.INVESTIGATE)
        if not waiting.exists():
            return list(Case.objects.filter(rule="watchlist").order_by("opened_at"))
    raise AssertionError("Screening keeps failing")


def reasons_of(case):
    findings = (event.payload.finding for event in read_kind(FindingMade, [case.id]))
    [identity] = [finding for finding in findings if finding.specialist is Specialist.IDENTITY]
    return {reason.code: reason.text for reason in identity.reasons[::-1]}


def clear_hits(case):
    for hit in hits_of(case.id):
        state = hit.state
        while state is not State.CLEARED:
            reviewer = User.objects.create_user(f"reviewer-{User.objects.count()}", roles=[Role.REVIEWER])
            state = judge_hit(case_id=case.id, key=hit.key, cleared=True, reviewer=reviewer, reason="Born 1999")
