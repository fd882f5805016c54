from django.db import models


class DayTally(models.Model):
    """How often something happened on a day. See `review.dashboard.tallies`."""

    day = models.DateField(db_index=True)
    measure = models.TextField()
    detail = models.TextField()
    count = models.BigIntegerField()

    def __str__(self) -> str:
        return f"{self.day} {self.measure} {self.detail} {self.count:+}"
