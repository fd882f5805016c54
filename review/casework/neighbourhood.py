"""The accounts and identifiers around a case, from the queries that the network specialist uses."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from agents.evidence.activity import Movement
from agents.evidence.network import ONWARD_TRAIL, SHARERS, SOURCE_TRAIL, Sharer
from agents.evidence.outcomes import NEARBY_FRAUD
from agents.panel.dossier import Dossier, Reader
from agents.policy.versions import active_policy
from cases.lifecycle.findings import Specialist
from review.casework.activity import NAMES
from review.casework.case_file import CaseFile
from sentry_site.presentation.graphs import Flow, Network, Node, Tie, ends
from sentry_site.presentation.wording import plural

TRAILS = 5


@dataclass(frozen=True)
class Neighbourhood:
    dossier: Dossier
    movements: list[Movement]
    sharers: list[Sharer]

    def movements_of(self, node: Node) -> list[Movement]:
        return self._by_node.get(node, [])

    @cached_property
    def _by_node(self) -> dict[Node, list[Movement]]:
        rows = defaultdict(list)
        for row in self.movements:
            for node in set(ends(row.from_account, row.to_account)):
                rows[node].append(row)
        return rows

    def sharers_of(self, node: Node) -> list[Sharer]:
        return [row for row in self.sharers if node in (("account", row.id), (row.kind, row.value))]

    def network(self, *, named: bool) -> Network:
        own, subject = self.dossier.accounts, self.dossier.alert.account
        flows = [Flow(row.from_account, row.to_account, row.amount, row.currency) for row in self.movements]
        ties = {Tie(account, row.kind, row.value) for row in self.sharers for account in (subject, row.id)}
        accounts = {account for flow in flows for account in flow[:2] if account} | {tie.account for tie in ties}
        risky = self._risky(accounts - {*own})
        captions = {account: _dealings(self.movements_of(Node("account", account)), account) for account in accounts}
        alerted = self.dossier.transaction
        marked = [*filter(None, (alerted.from_account, alerted.to_account))] if alerted else []
        captions |= dict.fromkeys(marked, "In the alert")
        holders = NAMES.one(self.dossier.position, accounts=[subject, *accounts]).rows if named else []
        names = {holder.id: holder.name or holder.id for holder in holders}
        captions |= risky | dict.fromkeys(own, "Same customer") | {subject: "Subject"}
        subjects = [account for account in own if account in accounts or account == subject]
        return Network(
            subjects=subjects,
            flows=flows,
            ties=sorted(ties),
            risky=risky,
            marked=marked,
            names=names,
            captions=captions,
        )

    def _risky(self, accounts: set[str]) -> dict[str, str]:
        risky, lists = {}, self.dossier.policy.country_lists
        for row in self.movements:
            for account, country in ((row.from_account, row.from_country), (row.to_account, row.to_country)):
                if account and any(one.holds(country, row.occurred_at.date()) for one in lists):
                    risky[account] = f"Listed country: {country}"
        known = NEARBY_FRAUD.one(self.dossier.position, accounts=sorted(accounts), as_of=self.dossier.until).rows
        risky |= {row.counterparty: "Party to a fraud" for row in known if row.counterparty}
        risky |= {row.account: "Known fraud" for row in known}
        return {account: why for account, why in risky.items() if account in accounts}


def _dealings(rows: list[Movement], account: str) -> str:
    """ "3 by wire · DE"."""
    if not rows:
        return ""
    channels = {row.channel for row in rows}
    how = (
        f"{len(rows)} by {rows[0].channel}" if len(channels) == 1 and rows[0].channel else plural(len(rows), "payment")
    )
    country = rows[-1].from_country if rows[-1].from_account == account else rows[-1].to_country
    return f"{how} · {country}" if country else how


def neighbourhood_of(file: CaseFile, *, days: int, cards: bool) -> Neighbourhood:
    """The completed transactions in the days up to the alert, where the largest led, and who shares identifiers."""
    dossier = Dossier(file.alert, file.alert.raised_at, file.position, active_policy().policy)
    reader, hub = Reader(Specialist.NETWORK, [dossier]), dossier.policy.detection.hub_accounts
    reader.read_subject()
    reader.read_activity()
    reader.read_sharers()
    since, pointed_at = dossier.raised_at - timedelta(days=days), file.cited_rows | {file.case.transaction}
    movements = {
        row.id: row
        for row in dossier.activity.rows
        if row.status == "completed"
        and (row.id in pointed_at or (row.occurred_at >= since and (cards or row.channel != "card")))
    }
    transfers = [row for row in movements.values() if row.channel != "card" and row.from_account and row.to_account]
    transfers.sort(key=lambda row: (row.id not in pointed_at, -row.amount))
    for trail, outgoing in ((ONWARD_TRAIL, True), (SOURCE_TRAIL, False)):
        starts = [row.id for row in transfers if (row.from_account in dossier.accounts) == outgoing][:TRAILS]
        found = trail.one(file.position, transactions=starts, accounts=dossier.accounts, hub=hub, as_of=dossier.until)
        movements |= {row.id: row for row in found.rows}
    users = Counter((row.kind, row.value) for row in dossier.rows(SHARERS))
    sharers = [row for row in dossier.rows(SHARERS) if users[row.kind, row.value] <= hub]
    return Neighbourhood(dossier, list(movements.values()), sharers)
