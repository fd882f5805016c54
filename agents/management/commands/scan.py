from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from tqdm import tqdm

from agents.monitoring.scanning import scan
from cases.ledger.values import parse_time
from sentry_site.accounts.actors import command_actor


class Command(BaseCommand):
    help = "Runs the panel's detectors and the watchlists over the ledger, and raises the alerts that are new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--from", dest="since", type=parse_time, metavar="TIME", help="skip earlier activity")

    def handle(self, **given: Any) -> None:
        with tqdm(unit=" customers", leave=False, delay=0.5, disable=None) as bar:

            def show(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            finished = scan(actor=command_actor(), since=given["since"], progress=show)
        self.stdout.write(finished.describe())
