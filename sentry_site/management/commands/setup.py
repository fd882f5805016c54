from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandParser
from redis import RedisError

from sentry_site.broker import redis
from sentry_site.runtime import SetupError, schema


class Command(BaseCommand):
    help = "Migrate the database and, the first time, print generated sign-ins. `up` does this by itself."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="make a user for each role")

    def handle(self, *, demo: bool, **options: Any) -> None:
        try:
            redis().ping()
        except (RedisError, ValueError) as error:
            raise SetupError(f"Redis cannot be used. Check REDIS_URL: {error}") from error
        schema.prepare()
        call_command("create_first_users", demo=demo, stdout=self.stdout)
