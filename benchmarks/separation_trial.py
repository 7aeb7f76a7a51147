"""Separation on a simulated bag beside the true distances, for the benchmark and the tests."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import open3d

from action_annot.annotation.scenes import sampler, scene_of
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.cell import Cell
from action_annot.model.occupancy import Occupancy
from action_annot.model.origin import Origin
from action_annot.model.snapshot import PERSON
from action_annot.model.zone import footprint_of
from action_annot.perception.occupancy import occupancy_of
from action_annot.perception.pose_network import PoseNetwork
from action_annot.perception.segmentation import Segmenter
from action_annot.perception.separation import Distance, SeparationMonitor, Source
from action_annot.perception.skeletons import SkeletonEstimator
from action_annot.perception.tracking import Tracker
from action_annot.sensors.origins import Origins
from action_annot.sensors.recording import open_recording
from action_annot.simulation.mesh import Mesh
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.robot import RobotArm
from action_annot.simulation.run import START_NS, simulated_actors

ZONES = {
    "east": {"rectangle": {"min": [2.2, -0.5], "max": [2.8, 0.5]}},
    "north": {"circle": {"center": [0, 2.4], "radius": 0.3}},
    "west": {"point": [-2.4, 0]},
    "south": {"polygon": [[-0.5, -2.8], [0.5, -2.8], [0, -2.1]]},
}
_DENSE_VERTICES = 5000
WHOLE_S = 2.0
"""All sensors run for so long, so that everyone has been seen once."""

Running = Callable[[float, Sequence[str]], Sequence[str]]
"""From the time in seconds and all sensors, those that deliver."""


def all_sensors(time_s: float, names: Sequence[str]) -> Sequence[str]:
    return names


def dropping_out(time_s: float, names: Sequence[str]) -> Sequence[str]:
    """In each second, each sensor is out with a chance of a half."""
    draws = np.random.default_rng(int(time_s)).random(len(names))
    return [name for name, draw in zip(names, draws, strict=True) if time_s < WHOLE_S or draw < 0.5]


def only(sensor: str) -> Running:
    return lambda time_s, names: names if time_s < WHOLE_S else [sensor]


def cell_of(bag: Path) -> Cell:
    arm = {"arm": {"urdf": bag / "robot.urdf", "joint_states": "/joint_states"}}
    return Cell.model_validate({"zones": ZONES, "robots": arm if (bag / "robot.urdf").exists() else {}})


@dataclass(frozen=True)
class Trial:
    """By frame set, then by zone and robot. `late` is what is said when the next frame set is captured."""

    said: list[list[Distance]]
    late: list[list[Distance]]
    people_m: Floats
    anything_m: Floats

    @property
    def slack_m(self) -> Floats:
        """The true distance of anything less the least that was said, where something was measured."""
        is_known = np.array([[one.source != Source.UNKNOWN for one in row] for row in self.said])
        return (self.anything_m - _least_m(self.said))[is_known]

    @property
    def violations(self) -> int:
        """How often a person was nearer than the least that was said."""
        at_once, late = _least_m(self.said) > self.people_m, _least_m(self.late)[:-1] > self.people_m[1:]
        return int(at_once.sum() + late.sum())

    def share(self, source: Source) -> float:
        return float(np.mean([one.source == source for row in self.said for one in row]))


def occupancies(
    bag: Path, background: Path | None, cell: Cell, running: Running, network: PoseNetwork
) -> Iterator[tuple[Origin, Occupancy]]:
    """What the graph sends to the monitor."""
    with open_recording(bag, cell) as recording:
        scene = scene_of(recording.placement, sampler(recording), background, cell, network)
        segmenter, tracker = (
            Segmenter(scene.rig, scene.background, cell),
            Tracker(scene.rig, cell.settings.tracking),
        )
        estimator = SkeletonEstimator(scene.rig, cell.settings.skeletons, network)
        origins = Origins(recording.placement.frame, cell.settings.sync.missed_periods)
        for whole in recording.groups(recording.span()):
            names = running((whole.stamp_ns - START_NS) / NS_PER_S, sorted(whole.messages))
            group = replace(whole, messages={name: whole.messages[name] for name in names})
            foreground = segmenter.step(recording.decode(group))
            tracks = tracker.step(foreground)
            tracker.take_poses(estimator.step(foreground, tracks))
            yield origins.of(group), occupancy_of(foreground, tracks, cell)


def trial(bag: Path, background: Path | None, running: Running, network: PoseNetwork) -> Trial:
    cell, period_s = cell_of(bag), 1 / _options(bag).rate_hz
    monitor, said, late = SeparationMonitor(cell), [], []
    for origin, occupancy in occupancies(bag, background, cell, running, network):
        monitor.step(origin, occupancy)
        for rows, age_s in ((said, 0), (late, period_s)):
            separation = monitor.after(age_s)
            rows.append([*separation.zones, *separation.robots])
    return Trial(said, late, *true_distances(bag))


@cache
def true_distances(bag: Path) -> tuple[Floats, Floats]:
    """From the meshes, seen or not: of the people, and of all but the robot."""
    options, cell, people_m, anything_m = _options(bag), cell_of(bag), [], []
    actors, duration_s = simulated_actors(options)
    arms = [actor for actor in actors if isinstance(actor, RobotArm)]
    for time_s in np.arange(round(duration_s * options.rate_hz)) / options.rate_hz:
        figures = [figure for actor in actors if actor not in arms and (figure := actor(time_s))]
        rows = np.array([_from_mesh(one.mesh, cell, [arm(time_s).mesh for arm in arms]) for one in figures])
        people_m.append(rows[[one.label == PERSON for one in figures]].min(axis=0, initial=np.inf))
        anything_m.append(rows.min(axis=0))
    return np.array(people_m), np.array(anything_m)


def _from_mesh(mesh: Mesh, cell: Cell, arms: list[Mesh]) -> list[float]:
    # A body's vertices are about a centimetre apart. A box has only its corners, so its faces are sampled.
    points = mesh.vertices
    if len(points) < _DENSE_VERTICES:
        weights = np.random.default_rng(0).dirichlet((0.5,) * 3, _DENSE_VERTICES // len(mesh.faces) + 1)
        points = np.vstack([points, (weights @ points[mesh.faces]).reshape(-1, 3)])
    cells = np.round(points[:, :2] * 100).astype(int) @ (1 << 16, 1)
    footprint = footprint_of(points[np.unique(cells, return_index=True)[1]])
    distances_m = [zone.distance(footprint) for zone in cell.zones.values()]
    for arm in arms:
        scene = open3d.t.geometry.RaycastingScene()
        scene.add_triangles(arm.vertices.astype(np.float32), arm.faces.astype(np.uint32))
        distances_m.append(scene.compute_distance(points.astype(np.float32)).numpy().min())
    return distances_m


def _options(bag: Path) -> SimulationOptions:
    record = json.loads((bag / "simulation.json").read_text())
    del record["format_version"]
    return SimulationOptions(**record)


def _least_m(rows: list[list[Distance]]) -> Floats:
    return np.array([[one.least_m for one in row] for row in rows])
