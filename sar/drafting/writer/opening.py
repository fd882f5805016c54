"""The introduction, and who each customer is."""

from collections.abc import Iterator

from cases.ledger.rows import Role
from sar.checker import Holder, Rows
from sar.checker.proof.rows import ANY_STATUS
from sar.drafting.members import Member
from sar.drafting.subjects import is_older_adult
from sar.drafting.writer.pen import Pen, shared, totaled
from sar.models import Kind
from sar.reports.content import Line
from sar.reports.screening import screening_lines
from sentry_site.presentation.wording import listed

EARLIER = "From the reports on these accounts that this system holds."
PROFILE = "From the customer's record."
FILING = "From the Filing tab. It follows any change there."
MOST_ACCOUNTS = 4
RELATIONS = {
    "owner": "ownership by",
    "joint_holder": "joint holding with",
    "signer": "signing authority held by",
    "attorney": "a power of attorney held by",
}


def introduction(pen: Pen) -> list[list[Line]]:
    review = "The review followed {record.origin}, and covered activity {record.review_period}."
    return [
        [*_reason(pen), *screening_lines(pen.checker), *_roles(pen), *_amount(pen), *_loss(pen)],
        [*pen.say(review, "From the alert."), *earlier_reports(pen)],
    ]


def _reason(pen: Pen) -> list[Line]:
    suspicions = listed(list(dict.fromkeys(one.story.suspicion for one in pen.suspected)))
    victim = pen.analysis.parties[0].role is Role.VICTIM
    unexplained = "appears to be a fraud against the holder" if victim else "appears unusual"
    view = f"appears consistent with {suspicions}" if suspicions else unexplained
    involved = list(dict.fromkeys(row.account for row in pen.rows_of[pen.main])) or pen.main.party.accounts[:1]
    holders = {f"own{'_' * place}": Holder(account) for place, account in enumerate(involved[:MOST_ACCOUNTS])}
    numbers = [f"{{{name}.account}}" for name in holders] + ["others"] * (len(involved) > MOST_ACCOUNTS)
    accounts = f"account{'s' if involved[1:] else ''} {listed(numbers)}"
    others = " and in other customers' accounts" if pen.members[1:] else ""
    start = f"{{record.filer}} is filing this report because activity in {accounts}"
    forms = [f"{start}, held by {{own.name}},{others} {view}.", f"{start}{others} {view}."]
    lines = pen.first_of(forms, "The reason for the report, from the typologies.", **holders)
    return lines + pen.say("In FinCEN's key terms, this activity is {record.key_terms}.", FILING)


def _roles(pen: Pen) -> Iterator[Line]:
    yield from pen.say("This report names {record.subjects}.", FILING)
    yield from pen.say("The institution regards {record.victims}.", FILING)
    for party in pen.analysis.with_role(Role.UNWITTING):
        if party.accounts:
            forms = ("{party.name}", "The holder of account {party.account}")
            templates = [f"{who} appears to have taken part unwittingly, and is not a subject." for who in forms]
            yield from pen.first_of(templates, "The role that a person confirmed.", party=Holder(party.accounts[0]))


def _amount(pen: Pen) -> list[Line]:
    """The same sum as the form's, before any conversion."""
    accounts, reported = pen.analysis.result.accounts, set(pen.classified.transactions)
    returns = {row.id for row in pen.analysis.reported if row.reverses in reported}
    rows = pen.read(accounts, reported - returns)
    if len(rows) < 2:
        return []
    kinds = {"in": "credits", "out": "debits"}
    parts = list(
        dict.fromkeys("declined attempts" if row.status == "declined" else kinds[row.direction] for row in rows)
    )
    together = f", with {listed(sorted(parts))} added together" if parts[1:] else ""
    template = f"The report covers {{all.count}} transactions {{all.during}}, which total {{all.total}}{together}."
    covered = Rows(accounts=accounts, ids=tuple(row.id for row in rows), status=ANY_STATUS)
    return pen.say(template, "The reported transactions in sum.", all=covered)


