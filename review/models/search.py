from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models

from cases.models.fields import IdentifierField


class TermKind(models.TextChoices):
    """In the order in which they best describe a party."""

    CUSTOMER = "customer", "Name"
    HOLDER = "holder", "Account holder"
    PAYMENT = "payment", "Name on a payment"
    CUSTOMER_ID = "customer_id", "Customer"
    ACCOUNT = "account", "Account"
    TAX_ID = "tax_id", "SSN or EIN"
    ADDRESS = "address", "Address"
    LINK = "link", "Contact or device"
    RELATION = "relation", "Related to"
    MENTION = "mention", "Named in a payment of"
    INVESTIGATION = "investigation", "Investigation"


class SearchTerm(models.Model):
    """A name or an identifier in the ledger, and the page that shows it. See `review.search.indexing`."""

    id = models.UUIDField(primary_key=True, help_text="A hash of the kind, the subject and the text")
    kind = models.TextField(choices=TermKind)
    account = IdentifierField(default="", help_text="Where it was seen, unless on a customer's own record")
    party = IdentifierField(help_text="The customer, or else the account")
    text = models.TextField()
    person = IdentifierField(default="", help_text="Tells apart those who are only named on the party's page")
    sort_key = IdentifierField()
    lexemes = SearchVectorField()

    class Meta:
        indexes = [
            GinIndex(fields=["lexemes"], name="term_lexemes"),
            models.Index(fields=["account"], name="term_account"),
        ]

    def __str__(self) -> str:
        return self.text


class SearchPosition(models.Model):
    """One row: the ledger position up to which search terms are stored."""

    position = models.BigIntegerField()

    def __str__(self) -> str:
        return str(self.position)
