from contextlib import suppress
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from sentry_site.runtime import product, programs
from sentry_site.runtime.child_processes import running


class Command(BaseCommand):
    help = "Run only the web processes. Any number of machines may do so on one DATABASE_URL and REDIS_URL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        with product.listen(host, port) as listener, suppress(KeyboardInterrupt):
            programs.prefix()
            with running(children := product.web_children(listener)):
                self.stdout.write(f"Listening at http://{host}:{listener.getsockname()[1]}/")
                product.supervise(children)
