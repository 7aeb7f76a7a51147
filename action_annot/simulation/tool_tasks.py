"""How a hand moves in each tool task, with a pace and a size that differ from one draw to the next."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from action_annot.model.arrays import Floats

Strokes = Callable[[Generator, Floats], Floats]
"""From times (n,) to the hand (n, 3): to the right, away or up along the plane, and off the plane."""


@dataclass(frozen=True)
class ToolTask:
    """A task that goes `to_mouth` gives, in place of the way off the plane, the share of the way there."""

    label: str
    tool: str
    strokes: Strokes
    on_board: bool = False
    to_mouth: bool = False


def wobble(rng: Generator, times_s: Floats, low_hz: float, high_hz: float) -> Floats:
    """Smooth noise (n, 3) in a band, with a standard deviation of about 1."""
    rates, phases = rng.uniform(low_hz, high_hz, (3, 6)), rng.uniform(0, 1, (3, 6))
    return np.sin(2 * np.pi * (times_s[:, None, None] * rates + phases)).sum(axis=2) / np.sqrt(3)


def cycles(
    rng: Generator, times_s: Floats, low_hz: float, high_hz: float, unevenness: float = 0.05
) -> Floats:
    """The cycles (n,) done by each time, where no two take quite as long."""
    rate_hz = np.exp(rng.uniform(np.log(low_hz), np.log(high_hz)))
    ends_s = np.cumsum(np.exp(rng.normal(0, unevenness, int(2 * rate_hz * times_s[-1]) + 3))) / rate_hz
    return np.interp(times_s, [0, *ends_s], np.arange(len(ends_s) + 1))


def _shaped(done: Floats, phases: list[float], values: list[float]) -> Floats:
    """Goes through the values in each cycle, resting at each."""
    at = np.interp(done % 1, phases, np.arange(len(phases)))
    return np.interp(at // 1 + (1 - np.cos(np.pi * (at % 1))) / 2, np.arange(len(values)), values)


def _each(rng: Generator, done: Floats, low: float, high: float) -> Floats:
    """A value of its own for each cycle."""
    return rng.uniform(low, high, int(done[-1]) + 1)[done.astype(int)]


def _along(rng: Generator, way: Floats, max_angle: float = np.pi) -> Floats:
    """A way (n,) as one along the plane (n, 3), turned from straight away by up to an angle."""
    angle = rng.uniform(-max_angle, max_angle)
    return np.outer(way, [np.sin(angle), np.cos(angle), 0])


def _off(way: Floats) -> Floats:
    return np.outer(way, [0, 0, 1])


def _write(rng: Generator, times_s: Floats, size: float, in_columns: bool = False) -> Floats:
    lines, letter_m = cycles(rng, times_s, 0.18, 0.33), size * rng.uniform(0.004, 0.01)
    ahead = (np.interp(lines % 1, [0, 0.86, 1], [0, 1, 0]) - 0.5) * np.sqrt(size) * rng.uniform(0.16, 0.24)
    across = (lines // 1 + _shaped(lines, [0, 0.86, 1], [0, 0, 1]) - lines[-1] / 2) * 3.5 * letter_m
    lifts = _shaped(cycles(rng, times_s, 0.6, 1.3, 0.3), [0, 0.7, 0.85, 1], [0, 0, 1, 0])
    lifts += 2 * _shaped(lines, [0, 0.84, 0.93, 1], [0, 0, 1, 0])
    progress = np.column_stack([-across, -ahead] if in_columns else [ahead, -across])
    letters = wobble(rng, times_s, 1, 3.5)[:, :2] * letter_m * (0.7, 1)
    return np.column_stack([progress + letters, lifts * rng.uniform(0.6, 1.4) * letter_m])


def _wipe(rng: Generator, times_s: Floats) -> Floats:
    turns, size_m = 2 * np.pi * cycles(rng, times_s, 0.7, 2.2, 0.15), rng.uniform(0.06, 0.15)
    angle, size, _ = wobble(rng, times_s, 0.08, 0.3).T
    strokes = (np.cos(turns) + 1j * rng.uniform(0, 0.8) * np.sin(turns)) * size_m * (1 + 0.2 * size)
    strokes *= np.exp(1j * (rng.uniform(0, np.pi) + 0.5 * angle))
    drift = wobble(rng, times_s, 0.05, 0.3) * (0.05, 0.04, 0.002)
    return np.column_stack([strokes.real, strokes.imag, 0 * turns]) + drift


def _tighten(rng: Generator, times_s: Floats) -> Floats:
    done = cycles(rng, times_s, 0.9, 2.2, 0.1)
    turn = _shaped(done, [0, rng.uniform(0.5, 0.7), 1], [-1, 1, -1]) * rng.uniform(0.6, 1.1)
    arc = (np.exp(1j * turn) - 1) * rng.uniform(0.012, 0.03) * np.exp(2j * np.pi * rng.random())
    return np.column_stack([arc.real, arc.imag, rng.uniform(0.05, 0.1) + 0.002 * turn])


def _poke(rng: Generator, times_s: Floats) -> Floats:
    done = cycles(rng, times_s, 0.6, 1.3, 0.3)
    jabs = _shaped(done, [0, 0.55, 0.7, 0.78, 1], [0, 0, 1, 1, 0]) * _each(rng, done, 0.6, 1.3)
    jabs *= rng.uniform(0.03, 0.06)
    aims = _along(rng, jabs * _each(rng, done, 0, 0.9)) + wobble(rng, times_s, 0.1, 0.6) * (0.015, 0.015, 0)
    return aims + _off(0.12 - jabs)


def _hammer(rng: Generator, times_s: Floats) -> Floats:
    done = cycles(rng, times_s, 1, 3)
    lifts = _shaped(done, [0, rng.uniform(0.6, 0.75), 1], [0, 1, 0]) * _each(rng, done, 0.8, 1.2)
    lifts *= rng.uniform(0.04, 0.2)
    return _off(0.03 + lifts) - _along(rng, lifts * rng.uniform(0.1, 0.5), 0.5)


def _pry(rng: Generator, times_s: Floats) -> Floats:
    pulls = _shaped(done := cycles(rng, times_s, 0.35, 0.9, 0.3), [0, 0.55, 0.7, 1], [0, 1, 1, 0])
    tilt = pulls * _each(rng, done, 0.4, 1) * rng.uniform(0.5, 0.9) + 0.04 * wobble(rng, times_s, 1, 3)[:, 0]
    handle_m = rng.uniform(0.14, 0.2)
    return _along(rng, -handle_m * np.sin(tilt), 0.7) + _off(handle_m * np.cos(tilt) - 0.02)


def _chop(rng: Generator, times_s: Floats) -> Floats:
    turns = 2 * np.pi * cycles(rng, times_s, 1.2, 3)
    slices = _along(rng, rng.uniform(0.012, 0.04) * np.sin(turns), 0.5)
    onwards = _shaped(cycles(rng, times_s, 0.12, 0.3), [0, 0.85, 1], [1, -1, 1]) * rng.uniform(0.02, 0.06)
    return slices + _off(rng.uniform(0.012, 0.03) * (1 + np.cos(turns))) + np.outer(onwards, [1, 0, 0])


def _eat(rng: Generator, times_s: Floats) -> Floats:
    shares = _shaped(cycles(rng, times_s, 0.28, 0.5, 0.12), [0, 0.3, 0.6, 0.7, 1], [0, 0, 1, 1, 0])
    return _off(shares) + wobble(rng, times_s, 0.5, 2) * np.outer(1 - shares, [0.012, 0.012, 0])


def _drink(rng: Generator, times_s: Floats) -> Floats:
    done = cycles(rng, times_s, 0.14, 0.24, 0.1)
    return _off(_shaped(done, [0, 0.05, 0.25, 0.7, 0.8, 1], [0, 0, 1, rng.uniform(1.05, 1.2), 1, 0]))


TASKS = {
    "write_rows_on_table": ToolTask("write", "pen", partial(_write, size=0.7)),
    "tighten": ToolTask("tighten", "screwdriver", _tighten),
    "poke": ToolTask("poke", "screwdriver", _poke),
    "hammer": ToolTask("hammer", "hammer", _hammer),
    "pry": ToolTask("pry", "hammer", _pry),
    "chop": ToolTask("chop", "knife", _chop),
    "eat": ToolTask("eat", "fork", _eat, to_mouth=True),
    "drink": ToolTask("drink", "glass", _drink, to_mouth=True),
    "write_rows_on_board": ToolTask("write", "pen", partial(_write, size=2.5), on_board=True),
    "write_columns_on_board": ToolTask(
        "write", "pen", partial(_write, size=2.5, in_columns=True), on_board=True
    ),
    "wipe": ToolTask("wipe", "eraser", _wipe, on_board=True),
}
