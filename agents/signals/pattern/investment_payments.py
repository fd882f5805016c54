from agents.catalogue.parameters import alert_weight, curve, days, dollars, multiple, share, words
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors import names
from agents.detectors.activity import before, since
from agents.detectors.parties import BILLING_CYCLE, is_elderly, is_person, means, name_on, usual_month
from agents.evidence.activity import Payment
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import day, listed, plural


class InvestmentPayments(MonitoredSignal):
    """A private customer has begun to put sums that are large for them into crypto, or into a new trading platform."""

    code = "investment_payments"
    title = "Savings going into crypto or a new platform"
    specialist = Specialist.PATTERN
    fact = "strangers"
    next_step = (
        "Ask who advised the investment, whose wallet or platform it is, and whether they have tried to withdraw."
    )
    likeness = Likeness.CASH_LIKE

    alert_weight = alert_weight(0.5)
    categories = words("6051, 6050, 6211", "Merchant categories of crypto and securities.")
    trade_words = words(
        "crypto, coin, bitcoin, btc, usdt, eth, wallet, blockchain, digital asset, mining, exchange, forex, "
        "fx, trading, "
        "invest, markets, wealth, yield, platform",
        "A payee's name or a memo with a word that starts with one of these speaks of an investment.",
    )
    within = days(60, "The payments fall within this time.")
    least = dollars(100, "A smaller payment does not count.")
    least_total = dollars(2_500, "A smaller total is no concern.")
    usual_multiple = multiple(4, "Nor is a total under this multiple of what they invested in an earlier month.")
    weight = curve("The weight, by the number of payments.", (1, 0.3), (2, 0.44), (4, 0.6))
    by_means = curve(
        "Its multiple, by the total over their usual month's spending.", (0.5, 0.7), (1, 1), (3, 1.25), (8, 1.55)
    )
    by_growth = curve("Its multiple, by the largest payment over the first.", (1, 0.85), (2, 1.1))
    by_ach = share(0.7, "What is left where it all goes by ACH or check, as to a regulated broker.")
    elderly = multiple(1.2, "Its multiple for an elderly customer.")

    def is_investment(self, row: Payment) -> bool:
        if row.channel == "crypto" or row.mcc in self.categories:
            return True
        return row.channel not in ("card", "cash") and any(
            names.holds(text, self.trade_words, whole=False) for text in (row.party_name, row.memo)
        )

    def wakes(self, new: NewRow) -> bool:
        return (
            new.outgoing
            and new.dollars >= self.least
            and new.profile.kind != "business"
            and self.is_investment(new.row)
        )

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        start = max(dossier.focus - self.within, dossier.known_since + BILLING_CYCLE)
        lately = [
            row
            for row in since(activity.debits, start)
            if self.is_investment(row) and activity.at_least(row, self.least)
        ]
        if activity.worth(lately) < self.least_total or not activity.recent(lately) or not is_person(dossier):
            return
        earlier = [row for row in before(activity.debits, start) if self.is_investment(row)]
        # A standing order to a broker or a lender is not the news, and must not hide it.
        limits = {party: max(row.amount for row in rows) for party, rows in activity.by_party(earlier).items()}
        rows = [row for row in lately if row.amount > limits.get(activity.party(row) or "", 0)]
        same_trade = [row for row in earlier if activity.party(row) in {activity.party(one) for one in rows}]
        usual = usual_month(dossier, same_trade, start) or 0
        if (sent := activity.worth(rows)) < max(self.least_total, usual * self.usual_multiple, 1):
            return
        growth = max(map(activity.dollars, rows)) / max(activity.dollars(rows[0]), 1)
        weight = (
            self.weight(len(rows))
            * self.by_growth(growth)
            * self.by_means(sent / (means(dossier, rows[0].occurred_at) or sent))
        )
        if all(row.channel in ("ach", "check") for row in rows):
            weight *= self.by_ach
        payees = listed(list(dict.fromkeys(name_on(dossier, row) for row in reversed(rows)))[:3])
        text = (
            f"{sums(rows)} went into crypto or trading in {plural(len(rows), 'payment')} since "
            f"{day(rows[0].occurred_at)}, to {payees}."
        )
        card.concern(self.code, weight * (self.elderly if is_elderly(dossier) else 1), text, card.history, rows)
