"""What a promotion would change, in plain words. Nothing is logged or changed."""

from collections import Counter

from django.utils import timezone

from agents.catalogue.signal import title_of
from agents.learning.guard import model_limits
from agents.learning.model import Alerting, Learned, Purpose
from agents.learning.versions import ModelTrained, learned, training_of
from agents.models import ModelVersion
from agents.panel import run
from agents.panel.decide import decide, thresholds
from agents.policy.policy import Policy
from agents.policy.versions import active_policy
from cases.ledger.loading import current_position
from cases.lifecycle.events import CaseOpened
from cases.log.reading import read_kind
from cases.models import Case, Decision
from sentry_site.presentation.wording import percentage, plural

REPLAYED_CASES = 200


def what_would_change(version: ModelVersion) -> list[str]:
    training, policy, now = training_of(version.id), active_policy().policy, timezone.now()
    if training.model.purpose is Purpose.MONITORING:
        return what_it_would_raise(training.model.alerting, policy)
    limits = model_limits(training.model, now, policy.budgets, since=now)
    proposed = Learned(training.model, training.number, limits=limits)
    return [
        _what_it_may_decide(policy, proposed),
        *(limit.why for limit in limits.values()),
        *_on_past_alerts(training),
        *_on_recent_cases(policy, proposed),
    ]


def what_it_would_raise(alerting: Alerting, policy: Policy) -> list[str]:
    above, below = alerting.alert_above(policy.monitoring_model), alerting.close_below(policy)
    raises = "It will raise no alert."
    if above is not None:
        raises = (
            f"It will raise an alert on a customer whose risk passes {above:.3g}. In the month before it was trained, "
            f"{alerting.monthly_alerts(above):.0f} in 1,000 active accounts did. "
            f"It would have found {percentage(alerting.caught(above))} of the reported schemes, unseen."
        )
    closes = "It will close none of the rules' alerts."
    if below and policy.decisions.approves:
        closes = (
            f"It will close monitoring's own alerts on flows of money below a risk of {below:.3g}, "
            f"where {percentage(alerting.missed(below))} of the reported schemes lay."
        )
        if alerting.noisy:
            closes += f" Ordinary traffic often sets off: {'; '.join(map(title_of, alerting.noisy))}."
    return [raises, closes]


def _what_it_may_decide(policy: Policy, proposed: Learned) -> str:
    below, above = thresholds(policy, proposed)
    if below is None and above is None:
        return "It will close no case at all: every case will go to a person, ranked by its risk."
    approves = "approve no case" if below is None else f"approve below a risk of {below:.3g}"
    declines = "decline no case" if above is None else f"decline above {above:.3g}"
    return f"It will {approves}, and {declines}."


def _on_past_alerts(training: ModelTrained) -> list[str]:
    ours, theirs = training.performance, training.incumbent
    if not (ours and theirs):
        return []
    other = f"model {training.incumbent_number}" if training.incumbent_number else "the starting rules"
    return [
        f"On past alerts with outcomes, it escalates {percentage(ours.escalated)} and approves "
        f"{percentage(ours.missed)} of fraud, against {percentage(theirs.escalated)} and "
        f"{percentage(theirs.missed)} for {other}."
    ]


def _on_recent_cases(policy: Policy, proposed: Learned) -> list[str]:
    latest = Case.objects.exclude(decision=None).order_by("-opened_at").values_list("id", flat=True)[:REPLAYED_CASES]
    if not (alerts := [event.payload.alert for event in read_kind(CaseOpened, latest)]):
        return []
    findings = [list(dossier.findings.values()) for dossier in run.investigate(alerts, policy, current_position())]
    now, then = ([decide(found, policy, one).decision for found in findings] for one in (learned(policy), proposed))
    changed = sum(old != new for old, new in zip(now, then, strict=True))
    before, after = Counter(now), Counter(then)
    counts = ", ".join(
        f"{word} from {before[decision]} to {after[decision]}"
        for decision, word in (
            (Decision.ESCALATE, "escalations go"),
            (Decision.AUTO_APPROVE, "approvals"),
            (Decision.AUTO_DECLINE, "declines"),
        )
    )
    return [f"Of the latest {plural(len(alerts), 'case')}, {changed} would be decided otherwise: {counts}."]
