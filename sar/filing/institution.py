"""The filing institution's details, with every change in the log."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.forms.models import model_to_dict

from cases.log.payloads import Payload, Recorded, event_kind
from cases.log.projections import projects
from cases.log.reading import read
from cases.log.writing import record
from sar.models import Institution
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

STREAM = UUID("0b6c1f0e-52a4-4d8f-9c37-6f1d7e84a2b9")


@event_kind("institution.changed")
class InstitutionChanged(Payload, frozen=True, kw_only=True):
    values: dict[str, str | int]

    def describe(self) -> str:
        return f"The details of {self.values['name']} were saved."


@projects(Institution, InstitutionChanged)
def apply_change(row: Institution | None, event: Recorded[InstitutionChanged]) -> Institution:
    return Institution(id=event.stream, revision=event.sequence, **event.payload.values)


def current_institution() -> Institution:
    """Until an admin has saved any details, this is a US bank with no name."""
    return Institution.objects.first() or Institution()


def institution_at(revision: int) -> Institution:
    return apply_change(None, read(STREAM, after=revision - 1)[0]) if revision else Institution()


def change_institution(*, details: Institution, admin: User) -> None:
    require(admin, Permission.GOVERN)
    record_institution(details, actor=admin.actor)


def record_institution(details: Institution, *, actor: str) -> None:
    details.clean_fields(exclude=["id"])
    check_currency(details.country, details.currency)
    record(STREAM, InstitutionChanged(values=model_to_dict(details)), actor=actor)


def check_currency(country: str | None, currency: str | None) -> None:
    if country == "US" and currency != "USD":
        raise ValidationError({"currency": "FinCEN takes amounts in US dollars only."})
