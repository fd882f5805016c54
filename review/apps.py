from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        # Importing these registers their reducers and reactions.
        from review import admission, reducers  # noqa: F401
        from review.dashboard import tallies  # noqa: F401
