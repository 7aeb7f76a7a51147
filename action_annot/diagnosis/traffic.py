"""Judging the rates and clocks of what drivers sent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from statistics import median, median_low

from action_annot.diagnosis.findings import Finding, Grade
from action_annot.model.arrays import NS_PER_S
from action_annot.model.settings import SyncSettings

_MIN_DELIVERED_SHARE, _MIN_INFOS = 0.8, 10
_MIN_RATE_HZ = 2.0
_MAX_AHEAD_S, _MAX_BEHIND_S = 0.02, 0.5
_ONE_CLOCK = "Keep the hosts' clocks together with chrony or PTP, and have the driver stamp with the host's."


@dataclass
class Traffic:
    """One topic's messages: each one's stamp, and this host's time when it came."""

    topic: str
    times_ns: list[tuple[int, int]] = field(default_factory=list)

    @property
    def age_s(self) -> float:
        return median(now_ns - stamp_ns for stamp_ns, now_ns in self.times_ns) / NS_PER_S


@dataclass(frozen=True)
class SensorTraffic:
    """`info` is a camera_info topic. It is small enough to arrive when images do not."""

    depth: Traffic
    colour: Traffic | None = None
    info: Traffic | None = None


def check_traffic(
    sensors: Mapping[str, SensorTraffic], duration_s: float, settings: SyncSettings, *, has_own_clock: bool
) -> Iterator[Finding]:
    """`has_own_clock` says that stamps are meant to follow a simulated time, and not this host's."""
    for name, sensor in sensors.items():
        yield _rate(name, sensor, duration_s)
    heard = {name: sensor for name, sensor in sensors.items() if sensor.depth.times_ns}
    faults = list(_clocks(heard, settings, has_own_clock)) if heard else []
    if heard and not faults:
        ages_s = [sensor.depth.age_s for sensor in heard.values()]
        yield Finding(
            Grade.OK, "clocks", f"The sensors' delays are within {1000 * (max(ages_s) - min(ages_s)):.0f} ms."
        )
    yield from faults


def _rate(name: str, sensor: SensorTraffic, duration_s: float) -> Finding:
    count, sent = len(sensor.depth.times_ns), len(sensor.info.times_ns) if sensor.info else 0
    rate = f"{name}: {sensor.depth.topic} comes at {count / duration_s:.1f} Hz"
    if not count:
        return Finding(
            Grade.FAULT, "topics", f"{name}: {sensor.depth.topic} has stopped. Restart its driver."
        )
    if sent >= _MIN_INFOS and count < _MIN_DELIVERED_SHARE * sent:
        text = (
            f"{rate}, and its camera_info at {sent / duration_s:.1f} Hz. If DDS loses the rest, start the "
            "driver with FASTRTPS_DEFAULT_PROFILES_FILE set to this package's config/fastdds_network.xml."
        )
        return Finding(Grade.WARNING, "QoS", text)
    if count > 2 and len({stamp_ns for stamp_ns, _ in sensor.depth.times_ns}) == 1:
        return Finding(Grade.WARNING, "clocks", f"{rate}, but its stamps stand still. Check its driver.")
    if count < _MIN_RATE_HZ * duration_s:
        return Finding(
            Grade.WARNING, "topics", f"{rate}, too slowly to follow people. Raise it to 10 Hz or more."
        )
    return Finding(Grade.OK, "topics", f"{rate}{'' if sensor.colour else ', without colour'}.")


def _clocks(
    sensors: Mapping[str, SensorTraffic], settings: SyncSettings, has_own_clock: bool
) -> Iterator[Finding]:
    # Of two, the one nearer to this host's clock is taken to be right.
    ages_s = sorted((sensor.depth.age_s for sensor in sensors.values()), key=abs)
    usual_s = ages_s[0] if len(ages_s) < 3 else median_low(ages_s)
    if not (has_own_clock or -_MAX_AHEAD_S <= usual_s <= _MAX_BEHIND_S):
        text = f"Images are stamped {-usual_s:+.2f} s from this host's clock, so results' validity is wrong."
        yield Finding(Grade.FAULT, "clocks", f"{text} {_ONE_CLOCK}")
    for name, sensor in sensors.items():
        if abs(lead_s := usual_s - sensor.depth.age_s) > settings.deadline_s:
            grade = Grade.FAULT if abs(lead_s) > settings.max_skew_s else Grade.WARNING
            text = f"{name}'s stamps are {lead_s:+.2f} s from the others' as they arrive. {_ONE_CLOCK}"
            yield Finding(grade, "clocks", f"{text} If it is only slow, raise sync.deadline_s.")
        if sensor.colour and not sensor.colour.times_ns:
            yield Finding(
                Grade.WARNING, "topics", f"{name}: {sensor.colour.topic} has stopped. Restart its driver."
            )
        elif sensor.colour and abs(lead_s := sensor.depth.age_s - sensor.colour.age_s) > settings.max_skew_s:
            text = (
                f"{name} stamps its colour {lead_s:+.2f} s from its depth. Turn on the driver's frame sync."
            )
            yield Finding(Grade.WARNING, "clocks", text)
