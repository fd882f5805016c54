"""Watchlists are ledger rows, so that a screening can be run again against the list as it stood."""

from django.db import models

from cases.models.fields import IdentifierField
from cases.models.ledger import LedgerRow


class Watchlist(LedgerRow):
    """A list under its name. Each change to its entries makes a new version."""

    entries = models.IntegerField()
    digest = models.TextField()


class WatchlistEntry(LedgerRow):
    watchlist = models.TextField()
    listed = models.BooleanField(help_text="False once a later edition of the list has dropped it")
    name = models.TextField()
    aliases = models.TextField(null=True, help_text="Separated by |")
    kind = models.TextField(null=True)
    born = models.TextField(null=True)
    places = models.TextField(null=True)
    program = models.TextField(null=True)
    remarks = models.TextField(null=True)
    weak_aliases = models.TextField(null=True, help_text="Separated by |")
    identifiers = models.TextField(null=True, help_text="Separated by |")


class Clearance(LedgerRow):
    """A reviewer's finding that a party is not the one listed. It holds while name and entry stay as they were."""

    customer = IdentifierField(null=True, help_text="Or the account, where it has none. Empty, it holds for everyone")
    party = IdentifierField()
    name = models.TextField()
    entry = IdentifierField()
    entry_version = models.IntegerField()
    stands = models.BooleanField(help_text="False once withdrawn")
    reviewer = models.TextField()
    reason = models.TextField()
    decided_at = models.DateTimeField()

    class Meta(LedgerRow.Meta):
        indexes = [*LedgerRow.Meta.indexes, models.Index(fields=["party"], name="clearance_party")]


class WatchlistCheck(models.Model):
    """When a list was last found up to date. An edition that changes nothing leaves no trace in the ledger."""

    watchlist = models.TextField(primary_key=True)
    current_at = models.DateTimeField(null=True)
    tried_at = models.DateTimeField(null=True, help_text="The last refresh from its URL")
    problem = models.TextField(default="", help_text="Why that refresh failed")

    def __str__(self) -> str:
        return self.watchlist
