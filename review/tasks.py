from celery import shared_task

from review.dashboard import tallies


@shared_task(name="review.compact_tallies")
def compact_tallies() -> None:
    tallies.compact()
