"""What a puppet does with its arms. Every number is drawn from a range, so no two takes are alike."""

from typing import Any

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.labels import UNKNOWN
from action_annot.simulation.puppet import Puppet

Pose = dict[str, Any]

_MIDLINE = -0.32
_LOW_FRONT, _HIGH_FRONT = [[0.65, -0.35, -0.55], [0.95, 0.1, 0.15]], [[0.7, -0.2, -0.2], [0.95, 0.1, 0.3]]
# Overarm, underarm and with both hands overhead: the hand's range when back, at the release and after it.
_THROWS = (
    [[[-0.45, 0.1, 0.1], [0.4, 0.6, 0.7]], [[0.55, 0, 0.15], [0.9, 0.3, 0.65]], _LOW_FRONT],
    [[[-0.6, 0.1, -0.9], [0, 0.3, -0.7]], [[0.5, 0, -0.8], [0.7, 0.2, -0.6]], _HIGH_FRONT],
    [[[-0.3, -0.15, 0.5], [0.1, 0, 0.8]], [[0.5, -0.15, 0.5], [0.7, 0, 0.7]], _LOW_FRONT],
)
_TWO_HANDED_THROW = 2


def hands(hand: Floats, both: bool) -> Pose:
    return {"hand": hand, "other": hand} if both else {"hand": hand}


def hanging(p: Puppet) -> Floats:
    return p.any([-0.05, 0.05, -1.0], [0.25, 0.25, -0.88])


def holding(p: Puppet) -> Floats:
    """Before the belly."""
    return p.any([0.3, -0.22, -0.75], [0.65, 0.15, -0.3])


def wave(p: Puppet) -> None:
    rest, both = p.pose, p.maybe(0.4)
    if p.maybe(0.55 if both else 0.2):  # The whole arm.
        length, ahead = p.any(0.65, 0.98), p.any(0.05, 0.45)
        angles = np.linspace(p.any(-0.3, 0.3), p.any(0.7, 2.0 if both else 1.3), 3)
        places = length * np.c_[[ahead] * 3, np.sin(angles), np.cos(angles)]
        stroke_s = p.any(0.3, 0.8)
    else:
        middle, swing = p.any([0.15, 0, -0.05], [0.65, 0.6, 0.7]), p.any(0.07, 0.36)
        turn = p.any(-0.4, 0.3)
        places = middle + swing * np.array([[-turn, -1, -0.1], [0, 0, 0.1], [turn, 1, -0.35]])
        stroke_s = p.any(0.15, 0.35) + 0.4 * swing
    together = p.maybe(0.85)
    with p.doing("wave"):
        p.to(p.any(0.35, 0.8), **hands(places[2], both), flare=p.any(0.1, 1.2))
        for stroke in range(p.rng.integers(2, 9)):
            for index in 1, 2 * (stroke % 2):
                other = {"other": places[index if together else 2 - index]} if both else {}
                p.to(stroke_s / 2 * p.any(0.85, 1.15), hand=places[index], **other)
        p.to(p.any(0.4, 0.8), **rest)


def clap(p: Puppet) -> None:
    rest, shut = p.pose, p.any([0.4, _MIDLINE + 0.04, -0.5], [0.85, _MIDLINE + 0.16, 0.15])
    width = p.any(0.08, 0.35) if p.maybe(0.7) else p.any(0.35, 0.75)
    apart, stroke_s = shut + width * p.any([-0.3, 1, -0.2], [0.1, 1, 0.2]), p.any(0.1, 0.22) + 0.3 * width
    with p.doing("clap"):
        p.to(p.any(0.3, 0.6), **hands(apart, True), flare=p.any(0.1, 0.9))
        for _ in range(p.rng.integers(1, 4 if p.maybe(0.5) else 9)):
            p.to(stroke_s * p.any(0.7, 1), **hands(shut, True))
            p.to(stroke_s * p.any(0.9, 1.2), **hands(apart, True))
        p.to(p.any(0.3, 0.6), **rest)


