from django.apps import AppConfig


class SarConfig(AppConfig):
    name = "sar"
    verbose_name = "Reports"

    def ready(self) -> None:
        # Importing the pipeline registers the event kinds, the reducers and the job.
        from sar.drafting import pipeline  # noqa: F401
        from sar.pages import lists
        from sar.search import indexing  # noqa: F401
        from sentry_site.accounts.roles import Permission
        from sentry_site.navigation import add_link
        from sentry_site.panels import Panel, Slot, add_panel

        add_link(label="Guidance", path="/search", permission=Permission.VIEW_CASES, order=45, key="s")
        permission = Permission.VIEW_REPORTS
        add_link(label="Reports", path="/reports", permission=permission, order=30, key="r")
        for slot, title, template, context in (
            (Slot.CASE_SIDE, "Report", "sar/case_card.html", lists.case_card),
            (Slot.CUSTOMER, "Reports", "sar/brief_list.html", lists.customer_card),
            (Slot.DASHBOARD, "Reports due", "sar/due_card.html", lists.due_card),
        ):
            add_panel(
                Panel(slot=slot, title=title, template=template, permission=permission, context=context, order=20)
            )
