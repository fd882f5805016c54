"""Rewrite rules: a pattern of tokens, and the function that builds one phrase from them.

A pattern is a row of elements. `NOUN` is a kind, `NOUN.out` a kind with a tag, and `the` a word. `a|b` is a choice,
`a?` is optional and `!a` is anything else. `<a` looks at the token before the match and `>a` at the one after it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from sar.checker.subject import Subject
from sar.checker.words.tokens import K, Token


@dataclass(slots=True)
class Context:
    """The sentence around a match, which runs from `start` up to `end`."""

    subject: Subject
    tokens: list[Token]
    start: int = 0
    end: int = 0

    @property
    def before(self) -> list[Token]:
        return self.tokens[: self.start]

    @property
    def after(self) -> list[Token]:
        return self.tokens[self.end :]

    def insert(self, at: int, *tokens: Token) -> None:
        """Puts tokens before the match."""
        self.tokens[at:at] = tokens
        self.start, self.end = self.start + len(tokens), self.end + len(tokens)


# One token replaces the match, a list replaces it as it stands, and None declines it.
Built = Token | list[Token] | None
Builder = TypeVar("Builder", bound=Callable[..., Built])


class Element:
    def __init__(self, text: str) -> None:
        self.optional = text.endswith("?")
        self.negated = "!" in text
        options = [option.partition(".") for option in text.strip("<>!?").split("|")]
        self.words = {word for word, _, _ in options if not word.isupper()}
        self.kinds: dict[K, list[str]] = {}
        for name, _, tag in options:
            if name.isupper():
                self.kinds.setdefault(K[name], []).extend([tag] if tag else [])

    def fits(self, tokens: Sequence[Token], at: int) -> bool:
        if not 0 <= at < len(tokens):
            return self.negated
        token = tokens[at]
        tags = self.kinds.get(token.kind)
        return ((tags is not None and (not tags or token.has(*tags))) or token.word in self.words) != self.negated


class Rule:
    def __init__(self, pattern: str, build: Callable[..., Built]) -> None:
        parts = pattern.split()
        self.behind = [Element(part) for part in parts if part[0] == "<"]
        self.ahead = [Element(part) for part in parts if part[0] == ">"]
        self.body = [Element(part) for part in parts if part[0] not in "<>"]
        self.needs = [{*e.kinds, *e.words} for e in self.body if not e.optional and not e.negated]
        self.build = build

    def apply(self, context: Context) -> bool:
        tokens, at, changed = context.tokens, 0, False
        while at < len(tokens):
            built, matched = None, self._match(tokens, at, 0)
            if matched is not None and all(element.fits(tokens, at - 1) for element in self.behind):
                context.start, context.end = at, at + sum(token is not None for token in matched)
                built = self.build(context, *matched)
                at = context.start
            if built is None:
                at += 1
                continue
            if isinstance(built, Token):
                built = [replace(built, start=tokens[at].start, end=tokens[context.end - 1].end)]
            tokens[at : context.end] = built
            changed = True
            # A match that shrank may match again, which is how lists grow.
            at += len(built) >= context.end - at
        return changed

    def _match(self, tokens: list[Token], at: int, step: int) -> list[Any] | None:
        if step == len(self.body):
            return [] if all(element.fits(tokens, at) for element in self.ahead) else None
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
        self._rules: list[Rule] = []

    def rule(self, *patterns: str) -> Callable[[Builder], Builder]:
        def declare(build: Builder) -> Builder:
            self._rules.extend(Rule(pattern, build) for pattern in patterns)
            return build

        return declare

    def drop(self, *patterns: str, where: Callable[[Context], object] = lambda _: True) -> None:
        """Words that add nothing to the claim."""
        self.rule(*patterns)(lambda context, *_: [] if where(context) else None)

    def read_as(self, kind: K, tag: str, *patterns: str, where: Callable[[Context], object] = lambda _: True) -> None:
        """Words that, in this place, are a plain word of another kind."""
        self.rule(*patterns)(lambda context, *_: phrase(kind, tag, value=tag) if where(context) else None)

    def rewrite(self, tokens: list[Token], subject: Subject) -> list[Token]:
        context = Context(subject, list(tokens))
        present = _present(tokens)
        for rule in self._rules:
            if all(not need.isdisjoint(present) for need in rule.needs) and rule.apply(context):
                present = _present(context.tokens)
        return context.tokens


def _present(tokens: list[Token]) -> set[K | str]:
    return {token.kind for token in tokens} | {token.word for token in tokens}


def phrase(kind: K, *tags: str, value: Any = None, at: Token | None = None) -> Token:
    """A new token. Returned alone it covers the whole match; in a list it stands where `at` does."""
    return Token(kind, at.start if at else 0, at.end if at else 0, tags=frozenset(tags), value=value)
