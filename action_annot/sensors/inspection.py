"""Pre-analysis: is a recording fit to annotate, and which part of it?"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from action_annot.model.arrays import NS_PER_S, Ints
from action_annot.model.stamps import nearest
from action_annot.sensors.recording import Recording
from action_annot.sensors.source import Source, Stream
from action_annot.sensors.stream_notes import Stretch, colour_skew_ns, coverage, outages, unordered
from action_annot.sensors.stream_watch import Fault
from action_annot.sensors.times import Times

_MAX_QUIET_DROP_SHARE = 0.05


@dataclass(frozen=True)
class StreamReport:
    """Times are seconds from the recording's first depth image. `coverage` is a share of the recording."""

    topic: str
    width: int
    height: int
    count: int
    rate_hz: float | None
    drops: int
    longest_gap_s: float
    bad_stamps: int
    start_s: float
    end_s: float
    coverage: float


@dataclass(frozen=True)
class SensorReport:
    """`skew_s` is against the first sensor, `color_skew_s` against the sensor's own depth: both medians."""

    name: str
    depth: StreamReport
    color: StreamReport | None
    unequal_counts: bool
    skew_s: float
    color_skew_s: float | None
    position: tuple[float, ...] | None


@dataclass(frozen=True)
class Report:
    """`usable_s` is the longest stretch in which every stream delivers."""

    bag: str
    topics: dict[str, int]
    start_ns: int | None
    duration_s: float
    usable_s: tuple[float, float] | None
    sensors: list[SensorReport]
    notes: list[str]
    problem: str | None


def inspect_recording(recording: Recording) -> Report:
    bag, problem = recording.bag, recording.problem()
    topics = {topic: bag.counts[topic] for topic in sorted(bag.types)}
    if recording.body_topic:
        notes = [f"Another body tracker's skeletons on {recording.body_topic} are used, and no images."]
        return Report(str(bag.path), topics, None, 0.0, None, [], notes, None)
    if not recording.sources:
        return Report(str(bag.path), topics, None, 0.0, None, [], recording.notes, problem)
    first_ns, duration_s = recording.extent
    sensors = [_sensor_report(recording, source) for source in recording.sources]
    notes = [*recording.notes, *recording.placement.notes, *recording.stream_notes()]
    notes += [note for sensor in sensors for note in _notes_on(sensor)]
    usable = _usable_range(recording.times.values(), first_ns, duration_s)
    if usable is None and all(sensor.depth.rate_hz for sensor in sensors) and len(sensors) > 1:
        notes.append("The streams never run at the same time. Check that the sensors share a clock.")
    return Report(str(bag.path), topics, first_ns, duration_s, usable, sensors, notes, problem)


def _sensor_report(recording: Recording, source: Source) -> SensorReport:
    own = recording.times[source.depth.topic]
    depth = _stream_report(source.depth, own, *recording.extent)
    colour, colour_skew_s = None, None
    if source.colour:
        colour = _stream_report(source.colour, recording.times[source.colour.topic], *recording.extent)
        skew_ns = colour_skew_ns(own, recording.times[source.colour.topic]) if source.colour_topic else 0
        colour_skew_s = None if skew_ns is None else skew_ns / NS_PER_S
    placed = {sensor.name: sensor for sensor in recording.placement.sensors if recording.placement.grounded}
    return SensorReport(
        source.name,
        depth,
        colour,
        unequal_counts=colour is not None and colour.count != depth.count,
        skew_s=_skew_s(own.used_ns, recording.times[recording.sources[0].depth.topic].used_ns),
        color_skew_s=colour_skew_s,
        position=tuple(placed[source.name].view.position.round(3).tolist())
        if source.name in placed
        else None,
    )


def _seconds(times: Times, first_ns: int) -> np.ndarray:
    return (times.used_ns - first_ns) / NS_PER_S


def _stream_report(stream: Stream, times: Times, first_ns: int, duration_s: float) -> StreamReport:
    seconds = _seconds(times, first_ns)
    gaps = np.diff(seconds)
    periods = np.maximum(np.rint(gaps / np.median(gaps)), 1) if len(gaps) else gaps
    is_bad = ~np.isin(times.faults, (Fault.NONE, Fault.FROZEN)) | (times.shifts_ns != 0)
    return StreamReport(
        stream.topic,
        stream.intrinsics.width,
        stream.intrinsics.height,
        count=len(times.stamps_ns),
        rate_hz=float(periods.sum() / gaps.sum()) if len(gaps) else None,
        drops=int((periods - 1).sum()),
        longest_gap_s=float(gaps.max(initial=0)),
        bad_stamps=int(is_bad.sum()) + unordered(times),
        start_s=float(seconds[0]) if len(seconds) else 0.0,
        end_s=float(seconds[-1]) if len(seconds) else 0.0,
        coverage=coverage(times, first_ns, duration_s),
    )


def _skew_s(stamps_ns: Ints, reference_ns: Ints) -> float:
    """The median offset of stamps from the nearest reference stamp."""
    if not (len(stamps_ns) and len(reference_ns)):
        return 0.0
    return float(np.median(stamps_ns - reference_ns[nearest(reference_ns, stamps_ns)])) / NS_PER_S


def _usable_range(streams: Iterable[Times], first_ns: int, duration_s: float) -> Stretch | None:
    stretches = [(0.0, np.inf)]
    for times in streams:
        seconds = _seconds(times, first_ns)
        starts = [start for start, _ in outages(times, first_ns, duration_s)]
        runs = [run for run in np.split(seconds, np.searchsorted(seconds, starts, side="right")) if len(run)]
        shared = ((max(start, run[0]), min(end, run[-1])) for start, end in stretches for run in runs)
        stretches = [(float(start), float(end)) for start, end in shared if start < end]
    return max(stretches, key=lambda stretch: stretch[1] - stretch[0], default=None)


def _notes_on(sensor: SensorReport) -> list[str]:
    notes = [
        f"{stream.topic} dropped {stream.drops} images, with gaps up to {stream.longest_gap_s:.2f} s."
        for stream in filter(None, (sensor.depth, sensor.color))
        if stream.drops > _MAX_QUIET_DROP_SHARE * stream.count
    ]
    if sensor.color and sensor.unequal_counts:
        notes.append(f"{sensor.name} has {sensor.depth.count} depth and {sensor.color.count} colour images.")
    return notes
