"""An annotation that is fed one frame set at a time, from results made elsewhere."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter

from action_annot.actions.repertoire import Repertoire
from action_annot.annotation.completion import complete, describe
from action_annot.annotation.store import BACKGROUND
from action_annot.annotation.summary import Summary
from action_annot.annotation.writer import new_annotation
from action_annot.model.arrays import NS_PER_S
from action_annot.model.tracks import Poses, Tracks
from action_annot.perception.background_file import save_background
from action_annot.perception.scene import Scene


class Take:
    """End it with `finish` or `discard`."""

    def __init__(
        self, folder: Path, repertoire: Repertoire, bag: Path | None, background: Path | None
    ) -> None:
        self.folder = folder
        self._repertoire, self._bag, self._background = repertoire, bag, background
        self._open = ExitStack()
        self._draft = self._open.enter_context(new_annotation(folder))
        self._summary, self._started = Summary(), perf_counter()
        self._span = 0, 0

    def add(self, tracks: Tracks, poses: Poses, postures: Mapping[int, str]) -> None:
        """A frame set that is no later than the last is ignored."""
        if tracks.stamp_ns > self._span[1]:
            self._span = self._span[0] or tracks.stamp_ns, tracks.stamp_ns
            self._summary.frame_sets += 1
            self._draft.add_results(tracks, poses, postures)

    def finish(self, scene: Scene) -> Summary:
        summary, span = self._summary, self._span
        with self._open:
            save_background(self._draft.folder / BACKGROUND, scene.background)
            complete(self._draft, span, scene, self._repertoire, summary)
            summary.duration_s = (span[1] - span[0]) / NS_PER_S
            summary.wall_s = perf_counter() - self._started
            describe(
                self._draft, self._bag, self._background, span, scene.rig, self._repertoire.cell, summary
            )
        return summary

    def discard(self) -> None:
        """Leaves the draft as an error would, so that it is removed."""
        self._open.__exit__(GeneratorExit, GeneratorExit(), None)
