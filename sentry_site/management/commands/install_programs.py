from typing import Any

from django.core.management.base import BaseCommand

from sentry_site.runtime import programs


class Command(BaseCommand):
    help = "Download PostgreSQL, Valkey and pango now rather than at first use, and print their folder."
    requires_system_checks = []

    def handle(self, **options: Any) -> str:
        return str(programs.prefix())