def point(p: Puppet) -> None:
    rest, aside, up = p.pose, p.any(-0.5, 1.6), p.any(-0.3, 0.7)
    aim = p.any(0.88, 1.05) * np.array([np.cos(aside) * np.cos(up), np.sin(aside) * np.cos(up), np.sin(up)])
    with p.doing("point"):
        p.to(p.any(0.45, 1), hand=aim, twist=p.any(-0.2, 0.2))
        p.to(p.any(0.6, 2.5))
        p.to(p.any(0.5, 1), **rest)


def push(p: Puppet) -> None:
    rest, both, near, far = p.pose, p.maybe(0.6), *_near_and_far(p)
    timed_whole = p.maybe(0.5)
    start_s = p.time_s
    p.to(p.any(0.4, 0.9), **hands(near, both), flare=p.any(0.1, 1))
    p.to(p.any(0.02, 0.3))
    start_s = start_s if timed_whole else p.time_s - 0.15
    p.to(p.any(0.2, 0.9), **hands(far, both), **_shifted(p, p.any(0, 1), both))
    p.to(p.any(0.05, 0.4))
    end_s = p.time_s
    if p.maybe(0.5):
        p.to(p.any(0.3, 0.6), **rest | hands((near + 2 * holding(p)) / 3, both))
    p.to(p.any(0.4, 0.8), **rest)
    p.parts.append(("push", start_s, p.time_s if timed_whole else end_s))


def pull(p: Puppet) -> None:
    rest, both, near, far = p.pose, p.maybe(0.5), *_near_and_far(p)
    near = near if p.maybe(0.5) else p.any([0.05, -0.05, -0.6], [0.4, 0.25, -0.2])
    if p.maybe(0.3):
        far = p.any([0.7, -0.2, -0.6], [0.9, 0.1, -0.2])
    p.to(p.any(0.5, 1.1), **hands(far, both), **_shifted(p, p.any(0, 0.8), both))
    p.to(p.any(0.1, 0.6))
    with p.doing("pull"):
        p.to(0.1)
        back = rest | {"lean": rest["lean"] - p.any(0, 0.2), "twist": p.any(-0.4, 0) * (not both)}
        p.to(p.any(0.4, 1.1), **back | hands(near, both))
        p.to(p.any(0.05, 0.3))
    p.to(p.any(0.5, 0.9), **rest)


def _near_and_far(p: Puppet) -> tuple[Floats, Floats]:
    near = p.any([0.2, -0.1, -0.35], [0.5, 0.3, 0.15])
    return near, np.array([p.any(0.85, 1.05), p.any(-0.2, 0.15), near[2] + p.any(-0.05, 0.3)])


def _shifted(p: Puppet, effort: float, square: bool) -> Pose:
    """The weight goes forward."""
    return {
        "lean": p.pose["lean"] + 0.3 * effort,
        "pelvis": p.pose["pelvis"] + effort * np.array([0.1, 0, -0.02]),
        "twist": 0.5 * effort * (not square),
    }


def throw(p: Puppet) -> None:
    rest, effort, style = p.pose, p.any(0, 1) ** 1.5, p.rng.choice(3, p=[0.78, 0.14, 0.08])
    back, release, through = (p.any(*ranges) for ranges in _THROWS[style])
    both, step = style == _TWO_HANDED_THROW, {"stance": rest["stance"] + [p.any(0, 0.4) * p.maybe(0.4), 0, 0]}
    aiming = {"other": p.any([0.3, -0.2, -0.7], [0.9, 0.3, 0])} if p.maybe(0.3) else {}
    with p.doing("throw"):
        wound = {"twist": -0.9 * effort * (not both), "lean": -0.12 * effort, "flare": p.any(0.3, 1.5)}
        p.to(p.any(0.4, 0.9), **aiming | hands(back, both), **wound)
        p.to(p.any(0.02, 0.25), **step)
        p.to(p.any(0.13, 0.32), **hands(release, both), twist=0, flare=0.4)
        p.to(p.any(0.12, 0.3), **{"other": rest["other"]} | hands(through, both), **_shifted(p, effort, both))
        p.to(p.any(0.3, 0.6), **rest | step)
    p.to(0.5, **rest)


