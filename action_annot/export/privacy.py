"""Blurring heads, and whatever could be one."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Image, Mask
from action_annot.model.camera import Camera, Sensor
from action_annot.model.cell import Cell
from action_annot.model.frames import Frame, FrameSet
from action_annot.model.skeleton import Joint, joints_of
from action_annot.model.snapshot import PERSON, Entity, corners_of
from action_annot.perception.background import Background, grid_rays, grid_stride, pixel_areas
from action_annot.perception.robot_body import bodies_of, on_robots
from action_annot.perception.shape import Shape

_HEAD_RADIUS_M = 0.2
BLOCK_M = 0.08
"""Blurring keeps one colour for so much, which is about two across a face."""
BOX_MARGIN_M, _BODY_MARGIN_M, _STRANGER_MARGIN_M = 0.1, 0.08, 0.08
_BELOW_NECK_M = 0.15
_MIN_STRANGER_M2 = 0.005
_TOO_NEAR_M, _UNKNOWN_RANGE_M = 1.0, 2.0
"""What has no depth is blurred as if it were this far away."""
_MIN_HOLE_SHARE = 0.06
"""Of the image's width. The shadows beside a body are narrower."""
_THINNING = 2
_THUMBNAIL_PX, _MIN_CHANGE = 80, 35
_SIDEWAYS = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])


class Censor:
    """It covers the heads of people, whatever no track accounts for, and what moves where depth is blind.

    `samples` are a few frame sets from all over the recording, which give the usual colours.
    """

    def __init__(self, background: Background, cell: Cell, samples: Iterable[FrameSet]) -> None:
        self._background, self._robots = background, bodies_of(cell.robots)
        thumbnails: dict[str, list[Image]] = {}
        for name, frame in (pair for sample in samples for pair in sample.frames.items()):
            if (colour := frame.colour()) is not None:
                thumbnails.setdefault(name, []).append(_thumbnail(colour))
        self._usual = {name: np.median(own, axis=0).astype(np.uint8) for name, own in thumbnails.items()}

    def blur(
        self, image: Image, sensor: Sensor, frame: Frame, final: Sequence[Entity], earlier: Sequence[Entity]
    ) -> None:
        """`final` holds every track, selected or not. `earlier` has them before repair and review."""
        people = [entity for entity in final if entity.label == PERSON]
        lost = [e for e in earlier if e.label == PERSON and not any(_is_same(e, one) for one in people)]
        known = *final, *lost
        strangers = [*self._strangers(sensor, frame, known), *self._unranged(image, sensor, frame, known)]
        for person in (*people, *lost):
            # Also where the sensor has no box of a person: a face can show with no depth.
            if (head := _head_of(person)) is not None:
                _blur_around(image, sensor.view, head[None], _HEAD_RADIUS_M)
            else:
                _blur_around(image, sensor.view, corners_of(person.center, person.size), BOX_MARGIN_M)
        for points in strangers:
            _blur_around(image, sensor.view, points, _STRANGER_MARGIN_M)

    def _strangers(self, sensor: Sensor, frame: Frame, known: Sequence[Entity]) -> Iterator[Floats]:
        """The points (n, 3) of each thing that is neither background, nor a track, nor a robot."""
        camera, backdrop, thin = sensor.depth, self._background[sensor.name], np.s_[::_THINNING, ::_THINNING]
        depth_mm, rays = _thinned(camera, frame)
        is_strange = (depth_mm > 0) & (depth_mm < backdrop.limit_mm[thin])
        points = camera.position + rays[is_strange] * (depth_mm[is_strange] / 1000)[:, None]
        is_known = np.zeros(len(points), bool)
        for entity in known:
            is_known |= _accounts_for(entity, points)
        if frame.robots:
            is_known |= on_robots(self._robots, frame.robots, points.astype(np.float32), camera.position)
        is_strange[is_strange] = ~is_known
        for blob in _blobs(is_strange, 2):
            ranges_m = depth_mm[blob] / 1000
            if _THINNING**2 * pixel_areas(camera.intrinsics) * (ranges_m**2).sum() >= _MIN_STRANGER_M2:
                yield camera.position + rays[blob] * ranges_m[:, None]
        # Something too near for depth hides the background.
        is_lost = (depth_mm == 0) & (backdrop.depth_mm[thin] > 0)
        for blob in _blobs(is_lost, ceil(_MIN_HOLE_SHARE * depth_mm.shape[1])):
            yield camera.position + rays[blob] * _TOO_NEAR_M

    def _unranged(
        self, image: Image, sensor: Sensor, frame: Frame, known: Sequence[Entity]
    ) -> Iterator[Floats]:
        """Points (n, 3) for each change of colour that has no depth: too far, or outside depth's view."""
        if sensor.name not in self._usual:
            return
        scale, view = image.shape[1] / _THUMBNAIL_PX, sensor.view
        is_changed = _changed(_thumbnail(image), self._usual[sensor.name])
        for entity in known:
            if box := entity.boxes.get(sensor.name):
                left, top, right, bottom = (max(round(edge / scale), 0) for edge in box)
                is_changed[top:bottom, left:right] = False
        if not _opened(is_changed, 2).any():
            return
        depth_mm, rays = _thinned(sensor.depth, frame)
        pixels = view.project(
            sensor.depth.position + rays[depth_mm > 0] * depth_mm[depth_mm > 0, None] / 1000
        )
        columns, rows = ((pixels[view.intrinsics.contains(pixels)] + 0.5) / scale).astype(int).T
        is_changed[rows.clip(max=len(is_changed) - 1), columns] = False
        for blob in _blobs(is_changed, 2):
            yield view.position + view.rays((np.argwhere(blob)[:, ::-1] + 0.5) * scale) * _UNKNOWN_RANGE_M


