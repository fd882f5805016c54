"""A customer in a scheme."""

from dataclasses import dataclass, field

from agents.catalogue.typology import Distinctness, Typology
from agents.evidence.activity import Payment
from cases.ledger.rows import Role
from sar.drafting.patterns import Shown
from sar.drafting.reach import Reach
from sar.reports.content import Involved


@dataclass(eq=False)
class Member:
    """A customer whose accounts were read, and their part of the scheme."""

    party: Involved
    reach: Reach
    # Everything that the signals show, and of that, what this report tells.
    shown: list[Shown]
    told: list[Shown] = field(default_factory=list)
    rows: set[Payment] = field(default_factory=set)
    # Where a victim found the money. It is told, and is no part of the amount.
    funding: set[Payment] = field(default_factory=set)

    @property
    def typologies(self) -> list[Typology]:
        return list(dict.fromkeys(one.typology for one in self.told if not one.incidental))

    @property
    def role(self) -> Role | None:
        """What a person decided, or else what their own accounts show."""
        return self.party.role or next((one.customer_role for one in self.typologies), None)

    def far_role(self, row: Payment) -> Role | None:
        """The part of whoever is on the far side of a row. In doubt, nobody is accused who may be a victim."""
        outgoing = self.reach.is_outgoing(row)
        # A kite ends in a returned check, whose maker is no victim: a crime with a mark says who is who.
        marked = any(one.distinctness is Distinctness.MARK for one in self.told[:1])
        crimes = self.typologies[:1] if marked else self.typologies
        roles = {one.payee_role if outgoing else one.payer_role for one in crimes}
        if outgoing and self.role is Role.VICTIM:
            return Role.SUBJECT
        if not outgoing and any(one.typology.payer_role is Role.VICTIM and row.id in one.rows for one in self.shown):
            roles.discard(Role.SUBJECT)
        return next((role for role in (Role.VICTIM, Role.SUBJECT) if role in roles), None)
