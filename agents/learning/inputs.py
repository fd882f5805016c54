"""What a model's inputs mean. A model or an example is used only under the meaning that it was made with."""

from hashlib import sha256

import msgspec

from agents.catalogue.signal import fingerprint
from agents.learning.model import Purpose
from agents.policy.policy import Policy

# Raise it in a release that changes what any measurement or weight means. Models are then retired, and examples
# measured again.
MEANING = 2


def inputs_of(policy: Policy, purpose: str = Purpose.VERDICTS) -> str:
    if purpose == Purpose.MONITORING:
        return f"{MEANING}:{_digest(policy.detection.cash_thresholds)}"
    return f"{MEANING}:{fingerprint(policy)}"


def rules_of(policy: Policy) -> str:
    """It changes with the figures by which the starting rules turn findings into a verdict."""
    return _digest(policy.decisions)


def _digest(section: object) -> str:
    return sha256(msgspec.json.encode(section, order="sorted")).hexdigest()[:16]
