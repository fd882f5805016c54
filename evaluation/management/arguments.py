"""Command-line options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.core.management.base import CommandError

from agents.policy.files import read_policy
from agents.policy.policy import Authority, LanguageModel, Policy, Routing
from agents.policy.versions import PolicyError
from cases.ledger.values import parse_time
from evaluation.backtesting.policies import NamedPolicy, policy_in_force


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


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument("--llm", action="store_true", help="use the configured language model")
    parser.add_argument("--llm-routing", choices=[*map(str, Routing)], help="the cases it sees (default: the policy's)")
    parser.add_argument(
        "--llm-authority", choices=[*map(str, Authority)], help="what it may do (default: the policy's)"
    )
    parser.add_argument("--llm-move", type=float, metavar="POINTS", help="how far it may move a risk when resolving")
    parser.add_argument("--llm-tokens", type=positive, metavar="N", help="the run's own daily token budget")


def add_policy_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--policy", type=Path, metavar="FILE", help="a file from export_policy (default: the policy in force)"
    )


def chosen_policy(path: Path | None) -> NamedPolicy:
    if path is None:
        return policy_in_force()
    try:
        return NamedPolicy(f"the policy in {path.name}", read_policy(path))
    except PolicyError as error:
        raise CommandError(str(error)) from error


def model_rules(options: Mapping[str, Any], policy: Policy) -> LanguageModel | None:
    """The policy's section on the language model for this run, or None to run without one."""
    fields = {"routing": "routing", "authority": "authority", "move": "largest_move", "tokens": "daily_case_tokens"}
    given = {field: options[f"llm_{name}"] for name, field in fields.items() if options[f"llm_{name}"] is not None}
    if not options["llm"]:
        if given:
            raise CommandError("The --llm-... options need --llm.")
        return None
    if settings.LANGUAGE_MODEL is None:
        raise CommandError("--llm needs a language model: set SENTRYDESK_LLM_BASE_URL and SENTRYDESK_LLM_MODEL.")
    try:
        return msgspec.convert(msgspec.structs.asdict(policy.language_model) | given, LanguageModel)
    except msgspec.ValidationError as error:
        raise CommandError(f"An --llm-... option is out of range: {error}.") from error
