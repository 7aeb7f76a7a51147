"""Props fitted to a clip. A clip does not say what its actor handled, so the hands must show it."""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d

from action_annot.model.arrays import Floats
from action_annot.model.errors import ClipError
from action_annot.model.skeleton import Joint
from action_annot.model.vectors import unit
from action_annot.simulation import props
from action_annot.simulation.handling import (
    HAND_M,
    Holder,
    Load,
    Placement,
    Span,
    both_hands,
    grip_points,
    pelvis_frame,
    shift,
)
from action_annot.simulation.options import Prop

CARRYING_AHEAD_ARMS = 0.5
PUSHING_AHEAD_ARMS = 0.8
"""Both hands are at least this many arm lengths ahead of the pelvis."""
PUSHING_LEVEL_M = 0.1
"""While they push, the hands are no further than this above their usual height."""
MIN_CARRYING_SHARE = 0.9
MIN_PUSH_M = 0.3
FINGERS_M = 0.06
STEADYING_S = 0.1


def carried_box(holder: Holder, track: Floats, fps: float) -> Load:
    """A box between the hands of joints (frames, 15, 3) that carry one from start to end."""
    times, pelvis, hands, ahead = _hands(track, fps)
    if (ahead > CARRYING_AHEAD_ARMS * holder.body.arm_m).mean() < MIN_CARRYING_SHARE or len(times) < 2:
        raise ClipError("The clip does not hold both hands out throughout. Cut it to where a box is carried.")
    width_m = max(float(np.median(np.linalg.norm(hands[:, 0] - hands[:, 1], axis=1))) - 2 * HAND_M, 0.25)
    headings = np.unwrap(np.arctan2(pelvis[:, 1, 0], pelvis[:, 0, 0]))
    placement = _along(times, hands.mean(axis=1), headings, fps)
    # Most of the box lies beyond the hands, clear of the belly.
    box = Load(props.parcel((0.32, width_m, 0.24)).moved(shift(0.06, 0, 0)), placement)
    span = Span(times[0], np.inf)
    holder.hold(box.handles(both_hands(0, width_m / 2 + HAND_M, 0)), span)
    box.used_by(holder, "carry", span.covers)
    return box


def pushed_crate(holder: Holder, track: Floats, fps: float) -> Load:
    """A crate that slides ahead of the hands of joints (frames, 15, 3), while they are stretched out."""
    times, pelvis, hands, ahead = _hands(track, fps)
    out, heights = ahead > PUSHING_AHEAD_ARMS * holder.body.arm_m, hands[..., 2].mean(axis=1)
    hands_z = float(np.median(heights[out])) if out.any() else 0
    on_crate = out & (heights < hands_z + PUSHING_LEVEL_M)
    push = np.flatnonzero(np.maximum.accumulate(on_crate) & np.maximum.accumulate(on_crate[::-1])[::-1])
    places = hands[push].mean(axis=1) * (1, 1, 0)
    if not len(push) or (places[-1] - places[0]) @ unit(pelvis[push, :3, 0].sum(axis=0)) < MIN_PUSH_M:
        raise ClipError("The clip does not move forwards with both hands out. Use a clip of pushing.")
    x, y, _ = places[-1] - places[0]
    # Hands that draw back do not draw the crate with them.
    way = unit(np.array([x, y, 0]))
    places += np.outer(np.maximum.accumulate(places @ way) - places @ way, way)
    placement = _along(times[push], places, np.full(len(push), np.arctan2(y, x)), fps)
    size = 0.6, 0.7, hands_z + 0.1
    crate = Load(props.parcel(size).moved(shift(size[0] / 2 + FINGERS_M, 0, size[2] / 2)), placement)
    span = Span(times[push[0]], times[push[-1]])
    holder.hold(crate.handles(both_hands(0, 0.18, hands_z)), span)
    crate.used_by(holder, "push", span.covers)
    return crate


def _hands(track: Floats, fps: float) -> tuple[Floats, Floats, Floats, Floats]:
    """Where the person is present: times (n,), pelvis frames (n, 4, 4), hands (n, 2, 3), and how far the
    nearer hand is ahead (n,)."""
    present = np.flatnonzero(np.isfinite(track[:, Joint.PELVIS, 0]))
    pelvis = np.array([pelvis_frame(joints) for joints in track[present]])
    hands = np.array([grip_points(joints) for joints in track[present]])
    ahead = np.einsum("nsi,ni->ns", hands - pelvis[:, None, :3, 3], pelvis[:, :3, 0])
    return present / fps, pelvis, hands, ahead.min(axis=1)


def _along(times: Floats, places: Floats, headings: Floats, fps: float) -> Placement:
    """Upright through places (n, 3), and at rest before and after."""
    steady = gaussian_filter1d(np.column_stack([places, headings]), STEADYING_S * fps, axis=0, mode="nearest")
    line = make_interp_spline(times, steady, k=1)

    def placement(time_s: float) -> Floats:
        x, y, z, heading = line(np.clip(time_s, times[0], times[-1]))
        return shift(x, y, z, heading=heading)

    return placement


PROPS: dict[Prop, Callable[[Holder, Floats, float], Load]] = {"box": carried_box, "crate": pushed_crate}
