from celery import shared_task

from review.dashboard import tallies
from review.notices import deadlines
from review.search import indexing


@shared_task(name="review.compact_tallies")
def compact_tallies() -> None:
    tallies.compact()


@shared_task(name="review.index_for_search")
def index_for_search() -> None:
    indexing.catch_up()


@shared_task(name="review.remind")
def remind() -> None:
    deadlines.remind()
