from review.admin import findings, queue  # noqa: F401
