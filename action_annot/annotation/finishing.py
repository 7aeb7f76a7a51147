"""What hindsight adds to a person: a smooth skeleton, and postures as intervals."""

from dataclasses import replace
from functools import partial

import numpy as np

from action_annot.actions.postures import UNKNOWN, classify
from action_annot.actions.steady_postures import vote
from action_annot.annotation.history import History
from action_annot.annotation.smoothing import bridge, smooth, velocities_over_floor
from action_annot.model.arrays import NS_PER_S, Floats, Ints
from action_annot.model.frames import Rig
from action_annot.model.interval import POSTURES, Interval
from action_annot.model.labels import POSTURE
from action_annot.model.series import equal_runs
from action_annot.model.settings import Settings
from action_annot.model.skeleton import Joint
from action_annot.model.snapshot import PERSON, PixelBox

_MAX_BRIDGED_S = 0.6
_BRIDGED_CONFIDENCE = 0.15
_JOINT_SIGMA_M, _JOINT_ACCELERATION_M2_S3 = 0.02, 2.0
_SLIVER_M, _SHOULDERS_M = 0.2, 0.35
_STEP_M, _STEP_S, _SEAT_M = 0.5, 1.0, 0.4
_FLESH_M, _SURELY_MORE_M = 0.2, 0.4


def finish(raw: History, rig: Rig, settings: Settings) -> History:
    if raw.label != PERSON:
        return replace(raw, joints=raw.joints * np.nan)

    times_s = (raw.stamps_ns - raw.stamps_ns[0]) / NS_PER_S
    filled, gaps_s = bridge(times_s, raw.joints.reshape(len(times_s), -1))
    joints = smooth(times_s, filled, _JOINT_SIGMA_M, _JOINT_ACCELERATION_M2_S3)[0]
    joints = np.where(gaps_s <= _MAX_BRIDGED_S, joints, np.nan).reshape(raw.joints.shape)
    pelvis = joints[:, Joint.PELVIS, :2]
    # The pelvis keeps still when an arm reaches out, which the box's centre does not.
    places = raw.centers[:, :2] + bridge(times_s, pelvis - raw.centers[:, :2])[0]
    speeds = np.linalg.norm(velocities_over_floor(times_s, places), axis=1)
    postures = classify(joints, speeds, rig.floor_known, settings.postures)
    postures = vote(raw.stamps_ns, postures, settings.postures.min_duration_s)
    postures = _in_context(postures, times_s, places, joints[:, Joint.PELVIS, 2])
    raw = _trimmed(raw, joints, rig)
    return replace(
        raw,
        joints=joints,
        confidence=np.maximum(raw.confidence, _BRIDGED_CONFIDENCE) * np.isfinite(joints[..., 0]),
        boxes=list(map(partial(_without_slivers, rig), raw.boxes, raw.centers, _least_widths_m(raw))),
        postures=[None if posture == UNKNOWN else POSTURES[posture] for posture in postures],
    )


def _in_context(postures: Ints, times_s: Floats, places: Floats, pelvis_z: Floats) -> Ints:
    """A single step is no walk, and to lean forward on the way onto or off a seat is no crouch."""
    standing, walking, sitting, crouching = map(
        POSTURES.index, ("standing", "walking", "sitting", "crouching")
    )
    runs, mended = equal_runs(postures), postures.copy()
    for index, run in enumerate(runs):
        if postures[run.start] == walking and 0 < index < len(runs) - 1:
            is_step = np.hypot(*np.ptp(places[run], axis=0)) < _STEP_M and np.ptp(times_s[run]) < _STEP_S
            mended[run] = standing if is_step else walking
        elif postures[run.start] == crouching:
            seated = [
                other for other in runs[max(index - 1, 0) : index + 2] if postures[other.start] == sitting
            ]
            is_passing = any(2 * len(postures[other]) > len(postures[run]) for other in seated)
            mended[run] = sitting if is_passing and not (pelvis_z[run] < _SEAT_M).any() else crouching
    return mended


def posture_intervals(history: History) -> list[Interval]:
    return Interval.runs(history.id, POSTURE, history.stamps_ns, history.centers, history.postures)


def _trimmed(person: History, joints: Floats, rig: Rig) -> History:
    """Cuts back a box that reaches far beyond a whole skeleton: it holds something else too."""
    low, high = person.centers - person.sizes / 2, person.centers + person.sizes / 2
    least, most = joints.min(axis=1), joints.max(axis=1)
    too_large = np.maximum(least - low, high - most).max(axis=1) > _SURELY_MORE_M
    low[too_large] = np.clip(least - _FLESH_M, low, high)[too_large]
    high[too_large] = np.clip(most + _FLESH_M, low, high)[too_large]
    boxes, views = list(person.boxes), {sensor.name: sensor.view for sensor in rig.sensors}
    for index in np.flatnonzero(too_large):
        around = (joints[index, :, None] + _FLESH_M * np.vstack([np.eye(3), -np.eye(3)])).reshape(-1, 3)
        boxes[index] = {name: _within(box, views[name].project(around)) for name, box in boxes[index].items()}
    centers, sizes = np.where(
        too_large[:, None], ((low + high) / 2, high - low), (person.centers, person.sizes)
    )
    return replace(person, centers=centers, sizes=sizes, boxes=boxes)


def _within(box: PixelBox, pixels: Floats) -> PixelBox:
    if np.isnan(pixels).any():
        return box
    corners = np.clip(np.reshape(box, (2, 2)), pixels.min(axis=0), pixels.max(axis=0))
    left, top, right, bottom = corners.round().astype(int).ravel().tolist()
    return left, top, right, bottom


def _least_widths_m(person: History) -> Floats:
    """Of its boxes (n,). A glimpse below the neck, before any pose, must show more than a limb."""
    widths_m, necks_z = np.full(len(person.stamps_ns), _SLIVER_M), person.joints[:, Joint.NECK, 2]
    first = np.isfinite(necks_z).argmax()
    tops_z = (person.centers + person.sizes / 2)[:first, 2]
    widths_m[:first][tops_z < necks_z[first]] = _SHOULDERS_M
    return widths_m


def _without_slivers(
    rig: Rig, boxes: dict[str, PixelBox], center: Floats, least_m: float
) -> dict[str, PixelBox]:
    """A strip of someone who is nearly hidden is no example of a person."""
    kept = {}
    for sensor in rig.sensors:
        if box := boxes.get(sensor.name):
            metres_per_px = sensor.view.to_optical(center[None])[0, 2] / sensor.view.intrinsics.fx
            if min(box[2] - box[0], box[3] - box[1]) * metres_per_px >= least_m:
                kept[sensor.name] = box
    return kept
