"""The customers that stand in where a file shows an account to be the bank's own, and gives no customer id."""

BY_HOLDER = "holder:"


def customer_named(holder: str | None) -> str | None:
    return BY_HOLDER + " ".join(holder.upper().split())[:160] if holder else None


def sureness(account: str, customer: str | None) -> int:
    """A customer id outranks one made from a holder's name, and that outranks one that is only the account's number."""
    if customer is None:
        return 0
    return 1 if customer == account else 2 if customer.startswith(BY_HOLDER) else 3
