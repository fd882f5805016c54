"""The other ways in which a sentence may write a name that the ledger holds."""

import re

from agents.detectors.names import holds
from agents.policy.defaults import BUSINESS_WORDS

LEGAL_FORMS = frozenset(
    "inc llc ltd ltda llp lp co corp corporation company limited plc pvt pte "  # noqa: SIM905
    "gmbh ag sa as sl sia fze bv nv oy ab ou srl sarl".split()
)
TITLES = ("Mr", "Mrs", "Ms", "Miss", "Mx", "Dr")
SHORTEST_FIRST_WORD = 4


def stem(name: str) -> list[str]:
    """Its words, without the legal form."""
    words = name.replace(",", " ").split()
    while len(words) > 1 and words[-1].replace(".", "").lower() in LEGAL_FORMS:
        words.pop()
    return words


def looks_like_a_firm(name: str) -> bool:
    return len(stem(name)) < len(name.split()) or holds(name, BUSINESS_WORDS)


def short_forms(name: str, *, human: bool) -> set[str]:
    """Without its legal form or initials, by its first words, or by a surname."""
    words = name.replace(",", " ").split() or [name]
    if human and name.count(",") == 1 and words[-1].replace(".", "").lower() not in LEGAL_FORMS | {"jr", "sr"}:
        words = " ".join(reversed(name.split(","))).split()
    core = stem(" ".join(words)) or words
    forms = {name, " ".join(words), " ".join(core), f"{' '.join(core)}, {' '.join(words[len(core) :])}".rstrip(", ")}
    forms |= {form.replace(" & ", " and ") for form in forms}
    forms |= {re.sub(r"(?<=\b[A-Z]\.) (?=[A-Z]\.)", "", form) for form in forms}
    if len(words[0]) + words[0].isupper() >= SHORTEST_FIRST_WORD:
        forms |= {" ".join(core[:length]) for length in range(1, len(core))}
    if human and core == words and len(words) > 1:
        forms |= {f"{title} {words[-1]}" for title in TITLES}
        forms.add(words[-1])
        forms |= {f"{words[0]} {words[-1]}"} if all(len(word.rstrip(".")) == 1 for word in words[1:-1]) else set()
    return forms - {name}
