"""Log lines that hold no personal data.

Our own messages name only ids and counts. Libraries and exceptions quote whatever they were given, such as a
URL, a row or a parameter, so of those only the wording, the numbers and the place in the code are kept.
"""

import json
import logging
import traceback
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

OWN_PACKAGES = {"sentry_site", "cases", "agents", "review", "sar", "evaluation"}
WITHHELD = "..."


class PrivateFormatter(logging.Formatter):
    def __init__(self, *, as_json: bool, detailed: bool = False) -> None:
        super().__init__()
        self.as_json = as_json
        self.detailed = detailed

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": self.message(record),
            "process": record.process,
        }
        if status := getattr(record, "status_code", None):
            entry["status"] = status
        if match := getattr(getattr(record, "request", None), "resolver_match", None):
            entry["route"] = f"/{match.route}"
        if record.exc_info and (error := record.exc_info[1]):
            entry["error"] = repr(error) if self.detailed else type(error).__name__
            entry["stack"] = [
                f"{frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}"
                for frame, line in traceback.walk_tb(error.__traceback__)
            ]
        if self.as_json:
            return json.dumps(entry)
        stack = entry.pop("stack", [])
        del entry["process"]
        return "\n    ".join([" ".join(map(str, entry.values())), *stack])

    def message(self, record: logging.LogRecord) -> str:
        if self.detailed:
            return record.getMessage()
        if not isinstance(record.msg, str):
            return type(record.msg).__name__
        if record.name == "django.request":
            return "Request failed"
        trusted = record.name.partition(".")[0] in OWN_PACKAGES or record.name == "py.warnings"

        def shown(value: object) -> object:
            if isinstance(value, BaseException):
                return type(value).__name__
            return value if trusted or isinstance(value, int | float) else WITHHELD

        if isinstance(record.args, Mapping):
            return record.msg % {name: shown(value) for name, value in record.args.items()}
        return record.msg % tuple(map(shown, record.args)) if record.args else record.msg
