from agents.catalogue.parameters import count, dollars, share
from agents.catalogue.signal import Likeness, Signal
from agents.policy.defaults import CRYPTO_CATEGORY, category_name
from agents.signals.pattern.unusual_amount import UnusualAmount
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import day, plural


class RiskyCategory(Signal):
    """The payment buys something that turns back into money easily, and the customer has seldom bought it before."""

    code = "category"
    title = "Risky merchant category"
    specialist = Specialist.PATTERN
    next_step = "Ask the customer, on a number held before this alert, whether they made the payment and why."
    needs = UnusualAmount.needs
    explanations = {"usual_category": "A category that the customer uses"}
    likeness = Likeness.CASH_LIKE

    least = dollars(100, "A smaller payment does not count.")
    weight = share(0.4, "The weight of a category that the policy weighs at 1.")
    usual_payments = count(2, "Earlier payments in the category that make it usual.")
    tried_before = share(0.5, "What is left after fewer earlier payments than that.")

    def judge(self, card: Scorecard) -> None:
        dossier, amounts = card.dossier, card.dossier.signal(UnusualAmount)
        judged = dossier.once(amounts.find)
        if (
            judged is None
            or not judged.outgoing
            or judged.like_it
            or not card.activity.at_least(judged.row, self.least)
        ):
            return
        row = judged.row
        crypto = row.channel == "crypto"
        if not (
            risk := card.activity.settings.category_weights.get(CRYPTO_CATEGORY if crypto else (row.mcc or "").zfill(4))
        ):
            return
        category = "crypto" if crypto else category_name(row.mcc or "")
        earlier = [one for one in judged.earlier if (one.channel == "crypto" if crypto else one.mcc == row.mcc)]
        if len(earlier) >= self.usual_payments:
            text = (
                f"The account has paid for {category} {plural(len(earlier), 'time')} since "
                f"{day(earlier[0].occurred_at)}."
            )
            card.clear("usual_category", text, card.history, earlier)
            return
        weight = risk * self.weight * (self.tried_before if earlier else 1)
        if not crypto:
            weight *= amounts.left_after_explanations(card, row)
        text = (
            f"The account has {'seldom' if earlier else 'not'} paid for {category} before, "
            "and the policy weighs it as risky."
        )
        card.concern(self.code, weight, text, card.history, [row])
