"""What evaluation adds to the navigation."""

from sentry_site.accounts.roles import Permission
from sentry_site.presentation.navigation import add_link

add_link(label="Demo", path="/demo", permission=Permission.VIEW_CASES, order=60)
add_link(label="Evaluation", path="/evaluation", permission=Permission.VIEW_GOVERNANCE, order=75, key="e")
