from cases.log.payloads import Payload, event_kind


@event_kind("access.exported")
class Exported(Payload, frozen=True, kw_only=True):
    """Kept out of the case's own stream, where a report officer's interest would hint at a report."""

    what: str

    def describe(self) -> str:
        return f"Exported {self.what}."
