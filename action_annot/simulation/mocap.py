"""Drives bodies by a clip: each bone points as it does in the clip, at the body's own length."""

from functools import partial

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError
from action_annot.model.skeleton import ANKLES, BONES, HIPS, JOINT_NAMES, KNEES, SHOULDERS, Joint
from action_annot.model.vectors import unit
from action_annot.simulation.actors import Actor
from action_annot.simulation.body import Body, pick_bodies
from action_annot.simulation.clip_props import PROPS
from action_annot.simulation.handling import Holder
from action_annot.simulation.options import Prop
from action_annot.simulation.paths import direction
from action_annot.simulation.scenes import Scene
from action_annot.simulation.skinning import Pose, swing, trunk_turn

LIMB_JOINTS = [joint for joint in Joint if joint > Joint.PELVIS]
GROUNDED_PERCENTILE = 20
"""The lowest joint is taken to be down on the floor in at least this share of the frames."""


def clip_scene(clip: Clip, prop: Prop | None = None) -> Scene:
    """One person for each in the clip, present from the first frame with all limbs to the last.

    The first person gets the prop.
    """
    joints = clip.select(JOINT_NAMES)
    known = np.isfinite(joints[..., 0])
    if missing := [JOINT_NAMES[joint] for joint in LIMB_JOINTS if not known[..., joint].any()]:
        raise ClipError(f"The clip lacks {', '.join(missing)}. Use a clip of the whole body.")
    tracks = [
        track for track in joints.swapaxes(0, 1) if np.isfinite(track[:, LIMB_JOINTS]).all(axis=(1, 2)).any()
    ]
    if not tracks:
        raise ClipError("No frame of the clip shows all of a person's limbs. Use a clip of the whole body.")
    return Scene(partial(_cast, [_filled(track) for track in tracks], clip.fps, prop), clip.duration_s)


def retarget(track: Floats, body: Body, travel_scale: float) -> Floats:
    """Joints (frames, 15, 3) of any build as the body's, standing on the floor. NaN frames stay NaN."""
    fitted = np.empty_like(track)
    height_scale = body.leg_m / _leg_m(track)
    fitted[:, Joint.PELVIS] = track[:, Joint.PELVIS] * (travel_scale, travel_scale, height_scale)
    for parent, child in BONES:
        bones = track[:, child] - track[:, parent]
        lengths = np.full((len(track), 1), body.length(parent, child))
        if child == Joint.NECK:  # A curved spine is shorter from end to end.
            spans = np.linalg.norm(bones, axis=1, keepdims=True)
            lengths *= np.clip(spans / np.nanpercentile(spans, 75), 0.85, 1.03)
        fitted[:, child] = fitted[:, parent] + lengths * unit(bones)
    _carry_head(fitted, track, body)
    lowest = fitted[:, :, 2].min(axis=1)
    fitted[:, :, 2] += body.ankle_height_m - np.nanpercentile(lowest, GROUNDED_PERCENTILE)
    return fitted


def _cast(
    tracks: list[Floats], fps: float, prop: Prop | None, rng: np.random.Generator, duration_s: float
) -> list[Actor]:
    bodies = pick_bodies(rng, len(tracks))
    # One scale for all keeps people where they are to each other.
    scale = float(np.mean([body.leg_m / _leg_m(track) for body, track in zip(bodies, tracks, strict=True)]))
    fitted = np.array([retarget(track, body, scale) for body, track in zip(bodies, tracks, strict=True)])
    shown = fitted[:, : int(duration_s * fps) + 1, Joint.PELVIS, :2].reshape(-1, 2)
    if np.isfinite(shown).any():
        fitted[..., :2] = _centred(fitted[..., :2], shown[np.isfinite(shown[:, 0])])
    motions = [partial(_pose, track, fps) for track in fitted]
    people = [Holder(body, motion, rng) for body, motion in zip(bodies, motions, strict=True)]
    return [*people, PROPS[prop](people[0], fitted[0], fps)] if prop else [*people]


def _centred(places: Floats, visited: Floats) -> Floats:
    """Moves places (..., 2) so that those visited (n, 2) lie along the cell's diagonal, which is clear."""
    x, y = np.linalg.svd(visited - visited.mean(axis=0), full_matrices=False).Vh[0]
    angle = np.pi / 4 - np.arctan2(y, x)
    turn = np.array([direction(angle), direction(angle + np.pi / 2)])
    visited = visited @ turn
    return places @ turn - (visited.min(axis=0) + visited.max(axis=0)) / 2


def _pose(track: Floats, fps: float, time_s: float) -> Pose | None:
    """The last frame holds after the clip's end."""
    position = min(round(time_s * fps, 6), len(track) - 1)
    before, after = track[int(position)], track[int(np.ceil(position))]
    joints = before + position % 1 * (after - before)
    return Pose(joints) if np.isfinite(joints).all() else None


def _filled(track: Floats) -> Floats:
    """A copy with gaps bridged, NaN outside the person's stay, and our own neck and pelvis."""
    filled = np.full_like(track, np.nan)
    frames = np.arange(len(track))
    whole = frames[np.isfinite(track[:, LIMB_JOINTS]).all(axis=(1, 2))]
    stay = frames[whole[0] : whole[-1] + 1]
    for joint, axis in np.ndindex(track.shape[1:]):
        if (known := np.isfinite(track[:, joint, axis])).any():
            filled[stay, joint, axis] = np.interp(stay, frames[known], track[known, joint, axis])
    filled[:, Joint.NECK] = filled[:, SHOULDERS].mean(axis=1)
    filled[:, Joint.PELVIS] = filled[:, HIPS].mean(axis=1)
    return filled


def _carry_head(fitted: Floats, track: Floats, body: Body) -> None:
    """Trackers disagree on where the head joint is, so only its movement about its usual place is kept."""
    present = np.isfinite(fitted[:, Joint.NECK, 0])
    chests = np.array([trunk_turn(body, joints, SHOULDERS) for joints in fitted[present]])
    rest = body.joints[Joint.HEAD] - body.joints[Joint.NECK]
    heads = np.einsum("nji,nj->ni", chests, unit((track[:, Joint.HEAD] - track[:, Joint.NECK])[present]))
    if np.isfinite(heads).all():
        heads = heads @ swing(np.median(heads, axis=0), rest).T * np.linalg.norm(rest)
    else:
        heads[:] = rest
    fitted[present, Joint.HEAD] = fitted[present, Joint.NECK] + np.einsum("nij,nj->ni", chests, heads)


def _leg_m(track: Floats) -> float:
    bones = np.diff(track[:, [HIPS, KNEES, ANKLES]], axis=1)
    length = float(np.nanmedian(np.linalg.norm(bones, axis=-1).sum(axis=1)))
    if length == 0:
        raise ClipError("A person in the clip has legs of no length. Mark missing joints with NaN, not 0.")
    return length
