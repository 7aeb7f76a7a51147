import json
from math import inf

from drivers import JOINT_STATES
from std_srvs.srv import Trigger

from action_annot.annotation.options import Options
from action_annot.annotation.run import annotate
from action_annot.annotation.store import Annotation
from action_annot.model.cell_file import load_cell
from action_annot.msg import Distance, Status


def robots(bag, **entry):
    return {"arm": {"urdf": str(bag / "robot.urdf"), **entry}}


def test_live_separation_follows_the_joint_states_and_the_sensors(bench, arm_alone):
    bench.listen("separation")
    zones = {"door": {"point": [2.8, 0]}}
    drivers = bench.drive(arm_alone, robots=robots(arm_alone, joint_states=JOINT_STATES), zones=zones)
    bench.graph("--cell", "cell.yaml")
    first = bench.next("separation")
    assert (first.level, first.zones[0].name, first.robots[0].distance_m) == (Status.BLIND, "door", 0)
    seen = bench.next(
        "separation", lambda one: one.robots[0].source == Distance.SEEN and one.robots[0].track_id
    )
    assert seen.header.frame_id == "world"
    assert seen.robots[0].link
    assert 0.5 < seen.robots[0].distance_m < 3
    assert 3.6 * seen.age_s < seen.robots[0].uncertainty_m < inf

    drivers.stopped = {JOINT_STATES}
    bench.next("status", lambda status: "The pose of arm is not known" in " ".join(status.reasons))
    stale = bench.next("separation", lambda one: one.level == Status.DEGRADED)
    assert (stale.robots[0].source, stale.robots[0].distance_m) == (Distance.UNKNOWN, 0)

    drivers.stopped = {"cam1", "cam2"}
    assert bench.next("separation", lambda one: one.level == Status.BLIND).zones[0].distance_m == 0
    assert bench.call("release_hidden", Trigger).success
    assert "Traceback" not in bench.log


def test_a_replay_removes_the_robot_as_the_offline_run_does(bench, arm_alone, network):
    (cell := bench.folder / "cell.yaml").write_text(json.dumps({"robots": robots(arm_alone)}))
    annotate(arm_alone, bench.folder / "offline", Options(load_cell(cell)), network)
    assert bench.ended(bench.graph("--bag", arm_alone, "-o", "out", "--cell", cell)) == 0, bench.log
    with (
        Annotation(bench.folder / "offline") as offline,
        Annotation(bench.folder / "out/robots_alone") as replay,
    ):
        ours, theirs = ([one.to_json() for one in each.snapshots("raw")] for each in (offline, replay))
    assert ours == theirs
    assert max(len(one["objects"]) for one in ours) == 1
