"""The parties that a sentence may speak of, each with their transactions and the names that stand in them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from sar.checker.proof.books import Books
from sar.checker.proof.queries import ALERTS, HOLDERS, NAMED, PROFILE, RELATIONS, Held, Profile
from sar.checker.proof.rows import ANY_STATUS, COLUMNS, Row, Rows
from sar.checker.proof.sieve import Sieve
from sar.checker.words.atoms import keys
from sar.checker.words.lexicon import Phrasebook, vocabulary
from sar.checker.words.names import short_forms, stem
from sar.checker.words.places import REGIONS
from sar.checker.words.tokens import Name, T, Token, token

SHORTEST_BARE_NUMBER = 6
BRANCH_IN_A_MEMO = re.compile(r"((?:[A-Z][a-z]+ )*[A-Z][a-z]+) [Bb]ranch\b")
NAME_TAGS = {"party": T.PARTY, "bank": T.BANK, "branch": T.BRANCH, "conductor": T.CONDUCTOR}
LITERALS = {"address": T.PLACE, "city": T.PLACE, "postcode": T.PLACE, "occupation": T.OCCUPATION, "tax_id": T.LITERAL}


class Subject:
    """The holder of some accounts."""

    def __init__(self, accounts: tuple[str, ...], books: Books) -> None:
        self.accounts, self.books = accounts, books
        self._values: dict[str, set[str]] = {}
        self.profiles: dict[str, Profile] = {row.account: row for row in books.run(PROFILE, accounts=accounts)}
        self.profile = max(self.profiles.values(), key=lambda row: row.name is not None)
        self.name = self.profile.name or f"account {accounts[0]}"

    @cached_property
    def rows(self) -> list[Row]:
        """In local time and in order. A move between two of the accounts is here twice, once from each side."""
        sides = (Rows(accounts=self.accounts, direction=side, status=ANY_STATUS) for side in ("out", "in"))
        rows = (row for side in sides for row in self.books.rows(side, COLUMNS))
        local = (replace(row, occurred_at=row.occurred_at.astimezone(self.books.zone)) for row in rows)
        return sorted(local, key=lambda row: row.occurred_at.timestamp())

    @cached_property
    def sieve(self) -> Sieve:
        return Sieve(self.rows)

    @cached_property
    def has_own_moves(self) -> bool:
        return not self.values("counterparty").isdisjoint(self.accounts)

    def as_name(self) -> Name:
        return Name(self.name, {"counterparty": frozenset(self.accounts)}, self.accounts, customer=True)

    def values(self, column: str) -> set[str]:
        if column not in self._values:
            self._values[column] = {getattr(row, column) for row in self.rows} - {None}
        return self._values[column]

    def branches_in_memos(self) -> dict[str, set[str]]:
        """With no column for it, the memos tell the branch, if those of all cash at a counter do."""
        if self.values("branch"):
            return {}
        found = defaultdict(set)
        for memo in {row.memo or "" for row in self.rows if row.channel == "cash"}:
            if named := BRANCH_IN_A_MEMO.search(memo):
                found[named[1]].add(memo)
            elif "atm" not in keys(memo):
                return {}
        return found


class Cast:
    """The report's own subject and everyone else whom its sentences may name."""

    def __init__(self, books: Books) -> None:
        self.books, self.scope = books, books.scope
        self._subjects: dict[tuple[str, ...], Subject] = {}
        self._names: dict[tuple[frozenset[Subject], frozenset[Held]], Phrasebook] = {}
        self.main = self.subject(self.scope.accounts)
        # The other customers whom the sentence in hand names.
        self.others: list[Subject] = []

    def subject(self, accounts: Iterable[str]) -> Subject:
        if (key := tuple(sorted(accounts))) not in self._subjects:
            self._subjects[key] = Subject(key, self.books)
        return self._subjects[key]

    def look_up(self, names: Iterable[str]) -> frozenset[Held]:
        """The accounts that bear one of the names, though the subject never dealt with them."""
        wanted = tuple(sorted({name.rstrip(".").lower() for name in names}))
        return frozenset(self.books.run(NAMED, names=wanted) if wanted else ())

    def names(self, others: Iterable[Subject] = (), strangers: frozenset[Held] = frozenset()) -> Phrasebook:
        """What the ledger calls the parties and places in the transactions of the subject and of `others`."""
        key = frozenset({self.main, *others}), strangers
        if key not in self._names:
            self._names[key] = self._phrasebook(sorted(key[0], key=lambda one: one.accounts), strangers)
        return self._names[key]

    def years_of(self, month: int) -> list[int]:
        """The years that a date which gives none could be in."""
        days = self.scope.period or [row.occurred_at.date() for row in self.main.rows[:1] + self.main.rows[-1:]]
        months = [(day.year, day.month) for day in days]
        years = range(months[0][0], months[-1][0] + 1) if months else range(0)
        return [year for year in years if len(years) == 1 or months[0] <= (year, month) <= months[-1]]

    @cached_property
    def references(self) -> list[str]:
        alerts = self.books.run(ALERTS, accounts=self.main.accounts, before=self.books.before)
        earlier = (report.reference for report in self.scope.earlier_reports or ())
        return list(dict.fromkeys([*self.scope.references, *earlier, *(row.alert for row in alerts)]))

    def _phrasebook(self, subjects: list[Subject], strangers: frozenset[Held]) -> Phrasebook:
        book = Phrasebook()
        accounts = set[str]().union(*(one.accounts for one in subjects), *(one.accounts for one in self.scope.parties))
        accounts.update(*(one.values("counterparty") for one in subjects))
        held = [*self.books.run(HOLDERS, accounts=tuple(sorted(accounts))), *sorted(strangers, key=lambda one: one.id)]
        for reference in self.references:
            book.add(_unless_short(reference), token(T.REFERENCE, value=reference))
        for match in self.scope.watchlist_matches or ():
            book.add(match.sentence, token(T.LITERAL, word="watchlist_match", value=match.sentence))
        for account in sorted(accounts.union(one.id for one in held)):
            book.add(_unless_short(account), token(T.ID, value=account), proper=not account.islower())
        self._add_names(book, self._spellings(subjects, held), held)
        for branch, memos in self.main.branches_in_memos().items():
            name = Name(branch, {"memo": frozenset(memos)})
            book.add(branch, token(T.NAME, T.BRANCH, T.LOOSE, value=(name,)), proper=True)
        for profile in (one.profile for one in subjects):
            for column, tag in LITERALS.items():
                value = getattr(profile, column) or ""
                book.add(value, token(T.LITERAL, tag, word=column, value=value), proper=column == "city")
            for flag in (profile.kyc_flags or "").split("|"):
                book.add(flag.replace("_", " "), token(T.LITERAL, word="kyc_flags", value=flag))
        if self.main.profile.kind == "business":
            self._add_trade(book)
        for code, region in REGIONS.items():
            book.add(region, token(T.LITERAL, T.PLACE, word="region", value=code), proper=True)
        for currency in self.main.values("currency"):
            book.add(currency, token(T.CURRENCY, value=currency), proper=True)
        return book

    def _add_trade(self, book: Phrasebook) -> None:
        """A car dealer is also "the dealer" and "a car dealership", and Elm Bakery is "the bakery"."""
        occupation = self.main.profile.occupation or ""
        trade = occupation.split()[-1:]
        for ending in ("ship", " business", " company") if trade else ():
            book.add(f"{occupation}{ending}", token(T.LITERAL, T.OCCUPATION, word="occupation", value=occupation))
        for word in (*trade, *(f"{one}ship" for one in trade), *stem(self.main.name)[1:][-1:]):
            book.add(f"the {word}", token(T.HOLDER, word="business"))

    def _spellings(self, subjects: list[Subject], held: list[Held]) -> list[tuple[str, str | None]]:
        """Every name, with the column that it may stand in."""
        found: list[tuple[str, str | None]] = [("party", self.main.profile.name), ("bank", self.scope.institution)]
        found += [("party", party.name) for party in self.scope.parties]
        found += [pair for one in held for pair in (("party", one.holder), ("bank", one.institution))]
        for subject in subjects:
            found += [(column, value) for column in NAME_TAGS for value in sorted(subject.values(column))]
            found += [("party", one.name) for one in self.books.run(RELATIONS, accounts=subject.accounts)]
        return found

    def _add_names(self, book: Phrasebook, spellings: list[tuple[str, str | None]], held: list[Held]) -> None:
        """ "ACME INC." and "Acme Inc" are one name, or a denial of one would overlook the other's rows."""
        columns: dict[tuple[str, ...], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for column, text in spellings:
            # A branch called "12" must not take over the number.
            if text and any(map(str.isalpha, text)):
                columns[keys(text)][column].add(text)
        holdings: dict[tuple[str, ...], list[Held]] = defaultdict(list)
        for one in held:
            holdings[keys(one.holder or "")].append(one)
        short: dict[tuple[str, ...], list[tuple[str, Token]]] = defaultdict(list)
        for words, spelled in columns.items():
            entry = self._entry(words, spelled, holdings[words])
            text = entry.value[0].text
            book.add(text, entry, proper=text[0].isupper())
            human = entry.has(T.PARTY, T.CONDUCTOR) or (entry.has(T.HOLDER) and self.main.profile.kind != "business")
            for form_words, form in {keys(form): form for form in short_forms(text, human=human)}.items():
                short[form_words].append((form, entry))
        for words, bearers in short.items():
            # A surname that the subject shares with a relative is the subject's.
            bearers = [pair for pair in bearers if pair[1].has(T.HOLDER)] or bearers
            # "Hale" is Nina Hale sooner than the Hale Family Trust, but not surely enough to contradict.
            people = [(form, one.but(T.LOOSE)) for form, one in bearers if keys(one.value[0].text)[-1:] == words]
            bearers = people if len(bearers) > 1 else bearers
            if len(bearers) == 1 and words not in vocabulary().entries:
                book.add(*bearers[0], proper=True)

    def _entry(self, words: tuple[str, ...], spelled: dict[str, set[str]], held: list[Held]) -> Token:
        listed = [party for party in self.scope.parties if keys(party.name) == words]
        accounts = {one.id for one in held}.union(*(party.accounts for party in listed))
        name = Name(
            min(text for texts in spelled.values() for text in texts),
            {column: frozenset(texts) for column, texts in spelled.items()},
            tuple(sorted(accounts)),
            customer=any(one.customer for one in held),
        )
        if words == keys(self.main.profile.name or ""):
            return token(T.HOLDER, T.NAME, value=(name,))
        own_banks = {self.scope.institution, *(row.institution for row in self.main.profiles.values())}
        own_bank = [T.OWN_BANK, T.SOURCE, T.FILER] if own_banks & spelled.get("bank", set()) else []
        return token(T.NAME, *(NAME_TAGS[column] for column in spelled), *own_bank, value=(name,))


def _unless_short(identifier: str) -> str:
    """A short number is an account or a reference only after a word that says so."""
    return "" if identifier.isdigit() and len(identifier) < SHORTEST_BARE_NUMBER else identifier
