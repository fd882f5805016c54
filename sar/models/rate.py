from django.db import models

from cases.models.fields import MoneyField


class ExchangeRate(models.Model):
    """The ledger's rates, for the admin, which cannot show a table whose key has two columns."""

    id = models.TextField(primary_key=True)
    version = models.IntegerField()
    day = models.DateField()
    currency = models.TextField()
    to_currency = models.TextField()
    rate = MoneyField()
    source = models.TextField(null=True)

    class Meta:
        managed = False
        db_table = "cases_rate"

    def __str__(self) -> str:
        return f"{self.currency} to {self.to_currency} on {self.day}"
