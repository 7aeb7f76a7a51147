import numpy as np
import pytest
from scenery import LENS, flat, sensor, stamp, write_bag

from action_annot.model.cell import Cell
from action_annot.model.errors import BagError, CellFileError
from action_annot.sensors.bag import Bag
from action_annot.sensors.bag_writer import BagWriter
from action_annot.sensors.inspection import inspect_recording
from action_annot.sensors.recording import Recording

TEN_HZ = np.arange(30) / 10
TWO = {"cam1": TEN_HZ, "cam2": TEN_HZ + 0.01}


@pytest.fixture
def record(tmp_path):
    bags = []

    def make(stamps_s, cell=None, **options):
        bags.append(Bag(write_bag(tmp_path / "bag", stamps_s, **options)))
        return Recording(bags[-1], Cell.model_validate(cell or {}))

    yield make
    for bag in bags:
        bag.__exit__()


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("raw", [False, True])
def test_sensors_poses_and_frames_are_found_in_either_storage(record, storage, raw):
    recording = record(TWO, storage=storage, raw=raw)
    second = recording.placement.sensors[1]
    assert (second.name, second.depth.intrinsics.fx) == ("cam2", LENS.fx)
    assert second.view.pose == pytest.approx(sensor(position=(-4, 1, 2)).view.pose)
    frame_sets = list(map(recording.decode, recording.groups(recording.span())))
    assert [frame_set.stamp_ns for frame_set in frame_sets] == list(map(stamp, TEN_HZ))
    frame = frame_sets[7].frames["cam2"]
    assert (frame.depth_mm[5, 5], frame.colour()[5, 5].tolist()) == (3000, [128] * 3)


def test_start_and_end_crop(record):
    recording = record(TWO)
    groups = recording.groups(recording.span(1, 1.55))
    assert [group.stamp_ns for group in groups] == list(map(stamp, TEN_HZ[10:16]))
    with pytest.raises(BagError, match=r"Give seconds from 0 to 2\.91"):
        recording.span(5, 6)


def test_the_cell_file_overrides_poses_and_leaves_sensors_out(record):
    pose = {"position": [1, 2, 3], "look_at": [0, 0, 0]}
    (only,) = record(TWO, {"sensors": {"cam1": {"enabled": False}, "cam2": {"pose": pose}}}).placement.sensors
    assert (only.name, only.depth.position.tolist()) == ("cam2", pytest.approx([1, 2, 3]))


def test_a_misspelt_sensor_is_refused_with_the_choices(record):
    with pytest.raises(CellFileError, match="the sensors found are: cam1, cam2"):
        record(TWO, {"sensors": {"camera1": {}}})


def test_several_sensors_need_poses(record):
    assert "does not say where its sensors (cam1, cam2) stand" in record(TWO, tf=False).problem()


def test_a_damaged_image_is_skipped_and_reported(tmp_path):
    with BagWriter(tmp_path / "bag", [sensor(colour=False)]) as writer:
        for index in range(3):
            writer.write("cam1", stamp(index), flat(3000)[: 50 if index == 1 else None])
    with Bag(tmp_path / "bag") as bag:
        recording = Recording(bag, Cell())
        assert [len(recording.decode(g).frames) for g in recording.groups(recording.span())] == [1, 0, 1]
        assert "skipped 1 damaged images" in recording.losses()[0]


def test_inspection_reports_rates_drops_skew_and_the_usable_range(record):
    late_and_lossy = np.delete(TEN_HZ, [12, 13, 20])[5:] + 0.02
    report = inspect_recording(record({"cam1": TEN_HZ, "cam2": late_and_lossy}, colour_delay_s=0.03))
    first, second = report.sensors
    assert (first.depth.count, first.depth.drops, second.depth.count, second.depth.drops) == (30, 0, 22, 3)
    assert (second.depth.rate_hz, second.skew_s, second.color_skew_s) == pytest.approx((10, 0.02, 0.03))
    assert report.usable_s == pytest.approx((0.55, 2.9))
    assert "cam2 stamps colour +30 ms from depth." in report.notes


def test_sampling_reads_only_the_images_that_it_takes(record, monkeypatch):
    recording, stamps_ns = record(TWO), []
    groups, read = recording.samples("cam1", 6), recording.bag.read
    recording.span()

    def noting(*arguments):
        for logged in read(*arguments):
            stamps_ns.append(logged.log_ns)
            yield logged

    monkeypatch.setattr(recording.bag, "read", noting)
    assert [group.stamp_ns for group in groups] == stamps_ns
