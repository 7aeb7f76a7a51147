"""One pass over a bag, which says when each image was taken and which belong together."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from threading import Lock
from typing import Any

import numpy as np

from action_annot.model.arrays import NS_PER_S
from action_annot.model.camera import Sensor
from action_annot.model.settings import SyncSettings
from action_annot.model.stamps import nearest
from action_annot.sensors.bag import Bag
from action_annot.sensors.clocks import mend_stamps
from action_annot.sensors.colour_skew import ColourSkew
from action_annot.sensors.cursor import Cursor
from action_annot.sensors.source import Source
from action_annot.sensors.stream_watch import FROZEN_REPEATS, Fault, StreamWatch
from action_annot.sensors.sync import all_sets
from action_annot.sensors.times import NO_ROW, Times
from action_annot.wire.geometry import stamp_ns

_SKEW_LOOKS = 16
_GOLDEN = 0.618034


def index_images(
    bag: Bag, sources: Sequence[Source], sensors: Sequence[Sensor], settings: SyncSettings
) -> dict[str, Times]:
    """By topic. Frame sets are of the placed `sensors`, or of all if there are none."""
    times = _judged(bag, sources)
    mend_stamps(
        [[times[s.topic] for s in source.streams] for source in sources],
        round(settings.max_wait_s * NS_PER_S),
    )
    max_skew_ns, placed = round(settings.max_skew_s * NS_PER_S), {sensor.name: sensor for sensor in sensors}
    _group({s.name: times[s.depth.topic] for s in sources if s.name in placed or not placed}, max_skew_ns)
    for source in sources:
        if not source.colour_topic:
            continue
        depth, colour, correction_ns = times[source.depth.topic], times[source.colour_topic], 0
        if len(depth.used) and len(colour.used):
            if source.name in placed:
                cursor = Cursor(bag, {source.depth.topic: depth, source.colour_topic: colour}, Lock())
                correction_ns = _colour_skew(
                    source, placed[source.name], times, cursor, max_skew_ns
                ).correction_ns
            wanted_ns = depth.stamps_ns + correction_ns
            rows = colour.used[nearest(colour.used_ns, wanted_ns)]
            depth.colours[:] = np.where(
                np.abs(colour.stamps_ns[rows] - wanted_ns) <= max_skew_ns, rows, NO_ROW
            )
    return times


def _judged(bag: Bag, sources: Sequence[Source]) -> dict[str, Times]:
    watches = {
        s.topic: StreamWatch(source, is_depth=s is source.depth) for source in sources for s in source.streams
    }
    columns = {topic: array("q") for topic in watches}
    for topic, log_ns, message in bag.read(watches):
        stamp = stamp_ns(message)
        columns[topic].extend((stamp, log_ns, watches[topic].judge(stamp, message)))
    times = {
        topic: Times.of(*np.array(column, np.int64).reshape(-1, 3).T.copy())
        for topic, column in columns.items()
    }
    depths = [times[source.depth.topic] for source in sources]
    # One image throughout, from every sensor, is a still that was made into a recording on purpose.
    is_still = all((one.faults[FROZEN_REPEATS:] == Fault.FROZEN).all() for one in depths)
    for one in depths:
        frozen = np.flatnonzero(one.faults == Fault.FROZEN)
        if is_still:
            one.faults[frozen] = np.where(one.stamps_ns[frozen] > 0, Fault.NONE, Fault.UNSTAMPED)
        else:
            one.faults[frozen[:, None] - np.arange(FROZEN_REPEATS)] = Fault.FROZEN
    return times


def _group(depths: Mapping[str, Times], max_skew_ns: int) -> None:
    sets_ns: dict[str, list[int]] = {name: [] for name in depths}
    for set_ns, names in all_sets({name: one.used_ns.tolist() for name, one in depths.items()}, max_skew_ns):
        for name in names:
            sets_ns[name].append(set_ns)
    for name, one in depths.items():
        one.sets_ns[one.used] = sets_ns[name]


def _colour_skew(
    source: Source, sensor: Sensor, times: Mapping[str, Times], cursor: Cursor, max_skew_ns: int
) -> ColourSkew:
    depth, colour = (times[stream.topic] for stream in source.streams)
    depth_rows, colour_rows, colour_ns = depth.used, colour.used, colour.used_ns
    skew = ColourSkew(sensor, depth.used_ns, colour_ns, max_skew_ns, is_whole=True)
    colour_at: Callable[[int], Any] = lru_cache(32)(partial(cursor.get, source.streams[1].topic))
    # In an order that is spread over the recording however soon it ends.
    for index in dict.fromkeys(
        int((0.5 + look * _GOLDEN) % 1 * (len(depth_rows) - 1)) for look in range(_SKEW_LOOKS)
    ):
        if skew.is_settled:
            break
        before, after = (
            (int(depth.stamps_ns[row]), source.images(cursor.get(source.depth.topic, row))[0])
            for row in depth_rows[index : index + 2].tolist()
        )
        skew.weigh(before, after, lambda at: colour_at(int(colour_rows[nearest(colour_ns, at)])))
    return skew
