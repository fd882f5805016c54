"""The scheduler. It sends tasks by name, so it loads the settings but none of the apps."""

import logging.config

from celery import Celery, signals
from django.conf import settings

if __name__ == "__main__":
    signals.setup_logging.connect(lambda **_: logging.config.dictConfig(settings.LOGGING), weak=False)
    scheduler = Celery("sentrydesk", fixups=[])
    scheduler.config_from_object(settings, namespace="CELERY")
    # Every task on the schedule may safely run twice, so no file need remember the last run.
    scheduler.Beat(scheduler="celery.beat:Scheduler", quiet=True, redirect_stdouts=False).run()
