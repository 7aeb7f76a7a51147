"""Simple made-up motions, for the tests of segmentation and examples."""

from dataclasses import replace

import numpy as np

from action_annot.model.clip import Clip
from action_annot.model.skeleton import JOINT_NAMES


def gesture(name, duration_s=2.0, repeats=1, fps=30.0):
    """A person who faces along x, and does `reach`, `flap`, `kick` or `rest` so many times."""
    times = np.arange(round(duration_s * repeats * fps)) / fps
    angle = 0.8 * (1 - np.cos(2 * np.pi * times / duration_s))
    forward = np.stack([np.sin(angle), 0 * angle, -np.cos(angle)], axis=1)
    down = np.tile([0, 0, -1.0], (len(times), 1))
    joints = {"head": -1.65 * down, "neck": -1.45 * down, "pelvis": -0.95 * down}
    for side, sign in {"left": 1, "right": -1}.items():
        arm = {("reach", -1): forward, ("flap", sign): forward[:, [1, 0, 2]] * [1, sign, 1]}.get(
            (name, sign), down
        )
        leg = forward if (name, side) == ("kick", "right") else down
        shoulder, hip = joints["neck"] + [0, 0.18 * sign, 0], joints["pelvis"] + [0, 0.1 * sign, 0]
        parts = {"shoulder": shoulder, "elbow": shoulder + 0.29 * arm, "wrist": shoulder + 0.54 * arm}
        parts |= {"hip": hip, "knee": hip + 0.42 * leg, "ankle": hip + 0.83 * leg}
        joints |= {f"{side}_{part}": value for part, value in parts.items()}
    return Clip(np.stack([joints[name] for name in JOINT_NAMES], axis=1)[:, None], JOINT_NAMES, fps, name)


def in_turn(*clips):
    return replace(clips[0], joints=np.concatenate([clip.joints for clip in clips]))


def together(first, second):
    return replace(first, joints=np.hstack([first.joints, second.joints + np.array([1.0, 0, 0])]))


def seen_otherwise(clip):
    """A smaller person, elsewhere, turned, with noise."""
    turn = np.array([[np.cos(2), -np.sin(2), 0], [np.sin(2), np.cos(2), 0], [0, 0, 1]])
    return replace(clip, joints=np.random.default_rng(0).normal(0.8 * clip.joints @ turn + [3, -2, 0], 0.005))


def with_only(clip, *words):
    kept = [index for index, name in enumerate(clip.joint_names) if any(word in name for word in words)]
    return replace(clip, joints=clip.joints[:, :, kept], joint_names=tuple(clip.joint_names[i] for i in kept))
