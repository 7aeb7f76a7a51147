"""Pre-analysis: is a recording fit to annotate, and which part of it?"""

from dataclasses import dataclass

import numpy as np

from action_annot.model.arrays import NS_PER_S, Ints
from action_annot.sensors.discovery import Source, Stream
from action_annot.sensors.recording import Recording
from action_annot.sensors.times import Times

_MAX_QUIET_DROP_SHARE = 0.05
_MAX_QUIET_SKEW_S = 0.02
_OUTAGE_PERIODS = 5
_MIN_OUTAGE_S = 1.0


@dataclass(frozen=True)
class StreamReport:
    """Times are seconds from the recording's first depth image."""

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
        return Report(str(bag.path), topics, None, 0.0, None, [], [], problem)
    first_ns, last_ns = recording.span()
    sensors = [_sensor_report(recording, source, first_ns) for source in recording.sources]
    notes = [*recording.notes, *recording.placement.notes]
    notes += [note for sensor in sensors for note in _notes_on(sensor)]
    usable = _usable_range([_seconds(times, first_ns) for times in recording.times.values()])
    if usable is None and last_ns > first_ns:
        notes.append("The streams never run at the same time. Check that the sensors share a clock.")
    duration_s = (last_ns - first_ns) / NS_PER_S
    return Report(str(bag.path), topics, first_ns, duration_s, usable, sensors, notes, problem)


def _sensor_report(recording: Recording, source: Source, first_ns: int) -> SensorReport:
    stamps = recording.times[source.depth.topic].stamps_ns
    depth = _stream_report(source.depth, recording.times[source.depth.topic], first_ns)
    colour, colour_skew_s = None, None
    if source.colour:
        colour = _stream_report(source.colour, recording.times[source.colour.topic], first_ns)
        colour_skew_s = _skew_s(recording.times[source.colour.topic].stamps_ns, stamps)
    placed = {sensor.name: sensor for sensor in recording.placement.sensors if recording.placement.grounded}
    return SensorReport(
        source.name,
        depth,
        colour,
        unequal_counts=colour is not None and colour.count != depth.count,
        skew_s=_skew_s(stamps, recording.times[recording.sources[0].depth.topic].stamps_ns),
        color_skew_s=colour_skew_s,
        position=tuple(placed[source.name].view.position.round(3).tolist())
        if source.name in placed
        else None,
    )


def _seconds(times: Times, first_ns: int) -> np.ndarray:
    return (np.unique(times.stamps_ns) - first_ns) / NS_PER_S


def _stream_report(stream: Stream, times: Times, first_ns: int) -> StreamReport:
    seconds = _seconds(times, first_ns)
    gaps = np.diff(seconds)
    periods = np.maximum(np.rint(gaps / np.median(gaps)), 1) if len(gaps) else gaps
    return StreamReport(
        stream.topic,
        stream.intrinsics.width,
        stream.intrinsics.height,
        count=len(times.stamps_ns),
        rate_hz=float(periods.sum() / gaps.sum()) if len(gaps) else None,
        drops=int((periods - 1).sum()),
        longest_gap_s=float(gaps.max(initial=0)),
        bad_stamps=times.unstamped + int((np.diff(times.stamps_ns) <= 0).sum()),
        start_s=float(seconds[0]),
        end_s=float(seconds[-1]),
    )


def _skew_s(stamps: Ints, reference: Ints) -> float:
    """The median offset of stamps from the nearest reference stamp."""
    reference = np.sort(reference)
    nearest = np.searchsorted(reference[:-1] + np.diff(reference) // 2, stamps)
    return float(np.median(stamps - reference[nearest])) / NS_PER_S


def _usable_range(streams: list[np.ndarray]) -> tuple[float, float] | None:
    stretches = [(0.0, np.inf)]
    for seconds in streams:
        gaps = np.diff(seconds)
        outage_s = max(_MIN_OUTAGE_S, _OUTAGE_PERIODS * np.median(gaps)) if len(gaps) else 0
        runs = np.split(seconds, np.flatnonzero(gaps > outage_s) + 1)
        shared = ((max(start, run[0]), min(end, run[-1])) for start, end in stretches for run in runs)
        stretches = [(float(start), float(end)) for start, end in shared if start < end]
    return max(stretches, key=lambda stretch: stretch[1] - stretch[0], default=None)


def _notes_on(sensor: SensorReport) -> list[str]:
    notes = []
    for stream in filter(None, (sensor.depth, sensor.color)):
        if stream.drops > _MAX_QUIET_DROP_SHARE * stream.count:
            notes.append(
                f"{stream.topic} dropped {stream.drops} images, with gaps up to {stream.longest_gap_s:.2f} s."
            )
        if stream.bad_stamps:
            notes.append(f"{stream.topic} has {stream.bad_stamps} missing, repeated or unordered stamps.")
    if sensor.color and sensor.unequal_counts:
        notes.append(f"{sensor.name} has {sensor.depth.count} depth and {sensor.color.count} colour images.")
    if sensor.color_skew_s and abs(sensor.color_skew_s) > _MAX_QUIET_SKEW_S:
        notes.append(f"{sensor.name} stamps colour {sensor.color_skew_s * 1000:+.0f} ms from depth.")
    return notes
