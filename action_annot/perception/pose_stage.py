"""The stage that gives tracks their skeletons, hands and names."""

from dataclasses import replace

from action_annot.model.arrays import Floats
from action_annot.model.frames import Foreground, FrameSet
from action_annot.model.settings import Settings
from action_annot.model.tracks import Pose, Poses, Tracks
from action_annot.perception.hands import HandTracker
from action_annot.perception.item_models import ItemModels
from action_annot.perception.naming import ItemNamer
from action_annot.perception.pose_network import PoseNetwork
from action_annot.perception.scene import Scene
from action_annot.perception.skeletons import SkeletonEstimator


class PoseStage:
    """Unless `is_live`, it waits for slow networks, so that a recording always gives the same."""

    def __init__(
        self,
        scene: Scene,
        settings: Settings,
        network: PoseNetwork,
        items: ItemModels | None,
        *,
        is_live: bool,
    ) -> None:
        self._estimator = SkeletonEstimator(scene.rig, settings.skeletons, network)
        self._hands = HandTracker(scene, settings.tools)
        self._namer = items and ItemNamer(scene.rig, items, settings.items, waits=not is_live)

    def step(self, frame_set: FrameSet, foreground: Foreground, tracks: Tracks) -> Poses:
        poses = self._estimator.step(foreground, tracks)
        if hands := self._hands.step(frame_set, foreground, poses):
            poses = replace(
                poses, poses=tuple(_with_hands(pose, hands.get(pose.track_id)) for pose in poses.poses)
            )
        return self._namer.step(foreground, tracks, poses) if self._namer else poses


def _with_hands(pose: Pose, hands: Floats | None) -> Pose:
    return replace(pose, skeleton=pose.skeleton and replace(pose.skeleton, found_hands=hands))
