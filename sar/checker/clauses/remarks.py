"""The words of a clause that describe its rows without narrowing them."""

from sar.checker.clauses.clause import main_verb
from sar.checker.words.tokens import K, Token, first


def remarks(tokens: list[Token]) -> list[Token]:
    """As in "credits, which were cash, totaled $5", "…totaled $5 and came from Acme" and "one wire, for $5"."""
    verb = main_verb(tokens)
    figure = next((at for at, token in enumerate(tokens) if token.kind in (K.NUMBER, K.MONEY)), None)
    if verb is None or figure is None:
        return []
    links = [at for at, token in enumerate(tokens[:-1]) if token.kind is K.LINK]
    for at, end in zip(links, [*links[1:], len(tokens)], strict=False):
        words = tokens[at + 1 : end]
        if (
            tokens[at].tags >= {"comma", "which"}
            and first(tokens[:at], K.NOUN, "many")
            and at < figure
            and end < len(tokens)
        ):
            if tokens[at - 1].kind in (K.NOUN, K.PERIOD, K.SELF) and not first(words, K.MEASURE):
                return words
        elif at > max(verb, figure) and (_says_more(tokens[at], words) or _follows_count(tokens, at)):
            return tokens[at:]
    return []


def _says_more(link: Token, words: list[Token]) -> bool:
    return link.has("and", "which") and first(words[:1], K.VERB) is not None


def _follows_count(tokens: list[Token], at: int) -> bool:
    count = first(tokens[:at], K.NUMBER)
    if not count or not tokens[at].has("comma", "colon"):
        return False
    closes_date = tokens[at - 1].isa(K.PERIOD, "days") and tokens[at + 1].kind not in (K.PERIOD, K.MONEY)
    dates_it = first(tokens[at:], K.PERIOD) and not first(tokens[:at], K.PERIOD)
    return count.has("sole", "single") or not (closes_date or dates_it)
