"""Cut a narrative into sentences."""

import re

# A title or label is always followed by what it introduces, so its full stop never ends a sentence.
LEADING = frozenset(
    "mr mrs ms mx dr prof messrs st no nos rs acct approx incl excl vs ref e.g i.e pvt apt ste "  # noqa: SIM905
    "jan feb mar apr jun jul aug sep sept oct nov dec".split()
)
# These may close a name in mid-sentence or at the end, so the next word decides.
TRAILING = frozenset("inc ltd co corp llc llp plc pte bros jr sr a.m p.m ave blvd rd etc".split())  # noqa: SIM905
OPENERS = frozenset(
    "a after all an at before between both by during each for from he her his however in it its no none "  # noqa: SIM905
    "of on over she that the their there these they this those together within mr mrs ms cash funds incoming "
    "outgoing wires deposits account".split()
)
STOP = re.compile(r"""(?<!\S)(\S*?)([.!?])["”’')\]]*\s+(?=(\S+))""")


def split_sentences(text: str) -> list[str]:
    """The sentences of `text`, in order, with runs of white space collapsed. A blank line always ends one."""
    sentences = []
    for block in re.split(r"\n\s*\n", text):
        paragraph, start = " ".join(block.split()), 0
        for end in sentence_ends(paragraph):
            sentences.append(paragraph[start:end].strip())
            start = end
        sentences.append(paragraph[start:])
    return [sentence for sentence in sentences if sentence]


def sentence_ends(text: str) -> list[int]:
    """Where each sentence but the first begins."""
    return [stop.end() for stop in STOP.finditer(text) if _ends_sentence(*stop.groups())]


def _ends_sentence(word: str, mark: str, following: str) -> bool:
    if following[0].islower():
        return False
    if mark != ".":
        return True
    word = word.lstrip("(\"“'")
    if word.lower() in LEADING:
        return False
    if word.lower() in TRAILING or re.fullmatch(r"(?:[A-Z]\.)*[A-Z]", word):
        return following.rstrip(".,").lower() in OPENERS
    return True
