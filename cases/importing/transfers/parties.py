"""The accounts that a bank's file names: which are the bank's own, and which share a number with another bank's."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from cases.importing.options import Options
from cases.importing.transfers.banks import are_different, bank_code
from cases.importing.transfers.holders import BY_HOLDER, customer_named, sureness
from cases.importing.transfers.payments import BY_NAME, MENTIONED
from cases.ledger.countries import is_iban
from cases.ledger.loading import NOW, OpenLoad
from cases.ledger.rows import AccountRow, CustomerRow, EntryRow
from cases.ledger.tables import ACCOUNTS, CUSTOMERS
from sentry_site.db import sql
from sentry_site.presentation.wording import plural

MOST_REMEMBERED = 200_000
STORED_ACCOUNTS = f"""
SELECT {sql.column_list(ACCOUNTS.stored, "a.")} FROM json_array_elements_text(%s::json) asked (id),
    LATERAL (SELECT * FROM accounts_at({NOW}) WHERE id = asked.id COLLATE "C" LIMIT 1) a
"""
STORED_ROWS = f"""
SELECT t.id, t.from_account, t.to_account FROM json_array_elements_text(%s::json) asked (id),
    LATERAL (SELECT * FROM transactions_at({NOW}) WHERE id = asked.id COLLATE "C" LIMIT 1) t
"""
NONE_IS_OURS = (
    "None of its accounts is on record as the bank's own, so both sides of a payment may be monitored. "
    "Give --own to say which are."
)

Key = tuple[str, str | None, bool | str]
"""An account, its bank as written, and whether it is the statement's own or, outside a statement, its side."""


class Mention(NamedTuple):
    account: AccountRow
    is_own: bool | None
    """None where neither the file nor the user says."""
    own_bank: str | None


