"""What a person changed, as it is stored.

A change names tracks by time and place, and states what is true rather than what to do. So it also holds for
another run on the same recording, in which ids differ and the mistake may be gone.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Six = tuple[float, float, float, float, float, float]


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Anchor(Stored):
    """Whatever has about this `box`, its automatic centre and size, at this moment."""

    stamp_ns: int
    box: Six


Trace = Annotated[tuple[Anchor, ...], Field(min_length=1)]
"""Anchors along a whole track, from its first state to its last."""


class Stint(Stored):
    """A label of a track from one frame set to another. `other` is the item or the partner."""

    kind: str
    label: str
    start_ns: int
    end_ns: int
    other: Anchor | None = None


class Delete(Stored):
    op: Literal["delete"] = "delete"
    trace: Trace


class Classify(Stored):
    op: Literal["classify"] = "classify"
    trace: Trace
    label: str
    source: str


class Accept(Stored):
    op: Literal["accept"] = "accept"
    trace: Trace


class Split(Stored):
    """What is `before` and what is `after` are two tracks. The second begins at `stamp_ns`."""

    op: Literal["split"] = "split"
    stamp_ns: int
    before: Anchor
    after: Anchor


class Swap(Stored):
    """From `stamp_ns` on, what is `before` continues as what is `after`.

    `close` holds the same two at the very moment.
    """

    op: Literal["swap"] = "swap"
    stamp_ns: int
    before: Anchor
    after: Anchor
    close: tuple[Anchor, Anchor]


class Merge(Stored):
    """The two are one track. For `shared_s`, both were there, and then `kept` counts."""

    op: Literal["merge"] = "merge"
    kept: Anchor
    other: Anchor
    shared_s: float


class KeyFrame(Stored):
    """The `box` is a centre and a size, or with a `sensor` the corners in its image."""

    op: Literal["key_frame"] = "key_frame"
    track: Anchor
    sensor: str | None
    box: tuple[float, ...] = Field(min_length=4, max_length=6)


class Mark(Stored):
    """The interval `new` takes the place of `old`. Either may be missing."""

    op: Literal["mark"] = "mark"
    track: Anchor
    old: Stint | None
    new: Stint | None
    source: str


class Settle(Stored):
    """A doubtful moment was looked at. It is about no `track` if that was dropped."""

    op: Literal["settle"] = "settle"
    stamp_ns: int
    track: Anchor | None


class Draw(Stored):
    """An entry of the cell file at `path` went from `old` to `new`."""

    op: Literal["draw"] = "draw"
    path: Path
    keys: tuple[str, str]
    old: dict[str, Any] | None
    new: dict[str, Any] | None


Change = Annotated[
    Delete | Classify | Accept | Split | Swap | Merge | KeyFrame | Mark | Settle | Draw,
    Field(discriminator="op"),
]


class Edit(Stored):
    """One step of undo."""

    title: str
    changes: tuple[Change, ...]
