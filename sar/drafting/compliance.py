"""Stage 2, the compliance specialist: the typologies, their FinCEN codes, the subjects and the guidance."""

from collections.abc import Sequence

from django.utils import timezone

from agents.catalogue.reporting import ELDER, FRAUD_BY_CHANNEL, Code, When
from agents.catalogue.typology import typologies
from agents.evidence.activity import Payment
from cases.ledger.rows import Role
from sar.drafting.analyst import Analysis
from sar.drafting.subjects import is_older_adult, subject_of
from sar.filing.fincen.rules import LONGEST
from sar.knowledge.documents import pick_guidance
from sar.reports import events
from sar.reports.content import Branch, Filing

# The form stays usable with this many. The narrative names the other payees.
MOST_SUBJECTS = 50
# Where no typology fits.
UNEXPLAINED = Code(9999, text="Activity referred by transaction monitoring")
AGAINST_THE_CUSTOMER = (Code(3999, text="Fraud against the account holder"), *FRAUD_BY_CHANNEL, ELDER)


def classify(analysis: Analysis) -> events.Classified:
    rows, institution = analysis.reported, analysis.institution
    codes = _codes(analysis, rows) if institution.files_with_fincen else []
    reviewed = analysis.result.accounts
    # Nothing could be filed of a payee who is only a number. The narrative gives that.
    named = [one for one in analysis.with_role(Role.SUBJECT) if one.name or one.accounts[0] in reviewed]
    subjects = [subject_of(one, analysis.records.get(one.customer), reviewed, analysis.policy) for one in named]
    branches = dict.fromkeys(row.branch for row in rows if row.branch)
    filing = Filing(
        detected_on=analysis.opened.detected_on,
        subjects=tuple(subjects[:MOST_SUBJECTS]),
        victims=tuple(dict.fromkeys(one.name for one in analysis.with_role(Role.VICTIM) if one.name)),
        codes=tuple(sorted({code.subtype for code in codes})),
        other={code.subtype: code.text for code in reversed(codes) if code.text},
        note=_note([code.key_term for code in codes if code.key_term]),
        branches=tuple(Branch(name=name, country=institution.country) for name in branches),
        attach_transactions=bool(rows),
    )
    return events.Classified(
        typologies=analysis.typologies,
        transactions=tuple(row.id for row in rows),
        filing=filing,
        guidance=tuple(pick_guidance(analysis.typologies, institution.country)),
        due_on=analysis.opened.due_on,
    )


def _note(key_terms: Sequence[str]) -> str:
    """As many of them as the field takes."""
    terms = list(dict.fromkeys(key_terms))
    while len("; ".join(terms)) > LONGEST["FilingInstitutionNotetoFinCEN"]:
        terms.pop()
    return "; ".join(terms)


def _codes(analysis: Analysis, rows: Sequence[Payment]) -> list[Code]:
    declared = [code for one in analysis.typologies if one in typologies() for code in typologies()[one].codes]
    if not declared:
        declared = [*AGAINST_THE_CUSTOMER] if analysis.parties[0].role is Role.VICTIM else [UNEXPLAINED]
    holds = _circumstances(analysis, rows)
    return [code for code in declared if holds[code.when]]


def _circumstances(analysis: Analysis, rows: Sequence[Payment]) -> dict[When, bool]:
    own, record = analysis.result.accounts, analysis.records.get(analysis.parties[0].customer)
    victims = [analysis.records.get(one.customer) for one in analysis.with_role(Role.VICTIM)]
    last_day = timezone.localdate(rows[-1].occurred_at if rows else analysis.opened.alert.raised_at)
    channels = {row.channel for row in rows}
    return {
        When.ALWAYS: True,
        **{when: when.name.lower() in channels for when in (When.WIRE, When.ACH, When.CHECK, When.CARD, When.CRYPTO)},
        When.TRANSFER: not channels.isdisjoint({"wire", "ach", "p2p"}),
        When.CASH_ON_SEVERAL_ACCOUNTS: len({r.to_account or r.from_account for r in rows if r.channel == "cash"}) > 1,
        When.SEVERAL_BRANCHES: len({row.branch for row in rows if row.branch}) > 1,
        When.SEVERAL_CUSTOMERS: sum(bool(one.customer) for one in analysis.with_role(Role.SUBJECT)) > 1,
        When.MONEY_MOVED_ON: any(row.from_account in own for row in rows),
        When.ABOVE_PROFILE: analysis.result.above_profile,
        When.KYC_FAILED: record is not None and record.kyc_status == "failed",
        When.OLDER_VICTIM: any(is_older_adult(one, last_day) for one in victims),
    }
