"""Stage 4, the editor: style only. An edit that changes what a sentence claims is dropped.

The writer's statements are worded by their slots, so what is left is prose, such as the reason for an amendment.
"""

import re
from collections.abc import Callable, Sequence

from sar.checker import Checker, same_claims
from sar.reports import events
from sar.reports.content import Line, Paragraph, Step

EDITOR = "editor"
RULES: dict[str, Callable[[str], str]] = {
    "fixed punctuation": lambda text: re.sub(r"(?<=\w)$", ".", " ".join(text.split())),
    "began with a capital": lambda text: text[:1].upper() + text[1:],
}


def edit(paragraphs: Sequence[Paragraph], checker: Checker) -> events.Edited:
    return keep_safe_edits(paragraphs, [_styled(line) for one in paragraphs for line in one.lines], checker)


def keep_safe_edits(paragraphs: Sequence[Paragraph], proposals: Sequence[Line], checker: Checker) -> events.Edited:
    """Takes each proposal, one for each sentence in order, only if the checker reads the same claims in it."""
    lines = [line for paragraph in paragraphs for line in paragraph.lines]
    if [line.text for line in lines] == [line.text for line in proposals]:
        return events.Edited(paragraphs=tuple(paragraphs))
    before, after = (checker.check_all([line.checkable for line in version]) for version in (lines, proposals))
    safe = [old.text == new.text or same_claims(old, new) for old, new in zip(before, after, strict=True)]
    chosen = [new if keep else old for old, new, keep in zip(lines, proposals, safe, strict=True)]
    rest = iter(chosen)
    return events.Edited(
        paragraphs=tuple(Paragraph(one.section, tuple(next(rest) for _ in one.lines)) for one in paragraphs),
        kept=sum(old.text != new.text for old, new in zip(lines, chosen, strict=True)),
        dropped=tuple(new.text for new, keep in zip(proposals, safe, strict=True) if not keep),
    )


def _styled(line: Line) -> Line:
    if line.statement:
        return line
    text, done = line.text, []
    for what, rule in RULES.items():
        if (changed := rule(text)) != text:
            text = changed
            done.append(what)
    note = f"For style: {'; '.join(done)}."
    return Line(text, (*line.steps, Step(EDITOR, note, before=line.text))) if done else line
