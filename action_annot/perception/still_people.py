"""Finding people who stayed put while the background was learned, and taking them out of it."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from action_annot.model.arrays import Floats, Image, Mask
from action_annot.model.camera import Sensor
from action_annot.model.frames import Frame, Rig
from action_annot.model.skeleton import Joint
from action_annot.model.work_plane import WorkPlane
from action_annot.perception.background import (
    UNLIMITED_MM,
    Backdrop,
    Background,
    grid_points,
    on_grid,
    pixel_areas,
)
from action_annot.perception.body_filter import BodyFilter
from action_annot.perception.cloud import Cloud
from action_annot.perception.clustering import cluster
from action_annot.perception.crop import Crop
from action_annot.perception.evidence import of_form
from action_annot.perception.framing import around_points
from action_annot.perception.looks import Look, Outcome, take_looks
from action_annot.perception.pose_network import PoseNetwork
from action_annot.perception.shape import Shape
from action_annot.perception.silhouette import draw_silhouette
from action_annot.perception.voxels import voxelise
from action_annot.perception.work_planes import find_work_planes

# The detector favours one large person in a crop. Middles of crops, and half their side, as shares of it.
_TILES = [(x, y, half) for x in (0.2, 0.5, 0.8) for y, half in ((0.5, 0.67), (0.3, 0.3), (0.7, 0.3))]
_MIN_TILE_SCORE = 0.45
_CHEST_SHARE_OF_CROP = 0.08
_SAME_PERSON_M = 0.3
_BODY_REACH_M = 1.3
_MAX_LOOK_POINTS = 3000
_VOXEL_M = 0.06
_FIT_WITHIN_M, _CARVE_WITHIN_M = 0.1, 0.07
_ABOVE_FLOOR_M, _ON_PLANE_M = 0.06, 0.02
# The background holds a swaying person at their farthest. This is less than a trunk is thick.
_SWAY_MM = 80
_BEHIND_MM = 350
_MIN_STILL_SHARE = 0.3
_MIN_AREA_M2 = 0.05
_MIN_EXPLAINED = 0.72
_MIN_CONFIDENCE = 0.3
# Without colour, a machine can pass for someone very small.
_MIN_SILHOUETTE_SIZE = 0.8


class _View:
    """One sensor's sample: the world `points` (n, 3) of its grid, and which of them are background."""

    def __init__(self, sensor: Sensor, frame: Frame, backdrop: Backdrop, rig: Rig) -> None:
        depth_mm = on_grid(frame.depth_mm, sensor.depth.intrinsics)
        points = grid_points(sensor.depth, depth_mm)
        kept = _off_the_floor(points, rig)
        self.sensor = sensor
        self.points = points[kept].astype(np.float32)
        self.areas = (pixel_areas(sensor.depth.intrinsics) * (depth_mm[kept] / 1000) ** 2).astype(np.float32)
        self.is_still = depth_mm[kept].astype(int) + _SWAY_MM >= backdrop.limit_mm[kept]

    def around(self, place: Floats) -> Mask:
        return ((self.points - place) ** 2).sum(axis=1) < _BODY_REACH_M**2


def uncover_still_people(
    rig: Rig, background: Background, samples: Iterable[tuple[Sensor, Frame]], network: PoseNetwork
) -> Background:
    """The background without the people who are part of it in some sample."""
    bodies = []
    for sensor, frame in samples:
        view, image = _View(sensor, frame, background[sensor.name], rig), frame.colour()
        looks = list(_free_standing(view) if image is None else _detected(view, image, network))
        bodies += [body for outcome in take_looks(network, looks) if (body := _still_body(view, outcome))]
    if not bodies:
        return background
    carved = {s.name: _carve(background[s.name], s, bodies, rig, []) for s in rig.sensors}
    # The bench under a resting arm must stay. Planes are sought without the people, as a chest is flat too.
    planes = find_work_planes(rig, carved)
    return {s.name: _carve(background[s.name], s, bodies, rig, planes) for s in rig.sensors}


