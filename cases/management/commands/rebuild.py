from typing import Any

from django.core.management.base import BaseCommand

from cases.log.replay import rebuild


class Command(BaseCommand):
    help = "Rewrites the case, queue, policy and report tables and the dashboard's counts from the event log."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"Rebuilt the projections of {rebuild():,} streams.")
