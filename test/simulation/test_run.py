import json
from collections import defaultdict
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation

from action_annot.evaluation.inputs import read_truth
from action_annot.model.camera import Camera, Intrinsics
from action_annot.model.skeleton import Joint
from action_annot.model.transforms import rigid
from action_annot.sensors.pose_tree import PoseTree
from action_annot.simulation.errors import SimulationError
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.run import simulate
from action_annot.simulation.scenes import SCENES
from action_annot.wire.geometry import stamp_ns

SMALL = {"duration_s": 0.4, "rate_hz": 5, "sensors": 2, "width": 160, "height": 120}


def record(path, **options):
    """The bag's messages by topic, and its truth."""
    simulate(path, SimulationOptions(**SMALL | options))
    topics = defaultdict(list)
    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            topics[connection.topic].append(reader.deserialize(data, connection.msgtype))
    return dict(topics), list(read_truth(path))


def camera(topics, stream):
    """As the bag alone describes it."""
    info = topics[f"{stream}/camera_info"][0]
    links = {link.child_frame_id: link for link in topics["/tf_static"][0].transforms}
    pose, frame = np.eye(4), info.header.frame_id
    while frame != "world":
        t, q = links[frame].transform.translation, links[frame].transform.rotation
        pose = rigid([t.x, t.y, t.z], Rotation.from_quat([q.x, q.y, q.z, q.w])) @ pose
        frame = links[frame].header.frame_id
    return Camera(Intrinsics(info.width, info.height, *info.k[[0, 4, 2, 5]], tuple(info.d)), pose)


def pixels(message):
    channels = {"16UC1": (np.uint16, ()), "rgb8": (np.uint8, (3,))}[message.encoding]
    return message.data.view(channels[0]).reshape(message.height, message.width, *channels[1])


@pytest.mark.parametrize(
    ("scene", "classes"),
    [
        ("walker", ["person"]),
        ("postures", ["person"]),
        ("still", ["person", "person"]),
        ("pair", ["person", "person"]),
        ("objects", ["person", "object", "object"]),
        ("empty", []),
        ("demo", ["person", "person", "object"]),
        ("through", []),
        *((scene, ["person", "object"]) for scene in ("suitcase", "ladder", "cart", "kneel")),
        ("brush", ["person", "person"]),
        *((scene, ["person", "person", "object"]) for scene in ("handover", "joint_carry")),
        ("robots", ["person", "object", "object"]),
        ("robots_alone", ["object", "object"]),
        ("crowd", 5 * ["person"]),
    ],
)
def test_every_scene_is_recorded_with_a_truth_for_each_frame_set(tmp_path, scene, classes):
    topics, truth = record(tmp_path / "bag", scene=scene)
    assert [[entity.label for entity in snapshot.entities] for snapshot in truth] == [classes, classes]
    assert truth[1].stamp_ns - truth[0].stamp_ns == 200_000_000
    stamp = topics["/cam2/color/image_raw/compressed"][1].header.stamp
    assert stamp.sec * 10**9 + stamp.nanosec == truth[1].stamp_ns
    assert json.loads((tmp_path / "bag/simulation.json").read_text())["scene"] == scene


@pytest.mark.parametrize(("unregistered", "stream"), [(False, "aligned_depth_to_color"), (True, "depth")])
def test_depth_poses_and_lenses_agree_with_the_truth(tmp_path, unregistered, stream):
    topics, truth = record(tmp_path / "bag", raw=True, unregistered=unregistered, width=320, height=240)
    (person,) = truth[0].entities
    for name in ("cam1", "cam2"):
        depth_camera, colour_camera = camera(topics, f"/{name}/{stream}"), camera(topics, f"/{name}/color")
        offset_m = np.linalg.norm(depth_camera.position - colour_camera.position)
        assert offset_m == pytest.approx(0.04 * unregistered, abs=0.002)
        assert any(depth_camera.intrinsics.distortion) == unregistered

        depth = pixels(topics[f"/{name}/{stream}/image_raw"][0]) / 1000
        points = depth_camera.position + depth[depth > 0, None] * depth_camera.rays(
            np.argwhere(depth)[:, ::-1]
        )
        inside = points[np.linalg.norm(points[:, :2], axis=1) < 1.9]
        assert np.median(inside[:, 2]) == pytest.approx(0, abs=0.004)

        body = points[(abs(points - person.center) < person.size / 2 + 0.03).all(axis=1)]
        shown = colour_camera.project(body[body[:, 2] > 0.03])
        assert [*shown.min(axis=0), *shown.max(axis=0) + 1] == pytest.approx(person.boxes[name], abs=5)
        gaps = np.linalg.norm(body[:, None] - person.skeleton.joints, axis=2).min(axis=0)
        assert np.median(gaps) < 0.08
        assert gaps[Joint.HEAD] < 0.13