class Parties:
    """Stores one file's accounts, a batch of rows at a time. With no load, it only tells the banks apart."""

    def __init__(self, options: Options, load: OpenLoad | None) -> None:
        self.own, self.load = options.own, load
        self.own_bank = bank_code(options.own)
        self._ids: dict[Key, str] = {}
        self._accounts: dict[str, AccountRow] = {}
        self._renamed = 0
        self._is_unclear = self._has_customer = False

    def settle(self, rows: list[EntryRow]) -> None:
        """Gives each party the id of its account."""
        if len(self._ids) > MOST_REMEMBERED:
            self._ids.clear()
            self._accounts.clear()
        mentions = self._new_mentions(rows)
        stored = self._fetch({one.account.id for one in mentions.values()})
        for key, one in mentions.items():
            self._ids[key] = self._account_id(one)
            self._accounts.setdefault(one.account.id, one.account)
        renamed = {key: account for key, account in self._ids.items() if account != key[0]} if self._renamed else {}
        if renamed:
            stored |= self._fetch(set(renamed.values()))
            self._rename(rows, renamed)
        if self.load:
            self._store(
                self.load,
                [(replace(one.account, id=self._ids[key]), one.is_own) for key, one in mentions.items()],
                stored,
            )

    def notes(self) -> Iterator[str]:
        if self._renamed:
            yield f"Stored as BANK/NUMBER, since another bank has the same number: {plural(self._renamed, 'account')}."
        if self._is_unclear and not self._has_customer:
            yield NONE_IS_OURS

    def _new_mentions(self, rows: list[EntryRow]) -> dict[Key, Mention]:
        mentions, seen = dict[Key, Mention](), self._ids
        for row in rows:
            own = row.own_account
            for side, account, bank in (
                ("from", row.from_account, row.from_institution),
                ("to", row.to_account, row.to_institution),
            ):
                if account:
                    key = (account, bank, account == own if own else side)
                    if key not in seen and key not in mentions:
                        mentions[key] = self._mention(row, side, account, bank)
        return mentions

    def _mention(self, row: EntryRow, side: str, account: str, bank: str | None) -> Mention:
        own_bank, is_own = self.own_bank, None
        if account.startswith(BY_NAME) or self.own == "none":
            is_own = False
        elif row.own_account:
            is_own = account == row.own_account
            own_bank = own_bank or bank_code(row.to_institution if side == "from" else row.from_institution)
        elif self.own_bank:
            is_own = bank_code(bank) == self.own_bank
        elif self.own:
            is_own = self.own in ("all", "senders" if side == "from" else "receivers")
        holder, country = getattr(row, f"{side}_name"), getattr(row, f"{side}_country")
        customer = row.customer if is_own else None
        return Mention(
            AccountRow(id=account, customer=customer, holder=holder, institution=bank, country=country),
            is_own,
            own_bank,
        )

    def _fetch(self, ids: set[str]) -> set[str]:
        """Remembers the accounts that are on record, and returns their ids."""
        found = sql.execute(STORED_ACCOUNTS, [sql.as_json(ids)], prepare=False) if self.load and ids else ()
        stored = {account.id: account for account in map(ACCOUNTS.from_stored, found)}
        self._accounts |= stored
        return set(stored)

    def _account_id(self, one: Mention) -> str:
        account, first = one.account, self._accounts.get(one.account.id)
        if first is None or one.is_own or not (code := bank_code(account.institution)):
            return account.id
        first_code = bank_code(first.institution) or (one.own_bank if first.customer else None)
        # A large bank has several routing numbers, so the same name shows the same account.
        is_namesake = account.holder and customer_named(account.holder) == customer_named(first.holder)
        if is_namesake or not are_different(code, first_code) or is_iban(account.id) or account.id.startswith(BY_NAME):
            return account.id
        self._renamed += 1
        return f"{code}/{account.id}"

    def _rename(self, rows: list[EntryRow], renamed: dict[Key, str]) -> None:
        changes = [
            (row, side, account) for row in rows for side in ("from", "to") if (account := renamed.get(_key(row, side)))
        ]
        found = sql.execute(STORED_ROWS, [sql.as_json([row.id for row, _, _ in changes])]) if self.load else ()
        # A row that was stored before the banks were told apart keeps its accounts.
        stored = {row_id: accounts for row_id, *accounts in found}
        for row, side, account in changes:
            if getattr(row, f"{side}_account") not in stored.get(row.id, ()):
                setattr(row, f"{side}_account", account)

    def _store(self, load: OpenLoad, mentions: list[tuple[AccountRow, bool | None]], stored: set[str]) -> None:
        new: dict[str, AccountRow] = {}
        changed: dict[str, AccountRow] = {}
        for account, is_own in mentions:
            known = (
                changed.get(account.id)
                or new.get(account.id)
                or (self._accounts[account.id] if account.id in stored else None)
            )
            if is_own is None:
                self._is_unclear = True
                self._has_customer = self._has_customer or bool(known and known.customer)
            customer = (account.customer or customer_named(account.holder) or account.id) if is_own else None
            if known is None:
                if customer or account.holder or account.institution:
                    new[account.id] = replace(account, customer=customer, kind=None if is_own else MENTIONED)
            elif sureness(account.id, customer) > sureness(account.id, known.customer):
                kind = None if known.kind == MENTIONED else known.kind
                (changed if account.id in stored else new)[account.id] = replace(
                    known, customer=customer, holder=known.holder or account.holder, kind=kind
                )
        store_holders(load, [*new.values(), *changed.values()])
        load.add_missing(ACCOUNTS, list(new.values()))
        load.restate(ACCOUNTS, list(changed.values()))
        load.note_repeats(ACCOUNTS, list(stored))
        load.note_repeats(
            CUSTOMERS, [one for id in stored if (one := self._accounts[id].customer) and one.startswith(BY_HOLDER)]
        )
        self._accounts |= new | changed


def _key(row: EntryRow, side: str) -> Key:
    account, own = getattr(row, f"{side}_account"), row.own_account
    return account, getattr(row, f"{side}_institution"), account == own if own else side


def store_holders(load: OpenLoad, accounts: list[AccountRow]) -> None:
    """Stores a customer for each holder that stands in for one."""
    holders = {one.customer: one.holder for one in accounts if one.customer and one.customer.startswith(BY_HOLDER)}
    load.add_missing(CUSTOMERS, [CustomerRow(id=customer, name=name) for customer, name in holders.items() if name])


def keep_customers(load: OpenLoad, accounts: list[AccountRow]) -> list[AccountRow]:
    """For a table of accounts whose holders stand in for customers. They never replace a customer that is on record."""
    found = sql.execute(STORED_ACCOUNTS, [sql.as_json([account.id for account in accounts])], prepare=False)
    stored = {account.id: account.customer for account in map(ACCOUNTS.from_stored, found)}
    for account in accounts:
        if sureness(account.id, stored.get(account.id)) > sureness(account.id, account.customer):
            account.customer = None
    store_holders(load, accounts)
    return accounts
