"""Small recordings, as other people's drivers and recorders make them. A tape is a list of `Row`s."""

import struct
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from mcap.writer import CompressionType, Writer
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scenery import LENS, sensor, stamp
from scipy.spatial.transform import Rotation

from action_annot.model.cell import Cell
from action_annot.model.frames import Rig
from action_annot.perception.background import learn_backdrop, on_grid
from action_annot.perception.segmentation import Segmenter
from action_annot.perception.tracking import Tracker
from action_annot.sensors.bag import Bag
from action_annot.sensors.recording import Recording
from action_annot.sensors.times import load_times, save_times
from action_annot.wire.geometry import stamp_ns

STORE = get_typestore(Stores.ROS2_JAZZY)
CORNERS = [(-3, -3, 2.4), (3, 3, 2.4), (-3, 3, 2.4), (3, -3, 2.4)]
SENSORS = [sensor(f"cam{index + 1}", place) for index, place in enumerate(CORNERS)]
RATE_HZ, FRAMES, LOG_DELAY_NS = 15, 24, 20_000_000
ROOM = np.array([[-3.2, -3.2, 0], [3.2, 3.2, 3]])
HALF_BODY = np.array([0.2, 0.2, 0.85])


class Row(NamedTuple):
    topic: str
    log_ns: int
    message: Any


def body_at(seconds):
    return np.array([-1 + 1.2 * seconds, 0.3, 0.85])


@cache
def _rays(lens):
    pixels = np.indices((lens.height, lens.width))[::-1].reshape(2, -1).T
    return lens.rays(pixels).reshape(lens.height, lens.width, 3)


@cache
def shot(camera, seconds):
    """Noisy depth in millimetres, and RGB, of a red block that walks through a room."""
    lens = camera.intrinsics
    rays = (camera.pose[:3, :3] @ _rays(lens).reshape(-1, 3).T)[:, None] + 1e-12
    body = body_at(seconds) + np.array([-HALF_BODY, HALF_BODY])
    walls, faces = ((box - camera.position).T[..., None] / rays for box in (ROOM, body))
    enters, leaves = faces.min(axis=1).max(axis=0), faces.max(axis=1).min(axis=0)
    is_body = (enters < leaves) & (enters > 0)
    depth = np.where(is_body, enters, walls.max(axis=1).min(axis=0))
    depth += np.random.default_rng(round(1000 * seconds) % 2**32).normal(0, 0.004, len(depth))
    rgb = np.where(is_body[:, None], (200, 30, 20), (120, 140, 160)).astype(np.uint8)
    return np.rint(1000 * depth).astype(np.uint16).reshape(lens.height, -1), rgb.reshape(lens.height, -1, 3)


def new(kind, *fields, **named):
    package, name = kind.split("/")
    return STORE.types[f"{package}/msg/{name}"](*fields, **named)


def header(at_ns, frame):
    return new("std_msgs/Header", new("builtin_interfaces/Time", *divmod(at_ns, 10**9)), frame)


def restamped(row, at_ns):
    return row._replace(message=replace(row.message, header=header(at_ns, row.message.header.frame_id)))


def image(head, pixels, encoding, padding=0, is_bigendian=0):
    rows = np.pad(np.frombuffer(pixels.tobytes(), np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)))
    return new(
        "sensor_msgs/Image", head, *pixels.shape[:2], encoding, is_bigendian, rows.shape[1], rows.ravel()
    )


def compressed(head, layout, data):
    return new("sensor_msgs/CompressedImage", head, layout, np.frombuffer(data, np.uint8))


def packed(pixels, suffix=".png"):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def rvl(pixels):
    """With its size before it."""
    flat = pixels.ravel().astype(int)
    edges = np.flatnonzero(np.diff([0, *(flat > 0), 0])).tolist()
    steps = np.diff([0, *flat[flat > 0]]).astype(int)
    zigzag, numbers, done, last = (steps << 1 ^ steps >> 63).tolist(), [], 0, 0
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        numbers += [start - last, end - start, *zigzag[done : done + end - start]]
        done, last = done + end - start, end
    shifted = np.array(numbers + [len(flat) - last, 0] * (last < len(flat)))[:, None] >> 3 * np.arange(6)
    nibbles = (shifted & 7 | (shifted > 7) * 8)[(shifted > 0) | (np.arange(6) == 0)]
    words = np.pad(nibbles, (0, -len(nibbles) % 8)).reshape(-1, 8) @ 16 ** np.arange(7, -1, -1)
    return struct.pack("<II", *pixels.shape[::-1]) + words.astype("<u4").tobytes()


def metres(depth_mm):
    return np.where(depth_mm > 0, depth_mm / 1000, np.nan).astype(np.float32)


