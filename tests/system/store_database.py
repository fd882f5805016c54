"""Writes this version's stored database: `python -m tests.system.store_database`. Run it once for each release."""

import os
import tempfile
from pathlib import Path

import django

from sentry_site import VERSION

HERE = Path(__file__).parent


def fill():
    """A little of everything that a later version must still be able to read. All of it is synthetic."""
    from cases import jobs
    from cases.accounts.api_keys import create_key
    from cases.accounts.users import create_user
    from review.actions.decisions import decide_case
    from review.events import Action
    from sar.reports import actions
    from sentry_site.accounts.roles import Role
    from tests import ledgers

    admin, _ = create_user(username="admin", roles=[Role.COMPLIANCE_ADMIN], temporary=False, actor="system:tests")
    create_key(name="payments", actor=admin.actor)
    steady, cash = ledgers.steady_history("steady", 30), ledgers.structured_cash("cash")
    ledgers.load(
        customers=[{"id": "customer", "name": "Synthetic Customer", "kyc_status": "verified"}],
        accounts=[{"id": "cash", "customer": "customer"}],
        links=[{"account": "cash", "kind": "device", "value": "device", "seen_at": ledgers.ago(9)}],
        transactions=[*steady, *cash],
    )
    alerts = [ledgers.alert("steady", transaction=steady[0]["id"]), ledgers.alert("cash", transaction=cash[0]["id"])]
    _, structured = ledgers.investigate(*alerts)
    ledgers.load(outcomes=[{"alert": alerts[0]["id"], "label": "legitimate", "known_at": ledgers.ago(-1)}])
    decided, _ = ledgers.escalated_case(), ledgers.escalated_case()
    decide_case(case_id=decided.id, action=Action.DECLINE, reason="Synthetic decision", reviewer=admin)
    report = actions.start_report(case=structured, officer=admin)
    jobs.run_due_jobs()
    actions.submit(report_id=report.id, officer=admin)


def main():
    with tempfile.TemporaryDirectory() as home:
        # The backup holds its home's secrets, so they must be made for it alone.
        for name in [name for name in os.environ if name.startswith(("SENTRYDESK_", "DATABASE_URL", "REDIS_URL"))]:
            del os.environ[name]
        os.environ.update(SENTRYDESK_HOME=home, DJANGO_SETTINGS_MODULE="sentry_site.settings")
        django.setup()
        from cases.operations.backups import back_up
        from sentry_site.runtime import local, schema

        with local.local_services():
            schema.prepare()
            fill()
            back_up(written := Path(home) / "backup.zip")
        (HERE / "stored" / f"{VERSION}.zip").write_bytes(written.read_bytes())


if __name__ == "__main__":
    main()
