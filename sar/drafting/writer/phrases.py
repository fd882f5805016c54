"""The pieces that sentences are built from: dates, sums, parties, and what a set of transactions is called."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from sar.checker import Scope
from sar.drafting.analyst import Analysis
from sar.drafting.writer.groups import Books, Group, Move
from sar.reports.content import Line, Step
from sentry_site.presentation.wording import country_name, duration, listed, money, plural

WRITER = "writer"
VIEW = "The institution's view of the facts above. It is hedged, and says nothing of intent."
# By channel: what a credit and a debit are called.
NOUNS: dict[str | None, tuple[str, str]] = {
    "cash": ("cash deposit", "cash withdrawal"),
    "wire": ("wire", "wire"),
    "ach": ("ACH credit", "ACH transfer"),
    "p2p": ("peer-to-peer transfer", "peer-to-peer transfer"),
    "check": ("check", "check"),
    "crypto": ("cryptocurrency transfer", "cryptocurrency transfer"),
    "card": ("card credit", "card payment"),
}
LONGEST_MEMO = 40
MOST_COUNTRIES = 3
SHORT_NAMES = {"HK": "Hong Kong", "MO": "Macao", "MM": "Myanmar"}
WITH_ARTICLE = frozenset({"AE", "BS", "DO", "GB", "KY", "MH", "MV", "NL", "PH", "SC", "US", "VG"})


def line(text: str, note: str) -> Line:
    text = re.sub(r"\b([Aa]) (?=ACH |incoming )", r"\1n ", text)
    return Line(text[0].upper() + text[1:], (Step(WRITER, note),))


def written_date(day: datetime.date, scope: Scope) -> str:
    return f"{day.day} {day:%B %Y}" if scope.day_first else f"{day:%B} {day.day}, {day.year}"


def country(code: str) -> str:
    name = SHORT_NAMES.get(code) or country_name(code).replace("&", "and")
    return f"the {name}" if code in WITH_ARTICLE else name


def amount(move: Move) -> str:
    return money(move.row.amount, move.row.currency)


def totals(moves: Iterable[Move]) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for move in moves:
        sums[move.row.currency] += move.row.amount
    return sums


def sums(moves: Iterable[Move]) -> str:
    return listed([money(total, currency) for currency, total in totals(moves).items()])


def in_a_list(items: Sequence[str]) -> str:
    """For items that hold commas of their own, as dates do."""
    return "; ".join([*items[:-1], f"and {items[-1]}"]) if len(items) > 2 else listed(items)


def noun(channel: str | None, *, incoming: bool) -> str:
    return NOUNS.get(channel, ("credit", "payment"))[not incoming]


def one_currency(moves: Sequence[Move]) -> bool:
    return len({move.row.currency for move in moves}) == 1


def memo_of(moves: Sequence[Move]) -> str | None:
    """The memo that they all carry, where it is short and plain enough to quote."""
    memos = {move.row.memo for move in moves}
    memo = memos.pop() if len(memos) == 1 else None
    return memo if memo and len(memo) <= LONGEST_MEMO and memo.replace(" ", "").isalnum() else None


def ranging(group: Group) -> str:
    low, high = (pick(group.moves, key=lambda move: move.row.amount) for pick in (min, max))
    ranged = one_currency(group.moves) and low.row.amount != high.row.amount and not group.declined
    return f", ranging from {amount(low)} to {amount(high)}" if ranged else ""


class Phrases:
    """Phrases that depend on the subject or on the institution's country."""

    def __init__(self, analysis: Analysis, reported: Iterable[str], *, plain: bool = False) -> None:
        """`plain` says the same sentences with no names, memos or other free text of the ledger's."""
        self.plain = plain
        self.analysis, self.books = analysis, Books(analysis)
        ids, own = set(reported), analysis.accounts
        self.reported = [m for m in self.books.moves if m.row.id in ids and not (m.incoming and m.party in own)]
        self.several_accounts = len(own) > 1
        self.account = "the accounts" if self.several_accounts else "the account"
        self.introduced: set[str] = set()
        # The moves that the introduction has counted and totaled, so that the body need not do it again.
        self.summed: list[Sequence[Move]] = []
        self._appearances = Counter(move.party for move in self.reported)
        self._turns: Counter[str] = Counter()

    def vary(self, *forms: str, kind: str) -> str:
        """The next of several ways to say one thing, so that neighbouring sentences differ."""
        self._turns[kind] += 1
        return forms[(self._turns[kind] - 1) % len(forms)]

    def date(self, day: datetime.date) -> str:
        return written_date(day, self.analysis.scope)

    def during(self, first: datetime.date, last: datetime.date, *, varied: bool = True) -> str:
        if first == last:
            return f"on {self.date(first)}"
        start, end = self.date(first) + ("" if self.analysis.scope.day_first else ","), self.date(last)
        between = f"between {start} and {end}"
        return self.vary(between, f"from {start} through {end}", kind="span") if varied else between

    def with_memo(self, moves: Sequence[Move]) -> str:
        memo = not self.plain and memo_of(moves)
        return f", {'each ' * (len(moves) > 1)}with the memo “{memo}”" if memo else ""

    def own(self, moves: Sequence[Move]) -> str:
        """The subject's account, by number where they have several and these moves are on one."""
        one = self.several_accounts and len({move.account for move in moves}) == 1
        return f"account {moves[0].account}" if one else self.account

    def identified(self, account: str, moves: Sequence[Move]) -> str:
        """ "Acme Ltd (account 123 at Gulf Bank in Qatar)": what would let a reader trace a party."""
        known, countries = self.analysis.counterparties.get(account), {move.country for move in moves}
        if known is None or self.plain:
            return f"account {account}"
        place = countries.pop() if len(countries) == 1 else None
        where = f" at {known.institution}" if known.institution else ""
        where += f" in {country(place)}" if place and place != self.analysis.institution.country else ""
        if not known.holder:
            return f"account {account}{where}"
        numbered = not account.startswith(("name:", "card-"))
        return f"{known.holder} (account {account}{where})" if numbered else f"{known.holder}{where}"

    def introduce(self, move: Move) -> str:
        """Like `towards`. A party that appears only once is identified there, and needs no sentence of its own."""
        if not move.party or move.row.memo or self._appearances[move.party] > 1 or move.party in self.introduced:
            return self.towards(move)
        self.introduced.add(move.party)
        return self.towards(move).replace(self.party(move.party), self.identified(move.party, [move]))

    def party(self, account: str) -> str:
        known = self.analysis.counterparties.get(account)
        if known is None or not known.holder or self.plain:
            return f"account {account}"
        return f"{known.holder} (account {account})" if account in self.books.namesakes else known.holder

    def towards(self, move: Move) -> str:
        """ " from Acme Inc", " to account 123", or nothing for cash."""
        word = "from" if move.incoming else "at" if move.row.channel == "card" else "to"
        return f" {word} {self.party(move.party)}" if move.party else ""

    def directed(self, channel: str | None, *, incoming: bool) -> str:
        """The noun, saying which way the money went where it does not by itself."""
        name = noun(channel, incoming=incoming)
        either_way = name.endswith(("wire", "transfer", "check"))
        return f"{'incoming' if incoming else 'outgoing'} {name}" if either_way else name

    def counted(self, group: Group, *, directed: bool = False) -> str:
        """ "4 cash deposits of $8,000 or more"."""
        name = (self.directed if directed else noun)(group.channel, incoming=group.incoming)
        if group.declined is not False:
            # "Card attempts" says no direction, and so would count refunds too.
            refunds = any(move.incoming and move.row.channel == "card" for move in self.books.moves)
            name = "card attempt" if group.channel == "card" and not refunds else f"attempted {name}"
        text, currency = plural(len(group.moves), name), group.moves[0].row.currency
        if group.floor is not None:
            return f"{text} of {money(group.floor, currency)} or more"
        return text if group.ceiling is None else f"{text} of {money(group.ceiling, currency)} or less"

    def other_side(self, group: Group, *, count_parties: bool, identify: bool = False) -> str:
        """Whom a group's money came from or went to: by name, by country or by number."""
        moves, word = group.moves, "from" if group.incoming else "at" if group.channel == "card" else "to"
        parties = {move.party for move in moves}
        countries = {move.country for move in moves} - {self.analysis.institution.country}
        abroad = countries.pop() if len(countries) == len({move.country for move in moves}) == 1 else None
        if len(parties) == 1 and identify and (party := moves[0].party):
            self.introduced.add(party)
            return f" {word} {self.identified(party, moves)}{self.with_memo(moves)}"
        if len(parties) == 1:
            risky = abroad in (self.analysis.scope.high_risk_countries or ()) and moves[0].party and not self.plain
            return self.towards(moves[0]) + (f" in {country(abroad)}" if abroad and risky else "")
        if group.parties:
            return f" {word} {listed([self.party(account) for account in group.parties])}"
        if not count_parties or None in parties or parties & (self.books.namesakes | self.analysis.accounts.keys()):
            return f" {'in' if word == 'at' else word} {country(abroad)}" if abroad else ""
        role = (
            ("sender",)
            if group.incoming
            else ("merchant",)
            if group.channel == "card"
            else ("beneficiary", "beneficiaries")
        )
        places = list(dict.fromkeys(move.country for move in moves))
        telling = None not in places and len(places) <= MOST_COUNTRIES and places != [self.analysis.institution.country]
        where = f" in {listed([country(place) for place in places if place])}" if telling else ""
        return f" {word} {plural(len(parties), *role)}{where}"

    def clause(self, group: Group, *, count_parties: bool = True, identify: bool = False) -> str:
        """ "the account received 4 wires totaling $9,000 from 2 senders"."""
        moves, many = group.moves, len(group.moves) > 1
        what = f"{self.counted(group)} {'totaling' if many else 'for'} {sums(moves)}"
        other_side = self.other_side(group, count_parties=count_parties, identify=identify and group.declined is False)
        if group.declined is None:
            declined = sum(move.declined for move in moves)
            span = moves[-1].row.occurred_at - moves[0].row.occurred_at
            within = f" within {duration(span)}" if span and group.first == group.last and not self.plain else ""
            outcome = f"{declined:,} {'was' if declined == 1 else 'were'} declined"
            return f"there were {what}{other_side}{within}, of which {outcome}"
        if group.declined:
            return f"{what}{other_side} {'were' if many else 'was'} declined"
        if group.channel == "cash" and not any(move.party for move in moves):
            return f"{what} {'were' if many else 'was'} made {'to' if group.incoming else 'from'} {self.own(moves)}"
        if group.channel == "card" and not group.incoming:
            return f"{what} {'were' if many else 'was'} made{other_side}"
        return f"{self.own(moves)} {'received' if group.incoming else 'sent'} {what}{other_side}"

    def summary(self, group: Group, *, identify: bool = False) -> str:
        """A whole sentence, without its full stop."""
        return f"{self.during(group.first, group.last)}, {self.clause(group, identify=identify)}"
