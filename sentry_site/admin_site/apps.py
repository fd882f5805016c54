from django.contrib.admin import apps


class ComplianceAdminConfig(apps.AdminConfig):
    default_site = "sentry_site.admin_site.site.ComplianceSite"

    def ready(self) -> None:
        from sentry_site.accounts.roles import Permission
        from sentry_site.presentation.navigation import add_link

        super().ready()
        add_link(label="Admin", path="/admin/", permission=Permission.VIEW_GOVERNANCE, order=90, key="a")
