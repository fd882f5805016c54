import getpass


def command_actor() -> str:
    """How the log names whoever runs a management command."""
    return f"shell:{getpass.getuser()}"
