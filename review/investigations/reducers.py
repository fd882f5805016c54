"""How an investigation's events change its row."""

from typing import Any

from cases.log.payloads import Recorded
from cases.log.projections import projects, reduces
from review.investigations import events
from review.models import Investigation, Stage


@projects(Investigation, events.Opened)
def open_investigation(row: Investigation | None, event: Recorded[events.Opened]) -> Investigation:
    opened = event.payload
    return Investigation(
        id=event.stream, title=opened.title, owner=opened.owner, opened_at=event.at, revision=event.sequence
    )


@reduces(Investigation, events.Renamed)
def rename(row: Investigation, event: Recorded[events.Renamed]) -> None:
    row.title = event.payload.title


@reduces(Investigation, events.Assigned)
def assign(row: Investigation, event: Recorded[events.Assigned]) -> None:
    row.owner = event.payload.owner


@reduces(Investigation, events.Gathered)
def gather(row: Investigation, event: Recorded[events.Gathered]) -> None:
    added = event.payload
    row.set_parties([*row.parties, *added.parties])
    row.transactions = [*row.transactions, *added.transactions]
    row.absorbed = [*row.absorbed, *added.absorbed]
    row.typology, row.revision = row.typology or added.typology, event.sequence


@reduces(Investigation, events.Removed)
def remove(row: Investigation, event: Recorded[events.Removed]) -> None:
    keys, transactions = {party.key for party in event.payload.parties}, set(event.payload.transactions)
    row.set_parties(party for party in row.parties if party.key not in keys)
    row.transactions = [one for one in row.transactions if one not in transactions]
    row.revision = event.sequence


@reduces(Investigation, events.RolesConfirmed)
def confirm_roles(row: Investigation, event: Recorded[events.RolesConfirmed]) -> None:
    row.set_parties([*row.parties, *event.payload.parties])
    row.revision = event.sequence


@reduces(Investigation, events.Merged)
def merge(row: Investigation, event: Recorded[events.Merged]) -> None:
    row.set_parties([])
    row.transactions, row.merged_into = [], event.payload.into
    _move(row, Stage.MERGED, event)


@reduces(Investigation, events.Proposed)
def propose(row: Investigation, event: Recorded[events.Proposed]) -> None:
    _judge(row, event.payload)
    _move(row, Stage.PROPOSED, event)


@reduces(Investigation, events.Decided)
def close(row: Investigation, event: Recorded[events.Decided]) -> None:
    _judge(row, event.payload)
    _move(row, Stage.CLOSED, event)


@reduces(Investigation, events.Returned)
def send_back(row: Investigation, event: Recorded[events.Returned]) -> None:
    row.owner = event.payload.proposer
    reopen(row, event)


@reduces(Investigation, events.Reopened)
def reopen(row: Investigation, event: Recorded[Any]) -> None:
    row.action, row.reason = None, ""
    _move(row, Stage.OPEN, event)


def _judge(row: Investigation, judgement: events.Judgement) -> None:
    row.action, row.reason, row.typology = judgement.action, judgement.reason, judgement.typology


def _move(row: Investigation, stage: Stage, event: Recorded[Any]) -> None:
    row.stage, row.revision = stage, event.sequence
    row.closed_at = event.at if stage in (Stage.CLOSED, Stage.MERGED) else None
