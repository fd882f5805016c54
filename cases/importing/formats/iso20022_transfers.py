"""One credit transfer (pacs.008) or one return (pacs.004)."""

from datetime import datetime

from cases.importing.formats import iso20022_parts as parts
from cases.importing.formats.iso20022_parts import Role
from cases.importing.formats.reading import Reading
from cases.importing.formats.xml_elements import Texts
from cases.importing.transfers.payments import Party, Payment, memo_of, sent_as
from cases.ledger.rows import RowError

DEBTOR, CREDITOR = Role("Dbtr"), Role("Cdtr")
# Who sends a return and who gets it: by the return's own chain, or else by the first payment's roles.
RETURNING = [Role("Dbtr", "RtrChain/"), Role("Cdtr", "OrgnlTxRef/")]
REFUNDED = [Role("Cdtr", "RtrChain/"), Role("Dbtr", "OrgnlTxRef/")]


def read_transfer(reading: Reading, transfer: Texts, header: Texts) -> Payment:
    amount, currency = parts.amount_in(transfer, "IntrBkSttlmAmt")
    currency = currency or reading.stated_currency()
    end_to_end = parts.reference_in(transfer, "PmtId/EndToEndId")
    own_reference = parts.reference_in(transfer, "PmtId/TxId", "PmtId/InstrId")
    # Both references travel unchanged from bank to bank, so another leg or a resent message is the same payment.
    uetr = transfer.get("PmtId/UETR")
    has_extras = parts.has_extras(transfer.paths)
    return Payment(
        id=uetr and reading.bookkeeper.numbered(f"{uetr}/{end_to_end}".rstrip("/")),
        reference=memo_of(end_to_end, own_reference),
        time=_settled(transfer, header),
        amount=amount,
        currency=currency,
        sender=DEBTOR.party(transfer),
        receiver=CREDITOR.party(transfer),
        channel="wire",
        memo=parts.remittance_in(transfer),
        details={"other_parties": parts.other_parties(transfer) if has_extras else None, "reference": end_to_end},
        attributes=parts.amounts_kept(transfer, currency, "InstdAmt") if has_extras else None,
        marks={"entry": sent_as(uetr or end_to_end or own_reference)},
    )


def read_return(reading: Reading, returned: Texts, header: Texts) -> Payment:
    amount, currency = parts.amount_in(returned, "RtrdIntrBkSttlmAmt")
    currency = currency or reading.stated_currency()
    sender, receiver = (_first_named(returned, roles) for roles in (RETURNING, REFUNDED))
    if lacks_parties := not (sender.is_named() or receiver.is_named()):
        sender, receiver = (parts.agent(Texts.of(header | returned), role) for role in ("InstgAgt", "InstdAgt"))
        if not (sender.is_named() or receiver.is_named()):
            raise RowError({"RtrChain": "is missing, and the return names no party and no bank"})
    first = parts.reference_in(returned, "OrgnlUETR", "OrgnlEndToEndId", "OrgnlTxId", "OrgnlInstrId")
    reason = (f"RtrRsnInf/{path}" for path in ("Rsn/Cd", "Rsn/Prtry", "AddtlInf"))
    return Payment(
        reference=memo_of(first, returned.get("RtrId")),
        time=_settled(returned, header),
        amount=amount,
        currency=currency,
        sender=sender,
        receiver=receiver,
        channel="wire",
        memo=memo_of("Return:", *map(returned.get, reason), returned.get("OrgnlTxRef/RmtInf/Ustrd")),
        details={"other_parties": parts.other_parties(returned), "reference": returned.get("OrgnlEndToEndId")},
        attributes=parts.amounts_kept(returned, currency, "RtrdInstdAmt"),
        marks={"undoes": first, "lacks_parties": lacks_parties},
    )


def _first_named(texts: Texts, roles: list[Role]) -> Party:
    """Older versions of the chain give a name and no account, which the first payment's details may have."""
    return max((role.party(texts) for role in roles), key=lambda party: (bool(party.account), bool(party.name)))


def _settled(transfer: Texts, header: Texts) -> datetime:
    day = transfer.get("IntrBkSttlmDt") or header.get("IntrBkSttlmDt", "")
    for moment in (transfer.get("SttlmTmIndctn/DbtDtTm"), transfer.get("AccptncDtTm"), header.get("CreDtTm")):
        if moment and moment.startswith(day[:10]):
            return parts.time_in(moment, "IntrBkSttlmDt")
    return parts.time_in(day, "IntrBkSttlmDt")
