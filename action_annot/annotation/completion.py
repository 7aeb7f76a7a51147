"""From the raw layer to a finished annotation."""

from importlib.metadata import version
from pathlib import Path

from action_annot.annotation.finishing import finish, posture_intervals
from action_annot.annotation.store import TIMELINE
from action_annot.annotation.summary import Summary
from action_annot.annotation.writer import Draft
from action_annot.drawing.timeline import draw_timeline
from action_annot.model.cell import Cell
from action_annot.model.frames import Rig
from action_annot.model.interval import TrackSpan
from action_annot.model.settings import Settings
from action_annot.model.snapshot import PERSON
from action_annot.perception.weights import SHA256


def complete(draft: Draft, span: tuple[int, int], rig: Rig, settings: Settings, summary: Summary) -> None:
    tracks, intervals = [], []
    with summary.stage("finishing") as counts:
        counts.update({"people": 0, "objects": 0, "specks dropped": 0})
        for raw in draft.raw_histories():
            if history := finish(raw, rig, settings):
                draft.add_final(history, own := posture_intervals(history))
                tracks.append(TrackSpan(history.id, history.label, *history.stamps_ns[[0, -1]].tolist()))
                intervals += own
            counts[
                "specks dropped" if not history else "people" if history.label == PERSON else "objects"
            ] += 1
        counts["posture intervals"] = len(intervals)
    with summary.stage("timeline"):
        draw_timeline(draft.folder.name, span, tracks, intervals).savefig(draft.folder / TIMELINE)


def describe(
    draft: Draft,
    bag: Path | None,
    background: Path | None,
    span: tuple[int, int],
    rig: Rig,
    cell: Cell,
    summary: Summary,
) -> None:
    """Keeps with the result all that made it. A live run has no bag."""
    draft.set_meta(
        bag=bag and str(bag.resolve()),
        background=background and str(background.resolve()),
        span_ns=span,
        cell=cell.model_dump(mode="json"),
        rig=rig.to_json(),
        version=version("action_annot"),
        weights=SHA256,
        summary=summary.to_json(),
    )