def test_compressed_and_raw_bags_in_either_storage_show_the_same(tmp_path):
    packed, _ = record(tmp_path / "packed")
    raw, _ = record(tmp_path / "raw", raw=True, storage="sqlite3")
    assert (tmp_path / "packed/packed.mcap").exists()
    assert (tmp_path / "raw/raw.db3").exists()
    depth, colour = "/cam2/aligned_depth_to_color/image_raw", "/cam2/color/image_raw"
    png = cv2.imdecode(packed[f"{depth}/compressedDepth"][1].data[12:], cv2.IMREAD_UNCHANGED)
    assert np.array_equal(png, pixels(raw[depth][1]))
    jpeg = cv2.imdecode(packed[f"{colour}/compressed"][1].data, cv2.IMREAD_COLOR_RGB)
    # JPEG drops the grain, so patches are compared.
    assert cv2.absdiff(cv2.blur(jpeg, (5, 5)), cv2.blur(pixels(raw[colour][1]), (5, 5))).mean() < 2


def test_a_seed_fixes_the_cell_for_every_scene(tmp_path):
    walker, empty, other = (
        camera(record(tmp_path / str(index), **options)[0], "/cam1/color").pose
        for index, options in enumerate([{}, {"scene": "empty"}, {"seed": 1}])
    )
    assert np.array_equal(walker, empty)
    assert not np.allclose(walker, other)


def test_the_empty_scene_is_the_background_of_a_varied_layout(tmp_path):
    options = {"raw": True, "layout": "varied", "noise": 0, "seed": 4}
    scene, truth = record(tmp_path / "scene", scene="kneel", **options)
    empty, _ = record(tmp_path / "empty", scene="empty", **options)
    topic = "/cam1/color/image_raw"
    changed = (pixels(scene[topic][0]) != pixels(empty[topic][0])).any(axis=2)
    assert changed.any()
    for left, top, right, bottom in (e.boxes["cam1"] for e in truth[0].entities if "cam1" in e.boxes):
        changed[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1] = False
    assert not changed.any()


def test_the_noise_factor_scales_depth_error_holes_and_grain(tmp_path):
    def flaws(noise):
        topics, _ = record(tmp_path / str(noise), scene="empty", raw=True, sensors=1, noise=noise)
        depth, colour = (
            np.array([pixels(message) for message in topics[f"/cam1/{stream}/image_raw"]], float)
            for stream in ("aligned_depth_to_color", "color")
        )
        error = np.percentile(abs(depth[0] - depth[1])[depth.all(axis=0)], 75)
        return np.array([error, (colour[0] - colour[1]).std(), (depth == 0).mean()])

    none, usual, double = map(flaws, (0, 1, 2))
    assert not none[:2].any()
    # Grazing surfaces keep their holes at any factor.
    assert (double - none) / (usual - none) == pytest.approx(2, abs=0.3)


def test_someone_who_walks_through_is_unseen_before_and_after(tmp_path):
    _, truth = record(tmp_path / "bag", scene="through", duration_s=None, rate_hz=0.5, sensors=4)
    assert [len(snapshot.entities) for snapshot in truth[:5]] == [0, 1, 1, 1, 1]
    _, truth = record(tmp_path / "long", scene="through", duration_s=26, rate_hz=1 / 13, sensors=4)
    assert not truth[1].entities


@pytest.mark.parametrize("seed", range(2))
def test_the_machine_hides_a_kneeling_person_from_two_sensors(tmp_path, seed):
    _, truth = record(tmp_path / "bag", scene="kneel", seed=seed, duration_s=14, rate_hz=1 / 7, sensors=4)
    person = truth[1].entities[0]
    assert (person.posture, len(person.boxes)) == ("kneeling", 2)


def test_a_hand_over_is_two_carries_that_overlap(tmp_path):
    _, truth = record(
        tmp_path / "bag", scene="handover", duration_s=8, rate_hz=2, sensors=1, width=48, height=36
    )
    written = json.loads((tmp_path / "bag/interactions.json").read_text())
    giving, taking = written["interactions"]
    assert written["format_version"] == 1
    assert [(i["person"], i["label"], i["object"]) for i in (giving, taking)] == [
        (1, "carry", 3),
        (2, "carry", 3),
    ]
    assert truth[0].stamp_ns == giving["start_ns"] < taking["start_ns"] <= giving["end_ns"]
    assert giving["end_ns"] < taking["end_ns"] == truth[-1].stamp_ns


