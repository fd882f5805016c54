from cases.admin import events, keys, users, webhooks  # noqa: F401
