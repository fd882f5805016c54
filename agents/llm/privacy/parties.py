"""Teaching a set of pseudonyms who is involved, from every version of the ledger's rows."""

import re
from collections.abc import Collection, Iterable
from functools import cache

from django.db.models.functions import Lower

from agents.llm.privacy.pseudonyms import NAME_PARTS, Kind, Pseudonyms, is_common
from cases.models import Account, Customer

LONGEST_NAME = 4


def learn_parties(pseudonyms: Pseudonyms, accounts: Collection[str]) -> None:
    pseudonyms.learn(Kind.ACCOUNT, accounts)
    held = list(Account.objects.filter(id__in=accounts).values_list("holder", "customer"))
    pseudonyms.learn(Kind.NAME, (holder for holder, _ in held))
    for customer in Customer.objects.filter(id__in={customer for _, customer in held if customer}):
        pseudonyms.learn(Kind.NAME, [customer.name])
        pseudonyms.learn(Kind.ID, [customer.id, customer.tax_id])
        pseudonyms.learn(Kind.ADDRESS, [customer.address, customer.city, customer.postcode])


def learn_names_in(pseudonyms: Pseudonyms, texts: Iterable[str]) -> None:
    """People type names without capitals, and of parties to other cases. Any word that may be one is hidden."""
    runs = set()
    for text in texts:
        words = re.findall(r"[^\W_]+(?:[-'.][^\W_]+)*", re.sub(r"['’]s\b", "", text.lower()))
        parts = set(NAME_PARTS.findall(text.lower())) - _plain_words()
        pseudonyms.learn(Kind.NAME, (part for part in parts if len(part) > 2 and not is_common(part)))
        for size in range(2, LONGEST_NAME + 1):
            runs |= {" ".join(words[first : first + size]) for first in range(len(words) - size + 1)}
    for rows, column in ((Customer.objects.all(), "name"), (Account.objects.all(), "holder")):
        named = rows.alias(lowered=Lower(column)).filter(lowered__in=runs)
        pseudonyms.learn(Kind.NAME, named.values_list(column, flat=True).distinct())


@cache
def _plain_words() -> frozenset[str]:
    """English words that are not also common names. The lists are large, and needed only with a model."""
    from faker.providers.person import en, en_GB, en_US
    from spellchecker import SpellChecker

    lists = (en.Provider, en_GB.Provider, en_US.Provider)
    names = {name.lower() for people in lists for name in (*people.first_names, *people.last_names)}
    return frozenset(SpellChecker()) - names
