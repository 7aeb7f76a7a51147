import os
import signal

import pytest

from action_annot.annotation.store import Annotation


def results(folder, layer):
    with Annotation(folder) as annotation:
        return [snapshot.to_json() for snapshot in annotation.snapshots(layer)]


@pytest.fixture
def pair(simulated):
    return simulated("pair", duration_s=4, sensors=3, unregistered=True)


def test_a_replay_records_every_frame_set_as_the_offline_run_does(bench, pair, annotated):
    bench.listen("actions")
    assert bench.ended(bench.graph("--bag", pair, "-o", "out", "--background", annotated(pair))) == 0, (
        bench.log
    )
    recorded = results(bench.folder / "out" / "pair", "raw")
    assert len(recorded) == 60
    assert [one["posture"] for one in recorded[-1]["objects"]] == ["walking", "walking"]
    assert recorded == results(annotated(pair), "raw")
    last = bench.heard["actions"][-1]
    assert (last.header.frame_id, last.origin.sensors) == ("world", ["cam1", "cam2", "cam3"])
    assert [person.posture for person in last.people] == ["walking", "walking"]


def test_a_replay_finds_the_floor_and_the_background_by_itself(bench, simulated, annotated):
    bag = simulated("walker", duration_s=3, sensors=1, tf=False)
    assert bench.ended(bench.graph("--bag", bag)) == 0, bench.log
    assert results(bench.folder / "annotations" / "walker", "raw") == results(annotated(bag), "raw")


@pytest.mark.parametrize(
    ("how", "message"),
    [
        (signal.SIGKILL, "skeleton_inference was killed"),
        (signal.SIGSTOP, "skeleton_inference stopped answering"),
    ],
)
def test_losing_a_node_ends_a_replay_with_a_message_and_no_annotation(bench, pair, how, message):
    bench.listen("actions")
    graph = bench.graph("--bag", pair, "-o", "out")
    bench.next("actions")
    os.kill(bench.pid_of(graph, "skeleton_inference"), how)
    assert bench.ended(graph) == 1
    assert f"Error: {message}" in bench.log
    assert "Traceback" not in bench.log
    assert not list(bench.folder.glob("out/*"))


def test_a_mistake_is_refused_before_any_node_starts(command, pair, annotated, tmp_path):
    assert "does not exist" in command("graph", "--bag", tmp_path / "absent").err
    assert "holds an annotation already" in command("graph", "--bag", pair, "-o", annotated(pair).parent).err
    assert "not a ROS namespace" in command("graph", "--namespace", "cell 1").err
