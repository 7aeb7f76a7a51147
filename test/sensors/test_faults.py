"""The faults of docs/inputs.md, in bags."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scenery import LENS, RIG, column, foreground, stamp
from tapes import (
    CORNERS,
    FRAMES,
    LOG_DELAY_NS,
    RATE_HZ,
    SENSORS,
    Reading,
    as_depth,
    as_rgb,
    compressed,
    edited,
    image,
    info,
    packed,
    restamped,
    shifted,
    shot,
    stream,
    tape,
    tf,
    write,
)

from action_annot.annotation.footage import Footage
from action_annot.annotation.store import Annotation
from action_annot.model.errors import BagError
from action_annot.model.limits import MAX_SENSORS, MAX_TRACKS
from action_annot.model.settings import TrackingSettings
from action_annot.perception.tracking import Tracker
from action_annot.sensors.bag import Bag
from action_annot.wire.geometry import stamp_ns

CLEAN = tape(4)
TWO = tape(2)
JUMP_S = -71 * 60


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return Reading(write(tmp_path_factory.mktemp("clean") / "bag", CLEAN))


@pytest.fixture
def read(tmp_path):
    return lambda rows, **cell: Reading(write(tmp_path / "bag", rows), **cell)


def only(images, *names):
    return [{name: pair for name, pair in one.items() if name in names} for one in images]


def frozen(rows, start, number, *, keeps_stamp):
    held = {}

    def change(row, own):
        if own <= number:
            held[row.topic] = row.message
            return row
        same = row._replace(message=held[row.topic])
        return same if keeps_stamp else restamped(same, stamp_ns(row.message))

    return edited(rows, start, change)


def test_a_clean_bag_gets_no_note(clean):
    assert (len(clean.sets), clean.notes, clean.follows_the_body()) == (FRAMES, "", True)


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        (
            edited(CLEAN, "/cam3", lambda row, number: row if number < 6 else None),
            "silent from 0.3 s to 1.5 s",
        ),
        (frozen(CLEAN, "/cam3", 5, keeps_stamp=True), "is frozen in 18 images"),
        (frozen(CLEAN, "/cam3", 5, keeps_stamp=False), "is frozen in 18 images"),
    ],
)
def test_the_rest_carry_on_when_a_sensor_stops_or_freezes(read, clean, rows, note):
    reading = read(rows)
    assert reading.images == clean.images[:6] + only(clean.images[6:], "cam1", "cam2", "cam4")
    assert note in reading.notes
    assert "cam3's depth covers 22% of the recording" in reading.notes


def test_a_noiseless_still_scene_is_not_frozen(read):
    def still(row, _):
        wall = image(row.message.header, np.full((120, 160), 3000, np.uint16), "16UC1")
        return row._replace(message=wall)

    reading = read(edited(TWO, "/cam2/depth/image", still))
    assert ([len(one) for one in reading.images], reading.notes) == ([2] * FRAMES, "")


@pytest.mark.parametrize("start", ["/cam2", "/cam1/depth", "/cam"])
@pytest.mark.parametrize(
    ("jump_s", "numbers"),
    [(JUMP_S, range(8, FRAMES)), (-JUMP_S, range(8, FRAMES)), (JUMP_S, [9]), (-JUMP_S, [0])],
)
def test_stamps_that_jump_are_reported_and_disturb_nothing(read, clean, start, jump_s, numbers):
    reading = read(edited(TWO, start, lambda row, number: shifted(row, jump_s * (number in numbers))))
    assert (reading.images, reading.seconds) == (only(clean.images, "cam1", "cam2"), clean.seconds)
    assert (
        f"'s depth is stamped {jump_s:+.1f} s from the recording's clock, in {len(numbers)} images"
        in reading.notes
    )


def test_a_sensor_on_its_own_clock_throughout_joins_the_others(read, clean):
    rows = edited(CLEAN, "/cam1", lambda row, _: shifted(row, -1e9))
    reading = read([row._replace(log_ns=row.log_ns + 10**15) for row in rows])
    assert (reading.images, reading.seconds) == (clean.images, clean.seconds)


def test_a_clock_that_is_a_little_off_is_named_with_a_remedy_that_works(read, clean):
    rows = edited(CLEAN, "/cam2", lambda row, _: shifted(row, -0.6))
    assert "cam2's depth is logged +0.60 s from the others'" in read(rows).notes
    assert read(rows, settings={"sync": {"max_wait_s": 0.5}}).images == clean.images


def test_a_jump_that_the_log_repeats_is_left_out(read, clean):
    def jumped(row, number):
        return row if number < 6 else shifted(row, JUMP_S)._replace(log_ns=row.log_ns + JUMP_S * 10**9)

    reading = read(edited(TWO, "/cam2", jumped))
    assert only(reading.images, "cam1") == only(clean.images, "cam1")
    assert "cam2's depth has 18 images whose stamps jumped far back" in reading.notes


def test_a_converted_bag_keeps_its_stamps_whenever_it_was_logged(read, clean):
    by_sensor = sorted(TWO, key=lambda row: (row.topic[:5], row.log_ns))
    reading = read([row._replace(log_ns=stamp(9000 + index / 20)) for index, row in enumerate(by_sensor)])
    assert (reading.images, reading.seconds) == (only(clean.images, "cam1", "cam2"), clean.seconds)


def test_a_bag_that_was_played_twice_goes_on_in_time(read, clean):
    reading = read(TWO + [row._replace(log_ns=row.log_ns + 3 * 10**9) for row in TWO])
    assert reading.images == 2 * only(clean.images, "cam1", "cam2")
    assert reading.seconds == pytest.approx(clean.seconds + [3 + seconds for seconds in clean.seconds])


@pytest.mark.parametrize("rate_hz", [10, 15, 20, 30])
@pytest.mark.parametrize(("is_logged_late", "is_cropped"), [(False, False), (True, False), (True, True)])
def test_colour_that_is_stamped_late_finds_its_depth(
    read, command, tmp_path, rate_hz, is_logged_late, is_cropped
):
    def late(row, number):
        if is_cropped and number == FRAMES - 1 and rate_hz != 20:
            return None
        return shifted(row, 0.05)._replace(log_ns=row.log_ns + 50_000_000 * is_logged_late)

    reading = read(edited(tape(1, rate_hz=rate_hz), "/cam1/color", late))
    for number, frame_set in enumerate(reading.sets[:-1]):
        assert (
            frame_set.frames["cam1"].colour()[..., ::-1] == shot(SENSORS[0].view, number / rate_hz)[1]
        ).all()
    assert "cam1 stamps colour +50 ms from depth." in reading.notes
    assert "+50 ms from depth" in command("inspect", tmp_path / "bag.mcap").out


def logged_late(row, number):
    return row._replace(log_ns=row.log_ns + 100_000_000 * (number % 5 == 2))


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda row, number: restamped(row, 0) if number % 5 == 0 else row, "5 missing"),
        (lambda row, number: restamped(row, 0), "24 missing"),
        (lambda row, number: restamped(row, stamp((number - number % 2) / RATE_HZ)), "12 repeated"),
        (lambda row, number: restamped(row, stamp(0)), "23 repeated"),
        (logged_late, "5 out of order"),
    ],
)
@pytest.mark.parametrize("start", ["/cam", "/cam1/depth"])
def test_bad_stamps_give_the_same_frame_sets_and_are_counted(read, clean, change, note, start):
    reading = read(edited(TWO, start, change))
    assert reading.images == only(clean.images, "cam1", "cam2")
    assert reading.seconds == pytest.approx(clean.seconds, abs=1.01 * LOG_DELAY_NS / 1e9)
    assert f"/cam1/depth/image_raw has bad stamps: {note}." in reading.notes


def test_a_message_that_comes_twice_is_used_once(read, clean):
    reading = read(TWO + [row._replace(log_ns=row.log_ns + 1000) for row in TWO])
    assert reading.images == only(clean.images, "cam1", "cam2")
    assert "24 repeated" in reading.notes


@pytest.mark.parametrize(
    "wrong",
    [
        {"fx": np.nan},
        {"fx": 0, "fy": 0, "cx": 0, "cy": 0},
        {"fx": 1e6},
        {"cx": -900},
        {"fy": 20},
        {"distortion": (3e8, 1, 0, 0)},
    ],
)
def test_a_sensor_with_wrong_intrinsics_is_left_out_by_name(read, clean, wrong):
    def spoil(row, _):
        is_info = row.topic.endswith("camera_info")
        return row._replace(message=info(row.message.header, replace(LENS, **wrong))) if is_info else row

    reading = read(edited(TWO, "/cam2", spoil))
    assert reading.images == only(clean.images, "cam1")
    assert "cam2 is left out. /cam2/depth/image_raw: its camera_info holds no calibration" in reading.notes


def test_intrinsics_that_are_zero_only_at_first_are_used(read, clean):
    def zero(row, number):
        return row if number > 2 else row._replace(message=info(row.message.header, replace(LENS, fx=0)))

    reading = read(edited(TWO, "/cam2/depth/camera_info", zero))
    assert (reading.images, reading.notes) == (only(clean.images, "cam1", "cam2"), "")


def through_jpeg(layout, row, _):
    data = packed(np.zeros((120, 160), np.uint8), ".jpg")
    return row._replace(topic=row.topic + "/compressed", message=compressed(row.message.header, layout, data))


@pytest.mark.parametrize("layout", ["16UC1; jpeg compressed mono8", "mono8; jpeg compressed ", "jpeg", "jpg"])
def test_depth_through_jpeg_is_refused(tmp_path, command, layout):
    bag = write(
        tmp_path / "bag", edited(tape(1, frames=2), "/cam1/depth/image", partial(through_jpeg, layout))
    )
    outcome = command("annotate", bag, "-o", tmp_path / "out")
    assert (outcome.code, "record compressedDepth" in outcome.err + outcome.out) == (1, True)


def test_a_jpeg_copy_beside_compressed_depth_is_passed_over(read, clean):
    copies = [
        through_jpeg("16UC1; jpeg compressed ", row, 0) for row in TWO if row.topic == "/cam1/depth/image_raw"
    ]
    assert read(tape(1, "png") + copies).images == only(clean.images, "cam1")


def links():
    mount = np.eye(4) + np.outer([1, 2, 3, 0], [0, 0, 0, 1])
    inner = [{("mount", one.name): np.linalg.inv(mount) @ one.view.pose} for one in SENSORS[:2]]
    return [*inner, {("world", "mount"): mount}]


@pytest.mark.parametrize(
    "poses",
    [
        [tf(link, seconds) for link, seconds in zip(links(), (0, 0.5, 1.4), strict=True)],
        [tf(links()[0]), *(tf(link, seconds, "/tf") for link in links()[1:] for seconds in (0, 0.5, 1))],
    ],
)
def test_poses_are_gathered_from_all_of_tf_static_and_from_what_is_steady_on_tf(read, poses):
    reading = read(TWO[1:] + poses)
    assert np.array([one.view.pose for one in reading.sensors]) == pytest.approx(
        np.array([one.view.pose for one in SENSORS[:2]])
    )


def test_a_sensor_that_moves_on_tf_is_left_out(read):
    moving = [tf({("world", "cam2"): one.view.pose}, index / 4, "/tf") for index, one in enumerate(SENSORS)]
    reading = read([*TWO[1:], tf({("world", "cam1"): SENSORS[0].view.pose}), *moving])
    assert "cam2 is left out: TF has no pose of its own for it. Give one in a cell file." in reading.notes


def without_rotation(row):
    turn = row.message.transforms[0].transform.rotation
    turn.x = turn.y = turn.z = turn.w = 0.0
    return row


@pytest.mark.parametrize(
    "broken",
    [
        without_rotation(tf({("world", "cam1"): np.eye(4)})),
        tf({("mount", "cam1"): np.eye(4), ("cam1", "mount"): np.eye(4)}),
    ],
    ids=["invalid", "loop"],
)
def test_broken_tf_is_refused_and_a_pose_in_the_cell_file_mends_it(read, broken):
    rows = [*tape(2, frames=2), broken]
    with pytest.raises(BagError, match="poses in a cell file"):
        read(rows)
    reading = read(rows, sensors={"cam1": {"pose": {"position": CORNERS[0], "look_at": (0, 0, 0.8)}}})
    assert np.allclose([one.view.pose for one in reading.sensors], [one.view.pose for one in SENSORS[:2]])


def test_a_drivers_link_from_colour_to_depth_is_found_on_tf_too(read):
    offset = np.eye(4)
    offset[0, 3] = 0.05
    rows = stream("/cam1/depth/image_raw", "ir", SENSORS[0].depth, as_depth(), frames=2)
    rows += stream("/cam1/color/image_raw", "rgb", SENSORS[0].view, as_rgb, frames=2)
    rows.append(tf({("rgb", "ir"): offset}, topic="/tf"))
    reading = read(rows, sensors={"cam1": {"pose": {"position": CORNERS[0], "look_at": (0, 0, 0.8)}}})
    assert reading.sensors[0].depth.pose == pytest.approx(SENSORS[0].view.pose @ offset)


def test_coverage_shows_images_that_stop_while_camera_info_goes_on(tmp_path, command):
    rows = edited(
        tape(3),
        ("/cam1/depth/im", "/cam1/color/im", "/cam2/depth/im", "/cam2/color/im"),
        lambda row, number: row if number < 12 else None,
    )
    rows = edited(rows, ("/cam3/depth/im", "/cam3/color/im"), lambda *_: None)
    report = json.loads(command("inspect", write(tmp_path / "bag", rows), "--json").out)
    assert [one["depth"]["coverage"] for one in report["sensors"]] == pytest.approx([11 / 23] * 2)
    assert (
        "cam3 is left out. It has /cam3/depth/camera_info, but no depth images; check its driver."
        in report["notes"]
    )


def with_depth(change):
    def edit(row, number):
        depth_mm = row.message.data.view(np.uint16).reshape(120, 160).copy()
        return row._replace(message=image(row.message.header, change(depth_mm, row, number), "16UC1"))

    return edit


@pytest.mark.parametrize("dark_rows", [0.3, 0.7, 1])
def test_a_track_holds_while_dark_clothes_give_no_depth(read, dark_rows):
    def darken(depth_mm, row, number):
        camera = SENSORS[int(row.topic[4]) - 1].view
        rows, columns = np.nonzero(shot(camera, number / RATE_HZ)[1][..., 0] == 200)
        dark = (rows <= np.quantile(rows, dark_rows)) & (9 <= number < 16)
        depth_mm[rows[dark], columns[dark]] = 0
        return depth_mm

    tracks = read(edited(TWO, ("/cam1/depth/im", "/cam2/depth/im"), with_depth(darken))).tracks()
    assert {key for found in tracks for key in found} == {1}
    assert all(tracks[16:] if dark_rows == 1 else tracks)


@pytest.mark.parametrize("cover_mm", [0, 60])
def test_a_covered_sensor_is_named_and_makes_no_track(read, cover_mm):
    cover = with_depth(
        lambda depth_mm, _, number: depth_mm if number < 12 else np.full_like(depth_mm, cover_mm)
    )
    reading = read(edited(tape(3), "/cam3/depth/im", cover))
    assert reading.follows_the_body()
    assert "cam3 sees nothing in 12 depth images" in reading.notes


def test_a_dazzled_sensor_is_named_and_makes_no_track(read):
    def dazzle(depth_mm, _, number):
        noise = np.random.default_rng(number).integers(500, 7000, depth_mm.shape, np.uint16)
        return noise if 18 <= number < 21 else depth_mm

    reading = read(edited(tape(3), "/cam3/depth/im", with_depth(dazzle)))
    assert reading.follows_the_body()
    assert "cam3 sees nothing in 3 depth images" in reading.notes


def test_of_more_things_than_the_limit_the_largest_are_tracked():
    posts = [column(x, y, radius=0.05, top=0.6) for x in range(10) for y in range(10)]
    tracker = Tracker(RIG, TrackingSettings())
    tracks = tracker.step(foreground(0, *posts, column(12, 12))).tracks
    assert (len(tracks), tracker.is_full) == (MAX_TRACKS, True)
    assert tracks[0].center[:2] == pytest.approx([12, 12], abs=0.05)


def test_an_image_or_a_rig_over_the_limits_is_refused(tmp_path, command):
    def widen(row, _):
        return row._replace(message=replace(row.message, width=9000))

    rows = tape(1, colour=False, frames=1)
    wide = write(tmp_path / "wide", edited(rows, "/cam1/depth/im", widen))
    assert "9000x120 is over the limit of 8192 pixels a side" in command("inspect", wide).out
    many = [
        row._replace(topic=row.topic.replace("cam1", f"c{n}")) for n in range(MAX_SENSORS + 1) for row in rows
    ]
    assert "33 sensors, and the limit is 32" in command("inspect", write(tmp_path / "many", many)).err


def test_annotate_reports_the_faults_and_footage_gives_what_the_run_saw(tmp_path, command, monkeypatch):
    rows = edited(
        frozen(tape(3, "rvl"), "/cam3", 5, keeps_stamp=False),
        "/cam1/color",
        lambda row, _: shifted(row, 0.05),
    )
    rows = edited(
        rows, "/cam2", lambda row, n: restamped(row, 0) if n == 3 else shifted(row, JUMP_S * (n > 8))
    )
    bag = write(tmp_path / "bag", rows)
    outcome = command("annotate", bag, "-o", tmp_path / "out")
    for note in ("is frozen", "colour +50 ms", "1 missing", "-4260.0 s", "covers 22%"):
        assert note in outcome.err
    seen, read, count = Reading(bag).sets, Bag.read, []
    monkeypatch.setattr(Bag, "read", lambda *args: (count.append(1) or logged for logged in read(*args)))
    with Annotation(tmp_path / "out" / "bag") as annotation, Footage(annotation) as footage:
        assert list(annotation.stamps_ns()) == [one.stamp_ns for one in seen]
        for frame_set in seen[::-7]:
            frames = footage.at(frame_set.stamp_ns).frames
            assert frames.keys() == frame_set.frames.keys()
            for name, frame in frame_set.frames.items():
                assert (frames[name].depth_mm == frame.depth_mm).all()
                assert (frames[name].colour() == frame.colour()).all()
    assert len(count) < 3 * FRAMES
