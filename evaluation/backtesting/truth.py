"""The known answers that lie beside a dataset folder."""

import csv
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Label(StrEnum):
    FRAUD = "fraud"
    LEGITIMATE = "legitimate"
    AMBIGUOUS = "ambiguous"


class TruthError(Exception):
    pass


@dataclass(frozen=True)
class Answer:
    alert: str
    label: str
    scenario: str = ""
    difficulty: str = ""


def truth_file(folder: Path) -> Path:
    return Path(f"{folder.resolve()}.truth.csv")


def read_answers(path: Path) -> dict[str, Answer]:
    answers: dict[str, Answer] = {}
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file, restval="")
            reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or ()]
            if not {"alert", "label"} <= set(reader.fieldnames):
                raise TruthError(f"{path} needs the columns alert and label, separated by commas.")
            for row in reader:
                answer = _answer(row, f"{path}, line {reader.line_num}")
                if answers.setdefault(answer.alert, answer) != answer:
                    raise TruthError(
                        f"{path}, line {reader.line_num}: alert {answer.alert} already has another answer."
                    )
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise TruthError(f"Cannot read the answers in {path}: {error}") from error
    return answers


def _answer(row: dict[str, str], where: str) -> Answer:
    alert, label, scenario, difficulty = (row.get(name, "").strip() for name in Answer.__annotations__)
    if label.lower() not in list(Label):
        raise TruthError(f"{where}: the label is {label!r}, and must be one of {', '.join(Label)}.")
    return Answer(alert, label.lower(), scenario, difficulty)