def inverse(head, depth_mm, codec, pack, scale=10100.0, offset=-1009.0):
    values = np.nan_to_num(scale / metres(depth_mm) + offset).round().astype(np.uint16)
    return compressed(
        head, f"32FC1; compressedDepth {codec}", struct.pack("<iff", 0, scale, offset) + pack(values)
    )


DEPTH_ENCODINGS = {
    "16UC1": lambda head, mm: ("", image(head, mm, "16UC1")),
    "mono16": lambda head, mm: ("", image(head, mm, "mono16", padding=6)),
    "big-endian": lambda head, mm: ("", image(head, mm.astype(">u2"), "16UC1", is_bigendian=1)),
    "32FC1": lambda head, mm: ("", image(head, metres(mm), "32FC1")),
    "png": lambda head, mm: (
        "/compressedDepth",
        compressed(head, "16UC1; compressedDepth", bytes(12) + packed(mm)),
    ),
    "rvl": lambda head, mm: (
        "/compressedDepth",
        compressed(head, "16UC1; compressedDepth rvl", bytes(12) + rvl(mm)),
    ),
    "plain png": lambda head, mm: ("/compressed", compressed(head, "png", packed(mm))),
    "float png": lambda head, mm: ("/compressedDepth", inverse(head, mm, "png", packed)),
    "float rvl": lambda head, mm: ("/compressedDepth", inverse(head, mm, "rvl", rvl)),
}


def points_of(lens, depth_mm):
    """(height, width, 3) in the optical frame; NaN where there is none."""
    return _rays(lens) * metres(depth_mm)[..., None]


def cloud(head, points, rgb=None):
    """From (height, width, 3), laid out as PCL does."""
    rows = np.zeros((*points.shape[:2], 5), "<f4")
    rows[..., :3] = points
    if rgb is not None:
        rows.view(np.uint8)[..., 16:19] = rgb[..., ::-1]
    offsets = {"x": 0, "y": 4, "z": 8} | ({} if rgb is None else {"rgb": 16})
    fields = [new("sensor_msgs/PointField", name, offset, 7, 1) for name, offset in offsets.items()]
    sizes = False, 20, 20 * points.shape[1]
    return new(
        "sensor_msgs/PointCloud2", head, *points.shape[:2], fields, *sizes, rows.view(np.uint8).ravel(), False
    )


def info(head, lens, model=None):
    p = np.array([[lens.fx, 0, lens.cx, 0], [0, lens.fy, lens.cy, 0], [0, 0, 1, 0]], float)
    numbers = np.array(lens.distortion, float), p[:, :3].ravel(), np.eye(3).ravel(), p.ravel()
    whole = new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    return new(
        "sensor_msgs/CameraInfo",
        head,
        lens.height,
        lens.width,
        model or lens.ros_model,
        *numbers,
        0,
        0,
        whole,
    )


def tf(poses, seconds=0, topic="/tf_static"):
    """`poses` (4, 4) are by parent and child."""
    transforms = []
    for (parent, child), pose in poses.items():
        turn = new("geometry_msgs/Quaternion", *Rotation.from_matrix(pose[:3, :3]).as_quat())
        transform = new("geometry_msgs/Transform", new("geometry_msgs/Vector3", *pose[:3, 3]), turn)
        transforms.append(
            new("geometry_msgs/TransformStamped", header(stamp(seconds), parent), child, transform)
        )
    return Row(topic, stamp(seconds), new("tf2_msgs/TFMessage", transforms))


def stream(topic, frame, camera, encode, *, info_topic="", model=None, rate_hz=RATE_HZ, frames=FRAMES):
    """`encode` takes a header, depth and RGB, and gives a suffix for the topic and a message."""
    rows = []
    if info_topic == "":
        info_topic = topic.rpartition("/")[0] + "/camera_info"
    for seconds in np.arange(frames) / rate_hz:
        head, log_ns = header(stamp(seconds), frame), stamp(seconds) + LOG_DELAY_NS
        suffix, message = encode(head, *shot(camera, seconds))
        rows += [Row(info_topic, log_ns, info(head, camera.intrinsics, model))] * bool(info_topic)
        rows.append(Row(topic + suffix, log_ns, message))
    return rows


def as_depth(encoding="16UC1"):
    return lambda head, depth_mm, _: DEPTH_ENCODINGS[encoding](head, depth_mm)


def as_rgb(head, _, rgb):
    return "", image(head, rgb, "rgb8")


def as_cloud(head, depth_mm, rgb):
    return "", cloud(head, points_of(LENS, depth_mm), rgb)


def tape(count=2, encoding="16UC1", colour=True, **timing):
    """Of sensors whose depth is registered to their colour."""
    rows = [tf({("world", one.name): one.view.pose for one in SENSORS[:count]})]
    for one in SENSORS[:count]:
        rows += stream(f"/{one.name}/depth/image_raw", one.name, one.depth, as_depth(encoding), **timing)
        rows += stream(f"/{one.name}/color/image_raw", one.name, one.view, as_rgb, **timing) * colour
    return rows