def _loss(pen: Pen) -> Iterator[Line]:
    role_of, note = pen.analysis.role_of, "The reported money that left a victim and was not returned."
    victims = [one for one in pen.members if role_of[one.party.accounts[0]] is Role.VICTIM]
    for member in victims:
        if lost := [row for row in pen.moved(member, "out") if row.status == "completed"]:
            forms = [
                f"The loss to {who} is {{lost.total}}, before any recovery." for who in ("{own.name}", "the holder")
            ]
            yield from pen.first_of(forms, note, lost=pen.picked(lost), own=Holder(member.party.accounts[0]))
    counted = {account for member in victims for account in member.party.accounts}
    credits = [row for member in pen.members for row in pen.moved(member, "in")]
    paid = [row for row in credits if role_of.get(row.counterparty) is Role.VICTIM and row.counterparty not in counted]
    if kept := [row for row in paid if row.status == "completed"]:
        whose = ["the senders who appear to be victims"]
        if shared(row.counterparty for row in kept):
            whose = ["{lost.party}", "the sender who appears to be a victim"]
        forms = [f"The loss to {who} is {{lost.total}}, before any recovery." for who in whose]
        yield from pen.first_of(forms, note, lost=pen.picked(kept))
    if returned := [row for row in credits if row.status == "returned"]:
        rows = pen.picked(returned)
        template = f"In all, {totaled('back', rows, len(returned))} {'were' if returned[1:] else 'was'} returned."
        yield from pen.say(template, "The most that the institution can have lost by them.", back=rows)


def earlier_reports(pen: Pen) -> Iterator[Line]:
    yield from pen.say("The institution's records show {record.earlier_reports}.", EARLIER)
    if pen.analysis.opened.report_kind == Kind.CONTINUING:
        yield from pen.say("This report continues the one with {record.prior_report}.", EARLIER)
    yield from pen.say("The earlier reports on this activity came to {record.earlier_amount}.", EARLIER)
    yield from pen.say("Together with them, this report covers activity {record.series_period}.", EARLIER)


def customer(pen: Pen, member: Member) -> list[Line]:
    party, own = member.party, Holder(member.party.accounts[0])
    record, role = pen.analysis.records.get(party.customer), pen.analysis.role_of[party.accounts[0]]
    lines: list[Line] = []
    # A victim's particulars have no place in the filing, but for an age that makes the crime what it is.
    if record and role is Role.SUBJECT:
        lines += _particulars(pen, own, business=record.kind == "business", verified=record.kyc_status == "verified")
    elif pen.scope.period and is_older_adult(record, pen.scope.period[1]):
        lines += pen.say("{own.name} was {own.age} years old at the end of the review period.", PROFILE, own=own)
    involved = {row.account for row in pen.rows_of[member]} | {row.from_account for row in member.funding}
    for account in [one for one in party.accounts if one in involved][:MOST_ACCOUNTS]:
        forms = [
            "{own.name} opened {own.account_kind} account {own.account} on {own.opened_at}.",
            "{own.name} holds {own.account_kind} account {own.account}.",
            "Account {own.account} was opened on {own.opened_at}.",
        ]
        lines += pen.first_of(forms, "From the account's record.", own=Holder(account))
    for kind, words in RELATIONS.items():
        lines += pen.say(f"The file on {{own.name}} records {words} {{own.{kind}}}.", PROFILE, own=own)
    # Relatives are nobody's business unless they are in it together.
    others = [one.name for one in pen.analysis.with_role(Role.SUBJECT) if one.name and one.name != party.name]
    family = pen.say("The file on {own.name} records a family tie with {own.relative}.", PROFILE, own=own)
    return lines + [line for line in family if any(name in line.text for name in others)]


def _particulars(pen: Pen, own: Holder, *, business: bool, verified: bool) -> Iterator[Line]:
    home = "is located at {own.full_address}" if business else "resides at {own.full_address}"
    forms = [
        f"{{own.name}}, born on {{own.born_on}}, {home}.",
        f"{{own.name}} {home}.",
        "{own.name} was born on {own.born_on}.",
    ]
    yield from pen.first_of(forms, PROFILE, own=own)
    work = f"the {'line of business' if business else 'occupation'} on file is {{own.occupation}}"
    volume = "the expected monthly volume is {own.expected_monthly_volume}"
    yield from pen.first_of([f"{work}, and {volume}.", f"{work}.", f"{volume}."], PROFILE, own=own)
    if not verified:
        yield from pen.say("The customer's KYC status is {own.kyc_status}.", PROFILE, own=own)
    yield from pen.say("The customer's file carries these KYC flags: {own.kyc_flags}.", PROFILE, own=own)
