"""Rewrite rules: a pattern of tokens, and the function that builds what replaces them.

A pattern is a row of elements. `NOUN` is a tag and `the` a word. `a|b` is a choice and `A+B` needs both. `a?` is
optional and `!a` is anything else. `<a` looks at the token before the match, and `>a` at those after it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sar.checker.subject import Cast
from sar.checker.words.tokens import T, Token, extent

# One token or several replace the match, and None declines it.
Built = Token | Sequence[Token | None] | None
Builder = TypeVar("Builder", bound=Callable[..., Built])


@dataclass(slots=True)
class Context:
    """The sentence around a match."""

    cast: Cast
    before: list[Token]
    after: list[Token]


class Element:
    def __init__(self, text: str) -> None:
        self.optional, self.negated = text.endswith("?"), "!" in text
        options = text.strip("<>!?").split("|")
        self.words = {option.replace("~", " ") for option in options if not option.isupper()}
        self.tags = [frozenset(T[name] for name in option.split("+")) for option in options if option.isupper()]

    def fits(self, tokens: Sequence[Token], at: int) -> bool:
        if not 0 <= at < len(tokens):
            return self.negated
        return (tokens[at].word in self.words or any(tags <= tokens[at].tags for tags in self.tags)) != self.negated


class Rule:
    def __init__(self, pattern: str, build: Callable[..., Built]) -> None:
        self.pattern, self.build, parts = pattern, build, pattern.split()
        self.behind = [Element(part) for part in parts if part[0] == "<"]
        self.ahead = [Element(part) for part in parts if part[0] == ">"]
        self.body = [Element(part) for part in parts if part[0] not in "<>"]
        required = [element for element in self.body if not element.optional and not element.negated]
        self.needs = [element.words.union(*element.tags) for element in required]

    def apply(self, tokens: list[Token], cast: Cast) -> bool:
        at, changed = 0, False
        while at < len(tokens):
            matched = self._match(tokens, at, 0) if all(one.fits(tokens, at - 1) for one in self.behind) else None
            end = at + sum(one is not None for one in matched or ())
            built = self.build(Context(cast, tokens[:at], tokens[end:]), *matched) if matched else None
            if built is None:
                at += 1
                continue
            start, stop = extent(tokens[at:end])
            if isinstance(built, Token):
                built = [built.but(start=start, end=stop)]
            new = [one if one.end else one.but(start=start, end=stop) for one in built if one]
            tokens[at:end], changed = new, True
            # A match that shrank may match again, which is how lists grow.
            at += len(new) >= end - at
        return changed

    def _match(self, tokens: list[Token], at: int, step: int) -> list[Any] | None:
        if step == len(self.body):
            return [] if all(one.fits(tokens, at + skip) for skip, one in enumerate(self.ahead)) else None
        element = self.body[step]
        fits = at < len(tokens) and element.fits(tokens, at)
        if fits and (rest := self._match(tokens, at + 1, step + 1)) is not None:
            return [tokens[at], *rest]
        if element.optional and (rest := self._match(tokens, at, step + 1)) is not None:
            return [None, *rest]
        return None


class Grammar:
    """Rules that apply in the order in which they are declared."""

    def __init__(self) -> None:
        self.rules: list[Rule] = []

    def rule(self, *patterns: str) -> Callable[[Builder], Builder]:
        def declare(build: Builder) -> Builder:
            self.rules += [Rule(pattern, build) for pattern in patterns]
            return build

        return declare

    def rewrite(self, pattern: str, *result: int | Token) -> None:
        """Replaces the match by new tokens and by those of its own that `result` numbers, from 0."""
        self.rule(pattern)(lambda _, *matched: [matched[one] if isinstance(one, int) else one for one in result])

    def apply(self, tokens: list[Token], cast: Cast, fired: list[str]) -> None:
        present = _present(tokens)
        for rule in self.rules:
            if all(not need.isdisjoint(present) for need in rule.needs) and rule.apply(tokens, cast):
                fired.append(rule.pattern)
                present = _present(tokens)


def _present(tokens: list[Token]) -> set[T | str]:
    return {tag for one in tokens for tag in one.tags} | {one.word for one in tokens}
