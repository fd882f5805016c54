"""The job that evaluates the case bank."""

import subprocess

from django.core.cache import cache

from cases import jobs
from evaluation.backtesting.runs import (
    _FAILED,
    EVALUATE,
)
from sentry_site.runtime.child_processes import python_environment, python_module


def _give_up(claimed: list[jobs.Claimed]) -> None:
    cache.set(_FAILED, True, timeout=24 * 3600)


@jobs.handles(EVALUATE, give_up=_give_up, atomic=False, attempts=2)
def evaluate_bank(claimed: list[jobs.Claimed]) -> None:
    # A scratch database replaces the connection of every thread in its process, so it cannot be a worker's.
    options = [f"--{name}={value}" for name, value in claimed[0].argument.items()]
    command = ["nice", *python_module("sentry_site", "evaluate", "--verbosity=0", *options)]
    subprocess.run(command, env=python_environment(), check=True)
