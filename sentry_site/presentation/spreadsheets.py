"""Users' text in a CSV file that a spreadsheet will open."""


def inert(text: str) -> str:
    """Text that a spreadsheet shows as text, where it would otherwise run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text
