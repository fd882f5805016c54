from decimal import Decimal

from agents.catalogue.parameters import curve, days, multiple, share, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import MONTH, in_order, since, span, total
from agents.detectors.parties import usual_month
from agents.evidence.activity import Movement, Payment
from agents.evidence.identity import RELATIONS
from agents.evidence.network import GROUP_CASH
from agents.panel.dossier import Dossier
from agents.panel.reader import Parameters, Reader
from agents.signals.pattern.structuring import Structuring
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration, money


def read_group_cash(reader: Reader) -> None:
    reader.read_relations()
    reader.read(GROUP_CASH, lambda one: one.signal(GroupStructuring).to_follow(one))


class GroupStructuring(MonitoredSignal):
    """Cash is kept under the threshold by spreading it over relatives' accounts, or those that one person serves."""

    code = "group_structuring"
    title = "Cash spread over several people's accounts"
    specialist = Specialist.NETWORK
    fact = "cash"
    next_step = Structuring.next_step
    needs = (read_group_cash,)
    likeness = Likeness.STRUCTURING

    warm_up = warm_up(0)
    within = days(14, "The cash falls within this time.")
    sizeable = share(0.2, "Cash under this share of the threshold does not count.")
    usual_multiple = multiple(2, "Nor does the cash of an account that took in half as much in each such time before.")
    weight = curve("The weight, by the total over the threshold.", (1, 0.46), (2, 0.62), (4, 0.85))

    def _is_piece(self, row: Movement, thresholds: dict[str, Decimal]) -> bool:
        threshold = thresholds.get(row.currency) if row.channel == "cash" else None
        return threshold is not None and float(threshold) * self.sizeable <= row.amount <= threshold

    def wakes(self, new: NewRow) -> bool:
        return (
            not new.outgoing
            and new.profile.customer is not None
            and self._is_piece(new.row, new.policy.detection.cash_thresholds)
        )

    def find(self, dossier: Dossier) -> list[Payment]:
        """The customer's own part."""
        activity, start = dossier.activity, dossier.focus - self.within
        rows = [row for row in since(activity.cash_in, start) if self._is_piece(row, activity.settings.cash_thresholds)]
        usual = (usual_month(dossier, activity.cash_in, start) or 0) * (self.within / MONTH) if rows else 0
        return rows if activity.worth(rows) > usual * self.usual_multiple else []

    def to_follow(self, dossier: Dossier) -> Parameters | None:
        if not (rows := dossier.once(self.find)):
            return None
        # Whoever conducts the customer's cash may have accounts, and the customer may conduct other people's.
        conductors = {row.conductor for row in rows if row.conductor} | {dossier.profile.customer or ""}
        customers = {one.customer for one in dossier.rows(RELATIONS) if one.customer} | conductors
        group = {"customers": sorted(customers), "conductors": sorted(conductors), "accounts": dossier.accounts}
        return {**group, "since": dossier.focus - self.within, "as_of": dossier.focus}

    def judge(self, card: Scorecard) -> None:
        thresholds = card.activity.settings.cash_thresholds
        if not (own := card.dossier.once(self.find)):
            return
        currency = own[-1].currency
        others = [
            row
            for row in card.dossier.rows(GROUP_CASH)
            if row.currency == currency and self._is_piece(row, thresholds) and row.cash_before < row.amount
        ]
        rows: list[Movement] = in_order([*(row for row in own if row.currency == currency), *others])
        if others and total(rows) > thresholds[currency]:
            accounts = len({row.to_account for row in rows})
            text = (
                f"{len(rows)} cash deposits to {accounts} accounts of related people, or made by one person, "
                f"came to {sums(rows)} in "
                f"{duration(span(rows))}, "
                f"and none was over the {money(thresholds[currency], currency)} reporting threshold."
            )
            card.concern(
                self.code,
                self.weight(float(total(rows) / thresholds[currency])),
                text,
                [GROUP_CASH, *card.history],
                rows,
                hard_stop=True,
            )
