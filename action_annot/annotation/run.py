"""The offline run: a bag goes through the stages, into an annotation."""

from collections.abc import Iterator
from dataclasses import asdict
from math import inf
from pathlib import Path
from time import perf_counter

from action_annot.actions.repertoire import Repertoire
from action_annot.actions.steady_postures import PostureRecogniser
from action_annot.annotation.body_run import add_bodies
from action_annot.annotation.completion import complete, describe, load_ahead
from action_annot.annotation.inputs import Inputs
from action_annot.annotation.options import Options
from action_annot.annotation.prefetch import prefetched
from action_annot.annotation.scenes import sampler, scene_of
from action_annot.annotation.store import BACKGROUND, INDEX
from action_annot.annotation.summary import Summary
from action_annot.annotation.writer import Draft, new_annotation
from action_annot.model.arrays import NS_PER_S
from action_annot.model.cell import Cell
from action_annot.model.errors import BagError
from action_annot.model.frames import Foreground, FrameSet, Rig
from action_annot.model.on_progress import OnProgress
from action_annot.perception.background_file import save_background
from action_annot.perception.item_models import load_item_models
from action_annot.perception.lookout import Lookout
from action_annot.perception.pose_network import PoseNetwork
from action_annot.perception.pose_stage import PoseStage
from action_annot.perception.scene import Scene
from action_annot.perception.segmentation import Segmenter
from action_annot.perception.tracking import TRACKS_FULL, Tracker
from action_annot.sensors.bag import Bag
from action_annot.sensors.recording import Recording, Span
from action_annot.sensors.sync import Group
from action_annot.sensors.times import save_times

Segmented = tuple[FrameSet, Foreground]


def annotate(
    bag_path: Path,
    folder: Path,
    options: Options,
    network: PoseNetwork,
    progress: OnProgress = lambda done, total: None,
) -> Summary:
    started, summary, cell = perf_counter(), Summary(), options.cell
    repertoire = Repertoire(cell)
    with Bag(bag_path) as bag:
        recording = Recording(bag, cell)
        topic = recording.body_topic
        if not topic and (problem := recording.problem()):
            raise BagError(problem)
        with new_annotation(folder, overwrite=options.overwrite, scratch=options.scratch) as draft:
            inputs = asdict(Inputs.of(options, bag_path))
            draft.set_meta(inputs=inputs, name=folder.name, start_s=options.start_s, end_s=options.end_s)
            if topic:
                seconds = options.start_s or 0, inf if options.end_s is None else options.end_s
                scene, summary.notes = Scene(Rig(()), {}, ()), add_bodies(bag, topic, cell, seconds, draft)
            else:
                scene = _add_images(recording, options, network, draft, summary, progress)
            stamps_ns = draft.stamps_ns()
            span, summary.frame_sets = (stamps_ns[0], stamps_ns[-1]), len(stamps_ns)
            complete(draft, span, scene, repertoire, summary)
            summary.duration_s, summary.wall_s = (span[1] - span[0]) / NS_PER_S, perf_counter() - started
            describe(draft, bag_path, options.background, span, scene.rig, cell, summary)
    return summary


def _add_images(
    recording: Recording,
    options: Options,
    network: PoseNetwork,
    draft: Draft,
    summary: Summary,
    progress: OnProgress,
) -> Scene:
    span, cell = recording.span(options.start_s, options.end_s), options.cell
    with summary.stage("background") as counts:
        scene = scene_of(recording.placement, sampler(recording), options.background, cell, network)
        save_background(draft.folder / BACKGROUND, scene.background)
        counts["sensors"] = len(scene.rig.sensors)
    load_ahead()
    lookout = Lookout(scene)
    segmented = _segmented(recording, span, scene, lookout, cell, summary)
    for stamp_ns in _perceive(segmented, scene, cell, network, draft, summary):
        progress(stamp_ns - span[0], span[1] - span[0])
    save_times(draft.folder / INDEX, recording.times)
    summary.notes = [*recording.notes, *scene.notes, *lookout.notes(), *recording.losses(), *summary.notes]
    return scene


def _segmented(
    recording: Recording, span: Span, scene: Scene, lookout: Lookout, cell: Cell, summary: Summary
) -> Iterator[Segmented]:
    segmenter = Segmenter(scene.rig, scene.background, cell)

    def decode(group: Group) -> FrameSet:
        with summary.stage("decoding") as counts:
            frame_set = recording.decode(group)
            counts["depth images"] = len(frame_set.frames)
        return frame_set

    def segment(frame_set: FrameSet) -> Segmented:
        with summary.stage("segmentation") as counts:
            foreground = lookout.step(frame_set, segmenter.step(frame_set, lookout.left_out))
            counts["foreground points"] = len(foreground.points)
        return frame_set, foreground

    return prefetched(segment, prefetched(decode, recording.groups(span)), threads=1)


def _perceive(
    segmented: Iterator[Segmented],
    scene: Scene,
    cell: Cell,
    network: PoseNetwork,
    draft: Draft,
    summary: Summary,
) -> Iterator[int]:
    """Stores the raw result of each frame set, and gives its stamp."""
    tracker = Tracker(scene.rig, cell.settings.tracking)
    estimator = PoseStage(scene, cell.settings, network, load_item_models(cell), is_live=False)
    recogniser = PostureRecogniser(scene.rig.floor_known, cell.settings.postures)
    for frame_set, foreground in segmented:
        with summary.stage("tracking") as counts:
            tracks = tracker.step(foreground)
            counts["boxes"] = len(tracks.tracks)
            if tracker.is_full and TRACKS_FULL not in summary.notes:
                summary.notes.append(TRACKS_FULL)
        with summary.stage("skeletons") as counts:
            poses = estimator.step(frame_set, foreground, tracks)
            tracker.take_poses(poses)
            counts["skeletons"] = sum(pose.skeleton is not None for pose in poses.poses)
            counts["pose crops"] = sum(pose.looks for pose in poses.poses)
        with summary.stage("postures") as counts:
            postures = recogniser.step(tracks, poses)
            counts["postures"] = len(postures)
        draft.add_results(tracks, poses, postures)
        yield foreground.stamp_ns
