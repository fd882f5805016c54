from django.db import models


class Purpose(models.TextChoices):
    CASES = "cases"
    REPORTS = "reports"
    SEARCH = "search"


class ModelUsage(models.Model):
    """A day's calls to a model. It is a counter that the budget is held against: see `agents.llm.budget`."""

    day = models.DateField()
    purpose = models.TextField(choices=Purpose)
    calls = models.IntegerField(default=0)
    failed_calls = models.IntegerField(default=0)
    input_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)
    reserved_tokens = models.BigIntegerField(default=0, help_text="Held for calls that have not ended.")
    cost = models.DecimalField(max_digits=20, decimal_places=10, null=True, help_text="US dollars.")

    class Meta:
        verbose_name = verbose_name_plural = "language-model usage"
        constraints = [models.UniqueConstraint(fields=["day", "purpose"], name="one_usage_a_day")]

    def __str__(self) -> str:
        return f"{self.get_purpose_display()} on {self.day}"
