from celery import shared_task

from agents.learning import schedule


@shared_task(name="agents.schedule_learning")
def schedule_learning() -> None:
    schedule.schedule_learning()
