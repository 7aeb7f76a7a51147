"""Small hand-made inputs."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np

from action_annot.model.camera import Camera, Intrinsics, Sensor
from action_annot.model.frames import Foreground, Rig
from action_annot.model.transforms import look_at
from action_annot.sensors.bag_writer import BagWriter

# That of a sourced colcon workspace, or else this Python's own.
_FOLDERS = [
    *(f"{prefix}/bin" for prefix in os.environ.get("AMENT_PREFIX_PATH", "").split(":") if prefix),
    str(Path(sys.executable).parent),
]
COMMAND = shutil.which("action-annot", path=":".join(_FOLDERS))

START_NS = 1_700_000_000 * 10**9
LENS = Intrinsics(160, 120, 130.0, 130.0, 79.5, 59.5)
RED, BLUE = np.array([50.0, 60, 40] * 2), np.array([40.0, 10, -55] * 2)

# Facing +x. Head, neck, pelvis, then left and right shoulder, elbow, wrist, hip, knee and ankle.
_HALF = [
    (0, 0.175, 1.4),
    (0, 0.24, 1.14),
    (0.05, 0.27, 0.91),
    (0, 0.105, 0.92),
    (0, 0.11, 0.49),
    (0, 0.12, 0.08),
]
STANDING = np.array(
    [(0, 0, 1.62), (0, 0, 1.4), (0, 0, 0.92), *((x, side * y, z) for x, y, z in _HALF for side in (1, -1))]
)


def stamp(seconds):
    return START_NS + round(seconds * 1e9)


def sensor(name="cam1", position=(-4, 0, 2), target=(0, 0, 0.8), lens=LENS, colour=True):
    camera = Camera(lens, look_at(position, target))
    return Sensor(name, camera, camera if colour else None)


RIG = Rig((sensor(),))


def flat(depth_mm):
    return np.full((LENS.height, LENS.width), depth_mm, np.uint16)


def write_bag(path, stamps_s, colour_delay_s=0.0, **options):
    """`stamps_s` holds the times of each sensor's images, by name. All see a wall."""
    sensors = [sensor(name, (-4, index, 2)) for index, name in enumerate(stamps_s)]
    grey = np.full((LENS.height, LENS.width, 3), 128, np.uint8)
    events = [(time, name, flat(3000), None) for name, times in stamps_s.items() for time in times]
    events += [(time + colour_delay_s, name, None, grey) for time, name, _, _ in events]
    with BagWriter(path, sensors, **options) as bag:
        for time, name, depth, colour in sorted(events, key=lambda event: event[0]):
            bag.write(name, stamp(time), depth, colour)
    return path


def column(x, y, radius=0.18, top=1.7, bottom=0.05):
    """Points 2 cm apart on an upright cylinder."""
    angle, z = np.meshgrid(np.arange(0, 2 * np.pi, 0.02 / radius), np.arange(bottom, top, 0.02))
    return np.column_stack(
        [x + radius * np.cos(angle.ravel()), y + radius * np.sin(angle.ravel()), z.ravel()]
    )


def foreground(seconds, *clouds):
    points = np.concatenate([np.empty((0, 3)), *clouds]).astype(np.float32)
    areas, sensors = np.full(len(points), 0.02**2, np.float32), np.zeros(len(points), np.uint8)
    pixels = RIG.sensors[0].view.project(points).astype(np.float32)
    return Foreground(stamp(seconds), {}, points, areas, sensors, pixels)


def write_urdf(folder, tool='<sphere radius="0.1"/>'):
    """A column that turns, and a tool that slides out of it, 1 m up."""
    (folder / "arm.urdf").write_text(f"""<robot name="arm">
      <link name="foot"/>
      <link name="column">
        <visual><origin xyz="0 0 0.5"/><geometry><cylinder radius="0.1" length="1"/></geometry></visual>
      </link>
      <link name="tool"><collision><geometry>{tool}</geometry></collision></link>
      <joint name="turn" type="continuous">
        <parent link="foot"/><child link="column"/><axis xyz="0 0 1"/>
      </joint>
      <joint name="slide" type="prismatic">
        <parent link="column"/><child link="tool"/><origin xyz="0 0 1"/>
      </joint>
    </robot>""")
    return folder / "arm.urdf"