def drink(p: Puppet) -> None:
    rest, lips = p.pose, p.any([0.25, -0.25, -0.05], [0.45, -0.03, 0.25])
    if p.maybe(0.6):
        p.to(p.any(0.5, 1), hand=holding(p))
    cup = p.pose
    with p.doing("drink"):
        p.to(p.any(0.6, 1.2), hand=lips, flare=p.any(0.1, 0.9))
        tipped = {"nod": p.any(-0.5, 0), "lean": rest["lean"] - p.any(0, 0.1), "flare": p.any(0.2, 1.3)}
        p.to(p.any(0.5, 1.5), hand=lips + p.any([0, 0, 0.03], [0, 0, 0.25]), **tipped)
        p.to(p.any(0.2, 1.8))
        p.to(p.any(0.7, 1.3), **cup)
    p.to(p.any(0.5, 1), **rest)


def eat(p: Puppet) -> None:
    rest, plate = p.pose, holding(p)
    p.to(p.any(0.5, 1), hand=plate, **{"other": plate} if p.maybe(0.75) else {})
    ready, both = p.pose, p.maybe(0.15)
    with p.doing("eat"):
        for _ in range(p.rng.integers(1, 4)):
            lips = p.any([0.25, -0.27, -0.1], [0.45, -0.08, 0.2])
            p.to(p.any(0.45, 0.9), **hands(lips, both), nod=p.any(0, 0.3), lean=rest["lean"] + p.any(0, 0.15))
            p.to(p.any(0.15, 0.7))
            p.to(p.any(0.45, 0.9), **ready)
            p.to(p.any(0.1, 0.7), hand=plate + p.any(-0.08, [0.08] * 3))
    p.to(p.any(0.5, 1), **rest)


def something_else(p: Puppet) -> None:
    """Arm movements that have no label. Without them, any raised hand would be a wave."""
    rest, both = p.pose, p.maybe(0.35)
    moves = _roam, _roam, _trace, _work, _sweep, _hold, _reach_up, _jab, _swing, _trace
    with p.doing(UNKNOWN):
        moves[p.rng.integers(len(moves))](p, both)
        p.to(p.any(0.4, 0.9), **rest)


def _roam(p: Puppet, both: bool) -> None:
    alike = p.maybe(0.5)
    for _ in range(p.rng.integers(1, 6)):
        hand, other = p.any([-0.1, -0.65, -0.8], [[0.8, 0.8, 0.7]] * 2)
        hand[0], other[0] = (max(place[0], 0.25 * (place[1] < 0)) for place in (hand, other))
        if both and not alike and p.maybe(0.5):  # Both on one handle.
            other = hand * [1, -1, 1] + [0, 2 * _MIDLINE + 0.1, 0]
        trunk = {"twist": p.any(-0.6, 0.6) * both, "lean": p.any(-0.05, 0.25), "flare": p.any(0, 1.2)}
        p.to(p.any(0.3, 0.9), hand=hand, **{"other": hand if alike else other} if both else {}, **trunk)


def _trace(p: Puppet, _: bool) -> None:
    """Round a loop or a polygon, on a wall or a table."""
    centre, corners = p.any([0.5, -0.25, -0.4], [0.85, 0.3, 0.35]), p.rng.choice([3, 4, 8, 8])
    axes = p.any(0.15, [[0.55]] * 2) * np.array([[0, 1, 0], [0, 0, 1] if p.maybe(0.8) else [0.6, 0, 0]])
    angles = p.any(0, 7) + p.rng.choice([-2, 2]) * np.pi / corners * np.arange(
        int(corners * p.any(1, 2.5)) + 1
    )
    if corners == 4:
        angles = p.rng.permutation(angles)
    lap_s = p.any(0.7, 1.8)
    for index, place in enumerate(centre + np.c_[np.cos(angles), np.sin(angles)] @ axes):
        p.to(lap_s / corners if index else p.any(0.4, 0.8), hand=place)


