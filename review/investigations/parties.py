"""Who is behind an account, on today's ledger."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from agents.policy.versions import active_policy
from cases.evidence.query import Query
from review.investigations.events import Party, party_key

PAYERS_READ = 2_000


class Holder(NamedTuple):
    id: str
    customer: str | None
    name: str | None
    accounts: list[str]
    known: bool


HOLDERS = Query(
    "holders",
    "Who holds each account, and what else they hold",
    """
    SELECT asked.id, account.customer,
        coalesce(customer.name, account.holder, paid.to_name, paying.from_name) AS name,
        ARRAY(SELECT id FROM accounts_at(:position) WHERE customer = account.customer ORDER BY id) AS accounts,
        coalesce(account.id, paid.id, paying.id) IS NOT NULL AS known
    FROM unnest(:accounts) AS asked (id)
    LEFT JOIN LATERAL (SELECT * FROM accounts_at(:position) WHERE id = asked.id LIMIT 1) account ON true
    LEFT JOIN LATERAL (SELECT * FROM customers_at(:position) WHERE id = account.customer LIMIT 1) customer ON true
    LEFT JOIN LATERAL (
        SELECT * FROM transactions_at(:position) WHERE to_account = asked.id ORDER BY occurred_at DESC LIMIT 1
    ) paid ON true
    LEFT JOIN LATERAL (
        SELECT * FROM transactions_at(:position) WHERE from_account = asked.id ORDER BY occurred_at DESC LIMIT 1
    ) paying ON true
    ORDER BY 1
    """,
    {"accounts": "text[]"},
    Holder,
)

HUBS = Query(
    "hubs",
    "Of these accounts, those that deal with too many others to link any of them",
    f"""
    SELECT asked.id FROM unnest(:accounts) AS asked (id)
    WHERE :hub < (
        SELECT count(DISTINCT other) FROM (
            (SELECT from_account AS other FROM transactions_at(:position) WHERE to_account = asked.id
             ORDER BY occurred_at DESC LIMIT {PAYERS_READ})
            UNION ALL
            (SELECT to_account FROM transactions_at(:position) WHERE from_account = asked.id
             ORDER BY occurred_at DESC LIMIT {PAYERS_READ})
        ) dealings
    )
    ORDER BY 1
    """,
    {"accounts": "text[]", "hub": "int"},
    str,
)


def holders_of(accounts: Collection[str], position: int) -> dict[str, Holder]:
    return {holder.id: holder for holder in HOLDERS.one(position, accounts=sorted(accounts)).rows}


def party_of(holder: Holder) -> Party:
    return Party(
        key=party_key(holder.customer, holder.id),
        name=holder.name or holder.customer or holder.id,
        customer=holder.customer,
        accounts=holder.accounts or [holder.id],
    )


def named(name: str) -> Party:
    return Party(key=f"name {name.casefold()}", name=name)


def parties_of(accounts: Collection[str], position: int) -> dict[str, Party]:
    """For each account, its party, who as yet has no role."""
    return {account: party_of(holder) for account, holder in holders_of(accounts, position).items()}


def by_account(parties: Iterable[Party]) -> Mapping[str | None, Party]:
    return {account: party for party in parties for account in party.accounts}


def hubs_among(accounts: Collection[str], position: int) -> set[str]:
    hub = active_policy().policy.detection.hub_accounts
    return set(HUBS.one(position, accounts=sorted(accounts), hub=hub).rows)
