"""From the raw layer to a finished annotation."""

from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from threading import Thread

from action_annot.actions.forecaster import Forecaster
from action_annot.actions.repertoire import Repertoire
from action_annot.annotation.repair import Repairer
from action_annot.annotation.store import TIMELINE
from action_annot.annotation.summary import Summary
from action_annot.annotation.writer import Draft
from action_annot.model.cell import Cell
from action_annot.model.frames import Rig
from action_annot.model.snapshot import PERSON
from action_annot.perception.scene import Scene
from action_annot.perception.weights import SHA256


def load_ahead() -> None:
    """Loads what `complete` needs on another thread, which runs while the stages wait for the networks."""

    def load() -> None:
        Forecaster()  # Its compiled model is kept for the next one.
        import_module("action_annot.drawing.timeline")
        import_module("action_annot.annotation.labelling")

    Thread(target=load).start()


def complete(
    draft: Draft, span: tuple[int, int], scene: Scene, repertoire: Repertoire, summary: Summary
) -> None:
    from action_annot.annotation.labelling import Labeller
    from action_annot.drawing.timeline import draw_timeline

    with summary.stage("repair") as counts:
        counts.update({"people": 0, "objects": 0})
        repairer = Repairer(draft, scene.rig, repertoire.cell.settings)
        for history, intervals in repairer.tracks():
            draft.add_final(history)
            draft.add_intervals(intervals)
            counts["people" if history.label == PERSON else "objects"] += 1
        draft.add_repairs(repairer.log)
        draft.set_meta(kept_raw_ids=sorted(repairer.kept_raw_ids))
        counts.update("doubts" if repair.action == "kept" else repair.action for repair in repairer.log)
    with summary.stage("intervals") as counts:
        Labeller(draft, repertoire, lambda: scene.planes).add_all()
        intervals = draft.intervals()
        counts.update(interval.kind for interval in intervals)
    with summary.stage("timeline"):
        draw_timeline(draft.folder.name, span, draft.tracks(), intervals).savefig(draft.folder / TIMELINE)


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
