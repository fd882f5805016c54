from django.apps import AppConfig

from sentry_site.discovery import import_registering_modules


class SiteConfig(AppConfig):
    name = "sentry_site"

    def ready(self) -> None:
        import_registering_modules()
