"""The loop of docs/new_label.md, with a third person before the live graph."""

import runpy

from manual import ROOT, commands

from action_annot.annotation.store import Annotation
from action_annot.model.skeleton import Joint


def test_a_label_added_to_annotations_is_published_by_the_live_graph(bench, command, simulated, monkeypatch):
    monkeypatch.chdir(bench.folder)
    *steps, graph = commands("new_label.md")
    for program, *arguments in steps:
        if program == "python":
            runpy.run_path(arguments[0].replace("$EXAMPLES", str(ROOT / "examples")))
        else:
            assert (outcome := command(*arguments)).code == 0, outcome.err
    assert "Relabelled" in command("annotate", "annotations/first", "--model", "halt.onnx").err
    with Annotation(bench.folder / "annotations" / "first") as annotation:
        assert "halt" in {one.label for one in annotation.automatic.intervals("action")}

    def says(action, arms_are_up):
        bodies = {one.origin.sequence: one.skeletons for one in bench.heard["skeletons"]}
        return any(
            person.action == action
            and (body.joints[Joint.LEFT_WRIST].z > body.joints[Joint.HEAD].z) == arms_are_up
            for message in bench.heard["actions"]
            for person in message.people
            for body in bodies.get(message.origin.sequence, ())
            if body.joints and body.id == person.id and person.confidence > 0.5
        )

    bench.listen("actions")
    bench.listen("skeletons")
    bench.graph(*graph[2:])
    bench.drive(simulated("walker", motion=bench.folder / "halt.npz", sensors=1, rate_hz=6, seed=102), 6)
    assert bench.until(lambda: says("halt", arms_are_up=True) and says("unknown", arms_are_up=False))
