from django.apps import AppConfig


class AgentsConfig(AppConfig):
    name = "agents"

    def ready(self) -> None:
        # Importing these registers their event kinds, reducers, reactions and jobs.
        from agents import detail, precedents, supervisor  # noqa: F401
        from agents.learning import schedule  # noqa: F401
        from agents.llm import page  # noqa: F401
        from agents.llm.panel import jobs  # noqa: F401
        from agents.scan import views  # noqa: F401
