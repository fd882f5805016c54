"""Numbers in digits or words, with Western or Indian scales."""

from collections.abc import Sequence
from decimal import Decimal

from sar.checker.words.atoms import Atom
from sar.checker.words.quantities import Quantity

SMALL = {
    word: value
    for value, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen "  # noqa: SIM905
        "fourteen fifteen sixteen seventeen eighteen nineteen".split()
    )
}
TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
SCALES = {
    "thousand": 10**3, "lakh": 10**5, "lakhs": 10**5, "lac": 10**5, "lacs": 10**5, "million": 10**6, "mn": 10**6,
    "crore": 10**7, "crores": 10**7, "cr": 10**7, "billion": 10**9, "bn": 10**9, "k": 10**3, "m": 10**6,
}  # fmt: skip
PARTS = {"and a half": Decimal("0.5"), "and a quarter": Decimal("0.25")}
LONGEST_DIGITS = 40


def read_number(atoms: Sequence[Atom], at: int) -> tuple[int, Quantity] | None:
    """How many atoms the number at `at` takes, and its value."""
    total, last_scale, end, step = Decimal(0), None, at, None
    while group := _group(atoms, end + (end > at and _key(atoms, end) == "and")):
        after, value, written = group
        scale = SCALES.get(_key(atoms, after), 1)
        # "Two crore ten lakh" is one number, and "two million, three thousand" or "5 million 3 wires" is not.
        if last_scale and (value * scale >= last_scale or (scale == 1 and atoms[after - 1].shape == "number")):
            break
        total += value * scale
        step = written and written * scale
        end, last_scale = after + (scale > 1), scale
        if scale == 1:
            break
    if end == at:
        return None
    last_significant = Decimal(1).scaleb(int(total.normalize().as_tuple().exponent))
    # Zeros after the point are significant in "6.20 million" and are only custom in "450,000.00".
    return end - at, Quantity(total, step=step if step and last_scale != 1 else last_significant)


def _key(atoms: Sequence[Atom], at: int) -> str:
    return atoms[at].key if at < len(atoms) else ""


def _group(atoms: Sequence[Atom], at: int) -> tuple[int, Decimal, Decimal | None] | None:
    """A number without its scale: where it ends, its value, and its last decimal place if it has any."""
    word = _key(atoms, at)
    if word and atoms[at].shape == "number":
        if len(word) > LONGEST_DIGITS:
            return None
        value = Decimal(word.replace(",", ""))
        return at + 1, value, Decimal(1).scaleb(int(value.as_tuple().exponent)) if "." in word else None
    if (word, _key(atoms, at + 1)) == ("half", "a") and _key(atoms, at + 2) in SCALES:
        return at + 2, Decimal("0.5"), Decimal("0.1")
    if word == "a" and _key(atoms, at + 1) in ("hundred", "dozen", "thousand", "lakh", "million", "crore"):
        at, count = at + 1, 1
    elif small := _below_hundred(atoms, at):
        at, count = small
    else:
        return None
    if (part := PARTS.get(" ".join(atom.key for atom in atoms[at : at + 3]))) and _key(atoms, at + 3) in SCALES:
        return at + 3, count + part, Decimal(1).scaleb(int(part.as_tuple().exponent))
    if _key(atoms, at) == "dozen":
        return at + 1, Decimal(count * 12), None
    if _key(atoms, at) == "hundred":
        rest = _below_hundred(atoms, at + 1 + (_key(atoms, at + 1) == "and")) or (at + 1, 0)
        at, count = rest[0], count * 100 + rest[1]
    return at, Decimal(count), None


def _below_hundred(atoms: Sequence[Atom], at: int) -> tuple[int, int] | None:
    word = _key(atoms, at)
    if word in TENS:
        units = SMALL.get(_key(atoms, at + 1), 0)
        return (at + 2, TENS[word] + units) if 0 < units < 10 else (at + 1, TENS[word])
    return (at + 1, SMALL[word]) if word in SMALL else None
