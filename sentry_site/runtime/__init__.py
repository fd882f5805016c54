"""The processes that make up a running SentryDesk, and the programs that they need."""


class SetupError(Exception):
    """Something about this machine stops a command, and the message says what."""
