"""The subject of a report as the ledger knows them, with the names that a sentence about them may use."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from babel.numbers import get_territory_currencies

from cases.evidence.query import Evidence
from sar.checker.proof.queries import ALERTS, COUNTERPARTIES, LINKS, NAMED, PROFILE, USAGE, Account, Link
from sar.checker.scope import Scope
from sar.checker.words.atoms import keys
from sar.checker.words.lexicon import Entry, Phrasebook, vocabulary
from sar.checker.words.names import short_forms
from sar.checker.words.places import REGIONS
from sar.checker.words.quantities import ALL_TIME
from sar.checker.words.tokens import K, Named

SHORTEST_BARE_NUMBER = 6
LITERAL_FIELDS = ("occupation", "address", "city", "region", "postcode", "tax_id")


class Subject:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.zone = ZoneInfo(scope.time_zone)
        self.before = scope.as_of + timedelta(microseconds=1) if scope.as_of else ALL_TIME.end.replace(tzinfo=UTC)
        self.profile_evidence = PROFILE.one(scope.position, accounts=list(scope.accounts))
        self.accounts = {row.account: row for row in self.profile_evidence.rows}
        self.profile = max(self.accounts.values(), key=lambda row: row.name is not None)
        self.usage = USAGE.one(scope.position, accounts=list(scope.accounts), before=self.before).rows
        others = sorted({account for use in self.usage for account in use.counterparties} - set(self.accounts))
        known = COUNTERPARTIES.one(scope.position, accounts=others).rows
        self.counterparties = {account: Account(account) for account in others} | {row.id: row for row in known}
        self.alerts = ALERTS.one(scope.position, accounts=list(scope.accounts), before=self.before)
        self._looked_up: set[str] = set()
        self.names = self._names()

    @property
    def profile_currencies(self) -> list[str]:
        """A profile gives none: it is that of most of the transactions, or the home country's if that is in use."""
        at_home = get_territory_currencies(self.home or "")
        return [use.currency for use in self.usage if use is self.usage[0] or use.currency in at_home]

    @property
    def home(self) -> str | None:
        return self.profile.account_country or self.profile.country

    @cached_property
    def countries(self) -> set[str]:
        """Every country that a transaction or a counterparty is tied to."""
        held = {account.country for account in self.counterparties.values() if account.country}
        return held.union(*(use.countries for use in self.usage))

    @cached_property
    def links(self) -> Evidence[Link]:
        return LINKS.one(self.scope.position, accounts=list(self.accounts), before=self.before)

    @property
    def references(self) -> list[str]:
        earlier = (report.reference for report in self.scope.earlier_reports or ())
        return list(dict.fromkeys([*self.scope.references, *earlier, *(row.alert for row in self.alerts.rows)]))

    @cached_property
    def memos(self) -> set[str]:
        return {memo.lower() for use in self.usage for memo in use.memos}

    def year_of(self, month: int) -> int | None:
        """The year of a date that gives none, where only one is possible."""
        days = self.scope.period or [self.local(at).date() for use in self.usage for at in (use.first_at, use.last_at)]
        months = sorted((day.year, day.month) for day in days)
        years = range(months[0][0], months[-1][0] + 1) if months else range(0)
        possible = [year for year in years if len(years) == 1 or months[0] <= (year, month) <= months[-1]]
        return possible[0] if len(possible) == 1 else None

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone)

    def holder(self, account: str) -> str:
        known = self.counterparties.get(account)
        return (known and known.holder) or f"account {account}"

    def look_up(self, names: Iterable[str]) -> bool:
        """Learns those of `names` that the ledger knows, though the subject never dealt with them."""
        wanted = {name.rstrip(".").lower() for name in names} - self._looked_up
        self._looked_up |= wanted
        found = NAMED.one(self.scope.position, names=sorted(wanted)).rows if wanted else []
        for kind, column in ((K.PARTY, "holder"), (K.BANK, "institution")):
            for name in {getattr(account, column) or "" for account in found}:
                if name.rstrip(".").lower() in wanted:
                    ids = frozenset(account.id for account in found if getattr(account, column) == name)
                    self.names.add(name, Entry(kind, value=(Named(name, ids),), proper=name[0].isupper()))
        return bool(found)

    def _names(self) -> Phrasebook:
        book, profile = Phrasebook(), self.profile
        for account in (*self.accounts, *self.counterparties):
            # A short number is an account only after the word "account".
            if len(account) >= SHORTEST_BARE_NUMBER or not account.isdigit():
                book.add(account, Entry(K.ID, value=account, proper=not account.islower()))
        for reference in self.references:
            if len(reference) >= SHORTEST_BARE_NUMBER or not reference.isdigit():
                book.add(reference, Entry(K.FACT, frozenset({"reference"}), reference))
        for match in self.scope.watchlist_matches or ():
            book.add(match.citation, Entry(K.FACT, frozenset({"watchlist"}), match.citation))
        self._add_parties(book)
        for field in LITERAL_FIELDS:
            if value := getattr(profile, field):
                book.add(value, Entry(K.FACT, frozenset({field}), value, proper=field in ("city", "region")))
        for code, region in REGIONS.items():
            # Georgia is a country too, unless the subject lives in the state.
            if code == profile.region or keys(region) not in vocabulary().entries:
                book.add(region, Entry(K.FACT, frozenset({"region"}), code, proper=True))
        for flag in (profile.kyc_flags or "").split("|"):
            book.add(flag.replace("_", " "), Entry(K.FACT, frozenset({"flags"}), flag))
            book.add(flag, Entry(K.FACT, frozenset({"flags"}), flag))
        for row in self.accounts.values():
            book.add(row.account_kind or "", Entry(K.TERM, frozenset({"kind"})))
        for use in self.usage:
            book.add(use.currency, Entry(K.CURRENCY, value=use.currency, proper=True))
        return book

    def _add_parties(self, book: Phrasebook) -> None:
        """Full names first, then each short form that only one name can stand for."""
        own_banks = {self.scope.institution or "", *(row.institution or "" for row in self.accounts.values())}
        banks = _by_name([*((name, None) for name in sorted(own_banks)), *self._column("institution")])
        entries = {self.profile.name or "": Entry(K.SELF, frozenset({"person", "named"}))}
        for bank in banks:
            entries.setdefault(bank.name, Entry(K.BANK, frozenset({"own"} if bank.name in own_banks else ()), (bank,)))
        for party in _by_name(self._column("holder")):
            entries.setdefault(party.name, Entry(K.PARTY, value=(party,)))
        entries.pop("", None)
        short: dict[tuple[str, ...], list[tuple[str, Entry]]] = defaultdict(list)
        for name, entry in entries.items():
            book.add(name, replace(entry, proper=name[0].isupper()))
            human = entry.kind is K.PARTY or (entry.kind is K.SELF and self.profile.kind != "business")
            forms = short_forms(name, human=human, subject=entry.kind is K.SELF)
            for words, form in {keys(form): form for form in forms}.items():
                short[words].append((form, replace(entry, proper=form[0].isupper())))
        for words, bearers in short.items():
            if len(bearers) == 1 and words not in vocabulary().entries:
                book.add(*bearers[0])

    def _column(self, column: str) -> list[tuple[str | None, str | None]]:
        return [(getattr(account, column), account.id) for account in self.counterparties.values()]


def _by_name(accounts: list[tuple[str | None, str | None]]) -> list[Named]:
    """ "ACME INC." and "Acme Inc" are one name, or a denial of one would overlook the other's accounts."""
    spellings: dict[tuple[str, ...], str] = {}
    ids: dict[str, set[str]] = defaultdict(set)
    for name, account in accounts:
        if name:
            ids[spellings.setdefault(keys(name), name)].update(filter(None, [account]))
    return [Named(name, frozenset(held)) for name, held in ids.items()]
