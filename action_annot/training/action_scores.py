"""How well a recogniser labels clips."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from action_annot.actions.clip_actions import clip_label
from action_annot.actions.recogniser import Recogniser
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError
from action_annot.model.labels import UNKNOWN


@dataclass(frozen=True)
class Confusion:
    """`counts` are by true and given label."""

    counts: Counter[tuple[str, str]]

    @classmethod
    def of(cls, recogniser: Recogniser, clips: Sequence[tuple[str, Clip]]) -> Self:
        """A clip that the recogniser refuses counts as `unknown`."""
        counts = Counter[tuple[str, str]]()
        for truth, clip in clips:
            try:
                counts[truth, clip_label(clip, recogniser)[0]] += 1
            except ClipError:
                counts[truth, UNKNOWN] += 1
        return cls(counts)

    @property
    def accuracy(self) -> float:
        return sum(count for (truth, given), count in self.counts.items() if truth == given) / self.total

    @property
    def total(self) -> int:
        return self.counts.total()

    def __str__(self) -> str:
        labels = sorted({label for pair in self.counts for label in pair}, key=lambda x: (x == UNKNOWN, x))
        rows = [
            [f"{number:>2} {truth}", *(str(self.counts[truth, given] or ".") for given in labels)]
            for number, truth in enumerate(labels, 1)
        ]
        rows.insert(0, ["true \\ given", *(str(number + 1) for number in range(len(labels)))])
        left, width = max(len(row[0]) for row in rows), max(len(cell) for row in rows for cell in row[1:])
        return "\n".join(" ".join([row[0].ljust(left), *(x.rjust(width) for x in row[1:])]) for row in rows)
