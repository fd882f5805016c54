from django.db import models

from evaluation.bank.matters import MATTERS
from evaluation.bank.scenarios import DESCRIPTIONS


class BankCase(models.Model):
    """An alert of the demo bank with its known answer. Its case exists only once the alert is submitted."""

    alert = models.TextField(primary_key=True)
    case = models.ForeignKey("cases.Case", models.DO_NOTHING, null=True, db_constraint=False, related_name="+")
    label = models.TextField()
    scenario = models.TextField()
    difficulty = models.TextField()
    held_back = models.BooleanField(default=False, help_text="Left for a newcomer to submit")
    submission = models.JSONField(help_text="The body for POST /api/cases")

    def __str__(self) -> str:
        return self.alert

    @property
    def story(self) -> str:
        return (DESCRIPTIONS | MATTERS).get(self.scenario, "")
