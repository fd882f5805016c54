"""What each kind of verb makes of those who take part in a payment."""

from typing import NamedTuple

from sar.checker.words.tokens import K

PAYS, IS_PAID = "pays", "is paid"
OUTSIDE = (K.PARTY, K.BANK, K.COUNTRY, K.UNIT)
PARTICIPANTS = (K.SELF, *OUTSIDE)


class Frame(NamedTuple):
    """What a verb makes of its subject and its object, and the direction that it has by itself."""

    subject: str | None = None
    object: str | None = None
    direction: str | None = None
    # A firm direction holds whoever the subject is: "the customer deposited" does not make the customer a payer.
    firm: bool = False


FRAMES = {
    "send": Frame(PAYS, IS_PAID, "out"),
    "receive": Frame(IS_PAID, None, "in"),
    "deposit": Frame(PAYS, None, "in", firm=True),
    "withdraw": Frame(IS_PAID, None, "out", firm=True),
    "debit": Frame(IS_PAID, PAYS, "out", firm=True),
    "credit": Frame(PAYS, IS_PAID, "in"),
    "put": Frame(PAYS, None, "in"),
    "take": Frame(IS_PAID, None, "out"),
    "reach": Frame(None, IS_PAID, "in"),
    "leave": Frame(None, PAYS, "out"),
    "arrive": Frame(None, None, "in"),
    "come": Frame(),
    "move": Frame(PAYS),
    "make": Frame(PAYS),
    "originate": Frame(PAYS),
}
NEUTRAL = Frame()
