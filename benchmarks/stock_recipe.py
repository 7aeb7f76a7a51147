"""The baseline for speed: the same job done the usual way, with stock parts.

    python benchmarks/stock_recipe.py BAG [--background EMPTY_BAG] -o out.jsonl

It fuses whole clouds with Open3D, thins them to 4 cm, drops background voxels, runs DBSCAN, tracks with
filterpy, runs BlazePose once per object per view and looks the joints up in depth. It reads bags as
`simulate` writes them: with colour, TF, registered depth and equal stamps.
"""

import argparse
import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import open3d as o3d
from ai_edge_litert.interpreter import Interpreter
from filterpy.common import Q_discrete_white_noise
from filterpy.kalman import KalmanFilter
from rosbags.highlevel import AnyReader
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from scipy.special import expit

from action_annot.model.arrays import NS_PER_S, Floats, Image, Ints, Mask
from action_annot.model.camera import Camera, Intrinsics
from action_annot.model.skeleton import HIPS, SHOULDERS, Joint, Skeleton
from action_annot.model.snapshot import OBJECT, PERSON, Entity, PixelBox, Snapshot
from action_annot.model.transforms import rigid
from action_annot.perception.weights import weights_path

MAX_RANGE_M = 6.0
WORKSPACE_M = np.array([[-2.8, -2.8, 0.0], [2.8, 2.8, 2.8]])
VOXEL_M = 0.04
BACKGROUND_FRAMES = 10
CLUSTER_GAP_M = 0.1
CLUSTER_CORE_POINTS = 8
MIN_CLUSTER_POINTS = 150
MAX_JUMP_M = 0.7
MAX_UNSEEN_S = 1.0
CROP_PX = 256
CROP_MARGIN = 1.3
MIN_PRESENCE = 0.5
SKIN_TO_JOINT_M = 0.04

# BlazePose's two landmarks for each of our joints; the joint lies midway between them.
LANDMARKS = np.array([(7, 8), (11, 12), (23, 24), *((i, i) for i in (*range(11, 17), *range(23, 29)))])


@dataclass(frozen=True)
class View:
    camera: Camera
    depth_mm: Image
    rgb: Image


FrameSet = dict[str, View]