def edited(rows, start, change):
    """`change` takes each row whose topic starts so, and its number in that topic. It may give None."""
    numbers, result = {}, []
    for row in rows:
        numbers[row.topic] = numbers.get(row.topic, -1) + 1
        result.append(change(row, numbers[row.topic]) if row.topic.startswith(start) else row)
    return [row for row in result if row]


def shifted(row, seconds):
    return restamped(row, stamp_ns(row.message) + round(seconds * 1e9))


def in_order(rows):
    return sorted(rows, key=lambda row: row.log_ns)


def serialised(message):
    return bytes(STORE.serialize_cdr(message, message.__msgtype__))


def write(path, rows, **options):
    """One MCAP file, by the format's own library."""
    with (path := path.with_suffix(".mcap")).open("wb") as file:
        writer = Writer(file, **{"chunk_size": 150_000, "compression": CompressionType.NONE} | options)
        writer.start("ros2")
        channels = {
            topic: writer.register_channel(topic, "cdr", writer.register_schema(kind, "ros2msg", b""))
            for topic, kind in {row.topic: row.message.__msgtype__ for row in rows}.items()
        }
        for row in in_order(rows):
            writer.add_message(channels[row.topic], row.log_ns, serialised(row.message), row.log_ns)
        writer.finish()
    return path


def write_folder(path, rows, storage="mcap", compression=None):
    writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression.upper()], rosbag2.CompressionFormat.ZSTD)
    with writer:
        kinds = {row.topic: row.message.__msgtype__ for row in rows}
        connections = {
            topic: writer.add_connection(topic, kind, typestore=STORE) for topic, kind in kinds.items()
        }
        for row in in_order(rows):
            writer.write(connections[row.topic], row.log_ns, serialised(row.message))
    return path


def write_ros1(path, rows, compression=None):
    types, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path)
    types.register(
        get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
    )
    writer.chunk_threshold = 300_000
    if compression:
        writer.set_compression(writer.CompressionFormat[compression.upper()])
    with writer:
        kinds = {row.topic: row.message.__msgtype__ for row in rows}
        connections = {
            topic: writer.add_connection(topic, kind, typestore=types) for topic, kind in kinds.items()
        }
        for row in in_order(rows):
            writer.write(
                connections[row.topic],
                row.log_ns,
                STORE.cdr_to_ros1(serialised(row.message), kinds[row.topic]),
            )
    return path


class Reading:
    """All that the run gets from a recording. It checks that random access gives the same images."""

    def __init__(self, path, **cell):
        self.cell = Cell.model_validate(cell)
        with Bag(path) as bag:
            recording = Recording(bag, self.cell)
            assert recording.problem() is None
            self.sets = list(map(recording.decode, recording.groups(recording.span())))
            self.sensors, self.sources = recording.placement.sensors, recording.sources
            self.notes = " ".join([*recording.notes, *recording.placement.notes, *recording.losses()])
            save_times(index := path.with_name("index.npz"), recording.times)
            again = Recording(bag, self.cell, load_times(index))
            for one in [*self.sets[::-5], *self.sets[:2]]:
                assert _images(again.decode(again.group_at(one.stamp_ns))) == _images(one)

    @property
    def images(self):
        """For each frame set, by sensor: depth and colour, as bytes."""
        return list(map(_images, self.sets))

    @property
    def seconds(self):
        return [(one.stamp_ns - stamp(0)) / 1e9 for one in self.sets]

    def tracks(self):
        """For each frame set, the centres by track id."""
        rig, background = Rig(self.sensors), {}
        for one in self.sensors:
            frames = [frame_set.frames[one.name] for frame_set in self.sets if one.name in frame_set.frames]
            samples = [on_grid(frame.depth_mm, one.depth.intrinsics) for frame in frames]
            background[one.name] = learn_backdrop(samples, self.cell.settings.background)
        segmenter, tracker = Segmenter(rig, background, self.cell), Tracker(rig, self.cell.settings.tracking)
        return [{t.id: t.center for t in tracker.step(segmenter.step(one)).tracks} for one in self.sets]

    def follows_the_body(self, within_m=0.1):
        tracks = self.tracks()
        assert [list(found) for found in tracks] == [[1]] * len(tracks)
        errors = [found[1] - body_at(seconds) for found, seconds in zip(tracks, self.seconds, strict=True)]
        return np.linalg.norm(errors, axis=1).max() < within_m


def _images(frame_set):
    return {
        name: (frame.depth_mm.tobytes(), None if frame.colour() is None else frame.colour().tobytes())
        for name, frame in frame_set.frames.items()
    }
