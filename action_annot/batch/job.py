"""The work on one annotation, in whichever process it runs."""

import threading
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from action_annot.annotation.inputs import Inputs
from action_annot.annotation.options import Options
from action_annot.annotation.store import Annotation
from action_annot.annotation.summary import Summary
from action_annot.model.device import chosen_device
from action_annot.model.errors import ActionAnnotError, OutputError, StoreError
from action_annot.model.on_progress import OnProgress

if TYPE_CHECKING:
    from action_annot.perception.pose_network import PoseNetwork

Status = Literal["annotated", "relabelled", "skipped", "failed"]

_kept = threading.local()


@dataclass(frozen=True)
class Outcome:
    """What became of a `source`. `folder` is its annotation. `reason` says why it was redone, or failed.

    `losses` are the manual edits that do not fit the new result.
    """

    source: Path
    folder: Path | None
    status: Status
    reason: str = ""
    summary: Summary | None = None
    losses: tuple[str, ...] = ()

    @property
    def notes(self) -> list[str]:
        own = self.summary.notes if self.summary else []
        return [*own, *(f"An edit no longer fits: {loss}" for loss in self.losses)]


@dataclass(frozen=True)
class Job:
    """The folder is up to date once it holds `inputs`. Without them, the work is done whatever it holds."""

    source: Path
    folder: Path
    goal: Literal["annotated", "relabelled"]
    reason: str
    options: Options
    inputs: Inputs | None
    source_is_bag: bool = True

    def run(self, progress: OnProgress = lambda done, total: None) -> Outcome:
        """Another run may do the same job before this one, or meanwhile."""
        try:
            summary = None if self._is_done() else self._work(progress)
        except OutputError:
            if not self._is_done():
                raise
            summary = None
        with Annotation(self.folder) as annotation:
            losses = tuple(map(str, annotation.losses))
        return Outcome(self.source, self.folder, self.goal, self.reason, summary, losses)

    def attempt(self, progress: OnProgress = lambda done, total: None) -> Outcome:
        """Like `run`, but any error is an outcome."""
        try:
            return self.run(progress)
        except ActionAnnotError as error:
            return self.failed(str(error))
        except Exception as error:
            return self.failed(f"{type(error).__name__}: {error}. Annotate it alone to see where.")

    def failed(self, reason: str) -> Outcome:
        return Outcome(self.source, None, "failed", reason)

    def _work(self, progress: OnProgress) -> Summary:
        if self.goal == "relabelled":
            from action_annot.annotation.relabelling import relabel

            return relabel(self.folder, self.options, self.source if self.source_is_bag else None)
        network = _network(self.options.cell.pose_network)  # It loads while the rest is imported.

        from action_annot.annotation.run import annotate

        return annotate(self.source, self.folder, self.options, network, progress)

    def _is_done(self) -> bool:
        try:
            with Annotation(self.folder) as annotation:
                is_own = not self.source_is_bag or annotation.bag == self.source.resolve()
                return is_own and Inputs.stored(annotation.meta) == self.inputs
        except StoreError:
            return False


Finished = Generator[tuple[Job, Outcome], None, None]


def _network(name: str | None) -> "PoseNetwork":
    """One for each thread, kept from job to job."""
    from action_annot.perception.pose_choice import load_pose_network
    from action_annot.perception.weights import weights_folder

    if getattr(_kept, "choice", None) != (choice := (name, weights_folder(), chosen_device())):
        _kept.network, _kept.choice = load_pose_network(name), choice
    return _kept.network
