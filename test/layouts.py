"""Each driver family's topics, frames, encodings and lenses, as in its source."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from scenery import LENS
from tapes import SENSORS, as_cloud, as_depth, as_rgb, image, metres, stream, tf

from action_annot.model.camera import Camera, Intrinsics

VIEW = SENSORS[0].view
_BESIDE = np.eye(4) + np.outer([0.032, 0, 0, 0], [0, 0, 0, 1])
_WIDE = Intrinsics(128, 96, 80.0, 80.0, 65.2, 46.1)
_RATIONAL = (0.5, -2.6, 0.0007, -0.0003, 1.5, 0.4, -2.4, 1.4)
_TIMING = {"frames": 12, "rate_hz": 7.5}


class Layout(NamedTuple):
    preset: str
    name: str
    depth_topic: str
    colour_topic: str
    rows: list


def _as_bgra(head, _, rgb):
    return "", image(head, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA), "bgra8")


def _as_grey(encoding, kind):
    return lambda head, _, rgb: ("", image(head, rgb[..., 0].astype(kind), encoding))


def _streams(*streams):
    """Each is a topic, a frame, a camera and an encoder, and maybe options."""
    rows = [tf({("world", frame): camera.pose for _, frame, camera, *_ in streams})]
    for topic, frame, camera, encode, *options in streams:
        rows += stream(topic, frame, camera, encode, **_TIMING, **dict(*options))
    return rows


def _realsense(is_aligned):
    own, root = Camera(_WIDE, VIEW.pose @ _BESIDE), "/camera/camera"
    depth, colour = f"{root}/depth/image_rect_raw", f"{root}/color/image_raw"
    streams = [
        (depth, "camera_depth_optical_frame", own, as_depth()),
        (f"{root}/infra1/image_rect_raw", "camera_infra1_optical_frame", own, _as_grey("mono8", "u1")),
        (colour, "camera_color_optical_frame", VIEW, as_rgb),
    ]
    if is_aligned:
        depth = f"{root}/aligned_depth_to_color/image_raw"
        streams.append((depth, "camera_color_optical_frame", VIEW, as_depth()))
    return Layout("realsense", "camera/camera", depth, colour, _streams(*streams))


def _azure_kinect(is_registered):
    own = Camera(replace(_WIDE, distortion=(0.6, -0.1, 0, 0, -0.01, 0.9, 0.05, -0.04)), VIEW.pose @ _BESIDE)
    view, depth = Camera(replace(LENS, distortion=_RATIONAL), VIEW.pose), "/depth/image_raw"
    streams = [
        (depth, "depth_camera_link", own, as_depth("32FC1")),
        ("/ir/image_raw", "depth_camera_link", own, _as_grey("mono16", "u2")),
        ("/rgb/image_raw", "rgb_camera_link", view, _as_bgra),
    ]
    if is_registered:
        depth = "/depth_to_rgb/image_raw"
        streams.append((depth, "rgb_camera_link", view, as_depth()))
        streams.append(("/rgb_to_depth/image_raw", "depth_camera_link", own, _as_bgra))
    return Layout("azure_kinect", "camera", depth, "/rgb/image_raw", _streams(*streams))


def _orbbec(is_aligned):
    view, plumb_bob = Camera(replace(LENS, distortion=_RATIONAL), VIEW.pose), {"model": "plumb_bob"}
    seen_by = ("camera_color_optical_frame", view)
    own = seen_by if is_aligned else ("camera_depth_optical_frame", Camera(_WIDE, VIEW.pose @ _BESIDE))
    depth, colour = "/camera/depth/image_raw", "/camera/color/image_raw"
    points = "/camera/depth/points", "camera_points", VIEW, as_cloud, {"info_topic": None}
    rows = _streams((depth, *own, as_depth(), plumb_bob), (colour, *seen_by, as_rgb, plumb_bob), points)
    return Layout("orbbec", "camera", depth, colour, rows)


def _zed(colour, encoding, lens=LENS):
    def with_infinities(head, depth_mm, _):
        values = metres(depth_mm)
        values[:3] = np.array([np.nan, np.inf, -np.inf])[:, None]
        return "", image(head, values, "32FC1")

    root, seen_by = "/zed/zed_node", ("zed_left_camera_optical_frame", Camera(lens, VIEW.pose))
    depth, right = f"{root}/depth/depth_registered", Camera(lens, VIEW.pose @ _BESIDE)
    rows = _streams(
        (depth, *seen_by, with_infinities if encoding == "32FC1" else as_depth(encoding)),
        (f"{root}/confidence/confidence_map", *seen_by, as_depth("32FC1"), {"info_topic": None}),
        (f"{root}/{colour}", *seen_by, _as_bgra),
        (f"{root}/right/image_rect_color", "zed_right_camera_optical_frame", right, _as_bgra),
    )
    return Layout("zed", "zed/zed_node", depth, f"{root}/{colour}", rows)


def _oak():
    def as_bgr(head, _, rgb):
        return "", image(head, rgb[..., ::-1], "bgr8", is_bigendian=1)

    frame, half = "oak_rgb_camera_optical_frame", Camera(LENS.resized(120, 90), VIEW.pose)
    rows = _streams(
        ("/oak/stereo/image_raw", frame, half, as_depth()),
        ("/oak/rgb/image_raw", frame, VIEW, as_bgr),
        ("/oak/rgb/preview/image_raw", frame, half, as_bgr),
    )
    return Layout("oak", "oak", "/oak/stereo/image_raw", "/oak/rgb/image_raw", rows)


LAYOUTS = {
    name: cache(make)
    for name, make in {
        "realsense": lambda: _realsense(False),
        "realsense, aligned": lambda: _realsense(True),
        "azure kinect": lambda: _azure_kinect(False),
        "azure kinect, registered": lambda: _azure_kinect(True),
        "orbbec": lambda: _orbbec(False),
        "orbbec, aligned": lambda: _orbbec(True),
        "zed 4": lambda: _zed("rgb/image_rect_color", "32FC1"),
        "zed 5.1": lambda: _zed("rgb/color/rect/image", "mono16"),
        "zed, fisheye": lambda: _zed(
            "left/image_raw_color", "32FC1", replace(LENS, distortion=(0.05, -0.01, 0, 0), fisheye=True)
        ),
        "oak": _oak,
    }.items()
}