def _thinned(camera: Camera, frame: Frame) -> tuple[Image, Floats]:
    """Depth (rows, columns), and its rays (rows, columns, 3)."""
    step = _THINNING * grid_stride(camera.intrinsics)
    return frame.depth_mm[::step, ::step], grid_rays(camera)[::_THINNING, ::_THINNING]


def _thumbnail(image: Image) -> Image:
    size = _THUMBNAIL_PX, round(image.shape[0] * _THUMBNAIL_PX / image.shape[1])
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _changed(now: Image, usual: Image) -> Mask:
    """Beyond what the camera's exposure and white balance explain."""
    gains = np.median((now[::4, ::4] + 1.0) / (usual[::4, ::4] + 1.0), axis=(0, 1))
    # The brighter one is capped, as the camera caps it.
    differences = np.minimum(now * np.maximum(1 / gains, 1), 255) - np.minimum(
        usual * np.maximum(gains, 1), 255
    )
    return np.abs(differences).max(axis=2) > _MIN_CHANGE


def _head_of(person: Entity) -> Floats | None:
    """None if it is unknown, or has strayed from the body."""
    head = joints_of(person.skeleton)[Joint.HEAD]
    return head if person.contains(head, 2 * _HEAD_RADIUS_M) else None


def _is_same(earlier: Entity, final: Entity) -> bool:
    """Whether an earlier person lives on in this one. Ids change in repair and in review."""
    return bool(np.linalg.norm(earlier.center - final.center) < _HEAD_RADIUS_M)


def _accounts_for(entity: Entity, points: Floats) -> Mask:
    """What is high in a person's box, and off their skeleton, may be a second head, or the true one."""
    is_inside = entity.contains(points, BOX_MARGIN_M)
    if entity.label == PERSON and _head_of(entity) is not None:
        joints = joints_of(entity.skeleton)
        is_high = is_inside & (points[:, 2] > np.fmin(*joints[[Joint.HEAD, Joint.NECK], 2]) - _BELOW_NECK_M)
        is_inside[is_high] = Shape.of_body(joints).gaps(points[is_high])[0] < _BODY_MARGIN_M
    return is_inside


def _opened(mask: Mask, min_width_px: int) -> Image:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((min_width_px,) * 2, np.uint8))


def _blobs(mask: Mask, min_width_px: int) -> Iterator[Mask]:
    count, numbers = cv2.connectedComponents(_opened(mask, min_width_px))
    return (mask & (numbers == number) for number in range(1, count))


def _blur_around(image: Image, camera: Camera, points: Floats, margin_m: float) -> None:
    """The rectangle that holds these points (n, 3), each grown to a ball."""
    optical = camera.to_optical(points)
    if not len(optical := optical[optical[:, 2] > -margin_m]):
        return
    optical[:, 2] = np.maximum(optical[:, 2], margin_m)
    pixels = camera.intrinsics.project((optical[:, None] + margin_m * _SIDEWAYS).reshape(-1, 3))
    limits = np.array([pixels.min(axis=0), pixels.max(axis=0) + 1]).clip(0, image.shape[1::-1])
    (left, top), (right, bottom) = limits.astype(int)
    if (patch := image[top:bottom, left:right]).size:
        block_px = max(camera.intrinsics.fx * BLOCK_M / optical[:, 2].min(), 2)
        size = [max(round(side / block_px), 1) for side in patch.shape[1::-1]]
        coarse = cv2.resize(patch, size, interpolation=cv2.INTER_AREA)
        patch[:] = cv2.resize(coarse, patch.shape[1::-1], interpolation=cv2.INTER_LINEAR)
