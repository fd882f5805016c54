"""Reading evidence into dossiers: for many alerts at once, and each piece only once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agents.evidence.activity import ALERT_TRANSACTION, BUSY_BASELINE, BUSY_PERIOD, HISTORY, LAST_ACTIVITY, RATES
from agents.evidence.identity import IDENTIFIERS, PROFILE, RELATIONS
from agents.evidence.network import COUNTERPARTY, SHARERS
from agents.evidence.outcomes import LOSSES
from agents.panel.dossier import Dossier
from cases.evidence.query import Query
from cases.lifecycle.findings import Specialist

Parameters = Mapping[str, Any]


# Addresses on the internet are many, and tie nobody to a ring by themselves.
IP_ADDRESSES_FOLLOWED = 20


@dataclass(frozen=True)
class Reader:
    """One specialist's access to the evidence layer, for a batch of dossiers at one ledger position."""

    specialist: Specialist
    dossiers: Sequence[Dossier]

    def read(self, query: Query[Any], parameters: Callable[[Dossier], Parameters | None], *, name: str = "") -> None:
        """Runs the query, as of each alert, for every dossier that lacks it and gives it parameters."""
        name = name or query.name
        wanted = [(one, given) for one in self.dossiers if name not in one.evidence and (given := parameters(one))]
        if wanted:
            subjects = [{"as_of": one.until, **given} for one, given in wanted]
            for (one, _), evidence in zip(wanted, query.run(subjects, self.dossiers[0].position), strict=True):
                one.evidence[name] = evidence
        for one in self.dossiers:
            if name in one.evidence and self.specialist not in (readers := one.read_by.setdefault(name, [])):
                readers.append(self.specialist)

    def read_subject(self) -> None:
        self.read(PROFILE, _profile_to_read)
        self.read(ALERT_TRANSACTION, _transaction_to_read)
        for one in self.dossiers:
            one.reach(one.transaction.occurred_at if one.transaction else None)
        self.read(LAST_ACTIVITY, lambda one: None if one.transaction else {"accounts": one.accounts})

    def read_activity(self) -> None:
        self.read(HISTORY, lambda one: {"accounts": one.accounts, "since": one.horizon, "as_of": one.review_end})
        self.read(BUSY_PERIOD, _busy_period)
        self.read(BUSY_BASELINE, _busy_baseline)
        self.read(LOSSES, lambda one: {"accounts": one.accounts} if one.profile.was_victim else None)
        self.read_rates()

    def read_rates(self) -> None:
        self.read(RATES, lambda one: one.once(_currencies_to_scale))

    def read_counterparty(self, wanted: Callable[[Dossier], object] | None = None) -> None:
        """By default for transfers alone, since every merchant has many payers."""
        wanted = wanted or (lambda one: one.transaction and one.transaction.channel != "card")
        self.read(COUNTERPARTY, lambda one: {"account": one.other_party} if one.other_party and wanted(one) else None)

    def read_relations(self) -> None:
        self.read(RELATIONS, lambda one: {"customer": one.profile.customer} if one.profile.customer else None)

    def read_identifiers(self) -> None:
        self.read(IDENTIFIERS, lambda one: {"accounts": one.accounts} if one.profile.has_identifiers else None)

    def read_sharers(self) -> None:
        self.read_identifiers()
        self.read(SHARERS, _identifiers_to_follow)


def _profile_to_read(dossier: Dossier) -> Parameters:
    return {"account": dossier.alert.account} | ({"known_by": dossier.until} if dossier.is_replay else {})


def _transaction_to_read(dossier: Dossier) -> Parameters | None:
    named = dossier.alert.transaction
    return {"transaction": named, "accounts": dossier.accounts} if named else None


def _busy_period(dossier: Dossier) -> Parameters | None:
    if not dossier.is_busy:
        return None
    period = {"since": dossier.question_start, "as_of": dossier.review_end}
    return {"accounts": dossier.accounts, "most": dossier.policy.detection.most_rows + 1, **period}


def _busy_baseline(dossier: Dossier) -> Parameters | None:
    if not dossier.is_busy:
        return None
    return {"accounts": dossier.accounts, "since": dossier.horizon, "before": dossier.question_start}


def _currencies_to_scale(dossier: Dossier) -> Parameters | None:
    unknown = {row.currency for row in dossier.history} - dossier.policy.detection.dollars_in_a_unit.keys()
    return {"currencies": sorted(unknown)} if unknown else None


def _identifiers_to_follow(dossier: Dossier) -> Parameters | None:
    known = [(row.kind, row.value) for row in dossier.rows(IDENTIFIERS)]
    seen = [("device", dossier.alert.device), ("ip", dossier.alert.ip), *(pair for pair in known if pair[0] != "ip")]
    seen += [pair for pair in known if pair[0] == "ip"][:IP_ADDRESSES_FOLLOWED]
    if not (followed := [pair for pair in dict.fromkeys(seen) if pair[1]]):
        return None
    kinds, values = zip(*followed, strict=True)
    return {
        "kinds": kinds,
        "values": values,
        "accounts": dossier.accounts,
        "hub": dossier.policy.detection.hub_accounts,
    }
