from contextlib import suppress
from typing import Any

from django.core.management.base import BaseCommand

from sentry_site.runtime import product, programs
from sentry_site.runtime.child_processes import running


class Command(BaseCommand):
    help = "Run only the workers and the scheduler. Any number of machines may do so on one DATABASE_URL and REDIS_URL."

    def handle(self, **options: Any) -> None:
        programs.prefix()
        with suppress(KeyboardInterrupt), running(children := product.worker_children()):
            product.supervise(children)
