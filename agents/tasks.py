from celery import shared_task

from agents.learning import jobs


@shared_task(name="agents.schedule_learning")
def schedule_learning() -> None:
    jobs.schedule_learning()
