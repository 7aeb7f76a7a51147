"""How far people are with activities."""

from dataclasses import dataclass

from action_annot.model.labels import ACTIVITY, Label


@dataclass(frozen=True)
class Progress:
    """A person has reached `step`, which is number `reached` of `steps`. After the last, `next_step` is None.

    `share`, from 0 to 1, is the part of the usual time that lies behind.
    """

    activity: str
    step: str
    reached: int
    steps: int
    next_step: str | None
    time_left_s: float
    share: float

    @property
    def label(self) -> Label:
        return Label(ACTIVITY, self.activity, self.reached / self.steps, self.share)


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
