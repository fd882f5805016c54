"""What review adds to the navigation and to the case page."""

from cases.live.consumers import TraceConsumer
from review.queue.selectors import is_blind
from review.views.tabs import add_tabs
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.navigation import add_link

TraceConsumer.withheld.append(is_blind)
add_tabs()
add_link(label="Queue", path="/queue", permission=Permission.VIEW_CASES, order=10, key="q")
add_link(label="Investigations", path="/investigations", permission=Permission.VIEW_CASES, order=15, key="v")
add_link(label="Cases", path="/cases", permission=Permission.VIEW_CASES, order=20, key="c")
add_link(label="Dashboard", path="/dashboard", permission=Permission.VIEW_CASES, order=40, key="d")
