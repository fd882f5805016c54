"""A customer in a scheme."""

from dataclasses import dataclass, field

from agents.catalogue.reporting import Fact, Follow
from agents.catalogue.typology import Distinctness, Typology
from agents.detectors.names import is_same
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
    is_older_adult: bool = False
    # The alert came from the customer's own complaint.
    complained: bool = False
    told: list[Shown] = field(default_factory=list)
    rows: set[Payment] = field(default_factory=set)
    # Where a victim found the money, or a subject moved it between their own accounts.
    # It is told, and is no part of the amount.
    funding: set[Payment] = field(default_factory=set)

    @property
    def typologies(self) -> list[Typology]:
        return list(dict.fromkeys(one.typology for one in self.told if not one.incidental))

    @property
    def role(self) -> Role | None:
        """What a person decided, or else what their own accounts show."""
        return self.party.role or next((one.customer_role for one in self.typologies), None)

    @property
    def follows(self) -> set[Follow]:
        return {way for one in self.typologies for way in one.story.follows}

    def own_dues(self) -> set[Payment]:
        """Where the crime is to be paid in other people's names, what the same payers owed the holder is no part."""
        if not any(
            one.distinctness is Distinctness.MARK and Fact.OTHER_NAMES in one.typology.story.facts
            for one in self.told[:1]
        ):
            return set()
        named = {row for row in self.rows if row.own_name and not self.reach.is_outgoing(row)}
        own = {row for row in named if is_same(row.own_name, self.party.name)}
        payers = {row.from_account for row in named - own}
        return {row for row in own if row.from_account in payers}

    def petty(self) -> set[Payment]:
        """Of a subject's rows, those too small to be the scheme's. A fraud on a victim often begins with such a one."""
        if self.role is not Role.SUBJECT:
            return set()
        sure = {row for one in self.told if one.incidental or one.distinctness is Distinctness.MARK for row in one.rows}
        return {row for row in self.reach.petty(self.rows) if row.id not in sure}

    def far_role(self, row: Payment) -> Role | None:
        """The part of whoever is on the far side of a row. In doubt, nobody is accused who may be a victim."""
        outgoing = self.reach.is_outgoing(row)
        # A kite ends in a returned check, whose maker is no victim: a crime with a mark says who is who.
        marked = any(one.distinctness is Distinctness.MARK for one in self.told[:1])
        crimes = self.typologies[:1] if marked else self.typologies
        if self.role is not Role.VICTIM:
            crimes = crimes + [one.typology for one in self.told if one.incidental and row.id in one.rows]
        roles = {one.payee_role if outgoing else one.payer_role for one in crimes}
        if not outgoing and all(one.distinctness is Distinctness.SHAPE for one in self.told):
            # Money that only moves fast may as well have been stolen from those who sent it.
            roles.discard(Role.SUBJECT)
        if outgoing and self.role is Role.VICTIM:
            return Role.SUBJECT
        if not outgoing and any(one.typology.payer_role is Role.VICTIM and row.id in one.rows for one in self.shown):
            roles.discard(Role.SUBJECT)
        return next((role for role in (Role.VICTIM, Role.SUBJECT) if role in roles), None)
