from django.apps import AppConfig


class CasesConfig(AppConfig):
    name = "cases"

    def ready(self) -> None:
        # Importing these registers their event kinds, reducers, reactions and jobs.
        from cases import events, keys  # noqa: F401
        from cases.access import sign_ins  # noqa: F401
        from cases.importing import registration
        from cases.webhooks import endpoints  # noqa: F401

        registration.register()
