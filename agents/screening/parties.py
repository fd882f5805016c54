"""Screening a customer and their counterparties against the watchlists, for the identity specialist."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import NamedTuple

from agents.evidence.activity import HISTORY_DAYS
from agents.panel.dossier import Dossier, Parameters, Reader
from agents.specialists.scorecard import Scorecard
from cases.evidence.query import Query
from cases.watchlists.evidence import CLEARANCE, ENTRY, LISTS, Edition, Hit, editions
from cases.watchlists.index import Match, search
from sentry_site.presentation.wording import day, listed, plural

MOST_NAMES = 5_000
MOST_HITS = 10
HIT_WEIGHT = 0.8
ROLES = {"customer": "The customer", "counterparty": "The counterparty", "description": "The description"}


class Party(NamedTuple):
    id: str
    role: str
    name: str
    last_dealing: datetime | None


class Found(NamedTuple):
    hit: Hit
    party: Party
    match: Match


# A statement often names the other party only in the description, and some exports use names for accounts.
PARTIES = Query(
    "screened_names",
    "The names of the customer and of everyone that they dealt with",
    f"""
    WITH dealing AS (
        SELECT CASE WHEN from_account = ANY (:accounts) THEN to_account ELSE from_account END AS other,
            CASE WHEN from_account = ANY (:accounts) THEN from_account ELSE to_account END AS own, memo, occurred_at
        FROM transactions_at(:position)
        WHERE (from_account = ANY (:accounts) OR to_account = ANY (:accounts) OR id = :transaction)
          AND occurred_at <= :as_of AND (occurred_at >= :as_of - :days * interval '1 day' OR id = :transaction)
    ), party AS (
        SELECT own.id, 'customer' AS role, NULL::timestamptz AS last_dealing FROM unnest(:accounts) AS own (id)
        UNION ALL
        SELECT other, 'counterparty', max(occurred_at) FROM dealing WHERE other <> ALL (:accounts) GROUP BY other
    ), named AS (
        SELECT party.id AS account, coalesce(account.customer, party.id) AS id, role, known.name, last_dealing
        FROM party
        LEFT JOIN LATERAL (SELECT * FROM accounts_at(:position) WHERE id = party.id LIMIT 1) account ON true
        LEFT JOIN LATERAL (SELECT * FROM customers_at(:position) WHERE id = account.customer LIMIT 1) customer ON true,
        LATERAL (VALUES (customer.name), (coalesce(account.holder, substring(party.id, '^\\D+ \\D+$')))) known (name)
        WHERE known.name IS NOT NULL
    )
    SELECT id, role, name, max(last_dealing) AS last_dealing FROM named GROUP BY id, role, name
    UNION ALL
    SELECT own, 'description', memo, max(occurred_at) FROM dealing
    WHERE memo IS NOT NULL AND coalesce(other, '') NOT IN (SELECT account FROM named) GROUP BY own, memo
    ORDER BY last_dealing DESC NULLS FIRST, id, role, name LIMIT {MOST_NAMES}
    """,
    {"accounts": "text[]", "transaction": "text", "days": "int", "as_of": "timestamptz"},
    Party,
)


def find_hits(parties: Iterable[Party], lists: list[Edition], position: int) -> list[Found]:
    found: dict[Hit, Found] = {}
    for party in parties:
        in_text = party.role == "description"
        for match in search(party.name, lists, position, in_text=in_text):
            # Descriptions differ from payment to payment, so it is the name within them that is cleared.
            hit = Hit(party.id, match.listed_as if in_text else party.name, match.entry.id, match.entry.version)
            found.setdefault(hit, Found(hit, party, match))
    return list(found.values())


def gather(reader: Reader) -> None:
    position = reader.dossiers[0].position
    if not editions(position):
        return
    reader.read(LISTS, lambda one: {"least_entries": 1})
    reader.read(
        PARTIES,
        lambda one: {
            "accounts": one.accounts,
            "transaction": one.transaction and one.transaction.id,
            "days": _days(one),
        },
    )
    hits = {one: _hits_to_show(one) for one in reader.dossiers}

    def of_hit(number: int, one: Dossier) -> Parameters | None:
        return hits[one][number].hit._asdict() if number < len(hits[one]) else None

    for number in range(max(map(len, hits.values()))):
        reader.read(CLEARANCE, partial(of_hit, number), name=f"{CLEARANCE.name} {number}")
        reader.read(ENTRY, partial(of_hit, number), name=f"{ENTRY.name} {number}")


def _days(dossier: Dossier) -> int:
    """A second look reaches as far back as the first did."""
    return HISTORY_DAYS + (dossier.until - dossier.raised_at).days + (dossier.until > dossier.raised_at)


def _hits_to_show(dossier: Dossier) -> list[Found]:
    """Where there are too many, those that nobody has cleared come first, so that cleared ones never hide one."""
    found = find_hits(dossier.rows(PARTIES), dossier.rows(LISTS), dossier.position)
    if len(found) > MOST_HITS:
        clearances = CLEARANCE.run([one.hit._asdict() for one in found], dossier.position)
        cleared = {one.hit for one, clearance in zip(found, clearances, strict=True) if clearance.rows}
        found.sort(key=lambda one: one.hit in cleared)
    return found[:MOST_HITS]


def judge_hits(card: Scorecard) -> None:
    dossier = card.dossier
    for number, (_, party, match) in enumerate(_hits_to_show(dossier)):
        entry, clearance = match.entry, f"{CLEARANCE.name} {number}"
        alias = "" if match.listed_as == entry.name else f", an alias of {entry.name}"
        text = (
            f"{ROLES[party.role]} “{party.name[:120]}” matches “{match.listed_as}”{alias} "
            f"({', '.join(filter(None, [entry.id, entry.program]))}): {match.why}."
        )
        cites = [f"{ENTRY.name} {number}", PARTIES.name, clearance]
        if cleared := dossier.evidence[clearance].rows:
            card.clear("watchlist_cleared", f"{text} A reviewer cleared it on {day(cleared[0].decided_at)}.", cites)
        else:
            card.concern("watchlist", HIT_WEIGHT, text, cites, [entry, party], hard_stop=True)


def note_coverage(card: Scorecard) -> None:
    """Says what was screened, since no hit means little unless something was."""
    lists, parties = card.dossier.rows(LISTS), card.dossier.rows(PARTIES)
    if not lists:
        card.note("not_screened", "Names were not screened: no watchlist is loaded.")
    elif not parties:
        text = "Names were not screened: the ledger has none for this account or its counterparties."
        card.note("not_screened", text, [PARTIES])
    else:
        texts = sum(party.role == "description" for party in parties)
        counts = [plural(n, noun) for n, noun in ((len(parties) - texts, "name"), (texts, "description")) if n]
        text = f"Screened {listed(counts)} against {listed([one.id for one in lists])}"
        text += ", the most recent of more" if len(parties) == MOST_NAMES else ""
        text += "." if {"watchlist", "watchlist_cleared"} & card.signals.keys() else ", with no match."
        card.note("screened", text, [PARTIES, LISTS])
