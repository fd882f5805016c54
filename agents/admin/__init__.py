from agents.admin import learning, policy  # noqa: F401
