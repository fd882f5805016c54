from agents.admin import policy  # noqa: F401
