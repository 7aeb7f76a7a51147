"""The scene of a recording, with its background from wherever the user points."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from action_annot.annotation.prefetch import prefetched
from action_annot.annotation.store import BACKGROUND, Annotation
from action_annot.model.camera import Sensor
from action_annot.model.cell import Cell, LensEntry, SensorEntry
from action_annot.model.errors import BagError
from action_annot.model.frames import Frame
from action_annot.perception.background import Background
from action_annot.perception.background_file import load_background
from action_annot.perception.pose_network import PoseNetwork
from action_annot.perception.scene import Sampler, Scene, learn_scene, reuse_background
from action_annot.sensors.bag import Bag
from action_annot.sensors.decoding import Decoder
from action_annot.sensors.placement import Placement
from action_annot.sensors.recording import Recording


def sampler(recording: Recording, world: str | None = None) -> Sampler:
    """From the whole recording, even if only a part is annotated: more of the cell comes into view."""

    def sample(sensor: Sensor, count: int) -> Iterator[Frame]:
        # Its own decoder, so that a damaged image is not counted twice.
        for frame_set in prefetched(Decoder([sensor]).decode, recording.samples(sensor.name, count, world)):
            yield from frame_set.frames.values()

    return sample


def scene_of(
    placement: Placement, sample: Sampler, background: Path | None, cell: Cell, network: PoseNetwork
) -> Scene:
    """`background` is a bag of the empty cell, an annotation, or a saved background."""
    if background is None:
        return learn_scene(placement, sample, cell, network)
    given, notes = read_background(background, placement, cell, network)
    return reuse_background(replace(placement, notes=(*placement.notes, *notes)), given, sample)


def stored_scene(annotation: Annotation) -> Scene:
    """One that was made from skeletons alone has no background."""
    rig = annotation.rig
    return Scene(rig, load_background(annotation.folder / BACKGROUND) if rig.sensors else {}, ())


def read_background(
    path: Path, placement: Placement, cell: Cell, network: PoseNetwork
) -> tuple[Background, list[str]]:
    """With notes on what may be wrong with it."""
    if path.suffix == ".npz":
        return load_background(path), []
    if (path / BACKGROUND).is_file():
        return load_background(path / BACKGROUND), []
    with Bag(path) as bag:
        if not placement.sensors:  # The live graph may be given one before its first frame set.
            return {}, []
        empty = _empty_cell(bag, cell, placement)
        lenses = {source.name: source.depth.intrinsics for source in empty.sources}
        for sensor in placement.sensors:
            own, lens = sensor.depth.intrinsics, lenses.get(sensor.name)
            if not lens or (lens.width, lens.height) != (own.width, own.height):
                raise BagError(
                    f"{path} has no {own.width}x{own.height} depth images of {sensor.name}. Record the empty "
                    "cell with the same sensors."
                )
        # The empty bag needs no TF of its own.
        sample = sampler(empty, placement.frame)
        posed = {name for frame in sample(placement.sensors[0], 1) for name in frame.robots}
        notes = [
            f"{path} has no pose of {name}. If that robot is in it, it hides what is behind it: record the "
            "empty cell with its joint states or TF."
            for name in cell.robots
            if name not in posed
        ]
        return learn_scene(placement, sample, cell, network).background, notes


def _empty_cell(bag: Bag, cell: Cell, placement: Placement) -> Recording:
    """Its clouds are seen through the lenses of the recording that it is for."""
    empty = Recording(bag, cell)
    clouds = {source.name for source in empty.sources if source.depth.cloud}
    entries = {
        sensor.name: cell.sensors.get(sensor.name, SensorEntry()).model_copy(
            update={"depth_intrinsics": LensEntry.model_construct(**asdict(sensor.depth.intrinsics))}
        )
        for sensor in placement.sensors
        if sensor.name in clouds
    }
    return Recording(bag, cell.model_copy(update={"sensors": cell.sensors | entries})) if entries else empty
