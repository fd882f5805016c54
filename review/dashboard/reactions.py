"""The daily counts follow the log, and a rebuild recounts them."""

from cases.log.replay import on_rebuild
from cases.log.writing import reacts
from review.dashboard.tallies import COUNTED, count_events, recount

for counted in COUNTED:
    reacts(counted)(count_events)
on_rebuild(recount)
