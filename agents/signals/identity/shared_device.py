from agents.catalogue.parameters import curve
from agents.catalogue.signal import Likeness, Signal
from agents.evidence.network import SHARERS
from agents.signals.network.ring import Ring
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import plural


class SharedDevice(Signal):
    """The alert's device is also used by customers from outside the household."""

    code = "shared_device"
    title = "Device shared with strangers"
    specialist = Specialist.IDENTITY
    next_step = Ring.next_step
    needs = Ring.needs
    likeness = Likeness.RING

    weight = curve("The weight, by the number of other customers.", (1, 0.15), (3, 0.4))

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        strangers = dossier.once(dossier.signal(Ring).strangers)
        if rows := [
            row for one in strangers for row in one.rows if (row.kind, row.value) == ("device", dossier.alert.device)
        ]:
            text = f"The device is also used by {plural(len(rows), 'customer')} outside this household."
            card.concern(self.code, self.weight(len(rows)), text, [SHARERS], rows)
