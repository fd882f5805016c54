"""Stage 4, the editor: grammar and style only. An edit that changes what a sentence claims is dropped."""

import re
from collections.abc import Callable, Sequence

from sar.checker import Checker, same_claims
from sar.reports import events
from sar.reports.content import Line, Paragraph, Step

EDITOR = "editor"
SMALL_NUMBERS = ("", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
COUNTED = (
    "cash|wires?|ACH|peer-to-peer|checks?|card|cryptocurrency|credits?|payments?|attempted|"
    "incoming|outgoing|transactions?|other|senders?|beneficiar|merchants?|accounts?|days?|hours?|minutes?|times|was|were"
)
DATE = re.compile(
    rf"\b((?:{MONTHS}) \d{{1,2}}), (\d{{4}})(,(?= (?:and|through) ))?|\b(\d{{1,2}} (?:{MONTHS})) (\d{{4}})"
)


def _year_once(text: str) -> str:
    """In a sentence whose dates share a year, gives it once: at the end of a span, or else with the first date."""
    dates = list(DATE.finditer(text))
    if len(dates) < 2 or len({date[2] or date[5] for date in dates}) > 1:
        return text
    kept = dates[1] if re.fullmatch(" (and|through) ", text[dates[0].end() : dates[1].start()]) else dates[0]
    return DATE.sub(lambda date: date[0] if date.start() == kept.start() else date[1] or date[4], text)


def _small_numbers(text: str) -> str:
    return re.sub(rf"(?:^|(?<= ))([1-9])(?= (?:{COUNTED}))", lambda found: SMALL_NUMBERS[int(found[1])], text)


RULES: dict[str, Callable[[str], str]] = {
    "gave the year once": _year_once,
    "set off the year": lambda text: re.sub(rf"((?:{MONTHS}) \d{{1,2}}, \d{{4}}) and ", r"\1, and ", text),
    "began with a word": lambda text: re.sub(r"^(?=\d[\d,]+ [\w -]+ totaling)", "In all, ", text),
    "spelled out small numbers": _small_numbers,
    "chose between “a” and “an”": lambda text: re.sub(r"\b([Aa]) (?=ACH|[aeio]\w)", r"\1n ", text),
    "mended punctuation": lambda text: re.sub(r"(?<!\.)\.\.$", ".", " ".join(text.split())),
    "began with a capital": lambda text: text[:1].upper() + text[1:],
}


def edit(paragraphs: Sequence[Paragraph], checker: Checker) -> events.Edited:
    return keep_safe_edits(paragraphs, [_styled(line) for one in paragraphs for line in one.lines], checker)


def keep_safe_edits(paragraphs: Sequence[Paragraph], proposals: Sequence[Line], checker: Checker) -> events.Edited:
    """Takes each proposal, one for each sentence in order, only if the checker reads the same claims in it."""
    lines = [line for paragraph in paragraphs for line in paragraph.lines]
    before, after = (checker.check_all([line.text for line in version]) for version in (lines, proposals))
    safe = [old.text == new.text or same_claims(old, new) for old, new in zip(before, after, strict=True)]
    chosen = [new if keep else old for old, new, keep in zip(lines, proposals, safe, strict=True)]
    rest = iter(chosen)
    return events.Edited(
        paragraphs=tuple(Paragraph(one.section, tuple(next(rest) for _ in one.lines)) for one in paragraphs),
        kept=sum(old.text != new.text for old, new in zip(lines, chosen, strict=True)),
        dropped=tuple(new.text for new, keep in zip(proposals, safe, strict=True) if not keep),
    )


def _styled(line: Line) -> Line:
    text, done = line.text, []
    for what, rule in RULES.items():
        if (changed := rule(text)) != text:
            text = changed
            done.append(what)
    note = f"For style: {'; '.join(done)}."
    return Line(text, (*line.steps, Step(EDITOR, note, before=line.text))) if done else line
