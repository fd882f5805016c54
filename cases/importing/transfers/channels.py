"""The channel that each of a file's type codes is given. The user sees them all, and has the last word."""

from collections import Counter
from collections.abc import Mapping

import msgspec

from cases.importing.columns import vocabulary
from cases.importing.transfers.payments import Payment
from cases.ledger.cards import mask_cards
from cases.ledger.rows import CHANNELS, RowError

MOST_CODES = 200
NO_CHANNEL = "none"
# A description can say more than the code, so these rows are listed apart from the rest of their code.
SAYS_CASH, HINTS_AT_CASH = "described as cash", "may be cash"


class TypeCode(msgspec.Struct, frozen=True):
    code: str
    channel: str | None
    rows: int

    @property
    def is_doubtful(self) -> bool:
        """Whether cash may be hiding under it."""
        return self.channel is None and (self.code.endswith(HINTS_AT_CASH) or vocabulary.may_mean_cash(self.code))


class Channels:
    def __init__(self, stated: Mapping[str, str]) -> None:
        self._stated = {code.casefold(): channel for code, channel in stated.items()}
        self._rows: Counter[tuple[str, str | None]] = Counter()

    def of(self, payment: Payment) -> str | None:
        code, channel = payment.code, payment.channel
        if channel is None and vocabulary.may_be_cash(payment.memo):
            channel = "cash" if vocabulary.speaks_of_cash(payment.memo) else None
            code = ", ".join(filter(None, [code, SAYS_CASH if channel else HINTS_AT_CASH]))
        if self._stated and code:
            stated = self._stated.get(code.casefold()) or self._stated.get((payment.code or "").casefold())
            channel = None if stated == NO_CHANNEL else stated or channel
        if channel and channel not in CHANNELS:
            raise RowError({"channel": f"must be one of {', '.join(CHANNELS)}"})
        if code and (len(self._rows) < MOST_CODES or (code, channel) in self._rows):
            self._rows[code, channel] += 1
        return channel

    def listed(self) -> list[TypeCode]:
        """The doubtful ones first, and then the commonest."""
        codes = [
            TypeCode(mask_cards(code[:80]).replace("\0", ""), channel, rows)
            for (code, channel), rows in self._rows.most_common()
        ]
        return sorted(codes, key=lambda code: not code.is_doubtful)
