"""Simulated recordings of rigs with faults: a knocked sensor, or sensors that expose at different moments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.camera import Camera, Sensor
from action_annot.model.transforms import rigid
from action_annot.sensors.bag_writer import BagWriter
from action_annot.simulation.noise import SensorNoise
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.render import Renderer, Stage
from action_annot.simulation.room import furnished_room
from action_annot.simulation.run import START_NS, simulated_actors, simulated_sensors


@dataclass(frozen=True)
class Fault:
    """From `from_s` to `until_s`, the sensor is off by `shift_m` and by the rotation vector `turn_deg`.

    It exposes `phase_s` after the others, and its clock is `clock_s` ahead.
    """

    shift_m: Sequence[float] = (0, 0, 0)
    turn_deg: Sequence[float] = (0, 0, 0)
    from_s: float = 0
    until_s: float = np.inf
    phase_s: float = 0
    clock_s: float = 0

    def applied(self, sensor: Sensor) -> Sensor:
        turn, place = Rotation.from_rotvec(self.turn_deg, degrees=True), sensor.view.position
        return sensor.moved(rigid(place + self.shift_m - turn.apply(place), turn))


def record(path: Path, options: SimulationOptions, faults: Mapping[str, Fault]) -> None:
    """As `simulate` does for registered sensors. TF holds the poses without the faults."""
    rng, sensors = np.random.default_rng(options.seed), simulated_sensors(options)
    actors, duration_s = simulated_actors(options)
    room = Stage([furnished_room(rng)])
    noise = SensorNoise(options.height, options.width, rng, options.noise)
    knocked = {sensor.name: faults.get(sensor.name, Fault()).applied(sensor) for sensor in sensors}

    @cache
    def renderer(camera: Camera) -> Renderer:
        return Renderer(camera, room)

    with BagWriter(path, sensors, tf=options.tf) as bag:
        for tick_s in np.arange(0, duration_s, 1 / options.rate_hz):
            stages = {}
            for sensor in sensors:
                fault = faults.get(sensor.name, Fault())
                time_s, is_off = (
                    tick_s + fault.phase_s,
                    sensor.name in faults and fault.from_s <= tick_s < fault.until_s,
                )
                if time_s not in stages:
                    stages[time_s] = Stage([figure.mesh for actor in actors if (figure := actor(time_s))])
                view = renderer((knocked[sensor.name] if is_off else sensor).view).render(stages[time_s])
                colour = noise.colour(view) if options.colour else None
                bag.write(
                    sensor.name, START_NS + round(1e9 * (time_s + fault.clock_s)), noise.depth(view), colour
                )
