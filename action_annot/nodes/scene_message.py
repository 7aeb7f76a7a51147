"""A scene, to and from its message."""

from typing import Any

from action_annot.nodes.messages import types
from action_annot.perception.background import Backdrop
from action_annot.perception.scene import Scene
from action_annot.wire.basics import depth_message
from action_annot.wire.frames import rig_from, rig_message
from action_annot.wire.images import decode_depth


def scene_message(scene: Scene, header: Any, epoch: int) -> Any:
    backdrops = [scene.background[sensor.name] for sensor in scene.rig.sensors]
    depth = [depth_message(types, backdrop.depth_mm) for backdrop in backdrops]
    limit = [depth_message(types, backdrop.limit_mm) for backdrop in backdrops]
    planes = [types.Point(x=x, y=y, z=z) for plane in scene.planes for x, y, z in plane.points]
    return types.Scene(
        header=header, epoch=epoch, rig=rig_message(types, scene.rig), depth=depth, limit=limit, planes=planes
    )


def scene_from(message: Any) -> Scene:
    images = zip(message.rig.sensors, message.depth, message.limit, strict=True)
    background = {
        sensor.name: Backdrop(decode_depth(depth), decode_depth(limit)) for sensor, depth, limit in images
    }
    return Scene(rig_from(message.rig), background, ())
