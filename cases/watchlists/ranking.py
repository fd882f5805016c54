"""How likely a match is to be the listed party, by what else is known of both. Nothing here discards a match."""

import re
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from cases.watchlists.evidence import Entry
from cases.watchlists.index import Match
from cases.watchlists.scoring import HIT_POINTS
from cases.watchlists.words import words_of
from sentry_site.presentation.wording import country_name

STRONG_POINTS = 18
YEARS_OF_LEEWAY = 1
# Where the lists' usual name for a country shares too little with today's.
COUNTRY_NAMES = {"KP": "korea north|dprk|democratic people's republic of korea", "MM": "burma|myanmar"}
COUNTRY_NAMES |= {
    "RU": "russia|russian",
    "SY": "syria|syrian",
    "TR": "turkey|turkiye",
    "CD": "congo",
    "HK": "hong kong",
}
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


class Strength(StrEnum):
    STRONG = "strong"
    POSSIBLE = "possible"
    WEAK = "weak"


class Known(NamedTuple):
    """What the bank knows of a party, beside the name."""

    kind: str | None = None
    born_on: date | None = None
    country: str | None = None


class Fact(NamedTuple):
    agrees: bool
    text: str


class Rank(NamedTuple):
    strength: Strength
    facts: list[Fact]

    @property
    def order(self) -> tuple[int, int]:
        return list(Strength).index(self.strength), sum(-1 if fact.agrees else 1 for fact in self.facts)


def rank(match: Match, known: Known, *, strong_points: int = STRONG_POINTS) -> Rank:
    kind, birth, country = _kind(known, match.entry), _birth(known, match.entry), _country(known, match.entry)
    # People move and companies trade abroad, so another country weakens nothing.
    is_contradicted = any(fact and not fact.agrees for fact in (kind, birth))
    is_same_name = match.is_whole and not match.differences and match.points >= HIT_POINTS
    is_close = is_same_name or match.points >= strong_points
    if match.is_identifier or (birth and birth.agrees and not match.is_weak):
        strength = Strength.STRONG
    elif match.is_weak:
        strength = Strength.POSSIBLE if birth and birth.agrees else Strength.WEAK
    else:
        strength = Strength.STRONG if is_close and not is_contradicted else Strength.POSSIBLE
    return Rank(strength, [fact for fact in (birth, kind, country) if fact])


def _kind(known: Known, entry: Entry) -> Fact | None:
    if known.kind and entry.party_kind and known.kind != entry.party_kind:
        return Fact(False, f"The party is a {known.kind}, and the entry is for a listed {entry.party_kind}.")
    return None


def _birth(known: Known, entry: Entry) -> Fact | None:
    listed, born = entry.born or "", known.born_on
    years = [int(year) for year in _YEAR.findall(listed)]
    if not born or not years:
        return None
    days = [f"{born.day}/{born.month}", f"{born.month}/{born.day}", f"{born:%d/%m}", f"{born:%m/%d}", f"{born:%d %b}"]
    if born.isoformat() in listed or any(re.search(rf"\b{day}[/ ]{born.year}", listed) for day in days):
        return Fact(True, "The date of birth is the same.")
    if not min(years) - YEARS_OF_LEEWAY <= born.year <= max(years) + YEARS_OF_LEEWAY:
        return Fact(False, "The year of birth differs.")
    return Fact(True, "The year of birth is the same.") if born.year in years else None


def _country(known: Known, entry: Entry) -> Fact | None:
    if not known.country or not (entry.places or entry.remarks):
        return None
    name = country_name(known.country)
    words = set(words_of(f"{entry.places} {entry.remarks}"))
    codes = {part.strip().upper() for part in re.split("[,;]", entry.places or "")}
    spellings = COUNTRY_NAMES.get(known.country, name).split("|")
    if known.country in codes or any(words.issuperset(words_of(spelling)) for spelling in spellings):
        return Fact(True, f"The entry names the party's country, {name}.")
    return Fact(False, f"The entry does not name the party's country, {name}.") if entry.places else None
