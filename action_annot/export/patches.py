"""Labelled cut-outs: an image and a point cloud of each track, from each frame of each sensor."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from action_annot.drawing.clouds import colours_at
from action_annot.export.data_set import DataSet
from action_annot.export.excerpt import Excerpt, Moment
from action_annot.export.shots import Shot, encoded, save, shots_of, shows_selected
from action_annot.export.text import table
from action_annot.model.arrays import Floats, Image
from action_annot.model.file_names import file_name
from action_annot.model.labels import POSTURE, UNKNOWN
from action_annot.model.snapshot import PERSON, Entity, corners_of
from action_annot.perception.background import grid_stride

_HEADING = (
    "split recording track class label source label_source reviewed sensor stamp_ns left top right bottom "
    "points image cloud"
)
_MARGIN_M = 0.05
_POINT = np.dtype([("place", "<f4", 3), ("colour", "u1", 3)])
_PLY_HEADER = (
    "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\n"
    "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
)


def write(data_set: DataSet, root: Path) -> None:
    with table(root / "index.csv", _HEADING) as add:
        for excerpt in data_set:
            parent = data_set.folder_for(excerpt, root)
            for moment, shots in shots_of(excerpt, wanted=shows_selected):
                for row, paths in _save_patches(excerpt, moment, shots, parent):
                    add(*row, *(path.relative_to(root).as_posix() for path in paths))


def _save_patches(
    excerpt: Excerpt, moment: Moment, shots: list[Shot], parent: Path
) -> Iterator[tuple[tuple[object, ...], tuple[Path, Path]]]:
    """Gives for each its row of the index, and the paths of its image and its cloud."""
    for entity in moment.snapshot.entities:
        label, label_source = _label_of(excerpt, moment, entity)
        folder = parent / file_name(entity.label) / file_name(label)
        track = excerpt.part, excerpt.name, entity.id, entity.label
        is_reviewed, stamp_ns = excerpt.tracks[entity.id].reviewed, moment.snapshot.stamp_ns
        about = label, entity.source, label_source, int(is_reviewed)
        for shot in shots:
            sensor = shot.sensor.name
            left, top, right, bottom = box = entity.boxes.get(sensor, (0, 0, 0, 0))
            if not (patch := shot.image[max(top, 0) : bottom, max(left, 0) : right]).size:
                continue
            stem = f"{file_name(excerpt.name)}-{entity.id}-{file_name(sensor)}-{stamp_ns}"
            image, cloud = folder / f"{stem}.jpg", folder / f"{stem}.ply"
            save(image, encoded(patch, ".jpg"))
            points = _coloured(_points_of(entity, shot), shot)
            cloud.write_bytes(_PLY_HEADER.format(len(points)).encode() + points.tobytes())
            yield (*track, *about, sensor, stamp_ns, *box, len(points)), (image, cloud)


def _label_of(excerpt: Excerpt, moment: Moment, entity: Entity) -> tuple[str, str]:
    """With its source: the selected label, or else the first action, the posture, or `unknown`."""
    held = [one for one in moment.intervals if one.track_id == entity.id]
    held += [one for one in moment.intervals if one.object_id == entity.id and entity.label != PERSON]
    for name in entity.actions:
        if found := next((one for one in held if one.label == name), None):
            return found.label, found.source
    if entity.label == PERSON and not excerpt.selection.by_interval:
        held = [one for one in held if one.kind == POSTURE]
    return (held[0].label, held[0].source) if held else (UNKNOWN, entity.source)


def _points_of(entity: Entity, shot: Shot) -> Floats:
    """The foreground (n, 3) in its box, at the depth image's full resolution."""
    camera, lens = shot.sensor.depth, shot.sensor.depth.intrinsics
    corners = camera.project(corners_of(entity.center, entity.size + 2 * _MARGIN_M))
    size = lens.width, lens.height
    # A corner behind the lens has no pixel, and the box may then fill the image.
    low = np.nan_to_num(corners.min(axis=0), nan=0).clip(0, size).astype(int)
    high = np.nan_to_num(corners.max(axis=0) + 1, nan=max(size)).clip(0, size).astype(int)
    rows, columns, stride = np.arange(low[1], high[1]), np.arange(low[0], high[0]), grid_stride(lens)
    depth_mm = shot.frame.depth_mm[low[1] : high[1], low[0] : high[0]]
    is_near = (depth_mm > 0) & (depth_mm < shot.backdrop.limit_mm[rows // stride][:, columns // stride])
    pixels = np.argwhere(is_near)[:, ::-1] + low
    points = camera.position + camera.rays(pixels) * (depth_mm[is_near] / 1000)[:, None]
    return points[entity.contains(points, _MARGIN_M)]


def _coloured(points: Floats, shot: Shot) -> Image:
    cloud, view = np.zeros(len(points), _POINT), shot.sensor.view
    colours = colours_at(shot.image, view.intrinsics, view.project(points), outside=0)
    cloud["place"], cloud["colour"] = points, colours[:, ::-1]
    return cloud
