"""A signal is one observation. Each is a subclass of Signal, alone in its module under `agents.signals`."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from hashlib import sha256
from inspect import getdoc
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple

import msgspec
from msgspec import Meta

from agents.catalogue.parameters import Parameter, alert_size, alert_weight, switch, warm_up
from agents.evidence.activity import Payment
from agents.evidence.identity import Profile
from agents.policy.policy import Policy, Section
from agents.rules.definition import PREFIX, Rule, State
from cases.lifecycle.findings import Specialist
from sentry_site.discovery import import_submodules

if TYPE_CHECKING:
    from agents.panel.dossier import Dossier
    from agents.panel.reader import Reader
    from agents.specialists.scorecard import Scorecard


class Likeness(IntEnum):
    """The ways in which two cases can be alike. Stored precedents hold them in this order."""

    CARD, CASH, INCOMING, SIZE, BURST, STRUCTURING, SPEED, FAN, TRAIL, ACCESS = range(10)
    RING, OWN_FRAUD, NEAR_FRAUD, PLACE, KYC, STRANGERS, CASH_LIKE, VOLUME, COUNTRY = range(10, 19)


class Signal:
    """The subclass's docstring is its purpose, as the policy's pages show it."""

    code: str
    title: str
    specialist: Specialist
    next_step: ClassVar[str]  # what would settle it
    # Of the signals that tell of one fact, only the strongest weighs. Left empty, the fact is its own.
    fact: ClassVar[str] = ""
    # The evidence that it reads, beyond the customer's profile and history.
    needs: tuple[Callable[["Reader"], None], ...] = ()
    # The innocent explanations that it can give: their codes and titles.
    explanations: ClassVar[Mapping[str, str]] = {}
    likeness: ClassVar[Likeness | None] = None
    # It reads what the specialist's other signals measured.
    runs_last: ClassVar[bool] = False

    enabled = switch(True, "Switched off, it weighs nothing and raises no alert.")

    def __init__(self, settings: Mapping[str, Any]) -> None:
        try:
            self.settings = msgspec.convert(settings, self.settings_type())
        except msgspec.ValidationError as error:
            raise msgspec.ValidationError(f"{self.title}: {error}") from error
        for name, parameter in self.parameters().items():
            setattr(self, name, parameter.load(getattr(self.settings, name)))

    def judge(self, card: "Scorecard") -> None:
        """Adds its concern, or its innocent explanation, to the scorecard. A pure function of the dossier."""
        raise NotImplementedError

    @classmethod
    def purpose(cls) -> str:
        return " ".join((getdoc(cls) or "").split())

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter]:
        declared = {name: value for base in reversed(cls.__mro__) for name, value in vars(base).items()}
        return {name: value for name, value in declared.items() if isinstance(value, Parameter)}

    @classmethod
    @cache
    def settings_type(cls) -> type[msgspec.Struct]:
        fields = [
            (name, Annotated[one.type, Meta(description=one.description)], one.default)
            for name, one in cls.parameters().items()
        ]
        return msgspec.defstruct(cls.__name__, fields, bases=(Section,), frozen=True, kw_only=True)


class NewRow(NamedTuple):
    """A transaction as monitoring meets it, before any history is read."""

    row: Payment
    outgoing: bool
    dollars: float  # infinite where its currency has no known scale
    is_transfer: bool  # it moves money on, as buying ordinary goods by card does not
    profile: Profile
    policy: Policy


class MonitoredSignal(Signal):
    """A signal that also raises alerts by itself, as rows arrive."""

    # It tells of a state and not of payments, so it is news only once.
    is_standing: ClassVar[bool] = False
    # It is cheap enough to look at each row of a busy day.
    sees_every_row: ClassVar[bool] = False

    monitored = switch(True, "Whether it raises alerts by itself, as well as weighing in cases.")
    alert_weight = alert_weight(0.45)
    alert_size = alert_size(0)

    warm_up = warm_up(35)

    def wakes(self, new: NewRow) -> bool:
        """Whether such a row could complete the pattern. Only then is the customer's history read."""
        raise NotImplementedError

    def may_fire(self, dossier: "Dossier") -> bool:
        """Whether the customer's own rows give cause to read the evidence in `needs`."""
        return True


@cache
def signal_classes() -> dict[str, type[Signal]]:
    found = [
        one
        for module in import_submodules("agents.signals")
        for one in vars(module).values()
        if isinstance(one, type) and issubclass(one, Signal) and one.__module__ == module.__name__
    ]
    return {one.code: one for one in sorted(found, key=lambda one: (one.runs_last, one.code))}


class Tuned:
    """The catalogue's signals, with a policy's figures, and its live rules."""

    def __init__(self, settings: Mapping[str, Mapping[str, Any]], rules: Sequence[Signal]) -> None:
        self.all = {code: one(settings.get(code, {})) for code, one in signal_classes().items()}
        enabled = [one for one in (*rules, *self.all.values()) if one.enabled]
        self.of = {specialist: [one for one in enabled if one.specialist is specialist] for specialist in Specialist}
        self.monitored = [one for one in enabled if isinstance(one, MonitoredSignal) and one.monitored]


def tuned(policy: Policy) -> Tuned:
    return _tuned_for(_ByIdentity(policy))


class _ByIdentity:
    """A policy never changes, and comparing two of them costs more than a case's signals do."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy

    def __hash__(self) -> int:
        return id(self.policy)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.policy is self.policy


@lru_cache(maxsize=16)
def _tuned_for(key: _ByIdentity) -> Tuned:
    policy = key.policy
    live = [rule for rule in policy.rules if rule.state is State.LIVE]
    return _tuned(msgspec.json.encode([policy.signals, live, policy.listed if live else {}]))


@lru_cache(maxsize=16)
def _tuned(settings: bytes) -> Tuned:
    from agents.rules.signal import RuleSignal

    signals, rules, lists = msgspec.json.decode(settings, type=tuple[dict[str, Any], list[Rule], dict[str, list[str]]])
    return Tuned(signals, [RuleSignal(rule, lists) for rule in rules])


def with_every_parameter(policy: Policy) -> Policy:
    """The policy with the defaults written in, so that a later change of default does not change it."""
    signals = {code: msgspec.json.decode(msgspec.json.encode(one.settings)) for code, one in tuned(policy).all.items()}
    return msgspec.structs.replace(policy, signals=signals)


def fingerprint(policy: Policy) -> str:
    """It changes with any figure that goes into a finding."""
    figures = [with_every_parameter(policy).signals, policy.detection, policy.explanations]
    return sha256(msgspec.json.encode(figures, order="sorted")).hexdigest()[:16]


@cache
def _titles() -> dict[str, str]:
    signals = signal_classes().values()
    return {code: title for one in signals for code, title in [(one.code, one.title), *one.explanations.items()]}


def title_of(code: str) -> str:
    """Of a signal or an explanation. A code that the catalogue lacks, such as a client's rule, is put in words."""
    return _titles().get(code) or code.removeprefix(PREFIX).replace("_", " ")


def fact_of(code: str) -> str:
    signal = signal_classes().get(code)
    return signal.fact if signal and signal.fact else code
