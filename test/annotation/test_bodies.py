"""Bags that hold another body tracker's skeletons, and no images."""

import json

import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scenery import stamp

from action_annot.annotation.clips import labelled_clips_of
from action_annot.annotation.store import Annotation
from action_annot.model.transforms import look_at
from action_annot.sensors.clip_file import read_clip
from action_annot.wire.bodies import BODIES_FIELDS, BODIES_TYPE, MARKERS_TYPE

STORE = get_typestore(Stores.ROS2_JAZZY)
STORE.register(get_types_from_msg(BODIES_FIELDS, BODIES_TYPE))
CAMERA = {"position": [3, 3, 2], "look_at": [0, 0, 1]}
AZURE = {
    0: "pelvis",
    5: "left_shoulder",
    6: "left_elbow",
    7: "left_wrist",
    12: "right_shoulder",
    13: "right_elbow",
}
AZURE |= {
    14: "right_wrist",
    18: "left_hip",
    19: "left_knee",
    20: "left_ankle",
    22: "right_hip",
    23: "right_knee",
}
AZURE |= {24: "right_ankle", 26: "head"}


def make(kind, **given):
    """A message whose other fields are zero or empty."""

    def blank(shape, detail):
        if shape.name == "SEQUENCE":
            return np.zeros(0, np.uint8) if detail[0][0].name == "BASE" else []
        return make(detail) if shape.name == "NAME" else "" if detail[0] == "string" else 0

    return STORE.types[kind](**{name: blank(*field) for name, field in STORE.fielddefs[kind][1]} | given)


def header(stamp_ns, frame):
    sec, nanosec = divmod(stamp_ns, 10**9)
    return make(
        "std_msgs/msg/Header",
        stamp=make("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec),
        frame_id=frame,
    )


def point(place):
    return STORE.types["geometry_msgs/msg/Point"](*place)


def write(path, kind, messages):
    with Writer(path, version=9) as writer:
        connection = writer.add_connection("/bodies", kind, typestore=STORE)
        for stamp_ns, message in messages:
            writer.write(connection, stamp_ns + 10**8, STORE.serialize_cdr(message, kind))
    return path


def as_bodies(clip, scale=1):
    for index, joints in enumerate(clip.joints * scale):
        stamp_ns, ids = stamp(index / clip.fps), np.arange(1, 1 + len(joints), dtype=np.uint32)
        points = list(map(point, joints.reshape(-1, 3)))
        yield (
            stamp_ns,
            make(
                BODIES_TYPE,
                header=header(stamp_ns, "world"),
                joint_names=list(clip.joint_names),
                ids=ids,
                joints=points,
            ),
        )


def as_markers(clip):
    pose = look_at(**{"position": CAMERA["position"], "target": CAMERA["look_at"]})
    seen = (clip.select([AZURE.get(number, "spine") for number in range(32)])[:, 0] - pose[:3, 3]) @ pose[
        :3, :3
    ]
    for index, joints in enumerate(seen):
        stamp_ns = stamp(index / clip.fps)
        fields = (
            {"id": 100 + number, "pose": make("geometry_msgs/msg/Pose", position=point(place))}
            for number, place in enumerate(joints)
        )
        markers = [
            make("visualization_msgs/msg/Marker", header=header(stamp_ns, "depth_camera_link"), **own)
            for own in fields
        ]
        yield stamp_ns, make(MARKERS_TYPE, markers=markers)
    yield stamp(len(seen) / clip.fps), make(MARKERS_TYPE)


@pytest.fixture
def walk(shared_data):
    return read_clip(shared_data / "skeletons/cmu/16_15.npz")


def test_both_kinds_of_message_give_the_same_walk(command, walk, tmp_path):
    bodies = write(tmp_path / "bodies", BODIES_TYPE, as_bodies(walk))
    markers = write(tmp_path / "markers", MARKERS_TYPE, as_markers(walk))
    assert "Ready to annotate" in command("inspect", bodies).out
    assert command("annotate", bodies, "-o", tmp_path / "out").code == 0
    assert "body_tracker.pose" in command("annotate", markers, "-o", tmp_path / "out").err
    (tmp_path / "cell.yaml").write_text(json.dumps({"body_tracker": {"pose": CAMERA}}))
    assert command("annotate", markers, "-o", tmp_path / "out", "--cell", tmp_path / "cell.yaml").code == 0

    with Annotation(tmp_path / "out/bodies") as one, Annotation(tmp_path / "out/markers") as other:
        first, second = list(one.snapshots()), list(other.snapshots())
    assert (len(second), second[-1].entities) == (len(walk.joints) + 1, ())
    for (person,) in (first[40].entities, second[40].entities):
        assert (person.posture, person.actions) == ("walking", ("walk",))
        assert person.skeleton.joints == pytest.approx(walk.skeletons[40, 0], abs=0.03)
    label, clip = max(labelled_clips_of(tmp_path / "out/bodies"), key=lambda pair: pair[1].duration_s)
    assert (label, clip.fps) == ("walk", pytest.approx(walk.fps))
    assert (
        "no images"
        in command("export", tmp_path / "out/bodies", "--format", "video", "-o", tmp_path / "a.mp4").err
    )
    assert command("export", tmp_path / "out/bodies", "--format", "mcap", "-o", tmp_path / "a.mcap").code == 0


def test_millimetres_are_refused(command, walk, tmp_path):
    bag = write(tmp_path / "bag", BODIES_TYPE, as_bodies(walk, 1000))
    assert "not in metres" in command("annotate", bag, "-o", tmp_path / "out").err
    assert not list(tmp_path.glob("out/*"))


def test_a_hand_over_is_stored_with_its_roles_and_its_contact(command, shared_data, tmp_path):
    clip = read_clip(shared_data / "skeletons/cmu/22_13+23_13.npz")
    command("annotate", write(tmp_path / "bag", BODIES_TYPE, as_bodies(clip)), "-o", tmp_path / "out")
    with Annotation(tmp_path / "out/bag") as annotation:
        found = {(one.kind, one.label): one for one in annotation.intervals()}
    giver, receiver, contact = (
        found["role", "giver"],
        found["role", "receiver"],
        found["contact", "hand_over"],
    )
    assert (giver.object_id, receiver.object_id) == (receiver.track_id, giver.track_id)
    assert giver.start_ns < contact.start_ns <= contact.end_ns < giver.end_ns
    assert "hand_over" in command("inspect", tmp_path / "out/bag").out
