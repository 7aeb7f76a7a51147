"""A label that a model proposes, and a person may accept."""

from dataclasses import dataclass
from pathlib import Path

from action_annot.annotation.anchoring import track_at
from action_annot.annotation.editor import Editor
from action_annot.annotation.edits import Anchor
from action_annot.model.labels import BY_MODEL


@dataclass(frozen=True)
class Proposal:
    """For the track at `anchor`: over a `span` as an interval of a `kind`, or else as its name.

    `weight` is its likeness to the example, from 0 to 1.
    """

    folder: Path
    anchor: Anchor
    label: str
    weight: float
    kind: str | None = None
    span: tuple[int, int] | None = None

    @property
    def stamp_ns(self) -> int:
        return self.anchor.stamp_ns

    def accept(self, editor: Editor) -> None:
        track_id = track_at(editor.revision, self.anchor)
        if self.kind and self.span:
            editor.add_interval(track_id, self.label, *self.span, self.kind, source=BY_MODEL)
        else:
            editor.set_class(track_id, self.label, BY_MODEL)
