"""Whether a report still agrees with today's record: the ledger, the watchlists, other reports and its own rows."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from operator import attrgetter

from msgspec.structs import replace

from cases.evidence.query import Query
from cases.ledger.loading import current_position
from cases.ledger.rows import Role
from cases.log.reading import of_kind
from review.investigations.selectors import investigation_of
from sar.checker import Verdict
from sar.filing.fincen.rules import Problem
from sar.models import Status
from sar.models.report import SENT
from sar.reports import events
from sar.reports.amounts import any_revised, reported_rows, start_of
from sar.reports.checking import check_narrative, checker_for
from sar.reports.document import Document
from sar.reports.particulars import with_todays_particulars
from sar.reports.record import read_report
from sar.reports.screening import FLAGS, screened_today
from sar.reports.series import Series, earlier_reports, reports_on
from sentry_site.presentation.wording import listed, plural

# The field of a problem that bringing the report up to date mends.
OUT_OF_DATE = "record"
FACTS = attrgetter("id", "occurred_at", "from_account", "to_account", "amount", "currency", "channel", "status")
QUOTED = 60
LISTED_IDS = 5

DEALINGS = Query(
    "dealings_with_parties",
    "The period's transactions between the accounts and these parties, and the returns of the reported ones",
    """
    SELECT id FROM transactions_at(:position)
    WHERE (from_account = ANY (:accounts) OR to_account = ANY (:accounts))
      AND (from_account = ANY (:parties) OR to_account = ANY (:parties) OR reverses = ANY (:reported))
      AND occurred_at >= :since AND occurred_at < :before
    ORDER BY id
    """,
    {"accounts": "text[]", "parties": "text[]", "reported": "text[]", "since": "timestamptz", "before": "timestamptz"},
    str,
)


def disagreements(document: Document, *, quick: bool) -> Iterator[Problem]:
    """`quick` leaves out screening and checking the sentences again, which are the slow parts."""
    record = document.record
    yield from _reported_twice(document)
    yield from _untold_picks(document)
    yield from _accused_victims(document)
    if document.continues and not document.rows:
        advice = "Add those that continue the activity, or decide not to file."
        yield Problem("transactions", f"A continuing report needs at least one transaction. {advice}")
    if earlier_reports(document.report.accounts) != (record.scope.earlier_reports or ()):
        yield Problem(OUT_OF_DATE, "The reports filed on these accounts have changed since this draft was made.")
    position = current_position()
    if not quick:
        yield from _screened_differently(document, position)
    if position == record.scope.position:
        return
    ids = record.transactions
    if any_revised(ids) and [*map(FACTS, reported_rows(ids, position).rows)] != [*map(FACTS, document.rows)]:
        yield Problem(OUT_OF_DATE, "The ledger has been corrected since this draft was made.")
    elif not quick and (count := _sentences_undone(document, position)):
        yield Problem(OUT_OF_DATE, f"Today's ledger no longer bears out {plural(count, 'sentence')}.")
    if not quick:
        yield from _arrived_late(document, position)
    for old, new in zip(document.filing.subjects, with_todays_particulars(record, position).subjects, strict=True):
        if old != new:
            yield Problem(OUT_OF_DATE, f"The record of {old.name} has changed since this draft was made.")


def _arrived_late(document: Document, position: int) -> Iterator[Problem]:
    """A further payment to a subject contradicts no sentence on the earlier ones, and the report still lacks it."""
    record, own = document.record, document.report.accounts
    assert record.scope.period
    first, last = record.scope.period
    transfers = [row for row in document.rows if row.channel != "card"]
    parties = {account for row in transfers for account in (row.from_account, row.to_account)}
    dealings = DEALINGS.one(
        position,
        accounts=list(own),
        parties=sorted(filter(None, parties.difference(own))),
        reported=list(record.transactions),
        since=start_of(first),
        before=start_of(last + timedelta(1)),
    )
    if late := sorted(set(dealings.rows).difference(record.reviewed_ids)):
        what = f"{plural(len(late), 'transaction')} with this report's parties: {_some(late)}"
        yield Problem(OUT_OF_DATE, f"The ledger has gained {what}. Once up to date, add any that belong.")


def _some(names: Sequence[str]) -> str:
    return listed(names[:LISTED_IDS]) + (" and others" if len(names) > LISTED_IDS else "")


def _screened_differently(document: Document, position: int) -> Iterator[Problem]:
    record = document.record
    then = {(one.name, one.entry) for one in record.scope.watchlist_matches or ()}
    today = screened_today(record, position)
    now = {(one.name, one.entry) for one in today.watchlist_matches or ()}
    if today.facts.get(FLAGS) != record.scope.facts.get(FLAGS):
        yield Problem(OUT_OF_DATE, "The sanctions flags on the customer's file have changed since this draft was made.")
    changes = {
        "Today's watchlists match {}, and this draft does not say so.": now - then,
        "The watchlist match on {} no longer stands.": then - now,
    }
    for message, changed in changes.items():
        if names := sorted({f"“{name[:QUOTED]}”" for name, _ in changed}):
            yield Problem(OUT_OF_DATE, message.format(_some(names)))


def _sentences_undone(document: Document, position: int) -> int:
    record = document.record
    checker = checker_for(replace(record.scope, position=position), document.filing.codes)
    passages = check_narrative([passage.as_paragraph() for passage in record.narrative.passages], checker)
    today = (sentence for passage in passages for sentence in passage.sentences)
    return sum(
        now.check.verdict not in (then.check.verdict, Verdict.VERIFIED)
        for then, now in zip(record.narrative.sentences.values(), today, strict=True)
    )


def _reported_twice(document: Document) -> Iterator[Problem]:
    """Only an amendment repeats transactions, and only those of the report that it replaces."""
    own, ids = document.series.original(document.report), set(document.record.transactions)
    for other in reports_on(document.report.accounts, (Status.APPROVED, *SENT)):
        series = Series(other.case)
        replaced = other.status in SENT and other != series.filed_versions(other)[-1]
        if replaced or series.original(other) == own:
            continue
        if shared := ids.intersection(read_report(other.id).transactions):
            yield Problem(
                "transactions",
                f"{other} ({other.get_status_display().lower()}) already covers {len(shared):,} of these transactions. "
                "Take them out, or amend that report and do not file this one.",
            )


def _accused_victims(document: Document) -> Iterator[Problem]:
    investigation = investigation_of(document.report.case)
    found = [one for one in investigation.parties if one.confirmed and one.role is Role.VICTIM] if investigation else []
    for place, subject in enumerate(document.filing.subjects):
        field = f"subject-{place}-last_name"
        if any(subject.is_known_as(one.name, one.accounts) for one in found):
            yield Problem(
                field, f"{investigation} found {subject.name} to be a victim, and a victim is never a subject."
            )
        elif any(map(subject.is_known_as, document.filing.victims)):
            yield Problem(field, f"{subject.name} is listed among the victims, and a victim is never a subject.")


def _untold_picks(document: Document) -> Iterator[Problem]:
    """The narrative and the amount must rest on the same transactions, also after an officer has picked others."""
    record = document.record
    drafted, reported = set(record.get(events.Classified).transactions), set(record.transactions)
    picked_at = {
        row: pick.sequence for pick in of_kind(events.RowsPicked, record.run) for row in pick.payload.transactions
    }
    written_at = {key: version.event.sequence for version in reversed(record.versions) for key in version.sentences}
    untold, overcounting = reported - drafted, []
    for key, sentence in record.narrative.sentences.items():
        cited = set(sentence.check.transactions)
        stale = {row for row in cited & picked_at.keys() if written_at[key] < picked_at[row]}
        taken_out = (cited & picked_at.keys()) - reported
        # A later sentence may speak of what was taken out, but not in one figure with what is reported.
        left_over, mixed = taken_out & stale & drafted, cited & reported and taken_out - stale
        if left_over or mixed:
            overcounting.append((sentence.text, len(taken_out)))
        untold -= cited if cited <= reported else cited - stale
    if overcounting:
        (text, count), *others = overcounting
        also = f", and {plural(len(others), 'more sentence')} on them" if others else ""
        what = f"“{text[:QUOTED].rpartition(' ')[0]}…” counts {plural(count, 'transaction')} taken out of the report"
        yield Problem("narrative", f"{what}. Edit it{also}, or draft again.")
    if untold:
        ids = _some(sorted(untold))
        yield Problem("narrative", f"The narrative does not tell of {ids}, added by hand. Edit it, or draft again.")
