"""What importing adds to the site."""

from sentry_site.accounts.roles import Permission
from sentry_site.presentation.navigation import add_link

add_link(label="Imports", path="/imports", permission=Permission.IMPORT_DATA, order=50, key="i")
