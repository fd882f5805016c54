"""Who is in a scheme, and as what. A person's word outranks the catalogue's proposal."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from agents.detectors.names import is_among
from agents.evidence.activity import Payment
from cases.ledger.rows import Role
from cases.models import Customer
from review.investigations.parties import holders_of, hubs_among
from sar.drafting.members import Member
from sar.drafting.scheme import Scheme
from sar.reports.content import Involved, Matter


def parties_in(scheme: Scheme, reported: Collection[str], matter: Matter, position: int) -> list[Involved]:
    """The members, and then the others by the size of their part. Whoever has no role is left out of those."""
    members = [replace(one.party, role=one.role or _role_by_place(one, scheme, reported)) for one in scheme.members]
    confirmed = [one for one in matter.parties if one.confirmed]
    proposed = [*_counterparties(scheme, reported, position), *_conductors(scheme, reported)]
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
    # Where money only left, and nothing shows why, the holder is as likely to have lost it as to have hidden it.
    rows = member.reach.own(reported)
    only_paid = bool(rows) and all(member.reach.is_outgoing(row) for row in rows)
    as_victim = any(one.typology.customer_role is Role.VICTIM for one in member.shown)
    return None if (only_paid or as_victim) and not member.told else Role.SUBJECT


def _dealt(scheme: Scheme, reported: Collection[str]) -> Iterator[tuple[Member, Payment]]:
    for member in scheme.members:
        rows = sorted(member.reach.own(reported), key=lambda row: (row.occurred_at, row.id))
        yield from ((member, row) for row in rows if not row.reverses)


def _counterparties(scheme: Scheme, reported: Collection[str], position: int) -> Iterator[Involved]:
    roles: dict[str, set[Role | None]] = defaultdict(set)
    sums: Counter[str] = Counter()
    names: dict[str, str] = {}
    exchanges, payers, payees = set[str](), set[str](), set[str]()
    for member, row in _dealt(scheme, reported):
        if account := member.reach.counterparty(row):
            # Cryptocurrency is bought from an exchange, which is no party to what is done with it.
            exchanges.update([account] if row.channel == "crypto" else [])
            roles[account].add(member.far_role(row))
            (payees if member.reach.is_outgoing(row) else payers).add(account)
            sums[account] += int(row.amount)
            names.setdefault(account, row.party_name or "")
    # Where one link of a chain is fed by victims, those who pay into the other links may be victims too.
    if any(one.payer_role is Role.VICTIM for member in scheme.members for one in member.typologies):
        for account in payers - payees:
            roles[account].discard(Role.SUBJECT)
    accounts = [account for account, _ in sums.most_common() if roles[account] - {None}]
    holders = holders_of(accounts, position)
    # An exchange or a broker is on the far side of many crimes, and a party to none.
    hubs = hubs_among([one for one in accounts if not holders[one].customer], position) | scheme.trades | exchanges
    for account in accounts:
        holder, role = holders[account], Role.VICTIM if Role.VICTIM in roles[account] else Role.SUBJECT
        if role is Role.VICTIM or account not in hubs:
            name = (holder.name if holder.customer else names[account]) or ""
            yield Involved(name=name, accounts=tuple(holder.accounts or [account]), customer=holder.customer, role=role)


def _conductors(scheme: Scheme, reported: Collection[str]) -> Iterator[Involved]:
    """Someone else who stood at the counter with the cash."""
    rows = [(member, row) for member, row in _dealt(scheme, reported) if row.conductor and row.channel == "cash"]
    customers = Customer.objects.filter(id__in={row.conductor for _, row in rows}).order_by("version")
    names = dict(customers.values_list("id", "name"))
    for member, row in rows:
        name = names.get(row.conductor or "", row.conductor)
        if member.typologies and name and not is_among(name, [member.party.name]):
            yield Involved(name=name, customer=row.conductor if row.conductor in names else None, role=Role.SUBJECT)
