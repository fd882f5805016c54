"""Roles, and what each may do."""

from enum import StrEnum

from django.db import models


class Permission(StrEnum):
    SIGNED_IN = "signed_in"
    SUBMIT_ALERTS = "submit_alerts"
    READ_VERDICTS = "read_verdicts"  # through the API, without the ledger that the pages show
    VIEW_CASES = "view_cases"
    DECIDE_CASES = "decide_cases"
    SUPERVISE_REVIEW = "supervise_review"
    VIEW_REPORTS = "view_reports"
    WRITE_REPORTS = "write_reports"
    APPROVE_REPORTS = "approve_reports"
    IMPORT_DATA = "import_data"
    VIEW_GOVERNANCE = "view_governance"
    GOVERN = "govern"


class Role(models.TextChoices):
    REVIEWER = "reviewer", "Reviewer"
    SENIOR_REVIEWER = "senior_reviewer", "Senior reviewer"
    REPORT_OFFICER = "report_officer", "Report officer"
    COMPLIANCE_ADMIN = "compliance_admin", "Compliance admin"
    AUDITOR = "auditor", "Auditor (read-only)"
    API_CLIENT = "api_client", "API client"


_VIEWING = frozenset({Permission.READ_VERDICTS, Permission.VIEW_CASES})
_REVIEWING = _VIEWING | {Permission.DECIDE_CASES}
_REPORTING = frozenset({Permission.VIEW_REPORTS, Permission.WRITE_REPORTS, Permission.APPROVE_REPORTS})

GRANTS: dict[str, frozenset[Permission]] = {
    Role.REVIEWER: _REVIEWING,
    Role.SENIOR_REVIEWER: _REVIEWING | {Permission.SUPERVISE_REVIEW},
    Role.REPORT_OFFICER: _VIEWING | _REPORTING,
    Role.COMPLIANCE_ADMIN: frozenset(Permission),
    Role.AUDITOR: _VIEWING | {Permission.VIEW_REPORTS, Permission.VIEW_GOVERNANCE},
    Role.API_CLIENT: frozenset({Permission.SUBMIT_ALERTS, Permission.READ_VERDICTS}),
}
