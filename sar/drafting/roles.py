"""Who is in a scheme, and as what. A person's word outranks the catalogue's proposal."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from agents.detectors.activity import before, crosses_border, total
from agents.detectors.names import is_among, is_same, shares_surname
from agents.evidence.activity import Payment
from agents.policy.policy import Policy
from cases.evidence.query import Query
from cases.ledger.rows import Role
from cases.models import Customer
from review.investigations.parties import PAYERS_READ, holders_of
from sar.drafting.members import Member
from sar.drafting.reach import Reach
from sar.drafting.scheme import Scheme
from sar.drafting.subjects import is_an_intermediary, is_firm, sells_luxuries
from sar.reports.content import Involved, Matter

# A share of the money that moved one way.
SLIGHT = 0.02
LARGE = Decimal("0.15")


class Clientele(NamedTuple):
    id: str
    clients: int
    takes_crypto: bool


OTHER_CLIENTS = Query(
    "other_clients",
    "For each of these accounts, how many accounts outside the scheme have lately dealt with it",
    f"""
    SELECT asked.id, dealt.* FROM unnest(:accounts) AS asked (id), LATERAL (
        SELECT count(DISTINCT other) FILTER (WHERE other <> ALL (:own)) AS clients,
            coalesce(bool_or(channel = 'crypto'), false) AS takes_crypto
        FROM (
            (SELECT from_account AS other, channel FROM transactions_at(:position) WHERE to_account = asked.id
             ORDER BY occurred_at DESC LIMIT {PAYERS_READ})
            UNION ALL
            (SELECT to_account, channel FROM transactions_at(:position) WHERE from_account = asked.id
             ORDER BY occurred_at DESC LIMIT {PAYERS_READ})
        ) dealings
    ) dealt ORDER BY 1
    """,
    {"accounts": "text[]", "own": "text[]"},
    Clientele,
)


class Owner(NamedTuple):
    customer: str | None
    name: str


CONTROLLING_OWNERS = Query(
    "controlling_owners",
    "Whoever holds at least half of one of these firms, or is its only owner on file and has no share recorded",
    """
    SELECT owner.other_customer AS customer, coalesce(other.name, owner.name, owner.other_customer) AS name
    FROM (
        SELECT *, count(*) OVER (PARTITION BY customer) AS owners FROM relations_at(:position)
        WHERE customer = ANY (:firms) AND kind = 'owner'
    ) owner
    LEFT JOIN LATERAL (SELECT * FROM customers_at(:position) WHERE id = owner.other_customer LIMIT 1) other ON true
    WHERE coalesce(owner.share >= 50, owner.owners = 1)
    ORDER BY array_position(:firms, owner.customer), owner.id
    """,
    {"firms": "text[]"},
    Owner,
)


def parties_in(scheme: Scheme, reported: Collection[str], matter: Matter, position: int) -> list[Involved]:
    """The members, and then the others by the size of their part. Whoever has no role is left out of those."""
    members = [replace(one.party, role=one.role or _role_by_place(one, scheme, reported)) for one in scheme.members]
    confirmed = [one for one in matter.parties if one.confirmed]
    proposed = [*_counterparties(scheme, reported, position), *_conductors(scheme, reported)]
    with_a_crime = [one for one, member in zip(members, scheme.members, strict=True) if member.told]
    proposed += [*_names_used(scheme, reported), *_owners(with_a_crime, position)]
    if matter.complete:
        # Someone may have been left out on purpose.
        members = [one if one.confirmed else replace(one, role=None) for one in members]
        proposed = []
    parties, known = members, {key for one in members for key in _keys(one)}
    for party in (*confirmed, *proposed):
        # An outside account in a known party's name is theirs. Two customers are two, whatever their names.
        keys = {key for key in _keys(party) if key[0] != "name" or not party.customer}
        if party.role and known.isdisjoint(keys):
            parties.append(party)
            known |= _keys(party)
    return parties


def _keys(party: Involved) -> set[tuple[str, str]]:
    keys = {("customer", party.customer or ""), ("name", party.name.casefold())}
    return {key for key in keys if key[1]} | {("account", account) for account in party.accounts}


def _role_by_place(member: Member, scheme: Scheme, reported: Collection[str]) -> Role | None:
    """For a customer whose own accounts show no crime."""
    others = [one for one in scheme.members if one is not member]
    places = {one.far_role(row) for one in others for row in one.rows if row.id in member.reach.by_id}
    if role := next((role for role in (Role.VICTIM, Role.SUBJECT) if role in places), None):
        return role
    # Where money mostly left, and nothing shows why, the holder is as likely to have lost it as to have hidden it.
    rows = member.reach.own(reported)
    paid = {row for row in rows if member.reach.is_outgoing(row)}
    only_paid = total(paid) > 2 * total(rows - paid)
    as_victim = any(one.typology.customer_role is Role.VICTIM for one in member.shown)
    return None if (only_paid or as_victim or member.complained) and not member.told else Role.SUBJECT


def _dealt(scheme: Scheme, reported: Collection[str]) -> Iterator[tuple[Member, Payment]]:
    for member in scheme.members:
        rows = sorted(member.reach.own(reported), key=lambda row: (row.occurred_at, row.id))
        yield from ((member, row) for row in rows if not row.reverses)


def _counterparties(scheme: Scheme, reported: Collection[str], position: int) -> Iterator[Involved]:
    dealings: dict[str, list[tuple[Member, Payment]]] = defaultdict(list)
    for member, row in _dealt(scheme, reported):
        if account := member.reach.counterparty(row):
            dealings[account].append((member, row))
    roles = {account: role for account, theirs in dealings.items() if (role := _far_role(theirs, scheme))}
    holders = holders_of(roles, position)
    outside = sorted(account for account in roles if not holders[account].customer)
    policy = scheme.members[0].reach.policy
    own = sorted(account for member in scheme.members for account in member.party.accounts)
    others = {one.id: one for one in OTHER_CLIENTS.one(position, accounts=outside, own=own).rows}
    for account in sorted(roles, key=lambda account: -total(row for _, row in dealings[account])):
        holder = holders[account]
        name = holder.name or dealings[account][0][1].party_name or ""
        is_bystander = (
            account in scheme.trades
            or _is_slight(dealings[account])
            or _serves_anyone(dealings[account], others.get(account, Clientele(account, 0, False)), policy)
        )
        if roles[account] is Role.VICTIM or not (is_bystander or _is_borrowed(name, account, dealings[account])):
            accounts = tuple(holder.accounts or [account])
            yield Involved(name=name, accounts=accounts, customer=holder.customer, role=roles[account])


def _far_role(dealings: Sequence[tuple[Member, Payment]], scheme: Scheme) -> Role | None:
    roles = {member.far_role(row) for member, row in dealings}
    paid_in = [row for member, row in dealings if not member.reach.is_outgoing(row)]
    if Role.VICTIM in roles:
        return Role.VICTIM
    # Where one link of a chain is fed by victims, those who pay into the other links may be victims too.
    has_victims = any(one.payer_role is Role.VICTIM for member in scheme.members for one in member.typologies)
    if has_victims and len(paid_in) == len(dealings):
        return None
    return Role.SUBJECT if Role.SUBJECT in roles or _is_at_an_end(dealings, scheme) else None


def _is_at_an_end(dealings: Sequence[tuple[Member, Payment]], scheme: Scheme) -> bool:
    """Each link may show no more than speed. Whoever keeps feeding the chain, or is fed by it, is part of it."""
    member, first = dealings[0]
    reach, links = member.reach, [one for one in scheme.members if one.role is Role.SUBJECT]
    if member not in links or len(dealings) < 2:
        return False
    is_a_firm, outgoing = is_firm(first.party_name, reach.policy), reach.is_outgoing(first)
    if is_a_firm and links[1:]:
        return True
    same_way = total(row for row in member.rows if reach.is_outgoing(row) == outgoing)
    is_large = total(row for _, row in dealings) >= LARGE * same_way and not reach.is_a_life_event(first)
    # A private person who keeps paying in may be a victim, and a deceived firm may pay twice.
    return is_large and bool(member.typologies) and (outgoing or (is_a_firm and len(dealings) > 2))


def _serves_anyone(dealings: Sequence[tuple[Member, Payment]], others: Clientele, policy: Policy) -> bool:
    """An exchange, a broker or a dentist is on the far side of many crimes, and a party to none."""
    rows = [row for _, row in dealings]
    name, reach = rows[0].party_name, dealings[0][0].reach
    # A private person whom several customers pay is more likely collecting from other victims.
    is_institution = is_firm(name, policy) or all(row.channel == "ach" for row in rows)
    established = is_institution and others.clients >= policy.explanations.established_payers
    by_a_subject = all(member.role is Role.SUBJECT and member.reach.is_outgoing(row) for member, row in dealings)
    is_a_bill = by_a_subject and len(rows) == 1 and _is_a_purchase(rows[0], reach)
    is_an_exchange = others.takes_crypto or is_an_intermediary(name)
    return established or is_a_bill or is_an_exchange or others.clients > policy.detection.hub_accounts


def _is_a_purchase(row: Payment, reach: Reach) -> bool:
    return reach.is_a_life_event(row) or (sells_luxuries(row.party_name) and not crosses_border(row))


def _is_slight(dealings: Sequence[tuple[Member, Payment]]) -> bool:
    """A friend or a relative who was sent a little in the same week."""
    member, first = dealings[0]
    outgoing = member.reach.is_outgoing(first)
    same_way = [row for row in member.rows if member.reach.is_outgoing(row) == outgoing]
    worth = member.reach.activity.worth
    theirs = worth(row for _, row in dealings)
    is_small = theirs < member.reach.policy.detection.notable_transfer or shares_surname(
        first.party_name, member.party.name
    )
    return is_small and first.channel != "wire" and theirs < SLIGHT * worth(same_way)


def _is_borrowed(name: str, account: str, dealings: Sequence[tuple[Member, Payment]]) -> bool:
    """Whether it is the name of the real supplier, whom the victim used to pay on another account."""
    member, first = dealings[0]
    earlier = (row for row in before(member.reach.rows, first.occurred_at) if row not in member.rows)
    return member.role is Role.VICTIM and any(
        row.party_name == name and member.reach.counterparty(row) not in (None, account) for row in earlier
    )


def _conductors(scheme: Scheme, reported: Collection[str]) -> Iterator[Involved]:
    """Someone else who took the cash out, or who kept paying it in.

    Whoever paid in once may have been deceived into it, and an employee who banks the takings is doing their job. The
    narrative still names them.
    """
    visits: dict[str, list[tuple[Member, Payment]]] = defaultdict(list)
    for member, row in _dealt(scheme, reported):
        if row.conductor and row.channel == "cash" and member.typologies:
            visits[row.conductor].append((member, row))
    names = dict(Customer.objects.filter(id__in=visits).order_by("version").values_list("id", "name"))
    for conductor, theirs in visits.items():
        name = names.get(conductor, conductor)
        for_others = [(member, row) for member, row in theirs if not is_among(name, [member.party.name])]
        took = any(member.reach.is_outgoing(row) for member, row in for_others)
        errands = [row for member, row in for_others if not _employs(member, name)]
        if name and (took or len(errands) > 1):
            yield Involved(name=name, customer=conductor if conductor in names else None, role=Role.SUBJECT)


def _employs(member: Member, name: str) -> bool:
    reach = member.reach
    return reach.business and is_among(name, {row.party_name for row in reach.standing if reach.is_outgoing(row)})


def _names_used(scheme: Scheme, reported: Collection[str]) -> Iterator[Involved]:
    """Those in whose names the money was claimed."""
    for member, row in _dealt(scheme, reported):
        role = next((one.beneficiary_role for one in member.typologies if one.beneficiary_role), None)
        if role and row.own_name and not member.reach.is_outgoing(row) and not is_same(row.own_name, member.party.name):
            yield Involved(name=row.own_name, role=role)


def _owners(members: Sequence[Involved], position: int) -> Iterator[Involved]:
    """A firm acts through whoever controls it. A lesser shareholder may know nothing."""
    firms = [one.customer for one in members if one.role is Role.SUBJECT and one.customer]
    for owner in CONTROLLING_OWNERS.one(position, firms=firms).rows:
        yield Involved(name=owner.name, customer=owner.customer, role=Role.SUBJECT)
