"""What every specialist does with its signals."""

from agents.catalogue.signal import tuned
from agents.detectors.activity import when
from agents.panel.reader import Reader
from agents.panel.sweep import earlier_concerns
from agents.specialists.scorecard import Scorecard
from sentry_site.presentation.wording import day


def read_needs(reader: Reader) -> None:
    """Reads what the specialist's signals need, each kind of evidence once."""
    reader.read_subject()
    reader.read_activity()
    signals = tuned(reader.dossiers[0].policy).of[reader.specialist]
    for need in dict.fromkeys(need for signal in signals for need in signal.needs):
        need(reader)


def judge_signals(card: Scorecard) -> None:
    """Runs them on the period under review, and adds what they found earlier in what the alert is about."""
    dossier = card.dossier
    signals = dossier.signals.of[card.specialist]
    for signal in signals:
        signal.judge(card)
    for concern in dossier.once(earlier_concerns):
        is_ours = any(signal.code == concern.code for signal in signals)
        if is_ours and concern.weight > card.signals.get(concern.code, 0):
            text = f"By {day(max(map(when, concern.payments)))}: {concern.text}"
            card.concern(concern.code, concern.weight, text, concern.cites, concern.rows, hard_stop=concern.hard_stop)
    dossier.concerns += card.concerns
