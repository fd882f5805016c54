"""Who owns a firm, and who signs for it."""

from collections.abc import Collection
from typing import NamedTuple

from agents.detectors.names import is_same
from cases.evidence.query import Query


class Tie(NamedTuple):
    firm: str
    kind: str
    customer: str | None
    name: str | None

    def is_party(self, customer: str | None, name: str | None) -> bool:
        """Two customers are two, whatever their names."""
        return self.customer == customer if self.customer and customer else is_same(self.name, name)


TIES = Query(
    "owners_and_signers",
    "The owners and signers of these firms",
    """
    SELECT tie.customer AS firm, tie.kind, tie.other_customer AS customer, coalesce(other.name, tie.name) AS name
    FROM relations_at(:position) tie
    LEFT JOIN LATERAL (SELECT * FROM customers_at(:position) WHERE id = tie.other_customer LIMIT 1) other ON true
    WHERE tie.customer = ANY (:firms) AND tie.kind IN ('owner', 'signer') ORDER BY tie.id
    """,
    {"firms": "text[]"},
    Tie,
)


class Ties:
    def __init__(self, firms: Collection[str], position: int) -> None:
        self.by_firm: dict[tuple[str | None, str], list[Tie]] = {}
        for tie in TIES.one(position, firms=sorted(firms)).rows if firms else ():
            self.by_firm.setdefault((tie.firm, tie.kind), []).append(tie)

    def owners(self, firm: str | None) -> list[Tie]:
        return self.by_firm.get((firm, "owner"), [])

    def is_owner(self, firm: str | None, customer: str | None, name: str | None) -> bool:
        return any(one.is_party(customer, name) for one in self.owners(firm))

    def hired_signers(self, firm: str | None) -> list[Tie]:
        """With no owner on file, the signer may well be the owner."""
        signers = self.by_firm.get((firm, "signer"), []) if self.owners(firm) else []
        return [one for one in signers if not self.is_owner(firm, one.customer, one.name)]
