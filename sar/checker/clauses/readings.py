"""Where words have more than one honest meaning, the grammar asks which reading is being tried."""

from dataclasses import dataclass, field


@dataclass
class Choices:
    """One reading of a sentence: the usual one, except at the `taken` choices."""

    taken: frozenset[str] = frozenset()
    # Each choice that came up, and whether its other reading is as good as the usual one.
    offered: dict[str, bool] = field(default_factory=dict)

    def equally(self, name: str) -> bool:
        """The other reading is as natural, so the sentence is verified if it is true in either."""
        self.offered[name] = True
        return name in self.taken

    def doubt(self, name: str) -> bool:
        """The other reading is possible. If only that one is true, the sentence is unverified."""
        self.offered[name] = False
        return name in self.taken
