"""Where a table gives an amount in two currencies, choosing the columns of the account's own side."""

from cases.importing.columns import vocabulary
from cases.importing.columns.contents import Fields
from cases.importing.columns.vocabulary import key

# Beside an amount in another currency, these name that one and not the account's.
OF_THE_TRANSACTION = ("transaction", "txn", "trans", "tx", "payment")


def choose_account_side(fields: Fields, headers: list[str], chosen: set[str]) -> Fields:
    """Afterwards `amount` and `currency` are what the account was charged. `chosen` are the user's own choices."""
    fields = dict(fields)
    booked, unit = fields.pop("account_amount", None), fields.pop("account_currency", None)
    if booked and "amount" not in chosen and not {"debit", "credit"} <= fields.keys():
        if "amount" in fields:
            fields.setdefault("original_amount", fields["amount"])
            if "currency" in fields and "currency" not in chosen and "original_currency" not in fields:
                fields["original_currency"] = fields.pop("currency")
        fields["amount"] = booked
    elif "amount" in fields and "original_amount" not in fields and (other := _other_amount(fields, headers)):
        fields["original_amount"] = other
    if "original_amount" in fields and "currency" in fields and "currency" not in chosen:
        is_foreign = unit or key(headers[fields["currency"][0]]).startswith(OF_THE_TRANSACTION[:-1])
        is_own_side = (
            not key(headers[fields["amount"][0]]).startswith(OF_THE_TRANSACTION) if "amount" in fields else True
        )
        if is_foreign and is_own_side and "original_currency" not in fields:
            fields["original_currency"] = fields.pop("currency")
    if unit:
        fields.setdefault("currency", unit)
    return fields


def _other_amount(fields: Fields, headers: list[str]) -> list[int]:
    names = set(vocabulary.header_names("transactions", "amount"))
    taken = {at for positions in fields.values() for at in positions}
    others = (at for at, header in enumerate(headers) if at not in taken and key(header) in names)
    return [at for at in others if key(headers[at]).startswith(OF_THE_TRANSACTION)][:1]
