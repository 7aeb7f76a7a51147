"""Whether simulated activities are found, in order, and only when no step is missing.

Usage: python benchmarks/activities.py [--pixels]

The activities are those of config/fetch_ladder.yaml, with its zones moved to each seed's floor plan. They are
looked for in the simulator's truth, and with --pixels also in what `annotate` makes of the bags.
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import HERE, annotate, heading, row, simulated

from action_annot.actions.activities import ActivityTracker
from action_annot.annotation.store import Annotation
from action_annot.model.activities import Activity
from action_annot.model.arrays import NS_PER_S
from action_annot.model.cell_file import load_cell
from action_annot.model.labels import ACTIONS, Label
from action_annot.model.snapshot import PERSON, Entity, Snapshot
from action_annot.model.zone import Circle, Zone
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.run import simulated_actors

EXAMPLE = HERE.parent / "config" / "fetch_ladder.yaml"
TRUE_SEEDS, PIXEL_BAGS = range(101, 111), ((4, 101), (4, 102))


def true_snapshots(scene: str, seed: int, rate_hz: float = 5) -> list[Snapshot]:
    """With the true handling as labels."""
    actors, duration_s = simulated_actors(SimulationOptions(scene, seed))
    snapshots = []
    for time_s in np.arange(0, duration_s, 1 / rate_hz):
        figures, entities = [actor(time_s) for actor in actors], []
        for id_, (actor, figure) in enumerate(zip(actors, figures, strict=True), 1):
            labels = tuple(
                Label("handling", name, other_id=other)
                for other, thing in enumerate(figures, 1)
                for user, name in thing.users
                if user is actor
            )
            (low, high), posture = figure.mesh.bounds, figure.pose and figure.pose.posture
            entities.append(
                Entity(id_, figure.label, (low + high) / 2, high - low, posture=posture, labels=labels)
            )
        snapshots.append(Snapshot(round(time_s * NS_PER_S), tuple(entities)))
    return snapshots


def annotated_snapshots(folder: Path) -> list[Snapshot]:
    with Annotation(folder) as annotation:
        snapshots, intervals = list(annotation.snapshots()), annotation.intervals()

    def labelled(entity: Entity, stamp_ns: int) -> Entity:
        own = [i for i in intervals if i.track_id == entity.id and i.start_ns <= stamp_ns <= i.end_ns]
        labels = (Label(i.kind, i.label, other_id=i.object_id) for i in own if i.kind == "handling")
        return replace(entity, labels=tuple(labels))

    return [Snapshot(s.stamp_ns, tuple(labelled(e, s.stamp_ns) for e in s.entities)) for s in snapshots]


def trials(truth: Sequence[Snapshot], seen: Sequence[Snapshot]) -> Iterator[tuple[str, list[str]]]:
    """Each way of playing the scene, with the activities that are found in it."""
    activities = load_cell(EXAMPLE).activities
    start, picked, placed = (
        truth[0].entities[0].center,
        truth[0].entities[1].center,
        truth[-1].entities[1].center,
    )

    def found(
        snapshots: Sequence[Snapshot],
        door: Sequence[float] = start,
        robot: Sequence[float] = placed,
        **others: Activity,
    ) -> list[str]:
        zones = {
            n: Zone(circle=Circle(center=tuple(p[:2]), radius=0.7))
            for n, p in (("door", door), ("robot", robot))
        }
        return [one.name for one in ActivityTracker(others or activities, zones, ACTIONS).find_all(snapshots)]

    def changed(**changes: object) -> list[Snapshot]:
        is_changed = (lambda e: e.label != PERSON) if "label" in changes else (lambda e: e.label == PERSON)
        return [
            Snapshot(s.stamp_ns, tuple(replace(e, **changes) if is_changed(e) else e for e in s.entities))
            for s in seen
        ]

    carrying = [
        i for i, s in enumerate(seen) for e in s.entities for label in e.labels if label.name == "carry"
    ]
    enter, carry, set_down = activities["fetch ladder"].steps
    yield "All steps, the ladder unnamed", found(seen)
    yield "All steps, the ladder named", found(changed(label="ladder"))
    yield "No climbing", found(changed(posture="standing"))
    yield "Not in by the door", found(seen, door=(2.5, 2.5))
    yield "Nothing carried", found(changed(labels=()))
    yield "Another item carried", found(changed(label="suitcase"))
    yield "Never set down", found(seen[: max(carrying, default=0)])
    yield "Set down away from the robot", found(seen, robot=picked)
    yield "Steps in another order", found(seen, **{"fetch ladder": Activity(steps=(carry, enter, set_down))})


def main() -> None:
    runs = {
        "Truth": [dict(trials(truth, truth)) for truth in (true_snapshots("ladder", s) for s in TRUE_SEEDS)]
    }
    if "--pixels" in sys.argv:
        runs["Pixels"] = []
        for sensors, seed in PIXEL_BAGS:
            options = "--sensors", sensors, "--layout", "varied", "--seed", seed
            bag, empty = (simulated("--scene", scene, *options) for scene in ("ladder", "empty"))
            with tempfile.TemporaryDirectory() as folder:
                seen = annotated_snapshots(annotate(bag, Path(folder), "--background", empty)[1])
            runs["Pixels"].append(dict(trials(true_snapshots("ladder", seed), seen)))
    columns = [(source, name) for source in runs for name in ("fetch ladder", "service robot")]
    heading("Simulated", *(f"{source}: {name}" for source, name in columns))
    for way in runs["Truth"][0]:
        row([way, *(f"{sum(run[way].count(n) for run in runs[s])} of {len(runs[s])}" for s, n in columns)])


if __name__ == "__main__":
    main()
