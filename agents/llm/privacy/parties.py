"""Teaching a set of pseudonyms who is involved, from every version of the ledger's rows."""

import re
from collections.abc import Collection, Iterable

from django.db.models.functions import Lower

from agents.llm.privacy.pseudonyms import Kind, Pseudonyms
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
    """People type names without capitals, and of parties to other cases. This finds those that the ledger knows."""
    runs = set()
    for text in texts:
        words = re.findall(r"[^\W_]+(?:[-'.][^\W_]+)*", re.sub(r"['’]s\b", "", text.lower()))
        for size in range(2, LONGEST_NAME + 1):
            runs |= {" ".join(words[first : first + size]) for first in range(len(words) - size + 1)}
    for rows, column in ((Customer.objects.all(), "name"), (Account.objects.all(), "holder")):
        named = rows.alias(lowered=Lower(column)).filter(lowered__in=runs)
        pseudonyms.learn(Kind.NAME, named.values_list(column, flat=True).distinct())