def _work(p: Puppet, both: bool) -> None:
    """To and fro: forward or up at any height, or sideways below the chest."""
    place, stroke = p.any([0.35, -0.2, -0.7], [0.7, 0.3, 0.4]), p.any([-1, -0.2, -1], [1, 0.2, 1])
    if place[2] < -0.35 and not both:
        stroke[1] = p.any(-2, 2)
    size, alike = p.any(0.05, 0.4), p.maybe(0.5)
    stroke, stroke_s = size * stroke / np.linalg.norm(stroke), p.any(0.12, 0.3) + size * p.any(0.2, 1.2)
    p.to(p.any(0.4, 0.8), **{"other": holding(p)} if p.maybe(0.3) else {}, hand=place)
    for sign in (-1) ** np.arange(p.rng.integers(4, 10)):
        other = {"other": place + (sign if alike else -sign) * stroke} if both else {}
        p.to(stroke_s, hand=place + sign * stroke, **other)


def _sweep(p: Puppet, both: bool) -> None:
    """Once across the body."""
    ends = [p.any([0.3, 0.3, -0.45], [0.7, 0.85, 0.25]), p.any([0.3, -0.75, -0.45], [0.7, -0.35, 0.25])]
    for place in ends if both or p.maybe(0.5) else ends[::-1]:
        p.to(p.any(0.35, 0.8), **hands(place, both), twist=-place[1] * p.any(0, 0.6) * (not both))
        p.to(p.any(0.02, 0.4))


def _reach_up(p: Puppet, both: bool) -> None:
    """To a high shelf."""
    up, aside = p.any(0.6, 1.3), p.any(-0.2, 0.4)
    p.to(p.any(0.6, 1.1), **hands(p.any(0.85, 1.05) * np.array([np.cos(up), aside, np.sin(up)]), both))
    p.to(p.any(0.05, 0.6))


def _swing(p: Puppet, _: bool) -> None:
    """From behind, round the side, and up across the body."""
    p.to(p.any(0.4, 0.9), hand=p.any([-0.7, 0.5, -0.6], [0, 0.9, 0]), twist=p.any(-0.9, 0))
    p.to(p.any(0.15, 0.35), hand=p.any([0.5, 0.4, -0.6], [0.8, 0.7, -0.2]), twist=0)
    p.to(p.any(0.15, 0.35), hand=p.any([0.4, -0.6, -0.2], [0.8, -0.1, 0.4]), twist=p.any(0, 0.7))


def _jab(p: Puppet, both: bool) -> None:
    guard = hands(p.any([0.25, -0.2, -0.2], [0.5, 0.1, 0.25]), True) | {"twist": 0}
    p.to(p.any(0.3, 0.6), **guard)
    for count in range(p.rng.integers(2, 5)):
        name, sign = ("other", -1) if both and count % 2 else ("hand", 1)
        fist = {name: p.any([0.75, -0.35, -0.1], [1, 0, 0.3])}
        p.to(p.any(0.13, 0.3), **fist, twist=sign * p.any(0, 0.6))
        p.to(p.any(0.15, 0.35), **guard)


def _hold(p: Puppet, both: bool) -> None:
    """At the ear, on the head, on the hips, overhead, or folded."""
    low, high = (
        ([0.05, -0.08, 0.1], [0.25, 0.12, 0.35]),
        ([0, -0.2, 0.45], [0.25, 0.1, 0.65]),
        ([-0.15, 0, -0.75], [0.1, 0.15, -0.6]),
        ([0.1, -0.1, 0.7], [0.6, 0.3, 1]),
        ([0.2, -0.6, -0.45], [0.4, -0.4, 0.05]),
    )[p.rng.integers(5)]
    p.to(p.any(0.5, 1), **hands(p.any(low, high), both), flare=p.any(0.1, 1.2))
    p.to(p.any(0.3, 3.5))
