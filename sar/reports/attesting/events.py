from cases.log.payloads import Payload, event_kind


@event_kind("report.overruled")
class Overruled(Payload, frozen=True, kw_only=True):
    """A second person found that the checker misread a sentence, and that the sentence is true."""

    key: str
    reason: str
    objections: tuple[str, ...]

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.key,)

    def describe(self) -> str:
        return f"A contradiction was overruled as a misreading: {self.reason}"
