"""A label that holds for one track over a stretch of time."""

from dataclasses import dataclass

POSTURES = ("standing", "walking", "sitting", "bending", "kneeling", "crouching", "lying", "climbing")


@dataclass(frozen=True)
class Interval:
    """Both ends are stamps of frame sets, and included. Places are world positions in metres."""

    track_id: int
    kind: str
    label: str
    start_ns: int
    end_ns: int
    start_place: tuple[float, float, float]
    mean_place: tuple[float, float, float]
    end_place: tuple[float, float, float]
    source: str = "model"


@dataclass(frozen=True)
class TrackSpan:
    """A track's class, and the stamps at which it is first and last seen."""

    track_id: int
    label: str
    start_ns: int
    end_ns: int
