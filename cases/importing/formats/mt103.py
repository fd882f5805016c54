"""SWIFT MT103 customer transfers, with or without their header blocks, any number to a file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from cases.importing.formats.reading import Payments, Reading, Record
from cases.importing.problems import UNKNOWN_FORMAT, BadLine, ImportRefused
from cases.importing.transfers.payments import Party, Payment, bank_of, memo_of, names_of, sent_as
from cases.importing.values.cells import account_number, tidy
from cases.importing.values.dates import short_date
from cases.ledger.countries import BIC
from cases.ledger.rows import RowError

STARTS = re.compile(rb"\{2:[IO]103|(?:^|[\r\n]|\{4:) *:32A:|\{1:[AFL]\d\d")
# A header, a field or the end of a message need not start its line.
BREAKS = re.compile(r"(?=\{1:)|(?<=\{4:)|(?=-\})")
TAG = re.compile(r":(\d\d[A-Z]?):")
OWN_TERMINAL = re.compile(r"\{1:F01(\w{8})")
SENT, RECEIVED = re.compile(r"\{2:I(\d{3})(\w{8})?"), re.compile(r"\{2:O(\d{3})(?:\d{10}(\w{8}))?")
SETTLED = re.compile(r"(\d{6})([A-Z]{3})([0-9]{1,15})(?:[,.]([0-9]{0,4}))?")
NUMBERED = re.compile(r"([1-8])/(.*)")
RETURNED = re.compile(r"/(?:RETN|REJT)/")
FULL_LINE = 35
MOST_LINES = 1_000


@dataclass
class Message:
    line: int
    header: str = ""
    fields: dict[str, list[str]] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)

    def option(self, number: str) -> list[str]:
        """The lines of a field, whichever letter it has."""
        return next((lines for tag, lines in self.fields.items() if tag.startswith(number)), [])

    @property
    def kind(self) -> str:
        if found := SENT.search(self.header) or RECEIVED.search(self.header):
            return found[1]
        return "202" if self.option("58") else "103"

    @property
    def ends(self) -> tuple[str | None, str | None]:
        """The BICs of the banks that sent and got it."""
        own = found[1] if (found := OWN_TERMINAL.search(self.header)) else None
        if received := RECEIVED.search(self.header):
            return received[2], own
        return own, sent[2] if (sent := SENT.search(self.header)) else None


class Mt103Reading(Reading):
    format = "MT103"

    def records(self) -> Iterator[Record]:
        return self.booked(self._payments())

    def _payments(self) -> Payments:
        kinds = set()
        for message in self._messages():
            self.read += 1
            kinds.add(message.kind)
            text = "\n".join(message.lines)
            if message.kind != "103":
                self.leave_out(message.line, f"an MT{message.kind}, which is not read", text)
                continue
            try:
                yield message.line, self._transfer(message)
            except RowError as error:
                yield message.line, BadLine(error.problems, text)
        if "103" not in kinds:
            raise ImportRefused(f"it holds {f'an MT{min(kinds)}' if kinds else 'no message'}, so {UNKNOWN_FORMAT}")

    def _messages(self) -> Iterator[Message]:
        message, lines = Message(1), None
        for number, line in enumerate(self.source.lines(), 1):
            for text in filter(None, map(tidy, BREAKS.split(line))):
                found = TAG.match(text)
                is_end = text.startswith("-}") or text in ("-", "$", "}")
                if message.fields and (
                    is_end or text.startswith("{1:") or (found and found[1] == "20" and "20" in message.fields)
                ):
                    yield message
                    message, lines = Message(number), None
                if is_end:
                    continue
                if not message.lines:
                    message.line = number
                if len(message.lines) >= MOST_LINES:
                    raise ImportRefused(f"the message on line {message.line} has over {MOST_LINES:,} lines")
                message.lines.append(text)
                if found:
                    lines = message.fields.setdefault(found[1], [])
                if lines is None:
                    message.header += text
                else:
                    lines.append(text[found.end() :].strip() if found else text)
        if message.fields:
            yield message

    def _transfer(self, message: Message) -> Payment:
        option = message.option
        if not (settled := SETTLED.fullmatch("".join(option("32A")).replace(" ", ""))):
            raise RowError({":32A:": "must be a date, a currency and an amount, as in 260304USD1250,50"})
        try:
            time = short_date(settled[1])
        except ValueError:
            raise RowError({":32A:": "must start with a date"}) from None
        if missing := [f":{number}a:" for number in ("50", "59") if not any(option(number))]:
            raise RowError({missing[0]: "is required, so the message may be cut short"})
        sending, receiving = message.ends
        sender, sender_address = _party(option("50"), _bank(option("52")), sending)
        receiver, receiver_address = _party(option("59"), _bank(option("57")), receiving)
        on_the_way = [bank_of(*_bank(option(number))) for number in ("53", "54", "55", "56")]
        on_the_way += [
            end for end, party in ((sending, sender), (receiving, receiver)) if end != (party.bank or "")[:8]
        ]
        reference, to_banks = "".join(option("20")), " ".join(option("72"))
        uetr = found[1] if (found := re.search(r"\{121:([-\w]{36})\}", message.header)) else None
        marks: dict[str, object] = {"entry": sent_as(reference)}
        if is_return := bool(RETURNED.match(to_banks)):
            marks = {"undoes": first[1] if (first := re.search(r"/MREF/(\S+)", to_banks)) else ""}
        instructed = "".join(option("33B"))
        return Payment(
            # A return carries the UETR of the payment that it undoes.
            id=uetr and self.bookkeeper.numbered(f"{uetr}/return" if is_return else uetr),
            reference=reference,
            time=time,
            amount=Decimal(f"{settled[3]}.{settled[4] or ''}"),
            currency=settled[2],
            sender=sender,
            receiver=receiver,
            channel="wire",
            memo=memo_of("Return:" if is_return else None, *option("70"), to_banks, *option("77")),
            details={"reference": reference, "other_parties": names_of(*on_the_way)},
            attributes={
                "sender's address": sender_address,
                "receiver's address": receiver_address,
                "other amount": None if instructed.startswith(settled[2]) else _money(instructed),
                "charges": ", ".join(map(_money, [*option("71F"), *option("71G")])),
            },
            marks=marks,
        )


def _money(text: str) -> str:
    return f"{text[3:].replace(',', '.').rstrip('.')} {text[:3]}".strip()


def _bank(lines: list[str]) -> tuple[str | None, str | None]:
    """The name and the code. A first line such as //FW021000021 gives a clearing number."""
    named = [line for line in lines if line and not line.startswith("/")]
    if named and BIC.fullmatch(named[0]):
        return None, named[0]
    clearing = re.match(r"//[A-Z]{2}([0-9]+)", lines[0]) if lines else None
    return named[0] if named else None, clearing[1] if clearing else None


def _party(lines: list[str], bank: tuple[str | None, str | None], terminal: str | None) -> tuple[Party, str]:
    """The party and its address. With no bank of its own named, its bank is the one at its end of the message."""
    lines = list(filter(None, lines))
    account = account_number(lines.pop(0).lstrip("/")) if lines[0].startswith("/") else None
    numbered = [(found[1], found[2]) for line in lines if (found := NUMBERED.fullmatch(line))]
    country = next((text[:2] for number, text in numbered if number == "3" and re.match("[A-Z]{2}(/|$)", text)), None)
    if names := [text for number, text in numbered if number == "1"]:
        address = [text for number, text in numbered if number in "23"]
    else:
        # A name that fills its line goes on in the next.
        length = 2 if lines and len(lines[0]) == FULL_LINE else 1
        names, address = lines[:length], lines[length:]
    name, code = bank if any(bank) else (None, terminal)
    return Party(account or None, " ".join(names) or None, country, name, code), ", ".join(address)
