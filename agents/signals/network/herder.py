from agents.catalogue.parameters import count, curve, days, dollars, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import DAY, before, since
from agents.evidence.activity import Payment
from agents.evidence.network import FEEDERS
from agents.panel.dossier import Dossier
from agents.panel.reader import Parameters, Reader
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist


def read_feeders(reader: Reader) -> None:
    reader.read(FEEDERS, lambda one: one.signal(Herder).to_follow(one))


class Herder(MonitoredSignal):
    """Several new senders each pay the customer what they have themselves just collected from others."""

    code = "herder"
    title = "Collecting from accounts that collect"
    specialist = Specialist.NETWORK
    fact = "flow"
    next_step = "Open the senders' accounts, and work them together with this one."
    needs = (read_feeders,)
    likeness = Likeness.TRAIL

    within = days(30, "The payments fall within this time.")
    least = dollars(200, "A smaller payment does not count.")
    senders = count(2, "Fewer such senders are no concern.")
    collected_within = days(4, "A sender had just collected it if it came from new payers within this time.")
    collected = share(0.6, "What they collected must come to this share of what they sent.")
    weight = curve("The weight, by the number of such senders.", (2, 0.5), (4, 0.75))

    def wakes(self, new: NewRow) -> bool:
        return (
            not new.outgoing
            and new.row.channel not in ("card", "cash", "check")
            and new.dollars >= self.least
            and new.row.party_customer is not None
        )

    def may_fire(self, dossier: Dossier) -> bool:
        return bool(dossier.once(self.find))

    def find(self, dossier: Dossier) -> list[Payment]:
        activity, start = dossier.activity, dossier.focus - self.within
        lately = [
            row
            for row in since(activity.transfers_in, start)
            if row.party_customer and activity.at_least(row, self.least)
        ]
        known = (
            {row.from_account for row in before(activity.transfers_in, start)} if len(lately) >= self.senders else set()
        )
        rows = [row for row in lately if row.from_account not in known]
        return rows if len({row.party_customer for row in rows}) >= self.senders else []

    def to_follow(self, dossier: Dossier) -> Parameters | None:
        rows = dossier.once(self.find)
        return {"transactions": [row.id for row in rows], "days": self.collected_within / DAY} if rows else None

    def judge(self, card: Scorecard) -> None:
        collected = {row.id: row.collected for row in card.dossier.rows(FEEDERS)}
        rows = [
            row
            for row in card.dossier.once(self.find)
            if collected.get(row.id, 0) >= float(row.amount) * self.collected
        ]
        if (senders := len({row.party_customer for row in rows})) >= self.senders:
            text = (
                f"{senders} new senders paid in {sums(rows)}, "
                "each just after collecting it from people who were new to them."
            )
            card.concern(self.code, self.weight(senders), text, [FEEDERS, *card.history], rows)