def read_frame_sets(bag: Path, at_most: int | None = None) -> Iterator[tuple[int, FrameSet]]:
    """All frame sets, or `at_most` of them spread over the recording."""
    with AnyReader([bag]) as reader:
        total = max(connection.msgcount for connection in reader.connections)
        stride = -(-total // at_most) if at_most else 1
        links: dict[str, tuple[str, Floats]] = {}
        for index, (stamp_ns, records) in enumerate(groupby(reader.messages(), key=lambda record: record[1])):
            if index % stride:
                continue
            parts: dict[str, dict[str, Any]] = defaultdict(dict)
            for connection, _, data in records:
                message = reader.deserialize(data, connection.msgtype)
                if connection.topic == "/tf_static":
                    links |= {t.child_frame_id: (t.header.frame_id, matrix(t)) for t in message.transforms}
                elif connection.msgtype.endswith(("Image", "CameraInfo")):
                    _, sensor, stream, kind, *_ = connection.topic.split("/")
                    parts[sensor][stream if kind == "image_raw" else kind] = message
            yield stamp_ns, {sensor: make_view(messages, links) for sensor, messages in parts.items()}


def matrix(stamped: Any) -> Floats:
    t, q = stamped.transform.translation, stamped.transform.rotation
    return rigid([t.x, t.y, t.z], Rotation.from_quat([q.x, q.y, q.z, q.w]))


def make_view(messages: dict[str, Any], links: dict[str, tuple[str, Floats]]) -> View:
    info, depth, colour = (messages[key] for key in ("camera_info", "aligned_depth_to_color", "color"))
    pose, frame = np.eye(4), info.header.frame_id
    while frame != "world":
        frame, step = links[frame]
        pose = step @ pose
    camera = Camera(Intrinsics(info.width, info.height, *info.k[[0, 4, 2, 5]]), pose)
    if depth.__msgtype__ == "sensor_msgs/msg/Image":
        shape = info.height, info.width
        return View(camera, depth.data.view(np.uint16).reshape(shape), colour.data.reshape(*shape, 3))
    depth_mm = cv2.imdecode(depth.data[12:], cv2.IMREAD_UNCHANGED)
    return View(camera, depth_mm, cv2.imdecode(colour.data, cv2.IMREAD_COLOR_RGB))


def fused_points(frame_set: FrameSet) -> Floats:
    """The thinned cloud (n, 3) of all sensors, inside the workspace."""
    fused = o3d.geometry.PointCloud()
    for view in frame_set.values():
        lens = view.camera.intrinsics
        fused += o3d.geometry.PointCloud.create_from_depth_image(
            o3d.geometry.Image(view.depth_mm.copy()),
            o3d.camera.PinholeCameraIntrinsic(lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy),
            np.linalg.inv(view.camera.pose),
            depth_trunc=MAX_RANGE_M,
        )
    points = np.asarray(fused.voxel_down_sample(VOXEL_M).points)
    return points[((points > WORKSPACE_M[0]) & (points < WORKSPACE_M[1])).all(axis=1)]


def voxels(points: Floats) -> tuple[Ints, ...]:
    return tuple(((points - WORKSPACE_M[0]) / VOXEL_M).astype(int).T)


def learn_background(bag: Path, min_share: float) -> Mask:
    """The voxels that are occupied in over `min_share` of some frames, and their neighbours."""
    grids = []
    for _, frame_set in read_frame_sets(bag, BACKGROUND_FRAMES):
        grids.append(np.zeros(np.add(voxels(WORKSPACE_M[1]), 1), bool))
        grids[-1][voxels(fused_points(frame_set))] = True
    return ndimage.maximum_filter(np.mean(grids, axis=0) > min_share, size=3)


def find_clusters(points: Floats) -> list[Floats]:
    if not len(points):
        return []
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
    labels = np.array(cloud.cluster_dbscan(CLUSTER_GAP_M, CLUSTER_CORE_POINTS))
    sizes = Counter(labels[labels >= 0].tolist())
    return [points[labels == label] for label, size in sizes.items() if size >= MIN_CLUSTER_POINTS]


class Track:
    """A constant-velocity Kalman filter on the floor, and the views' votes on whether this is a person."""

    def __init__(self, track_id: int, place: Floats) -> None:
        self.id = track_id
        self.unseen_s = 0.0
        self.votes: Counter[bool] = Counter()
        self.filter = KalmanFilter(dim_x=4, dim_z=2)  # x, its speed, y, its speed
        self.filter.H = np.eye(4)[::2]
        self.filter.x[::2, 0] = place
        self.filter.R *= 0.05**2

    def predict(self, elapsed_s: float) -> Floats:
        self.unseen_s += elapsed_s
        self.filter.F[0, 1] = self.filter.F[2, 3] = elapsed_s
        self.filter.predict(Q=Q_discrete_white_noise(2, elapsed_s, var=4.0, block_size=2))
        return self.filter.x[::2, 0]


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._ids = count(1)
        self._last_ns = 0

    def step(self, stamp_ns: int, clusters: list[Floats]) -> list[Track]:
        """The track of each cluster."""
        elapsed_s, self._last_ns = (stamp_ns - self._last_ns) / NS_PER_S, stamp_ns
        places = np.reshape([cluster[:, :2].mean(axis=0) for cluster in clusters], (-1, 2))
        distances = cdist(places, np.reshape([track.predict(elapsed_s) for track in self._tracks], (-1, 2)))
        matches = {
            row: self._tracks[column]
            for row, column in zip(*linear_sum_assignment(np.minimum(distances, MAX_JUMP_M)), strict=True)
            if distances[row, column] < MAX_JUMP_M
        }
        for row, place in enumerate(places):
            if row not in matches:
                matches[row] = Track(next(self._ids), place)
                self._tracks.append(matches[row])
            matches[row].filter.update(place)
            matches[row].unseen_s = 0.0
        self._tracks = [track for track in self._tracks if track.unseen_s <= MAX_UNSEEN_S]
        return [matches[row] for row in range(len(clusters))]


class BlazePose:
    def __init__(self) -> None:
        path = weights_path("pose_landmark_full.tflite")
        self._network = Interpreter(str(path), num_threads=os.cpu_count())
        self._network.allocate_tensors()
        self._input = self._network.get_input_details()[0]["index"]
        self._outputs = {output["name"]: output["index"] for output in self._network.get_output_details()}

    def __call__(self, rgb: Image, box: PixelBox) -> tuple[float, Floats, Floats]:
        """The presence of a person in a box, and the joints' pixels (15, 2) and visibility (15,)."""
        corners = np.reshape(box, (2, 2))
        side = CROP_MARGIN * np.ptp(corners, axis=0).max()
        origin, scale = corners.mean(axis=0) - side / 2, side / CROP_PX
        to_image = np.column_stack([scale * np.eye(2), origin])
        crop = cv2.warpAffine(
            rgb, to_image, (CROP_PX, CROP_PX), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        self._network.set_tensor(self._input, crop[None].astype(np.float32) / 255)
        self._network.invoke()
        landmarks = self._network.get_tensor(self._outputs["Identity"]).reshape(39, 5)[LANDMARKS]
        presence = self._network.get_tensor(self._outputs["Identity_1"]).item()
        return (
            presence,
            origin + scale * landmarks[..., :2].mean(axis=1),
            expit(landmarks[..., 3]).mean(axis=1),
        )


def box_in_view(cluster: Floats, camera: Camera) -> PixelBox | None:
    pixels = camera.project(cluster)
    pixels = pixels[camera.intrinsics.contains(pixels)]
    if len(pixels) < len(cluster) / 2:
        return None
    (left, top), (right, bottom) = pixels.min(axis=0).astype(int), pixels.max(axis=0).astype(int) + 1
    return int(left), int(top), int(right), int(bottom)


def look_up(view: View, pixels: Floats, cluster: Floats) -> Floats:
    """Joints (15, 3) from the median depth around their pixels; NaN where none lies on the cluster."""
    ranges = view.camera.to_optical(cluster)[:, 2]
    depths = np.full(len(pixels), np.nan)
    for joint, (u, v) in enumerate(np.round(pixels).astype(int)):
        patch = view.depth_mm[max(v - 2, 0) : max(v + 3, 0), max(u - 2, 0) : max(u + 3, 0)] / 1000
        patch = patch[(patch > ranges.min() - VOXEL_M) & (patch < ranges.max() + VOXEL_M)]
        if patch.size:
            depths[joint] = np.median(patch) + SKIN_TO_JOINT_M
    return view.camera.position + view.camera.rays(pixels) * depths[:, None]


def fuse(joints: Floats, visibility: Floats) -> Skeleton:
    """The median over the views (views, 15, 3), which outvotes one that hit the wrong surface."""
    fused = np.ma.median(np.ma.masked_invalid(joints), axis=0).filled(np.nan)
    fused[Joint.NECK], fused[Joint.PELVIS] = fused[SHOULDERS].mean(axis=0), fused[HIPS].mean(axis=0)
    return Skeleton(fused, visibility.mean(axis=0))


def describe(track: Track, cluster: Floats, frame_set: FrameSet, network: BlazePose) -> Entity:
    boxes = {name: box for name, view in frame_set.items() if (box := box_in_view(cluster, view.camera))}
    joints, visibilities = [], []
    for name, box in boxes.items():
        presence, pixels, visibility = network(frame_set[name].rgb, box)
        track.votes[presence > MIN_PRESENCE] += 1
        if presence > MIN_PRESENCE:
            joints.append(look_up(frame_set[name], pixels, cluster))
            visibilities.append(visibility)
    is_person = track.votes[True] > track.votes[False]
    skeleton = fuse(np.array(joints), np.array(visibilities)) if is_person and joints else None
    low, high = cluster.min(axis=0), cluster.max(axis=0)
    return Entity(track.id, PERSON if is_person else OBJECT, (low + high) / 2, high - low, boxes, skeleton)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("bag", type=Path)
    parser.add_argument("--background", type=Path, metavar="EMPTY_BAG")
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()

    if arguments.background:
        background = learn_background(arguments.background, min_share=0)
    else:
        background = learn_background(arguments.bag, min_share=0.5)
    tracker, network = Tracker(), BlazePose()
    with arguments.output.open("w") as output:
        for stamp_ns, frame_set in read_frame_sets(arguments.bag):
            points = fused_points(frame_set)
            clusters = find_clusters(points[~background[voxels(points)]])
            tracks = tracker.step(stamp_ns, clusters)
            entities = (describe(*pair, frame_set, network) for pair in zip(tracks, clusters, strict=True))
            output.write(json.dumps(Snapshot(stamp_ns, tuple(entities)).to_json()) + "\n")


if __name__ == "__main__":
    main()
