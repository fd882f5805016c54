"""The money and the identifiers around some accounts. Sums are made in SQL, of every row, however busy the account."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from agents.evidence.identity import IDENTIFIERS
from agents.evidence.network import ONWARD_TRAIL, SHARERS, SOURCE_TRAIL, Sharer
from agents.evidence.outcomes import NEARBY_FRAUD
from agents.policy.versions import active_policy
from cases.evidence.query import Query
from cases.ledger.rows import Role
from review.casework.case_file import CaseFile
from review.investigations.parties import holders_of
from sentry_site.presentation.graphs import Flow, Network, Node, Tie
from sentry_site.presentation.wording import plural

TRAILS = 5
MOST_FLOWS = 400

DRAWN = """
    SELECT * FROM (
        SELECT t.*, false AS pinned FROM (
            SELECT t.* FROM unnest(:around || :among) AS own (account), LATERAL (
                SELECT * FROM transactions_at(:position)
                WHERE from_account = own.account AND occurred_at BETWEEN :since AND :until
                  AND (own.account = ANY (:around) OR to_account = ANY (:among))
                UNION ALL
                SELECT * FROM transactions_at(:position)
                WHERE to_account = own.account AND occurred_at BETWEEN :since AND :until
                  AND own.account = ANY (:around) AND (from_account = ANY (:around)) IS NOT TRUE
                OFFSET 0
            ) t
        ) t
        WHERE (:cards OR channel IS DISTINCT FROM 'card') AND id NOT IN (SELECT unnest(:pinned))
        UNION ALL
        SELECT *, true FROM transactions_at(:position) WHERE id = ANY (:pinned)
    ) t WHERE status = 'completed'"""
SCOPE = (
    dict.fromkeys(["around", "among", "pinned"], "text[]")
    | dict.fromkeys(["since", "until"], "timestamptz")
    | {"cards": "boolean"}
)


class Dealing(NamedTuple):
    source: str | None
    target: str | None
    currency: str
    amount: Decimal
    transactions: int
    channels: list[str | None]
    source_countries: list[str]
    target_countries: list[str]
    last_at: datetime
    all_flows: int


DEALINGS = Query(
    "dealings",
    "The money between each pair of accounts, the cited and the largest first",
    f"""
    SELECT from_account, to_account, currency, sum(amount), count(*), array_agg(DISTINCT channel),
        array_remove(array_agg(DISTINCT from_country), NULL), array_remove(array_agg(DISTINCT to_country), NULL),
        max(occurred_at), count(*) OVER ()
    FROM ({DRAWN}) drawn
    GROUP BY 1, 2, 3 ORDER BY bool_or(pinned) DESC, 4 DESC, 1, 2, 3 LIMIT {MOST_FLOWS}
    """,
    SCOPE,
    Dealing,
)

NODE_ROWS = Query(
    "node_rows",
    "The drawn transactions of one account, or those with nobody on one side",
    f"""
    SELECT id FROM ({DRAWN}) drawn
    WHERE :account IN (from_account, to_account)
       OR (:nobody = 'in' AND from_account IS NULL) OR (:nobody = 'out' AND to_account IS NULL)
    ORDER BY id
    """,
    SCOPE | {"account": "text", "nobody": "text"},
    str,
)

TRAIL_STARTS = Query(
    "trail_starts",
    "The transfers one way that are most worth following",
    f"""
    SELECT id FROM ({DRAWN}) drawn
    WHERE channel IS DISTINCT FROM 'card' AND from_account IS NOT NULL AND to_account IS NOT NULL
      AND CASE WHEN :outgoing THEN from_account ELSE to_account END = ANY (:around)
    ORDER BY pinned DESC, amount DESC, id LIMIT {TRAILS}
    """,
    SCOPE | {"outgoing": "boolean"},
    str,
)


class Sharing(NamedTuple):
    """`sharer` uses an identifier that `account` uses."""

    account: str
    sharer: Sharer


@dataclass(frozen=True, kw_only=True)
class Neighbourhood:
    """In the period, every dealing of the accounts `around` and those `among` the others; at any time, the `pinned`."""

    position: int
    since: datetime
    until: datetime
    around: Sequence[str]
    among: Sequence[str] = ()
    pinned: Collection[str] = ()
    cards: bool = False
    sharings: list[Sharing] = field(default_factory=list)

    @property
    def scope(self) -> dict[str, Any]:
        among = sorted({*self.among} - {*self.around})
        sets = {"around": sorted({*self.around}), "among": among, "pinned": sorted(self.pinned)}
        return sets | {"since": self.since, "until": self.until, "cards": self.cards}

    @cached_property
    def dealings(self) -> list[Dealing]:
        return DEALINGS.one(self.position, **self.scope).rows

    @property
    def flows_left_out(self) -> int:
        return self.dealings[0].all_flows - len(self.dealings) if self.dealings else 0

    def rows_of(self, node: Node) -> list[str]:
        which = {"account": {"account": node.key}, "cash": {"nobody": node.key}}.get(node.kind)
        return NODE_ROWS.one(self.position, **self.scope, **which).rows if which else []

    def sharers_of(self, node: Node) -> list[Sharer]:
        found = (row for _, row in self.sharings if node in (("account", row.id), (row.kind, row.value)))
        return list({(row.id, row.kind, row.value): row for row in found}.values())

    def network(
        self, *, centre: Sequence[str], captions: Mapping[str, str], marked: Collection[str], named: bool
    ) -> Network:
        """The first of `centre` is drawn even with no dealings. `captions` say more than those made here."""
        flows = [Flow(one.source, one.target, one.amount, one.currency, one.transactions) for one in self.dealings]
        ties = {Tie(account, row.kind, row.value) for own, row in self.sharings for account in (own, row.id)}
        accounts = {account for flow in flows for account in flow[:2] if account} | {tie.account for tie in ties}
        risky = self._risky(accounts - {*centre})
        holders = holders_of({*centre[:1], *accounts}, self.position) if named else {}
        return Network(
            subjects=[account for account in centre if account in accounts or account == centre[0]],
            flows=flows,
            ties=sorted(ties),
            risky=risky,
            marked=marked,
            names={account: holder.name or account for account, holder in holders.items()},
            captions=self._captions() | dict(captions) | risky,
        )

    @cached_property
    def _by_account(self) -> dict[str, list[tuple[Dealing, list[str]]]]:
        """Each account's dealings, with the countries that they give it."""
        found = defaultdict(list)
        for one in self.dealings:
            for account, countries in ((one.source, one.source_countries), (one.target, one.target_countries)):
                if account:
                    found[account].append((one, countries))
        return found

    def _captions(self) -> dict[str, str]:
        """ "3 by wire · DE"."""
        captions = {}
        for account, found in self._by_account.items():
            count = sum(one.transactions for one, _ in found)
            [channel, *others] = {channel for one, _ in found for channel in one.channels}
            how = f"{count:,} by {channel}" if channel and not others else plural(count, "payment")
            captions[account] = " · ".join([how, *sorted({country for _, some in found for country in some})])
        return captions

    def _risky(self, accounts: set[str]) -> dict[str, str]:
        lists = active_policy().policy.country_lists
        risky = {
            account: f"Listed country: {country}"
            for account, found in self._by_account.items()
            for dealing, countries in found
            for country in countries
            if any(one.holds(country, dealing.last_at.date()) for one in lists)
        }
        known = NEARBY_FRAUD.one(self.position, accounts=sorted(accounts), as_of=self.until).rows
        risky |= {row.counterparty: "Party to a fraud" for row in known if row.counterparty}
        risky |= {row.account: "Known fraud" for row in known if row.role in (None, Role.SUBJECT)}
        return {account: why for account, why in risky.items() if account in accounts}