def test_urdf_joint_states_tf_and_depth_agree_on_the_arm(tmp_path):
    topics, truth = record(tmp_path / "bag", scene="robots_alone", raw=True, noise=0, rate_hz=1, duration_s=2)
    urdf = ElementTree.parse(tmp_path / "bag/robot.urdf").getroot()
    state = topics["/joint_states"][1]
    assert stamp_ns(state) == truth[1].stamp_ns
    assert not np.allclose(state.position, topics["/joint_states"][0].position)

    def numbers(element, name):
        return np.array(element.get(name).split(), float)

    def origin(element):
        place = element.find("origin")
        return rigid(numbers(place, "xyz"), Rotation.from_euler("xyz", numbers(place, "rpy")))

    tree, poses = PoseTree(), {"world": np.eye(4)}
    tree.add(topics["/tf_static"][0].transforms)
    tree.add(topics["/tf"][1].transforms)
    for joint in urdf.iter("joint"):
        parent, child = (joint.find(end).get("link") for end in ("parent", "child"))
        poses[child] = poses[parent] @ origin(joint)
        if joint.get("type") == "revolute":
            turn = state.position[state.name.index(joint.get("name"))] * numbers(joint.find("axis"), "xyz")
            poses[child] = poses[child] @ rigid([0, 0, 0], Rotation.from_rotvec(turn))
        assert tree.pose(child, "world") == pytest.approx(poses[child], abs=1e-6)

    stream = "/cam1/aligned_depth_to_color"
    sensor, depth = camera(topics, stream), pixels(topics[f"{stream}/image_raw"][1]) / 1000
    points = sensor.position + depth[depth > 0, None] * sensor.rays(np.argwhere(depth)[:, ::-1])
    arm = truth[1].entities[0]
    points = points[(abs(points - arm.center) < arm.size / 2).all(axis=1) & (points[:, 2] > 0.05)]
    covered = np.zeros(len(points), bool)
    for link in urdf.iter("link"):
        for solid in link.iter("collision"):
            pose, (shape,) = poses[link.get("name")] @ origin(solid), solid.find("geometry")
            local = abs((points - pose[:3, 3]) @ pose[:3, :3])
            if shape.tag == "box":
                covered |= (local < numbers(shape, "size") / 2 + 0.025).all(axis=1)
            else:
                around = np.hypot(*local.T[:2]) < numbers(shape, "radius") + 0.025
                covered |= around & (local[:, 2] < numbers(shape, "length") / 2 + 0.025)
    assert len(points) > 100
    assert covered.all()


def test_without_tf_the_arm_still_has_joint_states(tmp_path):
    topics, _ = record(tmp_path / "bag", scene="robots", tf=False)
    assert {topic for topic in topics if not topic.startswith("/cam")} == {"/joint_states"}


def test_the_same_options_give_the_same_files(tmp_path):
    for run in ("first", "second"):
        simulate(tmp_path / run / "bag", SimulationOptions(scene="demo", **SMALL))
    for name in ("bag/bag.mcap", "bag/truth.jsonl"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()


def test_colour_and_tf_can_be_left_out(tmp_path):
    topics, truth = record(tmp_path / "bag", colour=False, tf=False, sensors=1)
    assert set(topics) == {"/cam1/depth/camera_info", "/cam1/depth/image_raw/compressedDepth"}
    assert set(truth[0].entities[0].boxes) == {"cam1"}


def test_all_eight_sensors_see_the_walker(tmp_path):
    _, truth = record(tmp_path / "bag", sensors=8, duration_s=0.2)
    assert len(truth[0].entities[0].boxes) == 8


def test_an_existing_output_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("keep")
    with pytest.raises(SimulationError, match="exists already"):
        simulate(tmp_path, SimulationOptions(**SMALL))
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_the_bag_appears_only_when_it_is_whole(tmp_path):
    def interrupt(done, total):
        assert (done, total) == (1, 2)
        assert not (tmp_path / "bag").exists()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate(tmp_path / "bag", SimulationOptions(**SMALL), interrupt)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scene": "party"}, f"Choose from: {', '.join(SCENES)}"),
        ({"sensors": 9}, "1 to 8 sensors"),
        ({"rate_hz": 0}, "above 0 Hz"),
        ({"duration_s": float("nan")}, "above 0 seconds"),
        ({"width": 4}, "not 4x480"),
        ({"noise": -1}, "must be 0 to 3"),
        ({"layout": "odd"}, "standard or varied"),
        ({"prop": "box"}, "goes with a motion clip"),
        ({"prop": "piano", "motion": "walk.npz"}, "box or crate"),
        ({"seed": -1}, "0 or more"),
        ({"scene": "pair", "motion": "walk.npz"}, "only one of them"),
    ],
)
def test_impossible_options_are_refused(tmp_path, options, message):
    with pytest.raises(SimulationError, match=message):
        simulate(tmp_path / "bag", SimulationOptions(**options))
