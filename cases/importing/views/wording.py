"""The readers' messages name the command's options. The pages name their own controls instead."""

import re
from dataclasses import replace

from cases.importing.problems import Rejection

CONTROLS = {
    "account": "Account",
    "again": "Imported before",
    "channel": "Type codes",
    "correct": "Store changed rows as corrections",
    "currency": "Currency",
    "date-order": "Date order",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
    "fees": "Fees",
    "include": "Import anyway",
    "keep-columns": "Keep other columns",
    "map": "Columns",
    "negative": "Negative amounts",
    "own": "Our own accounts",
    "positive": "Positive amounts",
    "rejects": "",
    "sheet": "Sheet",
    "skip-bad-rows": "Skip bad rows",
    "timezone": "Time zone",
}
VALUES = "in|out|dmy|mdy|ymd|point|comma|reversal|unsigned|added|included|all|none|replace|add|FILE|LINE"
OPTION = re.compile(rf"--({'|'.join(CONTROLS)})\b(?: '.*?'(?!\w)| (?:{VALUES})\b)?(?: \(or =debit and =credit\))?")
ADVICE = re.compile(r"(?:^|(?<=\.) )Give [^.]*?“[^.]*(?:\.|$)")


def with_controls(message: str) -> str:
    message = OPTION.sub(lambda option: f"“{CONTROLS[option[1]]}”", message)
    message = re.sub(r" Give “”[^.]*\.", "", message)
    message = re.sub(r"(“[^”]*”)(?:(?:,? or)? \1)+", r"\1", message)
    message = re.sub(r"\b([Gg])ive(?= “)", lambda verb: "Set" if verb[1] == "G" else "set", message)
    return message[:1].upper() + message[1:]


def without_advice(message: str) -> str:
    """For an import that is over, and so has no controls."""
    return with_controls(ADVICE.sub("", OPTION.sub(lambda option: f"“{CONTROLS[option[1]]}”", message)))


def reworded(lines: list[Rejection], *, is_over: bool) -> list[Rejection]:
    reword = without_advice if is_over else with_controls
    return [replace(line, cause=reword(line.cause)) if "--" in line.cause else line for line in lines]
