import json
from collections import defaultdict

import numpy as np
import pytest
from mcap.reader import make_reader
from paper_cell import at
from paper_film import CAMERA, ITEM, LABEL, write_film, write_filmed
from rosbags.highlevel import AnyReader

from action_annot.export.run import export
from action_annot.sensors.pose_tree import PoseTree
from action_annot.wire.actions import labels_from, postures_from
from action_annot.wire.geometry import stamp_ns
from action_annot.wire.results import poses_from, tracks_from


def messages_in(path):
    """By topic, each with the time of its logging. The types come from the file's own definitions."""
    found = defaultdict(list)
    with AnyReader([path]) as reader:
        for connection, log_ns, raw in reader.messages():
            found[connection.topic.rpartition("/")[2]].append(
                (log_ns, reader.deserialize(raw, connection.msgtype))
            )
    return found


def test_the_messages_agree_with_the_store(exported, store):
    messages = messages_in(exported("mcap", "a.mcap"))
    assert list(messages) == ["tracks", "skeletons", "actions", "markers", "sources"]
    assert [stamp_ns(message) for _, message in messages["tracks"]] == store.stamps_ns()
    tracks, skeletons, actions, markers, sources = (own[55][1] for own in messages.values())
    entities = next(store.snapshots("final", at(5.5))).entities
    for track, entity in zip(tracks_from(tracks).tracks, entities, strict=True):
        assert (track.id, track.label, track.boxes) == (entity.id, entity.label, entity.boxes)
        assert np.allclose(
            [track.center, track.size, track.velocity], [entity.center, entity.size, (0.3, 0, 0)]
        )
    assert (tracks.tracks[2].label, tracks.header.frame_id) == (ITEM, "world")
    assert np.allclose(poses_from(skeletons).poses[1].skeleton.joints, entities[1].skeleton.joints)
    assert (labels_from(actions)[2][0].name, postures_from(actions)[2]) == (LABEL, "walking")
    assert [m.text for m in markers.markers if m.ns == "labels"] == ["1 carry", f"2 {LABEL}", f"3 {ITEM}"]
    assert {m.ns for m in markers.markers} == {"", "boxes", "skeletons", "paths", "labels"}
    assert all(m.pose.orientation.w == 1 for m in markers.markers)
    said = json.loads(sources.data)
    assert said["stamp_ns"] == at(5.5)
    assert [(one["id"], one["source"]) for one in said["objects"]] == [(e.id, e.source) for e in entities]
    assert [(one["name"], one["source"]) for one in said["objects"][1]["labels"]] == [(LABEL, "person")]


def test_ros_itself_reads_the_messages(exported):
    from rclpy.serialization import deserialize_message
    from std_msgs.msg import String

    from action_annot.nodes.messages import types

    with exported("mcap", "a.mcap", "--start", 5.5, "--end", 5.5).open("rb") as file:
        tracks, skeletons, actions, markers, sources = (
            deserialize_message(message.data, getattr(types, schema.name.rpartition("/")[2], String))
            for schema, _, message in make_reader(file, validate_crcs=True).iter_messages()
        )
    assert (tracks.tracks[2].label, actions.people[1].action) == (ITEM, LABEL)
    assert skeletons.skeletons[0].joints[0].z == pytest.approx(1.62)
    assert markers.markers[-1].text == f"3 {ITEM}"
    assert json.loads(sources.data)["objects"][1]["labels"][0]["name"] == LABEL


def test_it_keeps_the_bags_clock_and_ties_a_bag_without_tf_to_the_world(tmp_path):
    delay_ns = 3600 * 10**9
    bag = write_film(tmp_path / "bag", {}, delay_ns=delay_ns, tf=False)
    export(write_filmed(tmp_path / "a", bag), "mcap", tmp_path / "a.mcap")
    messages = messages_in(tmp_path / "a.mcap")
    assert {log_ns - stamp_ns(message) for log_ns, message in messages["tracks"]} == {delay_ns}
    (tree := PoseTree()).add(messages["tf_static"][0][1].transforms)
    world = messages["markers"][0][1].markers[1].header.frame_id
    assert np.allclose(tree.pose("cam1_color_optical_frame", world), CAMERA.pose)
