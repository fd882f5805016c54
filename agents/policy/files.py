"""The policy as one text file, to keep in version control."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from agents.catalogue.signal import with_every_parameter
from agents.policy.policy import Policy
from agents.policy.versions import PolicyError, validated

LARGEST_FILE = 5 << 20


def policy_text(policy: Policy) -> str:
    return msgspec.json.format(msgspec.json.encode(with_every_parameter(policy)), indent=2).decode() + "\n"


def read_policy(path: Path) -> Policy:
    """What the file leaves out has its default. A misspelt name is refused, since it would silently change nothing."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise PolicyError(f"it is larger than {LARGEST_FILE >> 20} MB")
        text = path.read_text(encoding="utf-8-sig")
        policy = validated(msgspec.json.decode(text, type=Policy))
        if unknown := list(_unknown(msgspec.json.decode(text), msgspec.json.decode(msgspec.json.encode(policy)), "")):
            raise PolicyError(f"the policy has no setting {', '.join(unknown)}")
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise PolicyError(f"{path} is not a usable policy file: {error}") from error
    return policy


def _unknown(given: Any, kept: Any, path: str) -> Iterator[str]:
    if isinstance(given, dict) and isinstance(kept, dict):
        for name, value in given.items():
            yield from _unknown(value, kept[name], f"{path}{name}.") if name in kept else [f"{path}{name}"]
    elif isinstance(given, list) and isinstance(kept, list):
        for one, other in zip(given, kept, strict=False):
            yield from _unknown(one, other, path)
