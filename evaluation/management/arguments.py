"""Command-line options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def add_bank_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=1, help="the same seed gives the same bank (default 1)")
    parser.add_argument("--cases", type=positive, default=1000, help="alerts without an outcome (default 1000)")
    parser.add_argument("--history", type=positive, default=0, help="earlier alerts with outcomes (default none)")
