"""The daily counts follow the log, and a rebuild recounts them."""

from cases.lifecycle.events import VerdictReached
from cases.log.replay import on_rebuild
from cases.log.writing import reacts
from review.dashboard.acts import ACTS
from review.dashboard.tallies import count_acts, count_verdicts, recount

reacts(VerdictReached)(count_verdicts)
for act in ACTS:
    reacts(act)(count_acts)
on_rebuild(recount)
