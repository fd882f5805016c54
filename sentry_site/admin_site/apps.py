from django.contrib.admin import apps


class ComplianceAdminConfig(apps.AdminConfig):
    default_site = "sentry_site.admin_site.site.ComplianceSite"
