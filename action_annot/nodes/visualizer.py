"""The node that draws the results for RViz. It works only on what someone subscribes to."""

import time
from typing import Any

import numpy as np
from cv_bridge import CvBridge
from message_filters import Subscriber, TimeSynchronizer
from sensor_msgs_py.point_cloud2 import create_cloud, create_cloud_xyz32

from action_annot.drawing.clouds import packed_colours
from action_annot.drawing.markers import Trails, markers_for
from action_annot.drawing.overlay import draw_entities, picture_of, tiled
from action_annot.model.frames import Foreground, Rig
from action_annot.model.tracks import snapshot_of
from action_annot.nodes.base import HEARTBEAT_S, GraphNode
from action_annot.nodes.messages import types
from action_annot.nodes.scene_message import scene_from
from action_annot.nodes.topics import TOPICS, qos_for
from action_annot.perception.background import grid_points
from action_annot.sensors.decoding import Decoder
from action_annot.wire.actions import forecasts_from, labels_from, postures_from
from action_annot.wire.frames import colours_in, foreground_from, rig_from
from action_annot.wire.results import poses_from, tracks_from

_DRAW_S = 0.1
_INPUTS = "colors", "foreground", "tracks", "skeletons", "actions", "predictions"


class Visualizer(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._markers = self.create_publisher(types.MarkerArray, "markers", 1)
        self._cloud = self.create_publisher(types.PointCloud2, "cloud", 1)
        self._overlay = self.create_publisher(types.Image, "overlay", 1)
        self._backdrop = self.create_publisher(
            types.PointCloud2, "background_cloud", qos_for("scene", 1, False)
        )
        self._inputs: list[Subscriber] = []
        self._trails = Trails()
        self._drawn_s = 0.0
        self.subscribe("scene", self._draw_scene, depth=1)

    def tick(self) -> float:
        """Even receiving the images costs, so it listens only while it is watched."""
        is_watched = any(
            output.get_subscription_count() for output in (self._markers, self._cloud, self._overlay)
        )
        if is_watched and not self._inputs:
            self._inputs = [Subscriber(self, TOPICS[topic], topic, qos_profile=2) for topic in _INPUTS]
            TimeSynchronizer(self._inputs, queue_size=10).registerCallback(self._draw)
        while self._inputs and not is_watched:
            self.destroy_subscription(self._inputs.pop().sub)
        return HEARTBEAT_S

    def _draw_scene(self, message: Any) -> None:
        scene = scene_from(message)
        grids = [grid_points(s.depth, scene.background[s.name].depth_mm)[::2, ::2] for s in scene.rig.sensors]
        points = np.concatenate([grid[np.isfinite(grid[..., 0])] for grid in grids])
        self._backdrop.publish(create_cloud_xyz32(message.header, points.astype(np.float32)))

    def _draw(
        self, colours: Any, message: Any, tracks: Any, skeletons: Any, actions: Any, predictions: Any
    ) -> None:
        if time.monotonic() - self._drawn_s < _DRAW_S:
            return
        self._drawn_s, rig = time.monotonic(), rig_from(message.rig)
        foreground = foreground_from(message, Decoder(rig.sensors).colours(colours_in(colours)))
        snapshot = snapshot_of(tracks_from(tracks), poses_from(skeletons), postures_from(actions))
        snapshot, forecasts = snapshot.with_labels(labels_from(actions)), forecasts_from(predictions)
        paths = self._trails.step(tracks.origin.epoch, snapshot.entities)
        self._markers.publish(
            markers_for(types, message.header, snapshot.entities, paths, forecasts, self.cell)
        )
        if self._cloud.get_subscription_count():
            self._cloud.publish(_coloured_cloud(message.header, foreground, rig))
        if self._overlay.get_subscription_count():
            images = [picture_of(sensor, foreground.colours[sensor.name]()) for sensor in rig.sensors]
            for sensor, image in zip(rig.sensors, images, strict=True):
                draw_entities(image, sensor, snapshot.entities)
            self._overlay.publish(CvBridge().cv2_to_imgmsg(tiled(images), "bgr8", message.header))


def _coloured_cloud(header: Any, foreground: Foreground, rig: Rig) -> Any:
    names = "x", "y", "z", "rgb"
    fields = [
        types.PointField(name=n, offset=4 * i, datatype=types.PointField.FLOAT32, count=1)
        for i, n in enumerate(names)
    ]
    return create_cloud(header, fields, np.column_stack([foreground.points, packed_colours(foreground, rig)]))
