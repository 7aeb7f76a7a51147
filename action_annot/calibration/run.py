"""From a recording of a walk to every sensor's pose."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from action_annot.calibration.adjustment import MARKS, SURFACES, WALKER, Pair, adjust
from action_annot.calibration.floor_marks import find_marks
from action_annot.calibration.matching import chain
from action_annot.calibration.ties import Ties
from action_annot.calibration.view import View, take_view
from action_annot.calibration.world import SAME_POSE_M, apart_m, below_first_sensor, onto_floor, onto_known
from action_annot.model.arrays import Floats
from action_annot.model.camera import Sensor
from action_annot.model.cell import Cell
from action_annot.model.errors import BagError, CalibrationError, CellFileError
from action_annot.model.on_progress import OnProgress
from action_annot.model.transforms import LINK_FROM_OPTICAL
from action_annot.perception.pose_network import PoseNetwork
from action_annot.sensors.bag import Bag
from action_annot.sensors.placement import Placement, place
from action_annot.sensors.recording import Recording

_NOTABLE_DELAY_S = 0.05
_USUAL_SURFACES_M = 0.02


@dataclass(frozen=True)
class Residual:
    """Median distances to what the other sensors see, in metres; None where they share nothing of the kind.

    `moved_m` is how far the pose that it had is off, at the sensor or 3 m ahead.
    """

    walker_m: float | None
    surfaces_m: float | None
    marks_m: float | None
    moved_m: float | None


@dataclass(frozen=True)
class Calibration:
    """`views` are in the world. `unplaced` holds the cause and remedy for each other sensor, by name."""

    views: list[View]
    residuals: dict[str, Residual]
    unplaced: dict[str, str]
    notes: list[str]

    def moved(self, transform: Floats) -> Self:
        """In another world frame."""
        return replace(
            self,
            views=_moved(self.views, transform),
            notes=[*self.notes, "The origin was then moved as asked."],
        )


def calibrate(
    path: Path,
    cell: Cell,
    network: PoseNetwork,
    progress: OnProgress = lambda done, total: None,
) -> Calibration:
    """Known poses, from TF or the cell file, choose the world frame and nothing else."""
    views, unplaced = [], {}
    with Bag(path) as bag:
        recording = Recording(bag, cell.model_copy(update={"robots": {}}))
        if not recording.sources:
            raise BagError(recording.problem())
        notes, given = list(recording.notes), _given_placement(recording)
        for done, sensor in enumerate(_level_sensors(recording, given, notes)):
            progress(done, len(recording.sources))
            try:
                views.append(take_view(recording, sensor, cell.settings, network))
            except CalibrationError as error:
                unplaced[sensor.name] = str(error)
        notes += recording.stream_notes()
    known = {sensor.name: sensor.view.pose for sensor in given.sensors if given.grounded}
    return solve(views, known, unplaced, notes)


def solve(
    views: Sequence[View], known: Mapping[str, Floats], unplaced: Mapping[str, str], notes: Sequence[str]
) -> Calibration:
    """Each view comes in a frame of its own."""
    linked, unlinked = chain(views) if views else ([], {})
    unplaced = {**unplaced, **{name: str(match.fault) for name, match in unlinked.items()}}
    if unplaced and len(linked) < 2:
        raise CalibrationError("\n".join(why_unplaced(unplaced)))
    linked = adjust(_moved(linked, onto_floor(linked)[0]), {})[0]
    linked = _moved(linked, onto_floor(linked)[0])
    linked, ties = adjust(linked, find_marks(linked))
    level, floor_is_seen = onto_floor(linked)
    linked, frame_notes = _in_world(_moved(linked, level), known)
    residuals = {view.sensor.name: _residual(view, index, ties, known) for index, view in enumerate(linked)}
    notes = [*notes, *_cautions(linked, residuals, floor_is_seen), *frame_notes]
    return Calibration(linked, residuals, unplaced, notes)


def why_unplaced(unplaced: Mapping[str, str]) -> list[str]:
    return [f"{name} cannot be placed: {cause}." for name, cause in sorted(unplaced.items())]


def _moved(views: Sequence[View], transform: Floats) -> list[View]:
    return [view.moved(transform) for view in views]


def _given_placement(recording: Recording) -> Placement:
    # TF may be broken, and the world_frame one that this calibration is to define.
    with suppress(BagError, CellFileError):
        return recording.placement
    return Placement((), False)


def _level_sensors(recording: Recording, given: Placement, notes: list[str]) -> Iterator[Sensor]:
    """Each at the origin, with its two cameras linked as the cell file or its driver says."""
    placed = {sensor.name: sensor for sensor in given.sensors}
    tree = recording.bag.steady_poses().without_faults()
    for source in recording.sources:
        alone = place([source], tree, Cell())
        sensor = placed.get(source.name, alone.sensors[0])
        if np.allclose(sensor.depth.pose, sensor.view.pose):
            notes += alone.notes
        yield sensor.moved(LINK_FROM_OPTICAL @ np.linalg.inv(sensor.view.pose))


def _in_world(views: list[View], known: Mapping[str, Floats]) -> tuple[list[View], list[str]]:
    found = {view.sensor.name: view.sensor.view.pose for view in views}
    shared = {name: pose for name, pose in known.items() if name in found}
    if not shared:
        notes = [f"The world's origin is on the floor below {views[0].sensor.name}."]
        if known:
            notes.append(f"The pose of {', '.join(known)} is in another world frame. Remove or correct it.")
        return _moved(views, below_first_sensor(views)), notes
    move, kept = onto_known(found, shared)
    notes = [f"The world frame is kept, going by the known pose of {', '.join(kept)}."]
    if 2 * len(kept) <= len(shared):
        notes.append(
            "Most of the known poses disagree, so that frame is uncertain. Check the zones in the "
            "picture, and correct it with --origin."
        )
    floor_m = float(np.median([shared[name][2, 3] - found[name][2, 3] for name in kept]))
    if abs(floor_m) > SAME_POSE_M:
        notes.append(
            f"The floor lay at z = {floor_m:.2f} m in that frame, and is now at 0. Change the heights of "
            "robots and planes to suit."
        )
    return _moved(views, move), notes


def _residual(
    view: View, index: int, ties: Mapping[tuple[str, Pair], Ties], known: Mapping[str, Floats]
) -> Residual:
    def median_m(kind: str, axes: int = 1) -> float | None:
        gaps_m = [own.gaps_m for (its, pair), own in ties.items() if its == kind and index in pair]
        return (
            float(np.median(np.linalg.norm(np.concatenate(gaps_m).reshape(-1, axes), axis=1)))
            if gaps_m
            else None
        )

    before = known.get(view.sensor.name)
    moved_m = None if before is None else apart_m(before, view.sensor.view.pose)
    return Residual(median_m(WALKER, 3), median_m(SURFACES), median_m(MARKS), moved_m)


def _cautions(views: Sequence[View], residuals: Mapping[str, Residual], floor_is_seen: bool) -> Iterator[str]:
    if not floor_is_seen:
        yield "No floor is in view, so its height and slope are guessed from the walker. Tilt a sensor down."
    if len(views) > 1 and (bare := [name for name, own in residuals.items() if own.marks_m is None]):
        yield (
            f"No marks on the floor tie {', '.join(bare)} to another sensor, so expect an error of a few "
            "centimetres. With colour images, a few crosses of tape on the floor mend that."
        )
    if rough := [name for name, own in residuals.items() if (own.surfaces_m or 0) > _USUAL_SURFACES_M]:
        yield (
            f"No pose makes the surfaces of {', '.join(rough)} meet well. Depth scale or lens "
            "calibration is off: check each sensor against a tape measure."
        )
    usual_s = sorted((view.delay_s for view in views), reverse=True)[(len(views) - 1) // 2]
    for view in views:
        if abs(view.delay_s - usual_s) > _NOTABLE_DELAY_S:
            yield (
                f"{view.sensor.name} stamps its images {usual_s - view.delay_s:+.2f} s from the others. "
                "The poses allow for that, but tracking does not: give all sensors one clock."
            )
