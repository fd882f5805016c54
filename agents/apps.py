from django.apps import AppConfig


class AgentsConfig(AppConfig):
    name = "agents"

    def ready(self) -> None:
        # Importing these registers their event kinds, reducers, reactions and jobs.
        from agents.policy import versions  # noqa: F401
