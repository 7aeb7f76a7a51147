"""The stage that names objects, from a few key frames of each."""

from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats, Image
from action_annot.model.frames import Foreground, Rig
from action_annot.model.settings import ItemSettings
from action_annot.model.snapshot import PERSON, PixelBox, overlap
from action_annot.model.tracks import Poses, Track, Tracks
from action_annot.perception.item_models import ItemModels

_FIRST_S, _REMEMBER_S = 0.4, 30
_MARGIN, _DETECTOR_MARGIN = 0.1, 0.6
_MIN_SIDE_PX = 16
_MIN_OVERLAP = 0.5
_SPREAD = 1 / 128  # Of the image's width: it closes the gaps between the points.

Scores = tuple[dict[str, float], dict[str, float]]
"""By name: the likeness to the examples, and the detector's score."""


@dataclass
class _Item:
    """`likeness` is the best so far, and `votes` the sum of the detector's scores."""

    due_ns: int
    seen_ns: int = 0
    looks: int = 0
    likeness: dict[str, float] = field(default_factory=dict)
    votes: Counter[str] = field(default_factory=Counter)


class ItemNamer:
    """The networks are slow. Unless it `waits`, they run beside the stream, and a name comes later."""

    def __init__(self, rig: Rig, models: ItemModels, settings: ItemSettings, *, waits: bool) -> None:
        self._sensors = [sensor.name for sensor in rig.sensors]
        self._models, self._settings, self._waits = models, settings, waits
        self._items: dict[int, _Item] = {}
        self._worker = ThreadPoolExecutor(1)
        self._job: tuple[_Item, Future[Scores]] | None = None

    def step(self, foreground: Foreground, tracks: Tracks, poses: Poses) -> Poses:
        stamp_ns = tracks.stamp_ns
        for track in tracks.tracks:
            if track.evidence < 0:
                item = self._items.setdefault(track.id, _Item(stamp_ns + round(_FIRST_S * NS_PER_S)))
                item.seen_ns = stamp_ns
                if not self._job and item.due_ns <= stamp_ns and item.looks < self._settings.key_frames:
                    self._look(item, track, foreground, tracks)
        if self._job and (self._waits or self._job[1].done()):
            (item, future), self._job = self._job, None
            likeness, votes = future.result()
            item.likeness = {name: max(value, item.likeness.get(name, 0)) for name, value in likeness.items()}
            item.votes.update(votes)
        self._items = {
            k: one for k, one in self._items.items() if stamp_ns - one.seen_ns < _REMEMBER_S * NS_PER_S
        }
        names = {track_id: self._name(item) for track_id, item in self._items.items()}
        return Poses(stamp_ns, tuple(replace(pose, name=names.get(pose.track_id)) for pose in poses.poses))

    def _look(self, item: _Item, track: Track, foreground: Foreground, tracks: Tracks) -> None:
        """Through the sensor that sees most of it, and least of anything else."""

        def worth(sensor: str) -> float:
            box, others = track.boxes[sensor], (t.boxes.get(sensor) for t in tracks.tracks if t is not track)
            covered = sum(overlap(box, other, of_first=True) for other in others if other)
            return float(np.sqrt((box[2] - box[0]) * (box[3] - box[1])) / (1 + 3 * covered))

        for sensor in sorted(track.boxes, key=worth, reverse=True):
            box = track.boxes[sensor]
            if (
                max(box[2] - box[0], box[3] - box[1]) >= _MIN_SIDE_PX
                and (image := foreground.colours[sensor]()) is not None
            ):
                own = (tracks.owners == track.id) & (foreground.sensors == self._sensors.index(sensor))
                self._job = item, self._worker.submit(self._scores, image, box, foreground.pixels[own])
                # Ever rarer, so that the key frames show it in different places.
                item.due_ns, item.looks = tracks.stamp_ns + 2**item.looks * NS_PER_S, item.looks + 1
                return

    def _scores(self, image: Image, box: PixelBox, pixels: Floats) -> Scores:
        likeness, votes = {}, {}
        if self._models.embed:
            vector = self._models.embed(_cut(_alone(image, pixels), box, _MARGIN)[0])
            likeness = {name: float((known @ vector).max()) for name, known in self._models.examples.items()}
        if self._models.detect:
            part, own = _cut(image, box, _DETECTOR_MARGIN)
            found = sorted(self._models.detect(part), key=lambda one: one[1])
            votes = {
                name: score
                for name, score, at in found
                if name != PERSON and overlap(own, at) >= _MIN_OVERLAP
            }
        return likeness, votes

    def _name(self, item: _Item) -> str | None:
        """The user's examples come before the detector."""
        for scores, least in ((item.likeness, self._settings.min_likeness), (item.votes, item.looks / 2)):
            if scores and scores[best := max(scores, key=scores.__getitem__)] >= least:
                return best
        return None


def _alone(image: Image, pixels: Floats) -> Image:
    """Grey but for these pixels (n, 2). On one floor, all things would look alike."""
    own = np.zeros(image.shape[:2], np.uint8)
    columns, rows = np.clip(pixels[np.isfinite(pixels[:, 0])], 0, np.array(own.shape[::-1]) - 1).astype(int).T
    own[rows, columns] = 1
    side_px = round(_SPREAD * image.shape[1]) | 1
    return np.where(cv2.dilate(own, np.ones((side_px, side_px), np.uint8))[..., None], image, np.uint8(128))


def _cut(image: Image, box: PixelBox, margin: float) -> tuple[Image, PixelBox]:
    """The image around a box, and the box in that."""
    pad_px = round(margin * max(box[2] - box[0], box[3] - box[1]))
    left, top = max(box[0] - pad_px, 0), max(box[1] - pad_px, 0)
    own = box[0] - left, box[1] - top, box[2] - left, box[3] - top
    return image[top : box[3] + pad_px, left : box[2] + pad_px], own
