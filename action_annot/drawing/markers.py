"""Results as RViz markers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from action_annot.drawing.colours import FORECAST_RGB, MIDDLE_RGB, ZONE_RGB, Rgb, class_rgb
from action_annot.model.arrays import Floats
from action_annot.model.cell import Cell
from action_annot.model.forecast import Forecast
from action_annot.model.skeleton import BONES, Joint, joints_of
from action_annot.model.snapshot import BOX_EDGES, Entity, corners_of
from action_annot.wire.basics import Types, xyz_message

_LINE_M, _TEXT_M = 0.02, 0.18
_TRAIL_PLACES, _TRAIL_STEP_M = 100, 0.1
_RING = np.array([(np.cos(angle), np.sin(angle), 0) for angle in np.linspace(0, 2 * np.pi, 25)])


class Trails:
    """Each track's recent places."""

    def __init__(self) -> None:
        self._places: dict[tuple[int, int], Floats] = {}

    def step(self, epoch: int, entities: Iterable[Entity]) -> dict[int, Floats]:
        """By track id, (n, 3). A place is noted once the track has moved on from the one before."""
        before, self._places = self._places, {}
        for entity in entities:
            places = before.get((epoch, entity.id), entity.center[None])
            if np.linalg.norm(entity.center - places[-1]) > _TRAIL_STEP_M:
                places = np.vstack([places[1 - _TRAIL_PLACES :], entity.center])
            self._places[epoch, entity.id] = places
        return {track_id: places for (_, track_id), places in self._places.items()}


def markers_for(
    types: Types,
    header: Any,
    entities: Iterable[Entity],
    paths: Mapping[int, Floats],
    forecasts: Mapping[int, Forecast],
    cell: Cell,
) -> Any:
    """`paths` holds each track's recent places (n, 3). The array replaces all markers before it."""
    kinds = types.Marker
    markers = [types.Marker(header=header, action=kinds.DELETEALL)]

    def add(group: str, number: int, kind: int, rgb: Rgb, points: Floats, **fields: Any) -> None:
        red, green, blue = (part / 255 for part in rgb)
        fields.setdefault("scale", types.Vector3(x=_LINE_M))
        markers.append(
            types.Marker(
                header=header,
                ns=group,
                id=number,
                type=kind,
                color=types.ColorRGBA(r=red, g=green, b=blue, a=1.0),
                points=[
                    types.Point(x=x, y=y, z=z) for x, y, z in points.reshape(-1, 3).astype(float).tolist()
                ],
                **fields,
            )
        )

    for entity in entities:
        rgb = class_rgb(entity.label)
        add("boxes", entity.id, kinds.LINE_LIST, rgb, corners_of(entity.center, entity.size)[BOX_EDGES])
        if len(bones := _bones(joints_of(entity.skeleton))):
            add("skeletons", entity.id, kinds.LINE_LIST, MIDDLE_RGB, bones)
        if forecast := forecasts.get(entity.id):
            add(
                "predicted_paths",
                entity.id,
                kinds.LINE_STRIP,
                FORECAST_RGB,
                np.pad(forecast.path, ((0, 0), (0, 1))),
            )
            if len(bones := _bones(forecast.joints[-1])):
                add("predictions", entity.id, kinds.LINE_LIST, FORECAST_RGB, bones)
            if np.isfinite(pelvis := forecast.joints[-1, Joint.PELVIS]).all():
                ring = pelvis + forecast.radii_m[-1, Joint.PELVIS] * _RING
                add("prediction_radii", entity.id, kinds.LINE_STRIP, FORECAST_RGB, ring * (1, 1, 0))
        if len(path := paths[entity.id]) > 1:
            add("paths", entity.id, kinds.LINE_STRIP, rgb, path * (1, 1, 0))
        above = entity.center + np.array([0, 0, entity.size[2] / 2 + _TEXT_M])
        pose, scale = types.Pose(position=xyz_message(types.Point, above)), types.Vector3(z=_TEXT_M)
        text = {"text": entity.caption, "pose": pose, "scale": scale}
        add("labels", entity.id, kinds.TEXT_VIEW_FACING, MIDDLE_RGB, np.empty((0, 3)), **text)
    if workspace := cell.workspace:
        add("zones", 0, kinds.LINE_LIST, ZONE_RGB, _edges(workspace.min, workspace.max))
    for number, box in enumerate(cell.parked.values(), 1):
        add("zones", number, kinds.LINE_LIST, MIDDLE_RGB, _edges(box.min, box.max))
    outlines = [(zone, ZONE_RGB) for zone in cell.zones.values()]
    outlines += [(zone, MIDDLE_RGB) for zone in cell.exits.values()]
    for number, (zone, rgb) in enumerate(outlines, 1 + len(cell.parked)):
        add("zones", number, kinds.LINE_STRIP, rgb, np.pad(zone.outline(), ((0, 0), (0, 1))))
    return types.MarkerArray(markers=markers)


def _edges(low: Sequence[float], high: Sequence[float]) -> Floats:
    """The ends (12, 2, 3) of those of the box between two corners."""
    return corners_of(np.add(low, high) / 2, np.subtract(high, low))[BOX_EDGES]


def _bones(joints: Floats) -> Floats:
    """The ends (n, 2, 3) of those that are known."""
    bones = joints[np.array(BONES)]
    return bones[np.isfinite(bones).all(axis=(1, 2))]
