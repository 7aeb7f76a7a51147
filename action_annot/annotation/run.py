"""The offline run: a bag goes through the stages, into an annotation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

from action_annot.actions.steady_postures import PostureRecogniser
from action_annot.annotation.completion import complete, describe
from action_annot.annotation.prefetch import prefetched
from action_annot.annotation.scenes import sampler, scene_of
from action_annot.annotation.store import BACKGROUND
from action_annot.annotation.summary import Summary
from action_annot.annotation.writer import Draft, new_annotation
from action_annot.model.arrays import NS_PER_S
from action_annot.model.cell import Cell
from action_annot.model.frames import Foreground, FrameSet, Rig
from action_annot.perception.background_file import save_background
from action_annot.perception.item_models import load_item_models
from action_annot.perception.naming import ItemNamer
from action_annot.perception.pose_network import PoseNetwork
from action_annot.perception.scene import Scene
from action_annot.perception.segmentation import Segmenter
from action_annot.perception.skeletons import SkeletonEstimator
from action_annot.perception.tracking import Tracker
from action_annot.sensors.recording import Recording, Span, open_recording
from action_annot.sensors.sync import Group


@dataclass(frozen=True)
class Options:
    """`start_s` and `end_s` count from the bag's first depth image."""

    cell: Cell = field(default_factory=Cell)
    background: Path | None = None
    start_s: float | None = None
    end_s: float | None = None
    overwrite: bool = False


def annotate(
    bag_path: Path,
    folder: Path,
    options: Options,
    network: PoseNetwork,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    started, summary, cell = perf_counter(), Summary(), options.cell
    with open_recording(bag_path, cell) as recording:
        span = recording.span(options.start_s, options.end_s)
        with new_annotation(folder, overwrite=options.overwrite) as draft:
            with summary.stage("background") as counts:
                scene = scene_of(recording.placement, sampler(recording), options.background, cell, network)
                save_background(draft.folder / BACKGROUND, scene.background)
                counts["sensors"] = len(scene.rig.sensors)
            foregrounds = _foregrounds(recording, span, scene, cell, summary)
            for stamp_ns in _perceive(foregrounds, scene.rig, cell, network, draft, summary):
                summary.frame_sets += 1
                progress(stamp_ns - span[0], span[1] - span[0])
            complete(draft, span, scene.rig, cell.settings, summary)
            summary.notes = [*recording.notes, *scene.notes, *recording.losses()]
            summary.duration_s, summary.wall_s = (span[1] - span[0]) / NS_PER_S, perf_counter() - started
            describe(draft, bag_path, options.background, span, scene.rig, cell, summary)
    return summary


def _foregrounds(
    recording: Recording, span: Span, scene: Scene, cell: Cell, summary: Summary
) -> Iterator[Foreground]:
    segmenter = Segmenter(scene.rig, scene.background, cell)

    def decode(group: Group) -> FrameSet:
        with summary.stage("decoding") as counts:
            frame_set = recording.decode(group)
            counts["depth images"] = len(frame_set.frames)
        return frame_set

    def segment(frame_set: FrameSet) -> Foreground:
        with summary.stage("segmentation") as counts:
            foreground = segmenter.step(frame_set)
            counts["foreground points"] = len(foreground.points)
        return foreground

    return prefetched(segment, prefetched(decode, recording.groups(span)), threads=1)


def _perceive(
    foregrounds: Iterator[Foreground],
    rig: Rig,
    cell: Cell,
    network: PoseNetwork,
    draft: Draft,
    summary: Summary,
) -> Iterator[int]:
    """Stores the raw result of each frame set, and gives its stamp."""
    settings = cell.settings
    tracker = Tracker(rig, settings.tracking)
    estimator = SkeletonEstimator(rig, settings.skeletons, network)
    recogniser = PostureRecogniser(rig.floor_known, settings.postures)
    item_models = load_item_models(cell)
    namer = item_models and ItemNamer(rig, item_models, settings.items, waits=True)
    for foreground in foregrounds:
        with summary.stage("tracking") as counts:
            tracks = tracker.step(foreground)
            counts["boxes"] = len(tracks.tracks)
        with summary.stage("skeletons") as counts:
            poses = estimator.step(foreground, tracks)
            counts["skeletons"] = sum(pose.skeleton is not None for pose in poses.poses)
            counts["pose crops"] = sum(pose.looks for pose in poses.poses)
        if namer:
            with summary.stage("naming"):
                poses = namer.step(foreground, tracks, poses)
        tracker.take_poses(poses)
        with summary.stage("postures") as counts:
            postures = recogniser.step(tracks, poses)
            counts["postures"] = len(postures)
        draft.add_results(tracks, poses, postures)
        yield foreground.stamp_ns
