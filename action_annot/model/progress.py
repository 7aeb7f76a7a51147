"""How far people are with activities."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """A person has reached `step`, which is number `reached` of `steps`. The last has no `next_step`."""

    activity: str
    step: str
    reached: int
    steps: int
    next_step: str | None
    time_left_s: float


@dataclass(frozen=True)
class Span:
    """Both ends are stamps of frame sets, and included. `object_id` is the track of the item."""

    name: str
    start_ns: int
    end_ns: int
    object_id: int | None = None


@dataclass(frozen=True)
class FinishedActivity:
    """It lasts from the start of its first step to the end of its last."""

    track_id: int
    name: str
    start_ns: int
    end_ns: int
    steps: tuple[Span, ...]
