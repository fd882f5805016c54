"""Every story that the bank can tell, with its label."""

from collections.abc import Callable
from dataclasses import dataclass

from evaluation.backtesting.truth import Label
from evaluation.bank.monitor import Trigger
from evaluation.bank.scenarios import ambiguous, fraud, honest_businesses, honest_people, laundering, life_events
from evaluation.bank.scene import Scene

Story = Callable[[Scene], Trigger]


@dataclass(frozen=True)
class Scenario:
    label: Label
    story: Story

    @property
    def name(self) -> str:
        return self.story.__name__

    @property
    def needs_cash_threshold(self) -> bool:
        return self.story in (laundering.structuring, ambiguous.two_cash_deposits)


STORIES: dict[Label, tuple[Story, ...]] = {
    Label.FRAUD: fraud.STORIES + laundering.STORIES,
    Label.LEGITIMATE: honest_people.STORIES + life_events.STORIES + honest_businesses.STORIES,
    Label.AMBIGUOUS: ambiguous.STORIES,
}
DESCRIPTIONS = {story.__name__: story.__doc__ or "" for stories in STORIES.values() for story in stories}
