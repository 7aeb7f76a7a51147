"""Results as RViz markers."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from visualization_msgs.msg import Marker, MarkerArray

from action_annot.drawing.colours import FORECAST_RGB, MIDDLE_RGB, ZONE_RGB, Rgb, class_rgb
from action_annot.model.arrays import Floats
from action_annot.model.cell import Cell
from action_annot.model.forecast import Forecast
from action_annot.model.skeleton import BONES, Joint, joints_of
from action_annot.model.snapshot import Entity
from action_annot.nodes.messages import types
from action_annot.wire.basics import xyz_message

_LINE_M, _TEXT_M = 0.02, 0.18
_RING = np.array([(np.cos(angle), np.sin(angle), 0) for angle in np.linspace(0, 2 * np.pi, 25)])
_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T
_EDGES = np.array([(a, b) for a in _CORNERS for b in _CORNERS if (b - a).sum() == np.abs(b - a).sum() == 1])


def markers_for(
    header: Any,
    entities: Iterable[Entity],
    paths: Mapping[int, Floats],
    forecasts: Mapping[int, Forecast],
    cell: Cell,
) -> MarkerArray:
    """`paths` holds each track's recent places (n, 3). The array replaces all markers before it."""
    markers = [Marker(header=header, action=Marker.DELETEALL)]

    def add(group: str, number: int, kind: int, rgb: Rgb, points: Floats) -> Marker:
        red, green, blue = (part / 255 for part in rgb)
        marker = Marker(header=header, ns=group, id=number, type=kind)
        marker.color, marker.scale.x = types.ColorRGBA(r=red, g=green, b=blue, a=1.0), _LINE_M
        marker.points = [xyz_message(types.Point, point) for point in points.reshape(-1, 3)]
        markers.append(marker)
        return marker

    for entity in entities:
        rgb = class_rgb(entity.label)
        add("boxes", entity.id, Marker.LINE_LIST, rgb, entity.center + (_EDGES - 0.5) * entity.size)
        if len(bones := _bones(joints_of(entity.skeleton))):
            add("skeletons", entity.id, Marker.LINE_LIST, MIDDLE_RGB, bones)
        if forecast := forecasts.get(entity.id):
            add(
                "predicted_paths",
                entity.id,
                Marker.LINE_STRIP,
                FORECAST_RGB,
                np.pad(forecast.path, ((0, 0), (0, 1))),
            )
            if len(bones := _bones(forecast.joints[-1])):
                add("predictions", entity.id, Marker.LINE_LIST, FORECAST_RGB, bones)
            if np.isfinite(pelvis := forecast.joints[-1, Joint.PELVIS]).all():
                ring = pelvis + forecast.radii_m[-1, Joint.PELVIS] * _RING
                add("prediction_radii", entity.id, Marker.LINE_STRIP, FORECAST_RGB, ring * (1, 1, 0))
        if len(path := paths[entity.id]) > 1:
            add("paths", entity.id, Marker.LINE_STRIP, rgb, path * (1, 1, 0))
        label = add("labels", entity.id, Marker.TEXT_VIEW_FACING, MIDDLE_RGB, np.empty((0, 3)))
        label.text, label.scale = entity.caption, types.Vector3(z=_TEXT_M)
        label.pose.position = xyz_message(
            types.Point, entity.center + np.array([0, 0, entity.size[2] / 2 + _TEXT_M])
        )
    if workspace := cell.workspace:
        add("zones", 0, Marker.LINE_LIST, ZONE_RGB, np.where(_EDGES, workspace.max, workspace.min))
    for number, box in enumerate(cell.parked.values(), 1):
        add("zones", number, Marker.LINE_LIST, MIDDLE_RGB, np.where(_EDGES, box.max, box.min))
    outlines = [(zone, ZONE_RGB) for zone in cell.zones.values()]
    outlines += [(zone, MIDDLE_RGB) for zone in cell.exits.values()]
    for number, (zone, rgb) in enumerate(outlines, 1 + len(cell.parked)):
        add("zones", number, Marker.LINE_STRIP, rgb, np.pad(zone.outline(), ((0, 0), (0, 1))))
    return MarkerArray(markers=markers)


def _bones(joints: Floats) -> Floats:
    """The ends (n, 2, 3) of those that are known."""
    bones = joints[np.array(BONES)]
    return bones[np.isfinite(bones).all(axis=(1, 2))]
