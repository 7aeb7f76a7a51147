"""The action node alone, on another body tracker's topic."""

import json
from itertools import count

import numpy as np
import pytest
from scenery import STANDING

from action_annot.model.skeleton import JOINT_NAMES
from action_annot.msg import Bodies
from action_annot.nodes.messages import types
from action_annot.sensors.clip_file import read_clip
from action_annot.wire.actions import forecasts_from
from action_annot.wire.basics import header_message, xyz_message
from action_annot.wire.bodies import BODIES_FIELDS


def publish(bench, skeletons, fps, frame="world"):
    publisher, frames = bench.node.create_publisher(Bodies, "/bodies", 5), count()

    def send():
        index = next(frames)
        header = header_message(types, 10**18 + round(index / fps * 1e9), frame)
        joints = [xyz_message(types.Point, joint) for joint in skeletons[index % len(skeletons)]]
        publisher.publish(Bodies(header=header, joint_names=JOINT_NAMES, ids=[7], joints=joints))

    bench.node.create_timer(1 / fps, send)


def test_actions_taught_motions_and_predictions_come_from_skeletons_alone(bench, shared_data):
    clips = shared_data / "skeletons" / "cmu"
    (bench.folder / "examples" / "Schritt").mkdir(parents=True)
    (bench.folder / "examples" / "Schritt" / "a.npz").symlink_to(clips / "16_15.npz")
    cell = {"body_tracker": {"topic": "/bodies"}, "zones": {"far": {"point": [50, 50]}}}
    (bench.folder / "cell.yaml").write_text(json.dumps(cell))
    bench.listen("actions")
    bench.listen("predictions")
    bench.graph("--cell", "cell.yaml", "--examples", "examples")
    walk = read_clip(clips / "16_15.npz")
    publish(bench, walk.skeletons[:, 0], walk.fps)

    (person,) = bench.next("actions", lambda actions: [p.action for p in actions.people] == ["walk"]).people
    assert (person.id, person.posture) == (7, "walking")
    bench.next(
        "actions", lambda new: ("taught", "Schritt") in [(one.kind, one.name) for one in new.people[0].labels]
    )
    forecast = forecasts_from(bench.next("predictions", lambda predictions: predictions.people))[7]
    assert forecast.joints.shape == (6, 15, 3)
    assert forecast.zone_times_s == {"far": np.inf}


def test_a_frame_that_nothing_places_is_named(bench):
    (bench.folder / "cell.yaml").write_text("body_tracker: {topic: /bodies}")
    bench.graph("--cell", "cell.yaml")
    publish(bench, [STANDING], 5, "depth_camera_link")
    assert bench.until(lambda: "does not place its frame depth_camera_link" in bench.log)


@pytest.mark.parametrize("line", BODIES_FIELDS.splitlines())
def test_bags_are_read_with_the_fields_of_the_message(line):
    kind, name = line.split()
    assert kind.removesuffix("[]") in Bodies.get_fields_and_field_types()[name]
    assert list(Bodies.get_fields_and_field_types()).index(name) == BODIES_FIELDS.splitlines().index(line)
