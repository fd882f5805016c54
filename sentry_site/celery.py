import os
from typing import Any

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sentry_site.settings")


class WakeUps(Celery):
    def send_task(self, *args: Any, **kwargs: Any) -> Any:
        # Work in a scratch database is no business of the live workers.
        return super().send_task(*args, **kwargs) if settings.WAKE_WORKERS else None


app = WakeUps("sentrydesk")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
