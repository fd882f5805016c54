"""Screening a case's customer and everyone around them, for the identity specialist."""

from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.screening.evidence import PARTIES, PAYMENTS
from agents.screening.hits import Found, Screened, find_hits, payment_parameters, status_parameters
from agents.screening.screener import Screener, figures_of
from agents.specialists.scorecard import Scorecard
from cases.watchlists.evidence import HITS, LISTS, editions
from sentry_site.presentation.wording import day, listed, plural


def subject_of(dossier: Dossier) -> Screened:
    """There is no bound on how far back: a payment to a listed party does not lapse."""
    transaction = dossier.transaction.id if dossier.transaction else None
    return Screened(dossier.profile.customer, dossier.accounts, as_of=dossier.until, transaction=transaction)


def gather(reader: Reader) -> None:
    if not editions(reader.dossiers[0].position):
        return
    reader.read(LISTS, lambda one: {"least_entries": 1})
    reader.read(PARTIES, lambda one: subject_of(one).parameters())
    found = {one: hits for one in reader.dossiers if (hits := _hits(one))}
    reader.read(HITS, lambda one: status_parameters(found[one]) if one in found else None)
    reader.read(PAYMENTS, lambda one: payment_parameters(subject_of(one), found[one]) if one in found else None)


def _hits(dossier: Dossier) -> list[Found]:
    screener = Screener(dossier.rows(LISTS), dossier.position, dossier.policy)
    return find_hits(subject_of(dossier), dossier.rows(PARTIES), screener)


def judge_hits(card: Scorecard) -> None:
    dossier = card.dossier
    if not (statuses := dossier.rows(HITS)):
        return
    for found, status in zip(_hits(dossier), statuses, strict=True):
        payments = found.paid_in(dossier.rows(PAYMENTS))
        text, cites = found.sentence(payments), (PAYMENTS, HITS, PARTIES) if payments else (HITS, PARTIES)
        if status.is_cleared and status.decided_at:
            card.clear("watchlist_cleared", f"{text} A reviewer cleared it on {day(status.decided_at)}.", cites)
        else:
            weight = figures_of(dossier.policy).weight
            card.concern("watchlist", weight, text, cites, [status, found.party, *payments], hard_stop=True)


def note_coverage(card: Scorecard) -> None:
    """Says what was screened, since no hit means little unless something was."""
    lists, parties = card.dossier.rows(LISTS), card.dossier.rows(PARTIES)
    names = {party.name for party in parties if party.source in ("record", "payment")}
    texts = {party.name for party in parties if party.source == "text"}
    if not lists:
        card.note("not_screened", "Names were not screened: no watchlist is loaded.")
    elif not (names or texts or card.dossier.rows(HITS)):
        text = "Only account ids were screened: the ledger has no names for this account or its counterparties."
        card.note("not_screened", text, [PARTIES])
    else:
        counts = [plural(len(some), noun) for some, noun in ((names, "name"), (texts, "description")) if some]
        text = f"Screened {listed(counts) or 'the account ids'} against {listed([one.id for one in lists])}"
        card.note("screened", text + ("." if card.dossier.rows(HITS) else ", with no match."), [PARTIES, LISTS])
