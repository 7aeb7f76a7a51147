import fcntl
import json
import re

import pytest

from action_annot.cli import doctor
from action_annot.diagnosis import installation, shared_memory
from action_annot.diagnosis.cell_checks import check_cell
from action_annot.diagnosis.traffic import SensorTraffic, Traffic, check_traffic
from action_annot.model.cell_file import load_cell
from action_annot.model.settings import SyncSettings


@pytest.fixture(autouse=True)
def shm(monkeypatch, tmp_path):
    monkeypatch.setattr(shared_memory, "FOLDER", folder := tmp_path / "shm")
    monkeypatch.setattr(installation, "_LIBRARIES", {"numpy": None})
    folder.mkdir()
    return folder


def troubles(findings):
    return " ".join(f"{one.grade}: {one.text}" for one in findings if one.grade != "ok")


def test_a_sound_installation_passes_without_ros(command, monkeypatch):
    for module in (installation, doctor):
        monkeypatch.setattr(module, "find_spec", lambda name: None)
    outcome = command("doctor", "--json")
    grades = {one["area"]: one["grade"] for one in map(json.loads, outcome.out.splitlines())}
    assert (outcome.code, grades["libraries"], grades["weights"], grades["ROS 2"]) == (
        0,
        "ok",
        "ok",
        "warning",
    )


def test_missing_weights_and_a_wrong_cell_file_are_both_reported(command, monkeypatch, tmp_path):
    monkeypatch.setenv("ACTION_ANNOT_WEIGHTS", str(tmp_path))
    (tmp_path / "cell.yaml").write_text("\nzone: {}")
    outcome = command("doctor", "--cell", tmp_path / "cell.yaml")
    assert outcome.code == 1
    assert "Run `action-annot models`" in outcome.out
    assert "line 2: zone: unknown key; did you mean `zones`?" in outcome.out


def test_a_library_that_does_not_load_is_named(command, monkeypatch):
    monkeypatch.setattr(installation, "_LIBRARIES", {"no_such_library": None})
    outcome = command("doctor", "--no-graph")
    assert outcome.code == 1
    assert "no_such_library does not load" in outcome.out


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sensors: {a: {pose: {position: [2, 2, 2], look_at: [0, 0, 1]}}}", "^$"),
        (
            "sensors: {a: {pose: {position: [2, 2, 2], quaternion: [0, 0, 0, 1]}}}",
            "warning: .* looks upwards",
        ),
        ("sensors: {a: {pose: {position: [2, 2, -1], look_at: [0, 0, 1]}}}", "under the floor"),
        (
            "sensors:\n  a: &a {pose: {position: [2, 2, 2], look_at: [0, 0, 1]}}\n  b: *a",
            "the same as that of a",
        ),
        (
            "workspace: {min: [0, 0, 0], max: [2, 2, 2]}\nzones: {a: {point: [50, 80]}}",
            "line 2: .* outside the",
        ),
        ("meshes: {a: {file: a.stl}}", "a.stl does not exist"),
        ("robots: {a: {urdf: a.urdf}}", r"fault: .*a\.urdf"),
    ],
)
def test_a_valid_cell_file_can_still_be_wrong(tmp_path, text, expected):
    (tmp_path / "cell.yaml").write_text(text)
    assert re.search(expected, troubles(check_cell(load_cell(tmp_path / "cell.yaml"))))


def test_only_what_dead_processes_left_in_shared_memory_is_reported_and_cleaned(shm):
    alive = ["fastrtps_0123456789abcdef", "fastrtps_0123456789abcdef_el", "other_el"]
    for name in (*alive, "fastrtps_port7411", "fastrtps_port7411_el", "sem.fastrtps_port7411_mutex"):
        (shm / name).touch()
    with (shm / alive[1]).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "Killed processes left 1 " in troubles(shared_memory.check_shared_memory(clean=False))
        assert len(list(shm.iterdir())) == 6
        assert "Killed" not in troubles(shared_memory.check_shared_memory(clean=True))
    assert sorted(path.name for path in shm.iterdir()) == alive


def traffic(count=30, age_s=0.03):
    return Traffic("/topic", [(10**8 * index, 10**8 * index + round(1e9 * age_s)) for index in range(count)])


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (SensorTraffic(traffic(), traffic(age_s=0.08), traffic()), "^$"),
        (
            SensorTraffic(traffic(12), info=traffic()),
            "warning: b: .* 4.0 Hz.* FASTRTPS_DEFAULT_PROFILES_FILE",
        ),
        (SensorTraffic(traffic(0)), "fault: b: /topic has stopped"),
        (SensorTraffic(traffic(3)), "too slowly"),
        (SensorTraffic(traffic(age_s=0.13)), r"warning: b's stamps are -0\.10 s .* sync\.deadline_s"),
        (SensorTraffic(traffic(age_s=4260)), r"fault: b's stamps are -4259\.97 s .* chrony"),
        (SensorTraffic(traffic(), traffic(age_s=-0.3)), r"b stamps its colour \+0\.33 s"),
    ],
)
def test_rates_and_clocks_are_judged(second, expected):
    sensors = {"a": SensorTraffic(traffic()), "b": second}
    assert re.search(expected, troubles(check_traffic(sensors, 3, SyncSettings(), has_own_clock=False)))


@pytest.mark.parametrize("has_own_clock", [False, True])
def test_stamps_must_follow_this_host_unless_time_is_simulated(has_own_clock):
    sensors = {"a": SensorTraffic(traffic(age_s=-2))}
    found = troubles(check_traffic(sensors, 3, SyncSettings(), has_own_clock=has_own_clock))
    assert ("+2.00 s from this host's clock" in found) != has_own_clock
