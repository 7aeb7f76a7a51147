"""One scene, as each driver publishes it and in each encoding."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from layouts import LAYOUTS
from scenery import LENS, sensor
from tapes import (
    DEPTH_ENCODINGS,
    SENSORS,
    Reading,
    as_cloud,
    as_depth,
    as_rgb,
    body_at,
    cloud,
    edited,
    points_of,
    stream,
    tape,
    tf,
    write,
)

from action_annot.annotation.scenes import read_background
from action_annot.model.camera import Camera
from action_annot.model.cell import Cell
from action_annot.model.cell_file import load_cell
from action_annot.model.transforms import LINK_FROM_OPTICAL
from action_annot.sensors.bag import Bag
from action_annot.sensors.cloud_lens import view_of
from action_annot.sensors.placement import Placement
from action_annot.sensors.recording import Recording
from action_annot.wire.images import decode_depth

CONFIG = Path(__file__).parents[2] / "config"
TIMING = {"frames": 12, "rate_hz": 7.5}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return Reading(write(tmp_path_factory.mktemp("reference") / "bag", tape(**TIMING)))


def centres(reading):
    return np.array([found[1] for found in reading.tracks() if list(found) == [1]])


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_drivers_layout_is_found_with_no_options_or_with_its_preset(tmp_path, name):
    layout = LAYOUTS[name]()
    preset = load_cell(CONFIG / f"{layout.preset}.yaml")
    assert preset.settings != Cell().settings
    reading = Reading(write(tmp_path / "bag", layout.rows))
    (source,), (sensor,) = reading.sources, reading.sensors
    assert (source.name, source.depth.topic, source.colour.topic, reading.notes) == (*layout[1:4], "")
    assert reading.follows_the_body()
    with Bag(tmp_path / "bag.mcap") as bag:
        assert Recording(bag, preset).sources == [source]
    reading.cell = preset
    assert reading.follows_the_body()
    u, v = sensor.view.project(body_at(0)[None])[0].round().astype(int)
    assert reading.sets[0].frames[source.name].colour()[v, u].tolist() == [20, 30, 200]


@pytest.mark.parametrize("encoding", DEPTH_ENCODINGS)
def test_every_encoding_gives_the_same_tracks(tmp_path, reference, encoding):
    reading = Reading(write(tmp_path / "bag", tape(encoding=encoding, **TIMING)))
    assert reading.images == reference.images or encoding.startswith("float")
    assert centres(reading) == pytest.approx(centres(reference), abs=0.01)


def test_depth_alone_gives_the_same_tracks(tmp_path, reference):
    reading = Reading(write(tmp_path / "bag", tape(colour=False, **TIMING)))
    assert (centres(reading) == centres(reference)).all()


def clouds(arrange, frame_pose=lambda pose: pose, lens=LENS, with_info=False):
    """`arrange` takes and gives points and their colours. `frame_pose` gives the cloud's frame."""
    rows = [tf({("world", one.name): frame_pose(one.view.pose) for one in SENSORS[:2]})]
    for one in SENSORS[:2]:
        move = np.linalg.inv(frame_pose(one.view.pose)) @ one.view.pose

        def encode(head, depth_mm, rgb, move=move):
            return "", cloud(head, *arrange(points_of(lens, depth_mm) @ move[:3, :3].T + move[:3, 3], rgb))

        camera = one.depth if lens == LENS else Camera(lens, one.depth.pose)
        info_topic = f"/{one.name}/depth/camera_info" if with_info else None
        rows += stream(
            f"/{one.name}/depth/color/points", one.name, camera, encode, info_topic=info_topic, **TIMING
        )
    return rows


def organised(points, rgb):
    return points, rgb


def in_a_row(points, rgb):
    return points.reshape(1, -1, 3), rgb.reshape(1, -1, 3)


def shuffled(points, rgb):
    order = np.random.default_rng(0).permutation(LENS.width * LENS.height)
    return (values[:, order] for values in in_a_row(points, rgb))


def body_frame(pose):
    return pose @ LINK_FROM_OPTICAL.T


