from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        from cases.live.consumers import TraceConsumer

        # Importing these registers their reducers and reactions.
        from review import admission, claims, reducers, webhooks  # noqa: F401
        from review.dashboard import tallies  # noqa: F401
        from review.pages.tabs import add_tabs
        from review.queue import is_blind
        from sentry_site.accounts.roles import Permission
        from sentry_site.navigation import add_link

        TraceConsumer.withheld.append(is_blind)
        add_tabs()
        add_link(label="Queue", path="/queue", permission=Permission.VIEW_CASES, order=10, key="q")
        add_link(label="Cases", path="/cases", permission=Permission.VIEW_CASES, order=20, key="c")
        add_link(label="Dashboard", path="/dashboard", permission=Permission.VIEW_CASES, order=40, key="d")
