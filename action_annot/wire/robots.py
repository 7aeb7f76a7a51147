"""Robot poses and occupancy, to and from messages."""

from array import array
from typing import Any

import numpy as np

from action_annot.model.frames import RobotPoses
from action_annot.model.occupancy import Occupancy
from action_annot.model.origin import Origin
from action_annot.wire.basics import Types, origin_fields


def robot_messages(types: Types, poses: RobotPoses) -> list[Any]:
    return [types.RobotPose(name=name, links=_field("d", links)) for name, links in poses.items()]


def robots_from(message: Any) -> RobotPoses:
    return {robot.name: np.array(robot.links).reshape(-1, 4, 4) for robot in message.robots}


def occupancy_message(types: Types, occupancy: Occupancy, origin: Origin) -> Any:
    return types.Occupancy(
        **origin_fields(types, origin),
        centers=_field("f", occupancy.centres),
        areas=_field("f", occupancy.areas),
        owners=_field("I", occupancy.owners),
        views=_field("B", occupancy.views),
        people=sorted(occupancy.people),
        robots=robot_messages(types, occupancy.robots),
    )


def occupancy_from(message: Any) -> Occupancy:
    centres, areas, owners, views = map(
        np.array, (message.centers, message.areas, message.owners, message.views)
    )
    return Occupancy(
        centres.reshape(-1, 3), areas, owners, views, frozenset(message.people), robots_from(message)
    )


def _field(code: str, values: Any) -> "array[Any]":
    return array(code, np.asarray(values, code).tobytes())
