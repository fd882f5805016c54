"""Single alerts that arrive together are stored in one transaction, which costs little more than one alone.

The first caller of a group waits for the group before it to commit, and then commits for all who have joined. Nobody
is answered before their alert is durable.
"""

import time
from dataclasses import dataclass, field
from functools import cache
from threading import Condition, Event

from cases.lifecycle import intake

# A client sends its next alert as soon as it is answered. Without a short wait for it, groups would take turns alone.
LINGER_SECONDS = 0.004
# A group that is held up, as by a lock, keeps the next one waiting no longer than this.
PATIENCE_SECONDS = 0.05


@dataclass
class _Group:
    submissions: list[intake.Submission] = field(default_factory=list)
    results: list[intake.Accepted | intake.Refused] = field(default_factory=list)
    ended: Event = field(default_factory=Event)


class _Groups:
    def __init__(self, actor: str, waited_for: bool) -> None:
        self.actor, self.waited_for = actor, waited_for
        self.joined = Condition()
        self.forming, self.previous = _Group(), _Group()
        self.previous.ended.set()
        self.callers, self.expected_until = 1, 0.0

    def submit(self, submission: intake.Submission) -> intake.Accepted | intake.Refused:
        with self.joined:
            group, place = self.forming, len(self.forming.submissions)
            group.submissions.append(submission)
            self.joined.notify()
        if place == 0:
            self._commit(group)
        group.ended.wait()
        # One alert must not fail the others: after an error, each caller tries alone and gets its own answer.
        return group.results[place] if group.results else self._store([submission])[0]

    def _commit(self, group: _Group) -> None:
        self.previous.ended.wait(PATIENCE_SECONDS)
        with self.joined:
            linger = self.expected_until - time.monotonic()
            self.joined.wait_for(lambda: len(group.submissions) >= self.callers, linger)
            self.forming, self.previous = _Group(), group
        try:
            group.results = self._store(group.submissions)
        except Exception:
            if len(group.submissions) == 1:
                raise
        finally:
            self.callers = len(group.submissions) + len(self.forming.submissions)
            self.expected_until = time.monotonic() + LINGER_SECONDS
            group.ended.set()

    def _store(self, submissions: list[intake.Submission]) -> list[intake.Accepted | intake.Refused]:
        return intake.submit(submissions, actor=self.actor, waited_for=self.waited_for)


_groups_of = cache(_Groups)


def submit(submission: intake.Submission, *, actor: str, waited_for: bool) -> intake.Accepted | intake.Refused:
    """Call it outside a transaction, since another thread may do the storing."""
    return _groups_of(actor, waited_for).submit(submission)
