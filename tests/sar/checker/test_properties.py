"""Seeded sentences about a random ledger: true as generated, and false once one fact is changed."""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

import pytest

from cases.ledger.loading import current_position
from sar.checker import Checker, Scope, Verdict
from sar.checker.words.lexicon import vocabulary
from sar.checker.words.tokens import T
from tests.ledgers import load, payment

OWN = "4400112233"
PARTIES = {"Alder Mills LLC": "Panama", "Birch Freight Ltd": "Malta", "Cedar Optics": "Germany", "Dara Quill": "Kenya"}
CODES = {"Panama": "PA", "Malta": "MT", "Germany": "DE", "Kenya": "KE"}
CHANNELS = {"wire": "wire", "ach": "ACH", "check": "check", "p2p": "P2P"}
SINGLE = [
    "On {day}, the customer {sent} {amount} by {channel} {to} {party} in {country}.",
    "{party}, in {country}, was the {role} of an {way} {channel} payment of {amount} dated {day}.",
    "Records show that {amount} was {sent} via {channel} on {day}, with {party} ({country}) as the {role}.",
    "An {way} {channel} transfer for {amount} {to} {party} in {country} posted on {day}.",
]
SUMMARY = [
    "In {month}, the customer {sent} {count} {channel} payments totaling {amount}.",
    "{way} {channel} transfers during {month} numbered {count} and came to {amount}.",
    "The account recorded {amount} in {way} {channel} payments in {month}, spread over {count} transactions.",
]


@dataclass(frozen=True)
class Facts:
    day: date
    amount: Decimal
    outgoing: bool
    channel: str
    party: str = ""
    country: str = ""
    count: int = 0
    currency: str = "USD"

    def worded(self, template, rng):
        sign = {"USD": "$", "EUR": "€"}[self.currency]
        way = ("sent", "to", "beneficiary", "outgoing") if self.outgoing else ("received", "from", "sender", "incoming")
        return template.format(
            **dict(zip(("sent", "to", "role", "way"), way, strict=True)),
            day=self.day.strftime(rng.choice(["%B %-d, %Y", "%m/%d/%Y", "%Y-%m-%d", "%-d %b %Y"])),
            month=f"{self.day:%B %Y}",
            amount=rng.choice(
                [f"{sign}{self.amount:,}", f"{self.currency} {self.amount:,}", f"{self.amount} {self.currency}"]
            ),
            channel=CHANNELS[self.channel],
            party=self.party,
            country=self.country,
            count=self.count,
        )

    def changed(self, rng):
        """Each way to get one fact wrong. No two rows share an amount, so every one of them is false."""

        def other(options, now):
            return rng.choice([option for option in options if option != now])

        yield replace(
            self,
            amount=self.amount + rng.choice([Decimal("0.01"), Decimal(-1), self.amount / 200]).quantize(self.amount),
        )
        yield replace(self, outgoing=not self.outgoing)
        yield replace(self, channel=other(CHANNELS, self.channel))
        yield replace(self, currency="EUR")
        yield replace(self, day=self.day + timedelta(days=rng.choice([31, 365] if self.count else [-1, 1, 30])))
        if self.count:
            yield replace(self, count=self.count + rng.choice([-1, 1]))
        else:
            yield replace(self, party=other(PARTIES, self.party))
            yield replace(self, country=other(CODES, self.country))


def random_rows(rng):
    for cents in rng.sample(range(50_000, 9_000_000, 7), 90):
        party, day = rng.choice(list(PARTIES)), date(2026, 1, 1) + timedelta(days=rng.randrange(90))
        yield Facts(
            day, Decimal(cents).scaleb(-2), rng.random() < 0.5, rng.choice(list(CHANNELS)), party, PARTIES[party]
        )


def summaries(rows):
    groups = {}
    for row in rows:
        groups.setdefault((row.day.replace(day=1), row.outgoing, row.channel), []).append(row.amount)
    return [
        Facts(day, sum(amounts), *kind, count=len(amounts)) for (day, *kind), amounts in groups.items() if amounts[1:]
    ]


def checker_for(rows):
    ids = {name: f"90000{n}" for n, name in enumerate(PARTIES)}
    load(
        accounts=[{"id": ids[name], "holder": name, "country": CODES[country]} for name, country in PARTIES.items()],
        transactions=[
            payment(
                *(OWN, ids[row.party])[:: 1 if row.outgoing else -1], row.amount, f"{row.day}T12:00:00Z", row.channel
            )
            for row in rows
        ],
    )
    return Checker(Scope(accounts=(OWN,), position=current_position()))


@pytest.mark.parametrize("seed", [1, 2])
def test_changing_one_fact_is_never_verified(db, seed):
    rng = random.Random(seed)
    rows = list(random_rows(rng))
    checker = checker_for(rows)
    for facts in [*rows[:30], *summaries(rows)]:
        template = rng.choice(SUMMARY if facts.count else SINGLE)
        true = facts.worded(template, rng)
        assert checker.check(true).verdict is Verdict.VERIFIED, true
        for wrong in facts.changed(rng):
            false = wrong.worded(template, rng)
            assert checker.check(false).verdict in (Verdict.CONTRADICTED, Verdict.UNVERIFIED), false


def test_an_unknown_word_anywhere_is_never_verified_and_no_known_word_breaks_the_grammar(db, caplog):
    rng = random.Random(3)
    rows = list(random_rows(rng))
    checker = checker_for(rows)
    known = [" ".join(words) for words, entry in vocabulary().entries.items() if not entry.has(T.COUNTRY, T.CURRENCY)]
    for facts in rows + summaries(rows):
        words = facts.worded(rng.choice(SUMMARY if facts.count else SINGLE), rng).split()
        at = rng.randrange(len(words))
        invented = " ".join([*words[:at], rng.choice(["secretly", "Zorblat", "forged", "§"]), *words[at:]])
        assert checker.check(invented).verdict is Verdict.UNVERIFIED, invented
        for _ in range(3):
            words.insert(rng.randrange(len(words)), rng.choice(known))
            checker.check(" ".join(words))
    assert not caplog.records
