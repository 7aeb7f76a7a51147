"""What a run did, and what it cost."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock
from time import perf_counter
from typing import Any

_lock = Lock()


@dataclass
class StageCost:
    seconds: float = 0
    counts: Counter[str] = field(default_factory=Counter)


@dataclass
class Summary:
    """Stages overlap, so their times can add up to more than `wall_s`."""

    frame_sets: int = 0
    duration_s: float = 0
    wall_s: float = 0
    stages: dict[str, StageCost] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def stage(self, name: str) -> Iterator[Counter[str]]:
        """Times a stretch of work, on any thread. Gives a counter for what it made."""
        counts, start = Counter[str](), perf_counter()
        yield counts
        with _lock:
            cost = self.stages.setdefault(name, StageCost())
            cost.seconds += perf_counter() - start
            cost.counts.update(counts)

    def to_json(self) -> dict[str, Any]:
        stages = {
            name: {"seconds": cost.seconds, "counts": cost.counts} for name, cost in self.stages.items()
        }
        return vars(self) | {"stages": stages}

    @property
    def headline(self) -> str:
        return f"{self.frame_sets} frame sets, {self.duration_s:.1f} s of recording, in {self.wall_s:.1f} s"

    def __str__(self) -> str:
        lines = [self.headline]
        for name, cost in self.stages.items():
            counts = ", ".join(f"{what} {count:,}" for what, count in cost.counts.items())
            lines.append(f"  {name:<13}{cost.seconds:7.2f} s  {counts}".rstrip())
        return "\n".join(lines)
