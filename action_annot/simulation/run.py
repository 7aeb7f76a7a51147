"""Records a scene as a bag with its ground truth."""

import json
import os
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from action_annot.model.arrays import NS_PER_S
from action_annot.model.camera import Sensor
from action_annot.model.on_progress import OnProgress
from action_annot.model.skeleton import Joint, Skeleton
from action_annot.model.snapshot import Entity, Snapshot
from action_annot.model.staging import staged
from action_annot.sensors.bag_writer import BagWriter
from action_annot.sensors.clip_file import read_clip
from action_annot.simulation.actors import Actor, Figure
from action_annot.simulation.errors import SimulationError
from action_annot.simulation.interactions import InteractionLog
from action_annot.simulation.mesh import merge
from action_annot.simulation.mocap import clip_scene
from action_annot.simulation.noise import SensorNoise
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.render import Renderer, Stage, View
from action_annot.simulation.robot import BASE_LINK, RobotArm
from action_annot.simulation.room import furnished_room, mounted_sensor
from action_annot.simulation.scenes import SCENES, Scene
from action_annot.simulation.urdf import write_urdf

START_NS = 1_760_000_000 * NS_PER_S
FORMAT_VERSION = 1


def simulate(output: Path, options: SimulationOptions, progress: OnProgress | None = None) -> None:
    """Writes the bag folder `output`, with its truth and its options. It appears only when whole."""
    if os.path.lexists(output):
        raise SimulationError(f"{output} exists already. Choose another output, or delete it.")
    actors, duration_s = simulated_actors(options)
    frames = max(1, round(duration_s * options.rate_hz))
    with staged(output) as bag:
        _record(bag, options, actors, frames, progress)
        settings = {"format_version": FORMAT_VERSION, **asdict(options), "duration_s": duration_s}
        (bag / "simulation.json").write_text(json.dumps(settings, indent=2, default=str) + "\n")


def simulated_actors(options: SimulationOptions) -> tuple[Sequence[Actor], float]:
    """The true actors of the recording that these options give, and its length in seconds."""
    scene = _scene(options)
    duration_s = options.duration_s or scene.duration_s
    return scene.cast(_random(options, "cast"), duration_s), duration_s


def simulated_sensors(options: SimulationOptions) -> list[Sensor]:
    """The true cameras of the recording that these options give."""
    size, registered = (options.width, options.height), not options.unregistered
    sensors = [
        mounted_sensor(
            index,
            size,
            _random(options, f"mount {index}"),
            colour=options.colour,
            registered=registered,
            varied=options.layout == "varied",
        )
        for index in range(options.sensors)
    ]
    if (near := _setting(options).near_sensor) is not None:
        sensors[0] = sensors[0].moved(near @ np.linalg.inv(sensors[0].view.pose))
    return sensors


class _Device:
    """A sensor at work: it renders, adds noise and encodes."""

    def __init__(
        self, sensor: Sensor, room: Stage, bag: BagWriter, rng: np.random.Generator, noise: float
    ) -> None:
        self._sensor, self._bag = sensor, bag
        self._view = Renderer(sensor.view, room)
        self._depth = None if sensor.depth is sensor.view else Renderer(sensor.depth, room)
        self._noise = SensorNoise(sensor.view.intrinsics.height, sensor.view.intrinsics.width, rng, noise)

    def capture(self, actors: Stage | None, stamp_ns: int) -> tuple[View, dict[str, Any]]:
        view = self._view.render(actors)
        depth = self._noise.depth(self._depth.render(actors) if self._depth else view)
        colour = self._noise.colour(view) if self._sensor.colour else None
        return view, self._bag.encode(self._sensor.name, stamp_ns, depth, colour)


def _record(
    path: Path,
    options: SimulationOptions,
    actors: Sequence[Actor],
    frames: int,
    progress: OnProgress | None,
) -> None:
    sensors = simulated_sensors(options)
    room = Stage([merge([furnished_room(_random(options, "room")), *_setting(options).furniture])])
    arm = next((actor for actor in actors if isinstance(actor, RobotArm)), None)
    mounts = {BASE_LINK: arm.base} if arm else {}
    interactions = InteractionLog(actors)
    with (
        BagWriter(
            path, sensors, storage=options.storage, raw=options.raw, tf=options.tf, mounts=mounts
        ) as bag,
        (path / "truth.jsonl").open("w") as truth,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        # The scene's name seeds the noise, or an empty recording would share its noise with the others.
        noises = _random(options, f"noise {options.scene}").spawn(len(sensors))
        devices = list(pool.map(_Device, sensors, repeat(room), repeat(bag), noises, repeat(options.noise)))
        upcoming = pool.submit(_set_stage, actors, 0.0)
        for index in range(frames):
            stamp_ns = START_NS + round(index * NS_PER_S / options.rate_hz)
            figures, stage = upcoming.result()
            upcoming = pool.submit(_set_stage, actors, (index + 1) / options.rate_hz)
            interactions.add(stamp_ns, figures)
            if arm:
                bag.write_joints(stamp_ns, *arm.state(index / options.rate_hz))
            views = {}
            captures = pool.map(_Device.capture, devices, repeat(stage), repeat(stamp_ns))
            for sensor, (view, messages) in zip(sensors, captures, strict=True):
                views[sensor.name] = view
                bag.write_encoded(stamp_ns, messages)
            truth.write(json.dumps(_truth(stamp_ns, figures, views).to_json()) + "\n")
            if progress:
                progress(index + 1, frames)
    (path / "interactions.json").write_text(json.dumps(interactions.to_json(), indent=2) + "\n")
    if arm:
        write_urdf(path / "robot.urdf", arm.base)


def _set_stage(actors: Sequence[Actor], time_s: float) -> tuple[dict[int, Figure], Stage | None]:
    """The actors that are present, by id, and their meshes."""
    figures = {id_: figure for id_, actor in enumerate(actors, 1) if (figure := actor(time_s))}
    return figures, Stage([figure.mesh for figure in figures.values()]) if figures else None


def _truth(stamp_ns: int, figures: dict[int, Figure], views: dict[str, View]) -> Snapshot:
    """Whatever at least one sensor sees."""
    entities = []
    for owner, (id_, figure) in enumerate(figures.items()):
        if boxes := {name: box for name, view in views.items() if (box := view.box(owner))}:
            low, high = figure.mesh.bounds
            skeleton = Skeleton(figure.pose.joints, np.ones(len(Joint))) if figure.pose else None
            posture = figure.pose.posture if figure.pose else None
            entities.append(Entity(id_, figure.label, (low + high) / 2, high - low, boxes, skeleton, posture))
    return Snapshot(stamp_ns, tuple(entities))


def _scene(options: SimulationOptions) -> Scene:
    if options.motion:
        return clip_scene(read_clip(options.motion), options.prop)
    return _setting(options)


def _setting(options: SimulationOptions) -> Scene:
    """The named scene. A clip plays in the room of the default one."""
    if options.scene not in SCENES:
        raise SimulationError(f"There is no scene {options.scene!r}. Choose from: {', '.join(SCENES)}.")
    return SCENES[options.scene]


def _random(options: SimulationOptions, purpose: str) -> np.random.Generator:
    """A stream for one purpose, so that no option changes what another decides."""
    return np.random.default_rng([options.seed, zlib.crc32(purpose.encode())])
