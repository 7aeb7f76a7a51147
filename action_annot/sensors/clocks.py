"""Mending a recording's stamps, with the recorder's own clock as the witness."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from action_annot.model.arrays import NS_PER_S, Ints
from action_annot.model.stamps import middle
from action_annot.sensors.stream_watch import Fault
from action_annot.sensors.times import Times

_CANDIDATE_CLOCKS = 50
_MIN_RUN = 3
_APART_NS = 60 * NS_PER_S


@dataclass(frozen=True, eq=False)
class _Run:
    """Rows of one stream between two jumps of its clock. `delay_ns` is their usual time until logged."""

    sensor: int
    times: Times
    rows: Ints
    delay_ns: int


def mend_stamps(sensors: Sequence[Sequence[Times]], tolerance_ns: int) -> None:
    """In place. Takes each sensor's depth, then its colour. Clocks within the tolerance count as one."""
    runs = [
        run for index, own in enumerate(sensors) for one in own for run in _runs(index, one, tolerance_ns)
    ]
    delay_ns = _common_delay_ns(runs, tolerance_ns) if runs else 0
    if runs and _is_logged_in_real_time(runs, tolerance_ns):
        for index in range(len(sensors)):
            _shift([run for run in runs if run.sensor == index], delay_ns, tolerance_ns)
    for own in sensors:
        for times in own:
            _fill(times, [times, *own], delay_ns)
    _drop_strays(sensors, tolerance_ns)
    for times in (times for own in sensors for times in own):
        rows = times.used
        times.faults[rows[1:][np.diff(times.stamps_ns[rows]) == 0]] = Fault.DUPLICATE


def _runs(sensor: int, times: Times, tolerance_ns: int) -> Iterator[_Run]:
    rows = np.flatnonzero(times.faults == Fault.NONE)
    steps, waits = np.diff(times.stamps_ns[rows]), np.diff(times.logs_ns[rows])
    jumps = (steps < -tolerance_ns) | (steps - waits > tolerance_ns)
    for own in np.split(rows, np.flatnonzero(jumps) + 1):
        if len(own):
            yield _Run(sensor, times, own, middle(times.logs_ns[own] - times.stamps_ns[own]))


def _is_logged_in_real_time(runs: list[_Run], tolerance_ns: int) -> bool:
    """Not so for a converted bag, or a simulation that ran at another speed."""
    run = max(runs, key=lambda run: len(run.rows))
    delays = np.sort(run.times.logs_ns[run.rows] - run.times.stamps_ns[run.rows])
    return bool(delays[-1 - len(delays) // 10] - delays[len(delays) // 10] < tolerance_ns)


def _common_delay_ns(runs: list[_Run], tolerance_ns: int) -> int:
    """That of the clock to keep: the recorder's, else that of the most sensors, else the first."""
    longest = sorted(runs, key=lambda run: -len(run.rows))[:_CANDIDATE_CLOCKS]
    longest = [run for run in longest if len(run.rows) >= min(_MIN_RUN, len(longest[0].rows))]

    def merit(run: _Run) -> tuple[bool, int, int]:
        sensors = {other.sensor for other in longest if abs(other.delay_ns - run.delay_ns) <= tolerance_ns}
        return abs(run.delay_ns) <= tolerance_ns, len(sensors), -int(run.times.logs_ns[run.rows[0]])

    return max(longest, key=merit).delay_ns


def _shift(runs: list[_Run], common_ns: int, tolerance_ns: int) -> None:
    """One sensor's runs. A stream keeps its own delay, and colour keeps its skew from depth."""
    runs = sorted(runs, key=lambda run: len(run.rows))
    usual = {run.times: run.delay_ns for run in runs if abs(run.delay_ns - common_ns) <= tolerance_ns}
    known: list[int] = []
    for run in reversed(runs):
        if abs(run.delay_ns - common_ns) > tolerance_ns:
            shift_ns = run.delay_ns - usual.get(run.times, common_ns)
            if run.times not in usual:
                shift_ns = next((one for one in known if abs(one - shift_ns) <= tolerance_ns), shift_ns)
                known = [*known, shift_ns][:_CANDIDATE_CLOCKS]
            run.times.shifts_ns[run.rows] = shift_ns
            run.times.stamps_ns[run.rows] += shift_ns


def _fill(times: Times, witnesses: Sequence[Times], common_ns: int) -> None:
    """An image without a stamp of its own is taken to be logged as late as its neighbours."""
    lacking = times.faults != Fault.NONE
    delays_ns: Ints | int = common_ns
    for other in witnesses:
        if len(rows := np.flatnonzero(other.faults == Fault.NONE)):
            logs, known = other.logs_ns[rows], other.logs_ns[rows] - other.stamps_ns[rows]
            between = np.interp(times.logs_ns[lacking] - logs[0], logs - logs[0], known - known[0])
            delays_ns = known[0] + between.astype(np.int64)
            break
    times.stamps_ns[lacking] = times.logs_ns[lacking] - delays_ns
    np.maximum(times.stamps_ns, 0, out=times.stamps_ns)


def _drop_strays(sensors: Sequence[Sequence[Times]], tolerance_ns: int) -> None:
    """Where the log repeats a wrong stamp, or is no clock, such images lie long before the rest."""
    depths = [own[0] for own in sensors]
    stamps = np.sort(np.concatenate([times.used_ns for times in depths]))
    for first in np.flatnonzero(np.diff(stamps) > _APART_NS) + 1:
        early = [(times, times.used[times.used_ns < stamps[first]]) for times in depths]
        early = [(times, rows) for times, rows in early if len(rows)]
        is_guessed = all((times.faults[rows] != Fault.NONE).all() for times, rows in early)
        # One sensor alone, which is then missing from the end.
        is_lone = len(early) == 1 and stamps[first] <= early[0][0].used_ns[-1] < stamps[-1] - tolerance_ns
        for times, rows in early if is_guessed or is_lone else []:
            times.faults[rows] = Fault.STRAY
