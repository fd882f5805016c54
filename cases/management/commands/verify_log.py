from typing import Any

from django.core.management.base import BaseCommand, CommandError

from cases.log.verifying import verify
from sentry_site.presentation.wording import plural

PROBLEMS_SHOWN = 100


class Command(BaseCommand):
    help = "Checks every hash chain and checkpoint, and that replaying the log gives the live state."

    def handle(self, *args: Any, **options: Any) -> None:
        result = verify()
        if result.problems:
            self.stdout.write("\n".join(result.problems[:PROBLEMS_SHOWN]))
            raise CommandError(f"The log does not verify: {len(result.problems):,} found. {result.problems[0]}")
        self.stdout.write(
            f"The log verifies: {result.events:,} events in {result.streams:,} streams, "
            f"{plural(result.checkpoints, 'checkpoint')}, and replay equals the live state."
        )
        if result.unsealed_streams:
            self.stdout.write(f"{result.unsealed_streams:,} streams have grown since the last checkpoint.")
        if result.checkpoints and not result.anchored:
            self.stdout.write("This home holds no anchor, so the loss of the newest checkpoints would not show here.")
