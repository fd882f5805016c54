from typing import Any

from django.core.management.base import BaseCommand, CommandError

from agents.llm.probing import probe


class Command(BaseCommand):
    help = "Tries the configured language and embedding models with made-up requests, and says what they support."

    def handle(self, **options: Any) -> None:
        problems = []
        for one in probe():
            self.stdout.write(f"{one.what + ':':30}{one.result}")
            problems += [f"{one.what}: {one.result}"] * one.fatal
        if problems:
            raise CommandError(f"A configured model cannot be used. {' '.join(problems)}")
