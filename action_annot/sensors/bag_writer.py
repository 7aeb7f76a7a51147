"""Writes RGB-D sensors to a rosbag2 folder, with the topics and frames that a RealSense driver uses."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, Literal, Self

import cv2
import numpy as np
from rosbags import interfaces
from rosbags.rosbag2 import StoragePlugin, Writer, WriterError
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import NS_PER_S, Floats, Image
from action_annot.model.camera import Camera, Intrinsics, Sensor
from action_annot.model.errors import BagError
from action_annot.model.transforms import LINK_FROM_OPTICAL
from action_annot.wire.png import encode_depth_png

Storage = Literal["mcap", "sqlite3"]

JPEG_QUALITY = 90
_COMPRESSED_DEPTH_HEADER = np.zeros(12, np.uint8)
_UNSET = interfaces.QosTime(0, 0)
LATCHED = interfaces.Qos(
    interfaces.QosHistory.KEEP_LAST,
    1,
    interfaces.QosReliability.RELIABLE,
    interfaces.QosDurability.TRANSIENT_LOCAL,
    _UNSET,
    _UNSET,
    interfaces.QosLiveliness.AUTOMATIC,
    _UNSET,
    avoid_ros_namespace_conventions=False,
)


class BagWriter:
    """A context manager that makes a new bag. It writes metadata.yaml only when left without an error.

    Images are JPEG and compressedDepth PNG, or rgb8 and 16UC1 if `raw`. A sensor's depth counts as
    registered when its two cameras are equal. With `tf`, /tf_static holds the poses in `world` of the
    sensors and of the frames in `mounts`, such as a robot's base.
    """

    def __init__(
        self,
        path: Path,
        sensors: Sequence[Sensor],
        *,
        storage: Storage = "mcap",
        raw: bool = False,
        tf: bool = True,
        mounts: Mapping[str, Floats] | None = None,
    ) -> None:
        try:
            self._writer = Writer(path, version=8, storage_plugin=StoragePlugin[storage.upper()])
        except WriterError as error:
            raise BagError(f"{path} exists already. Choose another path, or delete it.") from error
        self._sensors = {sensor.name: sensor for sensor in sensors}
        self._raw = raw
        self._tf = self._tf_due = tf
        self._mounts = mounts or {}
        self._store = get_typestore(Stores.ROS2_JAZZY)
        self._connections: dict[str, interfaces.Connection] = {}

    def __enter__(self) -> Self:
        self._writer.open()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._writer.__exit__(kind, error, trace)

    def write(self, sensor: str, stamp_ns: int, depth: Image | None, colour: Image | None = None) -> None:
        """Adds uint16 `depth` in millimetres and RGB `colour`, or either, each with its camera_info."""
        self.write_encoded(stamp_ns, self.encode(sensor, stamp_ns, depth, colour))

    def write_joints(
        self, stamp_ns: int, positions: Mapping[str, float], links: Mapping[tuple[str, str], Floats]
    ) -> None:
        """Adds a robot's /joint_states and, with `tf`, each (parent, child) link's pose (4, 4) on /tf."""
        fields = list(positions), np.array(list(positions.values()), float), np.empty(0), np.empty(0)
        state = self._new("sensor_msgs/msg/JointState", self._header(stamp_ns, ""), *fields)
        messages = {"/joint_states": state}
        if self._tf:
            transforms = [self._transform(stamp_ns, *frames, pose) for frames, pose in links.items()]
            messages["/tf"] = self._new("tf2_msgs/msg/TFMessage", transforms)
        self.write_encoded(stamp_ns, messages)

    def encode(self, sensor: str, stamp_ns: int, depth: Image | None, colour: Image | None) -> dict[str, Any]:
        """The slow half of `write`, which any thread may call: the messages, by topic."""
        device = self._sensors[sensor]
        messages: dict[str, Any] = {}
        if depth is not None:
            stream = "aligned_depth_to_color" if _registered(device) else "depth"
            header = self._header(stamp_ns, _depth_frame(device))
            messages |= self._stream(f"/{sensor}/{stream}", header, device.depth, depth)
        if colour is not None:
            header = self._header(stamp_ns, _colour_frame(device))
            messages |= self._stream(f"/{sensor}/color", header, device.view, colour)
        return messages

    def write_encoded(self, stamp_ns: int, messages: dict[str, Any]) -> None:
        if self._tf_due:
            messages = {"/tf_static": self._poses(stamp_ns)} | messages
            self._tf_due = False
        for topic, message in messages.items():
            if topic not in self._connections:
                self._connections[topic] = self._writer.add_connection(
                    topic,
                    message.__msgtype__,
                    typestore=self._store,
                    offered_qos_profiles=[LATCHED] if topic == "/tf_static" else [],
                )
            data = self._store.serialize_cdr(message, message.__msgtype__)
            self._writer.write(self._connections[topic], stamp_ns, data)

    def _stream(self, prefix: str, header: Any, camera: Camera, image: Image) -> dict[str, Any]:
        is_depth = image.ndim == 2
        if self._raw:
            rows = np.ascontiguousarray(image).view(np.uint8).reshape(len(image), -1)
            encoding = "16UC1" if is_depth else "rgb8"
            fields = *image.shape[:2], encoding, 0, rows.shape[1], rows.ravel()
            suffix, message = "", self._new("sensor_msgs/msg/Image", header, *fields)
        else:
            suffix, layout, data = _compress_depth(image) if is_depth else _compress_colour(image)
            message = self._new("sensor_msgs/msg/CompressedImage", header, layout, data)
        info = self._camera_info(header, camera.intrinsics)
        return {f"{prefix}/camera_info": info, f"{prefix}/image_raw{suffix}": message}

    def _camera_info(self, header: Any, lens: Intrinsics) -> Any:
        count = {"equidistant": 4, "plumb_bob": 5, "rational_polynomial": 8}[lens.ros_model]
        return self._store.types["sensor_msgs/msg/CameraInfo"](
            header=header,
            height=lens.height,
            width=lens.width,
            distortion_model=lens.ros_model,
            d=np.array([*lens.distortion, *[0] * count][:count], float),
            k=lens.matrix.ravel(),
            r=np.eye(3).ravel(),
            p=(lens.matrix @ np.eye(3, 4)).ravel(),
            binning_x=0,
            binning_y=0,
            roi=self._new("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False),
        )

    def _poses(self, stamp_ns: int) -> Any:
        transforms = [self._transform(stamp_ns, "world", *mount) for mount in self._mounts.items()]
        for sensor in self._sensors.values():
            link, link_pose = f"{sensor.name}_link", sensor.view.pose @ LINK_FROM_OPTICAL.T
            transforms.append(self._transform(stamp_ns, "world", link, link_pose))
            cameras = {_depth_frame(sensor): sensor.depth, _colour_frame(sensor): sensor.colour}
            transforms += [
                self._transform(stamp_ns, link, frame, np.linalg.inv(link_pose) @ camera.pose)
                for frame, camera in cameras.items()
                if camera
            ]
        return self._new("tf2_msgs/msg/TFMessage", transforms)

    def _transform(self, stamp_ns: int, parent: str, child: str, pose: Floats) -> Any:
        transform = self._new(
            "geometry_msgs/msg/Transform",
            self._new("geometry_msgs/msg/Vector3", *pose[:3, 3]),
            self._new("geometry_msgs/msg/Quaternion", *Rotation.from_matrix(pose[:3, :3]).as_quat()),
        )
        return self._new(
            "geometry_msgs/msg/TransformStamped", self._header(stamp_ns, parent), child, transform
        )

    def _header(self, stamp_ns: int, frame: str) -> Any:
        stamp = self._new("builtin_interfaces/msg/Time", *divmod(stamp_ns, NS_PER_S))
        return self._new("std_msgs/msg/Header", stamp, frame)

    def _new(self, kind: str, *fields: Any) -> Any:
        return self._store.types[kind](*fields)


def _compress_depth(depth: Image) -> tuple[str, str, Image]:
    png = np.frombuffer(encode_depth_png(depth), np.uint8)
    return "/compressedDepth", "16UC1; compressedDepth png", np.concatenate([_COMPRESSED_DEPTH_HEADER, png])


def _compress_colour(rgb: Image) -> tuple[str, str, Image]:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    jpeg = cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].ravel()
    return "/compressed", "rgb8; jpeg compressed bgr8", jpeg


def _registered(sensor: Sensor) -> bool:
    depth, colour = sensor.depth, sensor.colour
    return bool(colour and colour.intrinsics == depth.intrinsics and np.array_equal(colour.pose, depth.pose))


def _colour_frame(sensor: Sensor) -> str:
    return f"{sensor.name}_color_optical_frame"


def _depth_frame(sensor: Sensor) -> str:
    return _colour_frame(sensor) if _registered(sensor) else f"{sensor.name}_depth_optical_frame"
