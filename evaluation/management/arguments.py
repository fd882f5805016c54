"""Command-line options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from datetime import datetime

from cases.ledger.values import parse_time


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def moment(text: str) -> datetime:
    try:
        return parse_time(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from error


def add_bank_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=1, help="the same seed gives the same bank (default 1)")
    parser.add_argument("--cases", type=positive, default=1000, help="alerts without an outcome (default 1000)")
    parser.add_argument("--history", type=positive, default=0, help="earlier alerts with outcomes (default none)")