@pytest.mark.parametrize(
    ("arrange", "options"),
    [
        (organised, {}),
        (organised, {"frame_pose": body_frame}),
        (organised, {"frame_pose": lambda pose: np.eye(4)}),
        (in_a_row, {}),
        (in_a_row, {"with_info": True}),
        (shuffled, {"frame_pose": body_frame}),
    ],
)
def test_a_cloud_gives_back_the_images_that_it_was_made_from(tmp_path, reference, arrange, options):
    reading = Reading(write(tmp_path / "bag", clouds(arrange, **options)))
    assert reading.images == reference.images
    assert centres(reading) == pytest.approx(centres(reference), abs=0.005)


def thinned(points, _):
    points = points.reshape(-1, 3)
    _, voxels, counts = np.unique(
        np.floor(points / 0.07) @ (1, 1e3, 1e6), return_inverse=True, return_counts=True
    )
    return [np.array([np.bincount(voxels, axis) / counts for axis in points.T]).T[None]]


# Voxels blur the floor, so that the feet are lost in it.
@pytest.mark.parametrize(("arrange", "within_m"), [(organised, 0.1), (in_a_row, 0.1), (thinned, 0.2)])
def test_a_distorted_or_thinned_cloud_gives_the_track(tmp_path, arrange, within_m):
    lens = replace(LENS, distortion=(-0.25, 0.08, 0.001, 0.002))
    assert Reading(write(tmp_path / "bag", clouds(arrange, lens=lens))).follows_the_body(within_m)


def test_a_near_surface_of_a_thinned_cloud_has_no_holes():
    def wall(half_m, range_m, slope=0):
        across = np.arange(-half_m, half_m, 0.05)
        points = np.stack(np.meshgrid(across, across, range_m), axis=-1).reshape(1, -1, 3)
        return cloud(None, points + points[..., :1] * (0, 0, slope))

    view = view_of(wall(2, 5, 0.4), (), None)
    depth_mm = decode_depth(view.images(wall(1, 1.5))[0])
    assert np.mean(np.abs(depth_mm[10:-10, 10:-10] - 1500.0) < 20) > 0.99


def test_a_cloud_from_all_around_is_refused_alone_and_ignored_beside_cameras(tmp_path, reference):
    around = np.random.default_rng(0).normal(0, 3, (1, 2000, 3))
    lidar = stream(
        "/lidar/points",
        "lidar",
        SENSORS[0].depth,
        lambda head, *_: ("", cloud(head, around)),
        info_topic=None,
        **TIMING,
    )
    with Bag(write(tmp_path / "alone", lidar)) as bag:
        assert "record each camera's cloud in its own frame" in Recording(bag, reference.cell).problem()
    reading = Reading(write(tmp_path / "beside", tape(**TIMING) + lidar))
    assert (reading.images, reading.notes) == (reference.images, "")


def test_an_empty_cells_clouds_are_seen_through_the_recordings_lens(tmp_path, network):
    def narrower(points, rgb):
        return in_a_row(points[:, 16:-16], rgb[:, 16:-16])

    with Bag(write(tmp_path / "bag", clouds(in_a_row))) as bag:
        placement = Recording(bag, Cell()).placement
    cell = Cell.model_validate({"settings": {"background": {"find_still_people": False, "samples": 3}}})
    background, _ = read_background(write(tmp_path / "empty", clouds(narrower)), placement, cell, network)
    assert background["cam1"].depth_mm.shape == (120, 160)


def test_an_empty_cell_may_be_named_before_any_sensor_runs(tmp_path):
    bag = write(tmp_path / "empty", tape(1, frames=2))
    assert read_background(bag, Placement((), False), Cell(), None) == ({}, [])


def test_a_cloud_sensor_works_beside_an_image_sensor_and_may_start_empty(tmp_path, reference):
    def empty_at_first(row, number):
        return row._replace(message=cloud(row.message.header, np.empty((1, 0, 3)))) if number == 0 else row

    points = stream("/cam2/points", "cam2", SENSORS[1].depth, as_cloud, info_topic=None, **TIMING)
    rows = edited(tape(**TIMING), "/cam2", lambda *_: None) + edited(points, "/cam2", empty_at_first)
    assert Reading(write(tmp_path / "bag", rows)).images[1:] == reference.images[1:]