def sharings_of(
    holdings: Sequence[Sequence[str]], *, position: int, until: datetime, seen: Collection[tuple[str, str]] = ()
) -> list[Sharing]:
    """For each holder's accounts, who else uses their identifiers, or those `seen`. A hub links nobody."""
    hub = active_policy().policy.detection.hub_accounts
    own = IDENTIFIERS.run([{"accounts": accounts, "as_of": until} for accounts in holdings], position)
    asked = []
    for accounts, identifiers in zip(holdings, own, strict=True):
        pairs = sorted({*seen, *((row.kind, row.value) for row in identifiers.rows)})
        wanted = {"kinds": [kind for kind, _ in pairs], "values": [value for _, value in pairs]}
        asked.append(wanted | {"accounts": accounts, "hub": hub, "as_of": until})
    sharings = []
    for accounts, sharers in zip(holdings, SHARERS.run(asked, position), strict=True):
        users = Counter((row.kind, row.value) for row in sharers.rows)
        sharings += [Sharing(accounts[0], row) for row in sharers.rows if users[row.kind, row.value] <= hub]
    return sharings


def neighbourhood_of(file: CaseFile, *, days: int, cards: bool) -> Neighbourhood:
    """The transactions in the days up to the alert, those cited, where the largest led, and who shares identifiers."""
    alert, until, position = file.alert, file.as_of, file.position
    seen = [(kind, value) for kind, value in (("device", alert.device), ("ip", alert.ip)) if value]
    near = Neighbourhood(
        position=position,
        since=alert.raised_at - timedelta(days=days),
        until=until,
        around=file.accounts,
        pinned=file.cited_rows | {alert.transaction} if alert.transaction else file.cited_rows,
        cards=cards,
        sharings=sharings_of([file.accounts], position=position, until=until, seen=seen),
    )
    hub, followed = active_policy().policy.detection.hub_accounts, set(near.pinned)
    starts = TRAIL_STARTS.run([near.scope | {"outgoing": outgoing} for outgoing in (True, False)], position)
    for trail, start in zip((ONWARD_TRAIL, SOURCE_TRAIL), starts, strict=True):
        found = trail.one(position, transactions=start.rows, accounts=file.accounts, hub=hub, as_of=until)
        followed.update(row.id for row in found.rows)
    return replace(near, pinned=followed)
