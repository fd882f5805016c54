from agents.admin import learning, policy, usage  # noqa: F401