def test_sensors_and_streams_may_differ_in_rate_and_resolution(tmp_path):
    fast, slow = SENSORS[0], Camera(LENS.resized(120, 90), SENSORS[1].depth.pose)
    rows = [tf({("world", "cam1"): fast.view.pose, ("world", "cam2"): slow.pose})]
    rows += stream("/cam1/depth/image_raw", "cam1", fast.depth, as_depth())
    rows += stream("/cam1/color/image_raw", "cam1", fast.view, as_rgb, rate_hz=5, frames=8)
    rows += stream("/cam2/depth/image_raw", "cam2", slow, as_depth(), rate_hz=5, frames=8)
    reading = Reading(write(tmp_path / "bag", rows))
    assert [sorted(one) for one in reading.images] == [["cam1", "cam2"], ["cam1"], ["cam1"]] * 8
    assert (reading.follows_the_body(), reading.notes) == (True, "")


def test_what_only_a_slow_sensor_sees_keeps_one_track(tmp_path):
    away = sensor(position=(-3, -3, 2.4), target=(-3, 3, 2.4), lens=replace(LENS, fx=600, fy=600))
    rows = [tf({("world", "cam1"): away.view.pose, ("world", "cam2"): SENSORS[1].view.pose})]
    rows += stream("/cam1/depth/image_raw", "cam1", away.depth, as_depth())
    rows += stream("/cam2/depth/image_raw", "cam2", SENSORS[1].depth, as_depth(), rate_hz=5, frames=8)
    assert [list(found) for found in Reading(write(tmp_path / "bag", rows)).tracks()] == [[1], [], []] * 8


def test_the_manuals_description_of_a_folder_works(tmp_path, reference):
    manual = (CONFIG.parent / "docs" / "inputs.md").read_text()
    (folder := tmp_path / "take" / "cam1").mkdir(parents=True)
    (folder.parent / "recording.yaml").write_text(manual.split("```yaml\n")[1].partition("```")[0])
    for number, frame_set in enumerate(reference.sets):
        cv2.imwrite(str(folder / f"depth_{2 * number}.png"), frame_set.frames["cam1"].depth_mm)
        cv2.imwrite(str(folder / f"color_{2 * number}.jpg"), frame_set.frames["cam1"].colour())
    reading = Reading(folder.parent)
    assert centres(reading)[-1] == pytest.approx(centres(reference)[-1], abs=0.05)
    assert reading.sets[0].frames["cam1"].colour().shape == (120, 160, 3)


def test_a_folder_of_images_gives_the_same_images_by_number_or_by_time(tmp_path, reference):
    for style, rate in (("frame_{number}", "rate_hz: 7.5"), ("{seconds:.6f}", "")):
        folder = tmp_path / f"take{len(rate)}"
        lines = [rate, "sensors:"]
        for one in SENSORS[:2]:
            (folder / one.name).mkdir(parents=True)
            for number, frame_set in enumerate(reference.sets):
                name, frame = (
                    style.format(number=number, seconds=frame_set.stamp_ns / 1e9),
                    frame_set.frames[one.name],
                )
                cv2.imwrite(str(folder / one.name / f"{name}.png"), 5 * frame.depth_mm)
                cv2.imwrite(str(folder / one.name / f"{name}.bmp"), frame.colour())
            lines += [
                f"  {one.name}:",
                f"    depth: {one.name}/*.png",
                f"    color: {one.name}/*.bmp",
                "    depth_unit_m: 0.0002",
                "    intrinsics: {width: 160, height: 120, fx: 130, fy: 130, cx: 79.5, cy: 59.5}",
                f"    pose: {{position: {one.view.position.tolist()}, look_at: [0, 0, 0.8]}}",
            ]
        (folder / "recording.yaml").write_text("\n".join(lines))
        reading = Reading(folder)
        assert (reading.images, reading.notes) == (reference.images, "")
        assert np.diff(reading.seconds) == pytest.approx(1 / 7.5, abs=1e-5)
        assert centres(reading) == pytest.approx(centres(reference))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("depth: '*.png'", "are numbered. Give their rate_hz"),
        ("depth: '*.tif'", "there are none in its folder"),
        ("depht: '*.png'", "line 2: sensors.cam1.depht"),
    ],
)
def test_a_wrong_description_names_the_cause(tmp_path, command, keys, message):
    for number in range(2):
        (tmp_path / f"{number}.png").touch()
    lens = "{width: 160, height: 120, fx: 130, fy: 130, cx: 79.5, cy: 59.5}"
    (tmp_path / "recording.yaml").write_text(f"sensors:\n  cam1: {{{keys}, intrinsics: {lens}}}")
    assert message in command("inspect", tmp_path).err