def _detected(view: _View, image: Image, network: PoseNetwork) -> Iterator[Look]:
    """The people whom the detector finds with their trunk in the background."""
    camera, lens = view.sensor.view, view.sensor.view.intrinsics
    size = np.array([lens.width, lens.height])
    tiles = [Crop.towards(lens, size * (x, y), size * (x, y - half)) for x, y, half in _TILES]
    found = zip(tiles, network.detect([(image, tile) for tile in tiles]), strict=True)
    candidates = [(tile, one) for tile, several in found for one in several if one.score >= _MIN_TILE_SCORE]
    (u, v), chests = camera.project(view.points).T, list[Floats]()
    for tile, detection in sorted(candidates, key=lambda candidate: -candidate[1].score):
        hips, top, middle = tile.to_pixels(np.array([*detection.framing, detection.chest]))
        reach_px = _CHEST_SHARE_OF_CROP * np.linalg.norm(top - hips)
        on_chest = (np.abs(u - middle[0]) < reach_px) & (np.abs(v - middle[1]) < reach_px)
        on_hips = (np.abs(u - hips[0]) < reach_px) & (np.abs(v - hips[1]) < reach_px)
        if not on_chest.any() or view.is_still[on_chest | on_hips].mean() < _MIN_STILL_SHARE:
            continue
        chest = np.median(view.points[on_chest], axis=0)
        if all(np.linalg.norm(chest - other) > _SAME_PERSON_M for other in chests):
            chests.append(chest)
            near = view.points[view.around(chest)]
            if len(near := near[:: 1 + len(near) // _MAX_LOOK_POINTS]):
                yield Look(camera, image, True, Crop.towards(lens, hips, top), near, searches=True)


def _free_standing(view: _View) -> Iterator[Look]:
    """Without colour, the static things that have a head and shoulders."""
    camera, points = view.sensor.depth, view.points[view.is_still]
    voxels = voxelise(points, view.areas[view.is_still], _VOXEL_M)
    for members in cluster(voxels):
        if of_form(voxels.centres[members]) > 0:
            own = points[np.isin(voxels.of_point, members)].astype(float)
            yield Look(camera, draw_silhouette(camera, own), False, around_points(camera, own), own, True)


def _still_body(view: _View, outcome: Outcome) -> Shape | None:
    """The parts that are surely seen, if detector, pose and depth agree on a person in the background."""
    sighting = outcome.person
    if not (sighting and outcome.detected and (outcome.in_colour or sighting.size >= _MIN_SILHOUETTE_SIZE)):
        return None
    own = view.around(sighting.joints[Joint.PELVIS])
    own[own] = Shape.of_body(sighting.joints).gaps(view.points[own])[0] < _FIT_WITHIN_M
    if view.areas[own].sum() < _MIN_AREA_M2 or view.is_still[own].mean() < _MIN_STILL_SHARE:
        return None
    body = BodyFilter()
    cloud = Cloud.sample(view.points[own], view.areas[own], np.zeros(own.sum(), int), [view.sensor])
    skeleton = body.update([sighting], cloud)
    if not skeleton or body.joints is None or body.explained < _MIN_EXPLAINED:
        return None
    # A limb that leaves the image is still the person's up to its edge.
    camera = view.sensor.view
    kept = (skeleton.confidence >= _MIN_CONFIDENCE) | ~camera.intrinsics.contains(camera.project(body.joints))
    return Shape.of_body(np.where(kept[:, None], body.joints, np.nan))


def _carve(
    backdrop: Backdrop, sensor: Sensor, bodies: Sequence[Shape], rig: Rig, kept: Sequence[WorkPlane]
) -> Backdrop:
    """What is behind a body is unknown, so the limit moves to just behind it."""
    points = grid_points(sensor.depth, backdrop.depth_mm)
    on_body, raised = np.zeros(backdrop.depth_mm.shape, bool), _off_the_floor(points, rig)
    for body in bodies:
        if len(ends := body.ends[np.isfinite(body.ends[:, 0])]):
            near = raised & (((points - ends.mean(axis=0)) ** 2).sum(axis=-1) < _BODY_REACH_M**2)
            on_body[near] |= body.gaps(points[near])[0] < _CARVE_WITHIN_M
    for plane in kept:
        on_body[on_body] = plane.distances(points[on_body]) > _ON_PLANE_M
    behind_mm = np.minimum(backdrop.depth_mm, UNLIMITED_MM - _BEHIND_MM) + _BEHIND_MM
    return Backdrop(backdrop.depth_mm * ~on_body, np.where(on_body, behind_mm, backdrop.limit_mm))


def _off_the_floor(points: Floats, rig: Rig) -> Mask:
    return points[..., 2] > (_ABOVE_FLOOR_M if rig.floor_known else -np.inf)
