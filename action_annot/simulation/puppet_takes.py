"""What a puppet does with its whole body, and takes of several actions in a row."""

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.labels import UNKNOWN
from action_annot.model.skeleton import Joint
from action_annot.simulation import puppet_gestures as arms
from action_annot.simulation.puppet import ANKLE_M, FPS, STANDING_M, Puppet
from action_annot.simulation.puppet_gestures import Pose, hands, hanging, holding

_AT_EASE = (arms.wave, arms.clap, arms.point, arms.drink, arms.eat, *[arms.something_else] * 3)
_ON_THE_WAY = (arms.wave, arms.point, arms.drink, arms.throw)


def standing_take(rng: np.random.Generator, actions: int) -> Puppet:
    p = _standing(rng)
    moves = (*_AT_EASE, *[arms.push, arms.pull, arms.throw, _sit, _pick_up] * 2, _squat, _kick, _fall)
    moves += (
        arms.wave,
        arms.clap,
        _take_from_table,
        _take_from_table,
        _other_exercise,
        _other_exercise,
        *[arms.something_else] * 4,
    )
    for _ in range(actions):
        _pause(p)
        move = moves[rng.integers(len(moves))]
        if p.maybe(0.6 if move in (_pick_up, _take_from_table) else 0.2):
            _step_on(p, "walk")
        move(p)
    _pause(p)
    return p


def walking_take(rng: np.random.Generator, legs: Floats) -> Puppet:
    """What the arms do while `legs`, skeletons (frames, 15, 3), walk."""
    p, duration_s, steps = _standing(rng), len(legs) / FPS, np.diff(legs[:, Joint.PELVIS], axis=0)
    (left_x, left_y, _), (x, y, _) = (legs[1:, Joint.LEFT_HIP] - legs[1:, Joint.RIGHT_HIP]).T, steps.T
    goes_back = (x * left_y - y * left_x).sum() < 0
    label = rng.choice(["walk", "carry", "pull" if goes_back else "push", "pull"], p=[0.4, 0.4, 0.16, 0.04])
    if label == "walk":
        while p.time_s < duration_s:
            with p.doing("walk"):
                p.to(p.any(1, 3))
            if p.maybe(0.4) and legs[:, Joint.PELVIS, 2].min() > 0.75:
                _pick_up(p, walking=True)
            elif p.maybe(0.6):
                _ON_THE_WAY[rng.integers(len(_ON_THE_WAY))](p)
    else:
        p = Puppet(rng, **p.pose | _laden(p, label, goes_back))
        with p.doing(str(label)):
            _hold_on(p, duration_s, hidden=label == "carry")
    p.parts = [
        (name, start, min(end, duration_s)) for name, start, end in p.parts if start < duration_s - 0.8
    ]
    return p


def _laden(p: Puppet, label: str, goes_back: bool) -> Pose:
    if label == "carry":
        if p.maybe(0.1):  # On the shoulder.
            return {"hand": p.any([0.15, 0, 0], [0.45, 0.25, 0.4])}
        hand = p.any([0.3, -0.15, -0.8], [0.75, 0.25, 0])
        return _around(p, hand, 0.1) | {"lean": p.any(-0.12, 0.1), "flare": p.any(0.1, 0.9)}
    if label == "pull" and not goes_back:
        return {"hand": p.any([-0.75, 0, -0.8], [-0.5, 0.25, -0.6]), "lean": p.any(0.05, 0.3), "twist": -0.3}
    lean = p.any(-0.2, 0.3) if goes_back else p.any(0.15, 0.6)
    return hands(p.any([0.7, -0.05, -0.6], [0.95, 0.2, 0]), p.maybe(0.85)) | {"lean": lean}


def _standing(rng: np.random.Generator) -> Puppet:
    apart_m, lead_m = rng.uniform(0.06, 0.2), rng.normal(0, 0.06)
    p = Puppet(
        rng,
        pelvis=[rng.normal(0.02, 0.02), 0, STANDING_M + rng.uniform(-0.02, 0.015)],
        foot=[-lead_m, -apart_m, ANKLE_M],
        stance=[lead_m, apart_m, ANKLE_M],
        lean=rng.normal(0.02, 0.05),
        nod=rng.normal(0, 0.1),
        roll=0,
        twist=0,
        flare=rng.uniform(0.1, 0.6),
    )
    rest = holding(p) if p.maybe(0.15) else hanging(p)
    return Puppet(rng, **p.pose, hand=rest, other=rest if p.maybe(0.7) else hanging(p))


def _pause(p: Puppet) -> None:
    seconds = p.any(0.1, 2)
    if seconds < 0.8:
        p.to(seconds)
    else:
        with p.doing(UNKNOWN):
            p.to(seconds)


def _lowered(p: Puppet, back_m: float, height_m: float) -> Floats:
    return np.array([p.pose["pelvis"][0] - back_m, 0, height_m])


def _sit(p: Puppet) -> None:
    rest, seat = p.pose, _lowered(p, p.any(0.22, 0.5), p.any(0.42, 0.68))
    lap = hands(p.any([0.25, -0.15, -0.85], [0.7, 0.25, -0.55]), True)
    seated = rest | lap | {"pelvis": seat, "lean": p.any(-0.55, 0.3)}

    def between() -> Pose:
        pelvis = rest["pelvis"] + (seat - rest["pelvis"]) * p.any([0.35, 0, 0.45], [0.8, 0, 0.85])
        helping = hands(p.any([-0.3, 0, -0.95], [0.45, 0.3, -0.6]), True)
        return helping | {"pelvis": pelvis, "lean": p.any(0.2, 0.95)}

    with p.doing("sit_down"):
        p.to(p.any(0.45, 1), **between())
        p.to(p.any(0.25, 0.5), pelvis=seat, lean=0.7 * p.pose["lean"])
        p.to(p.any(0.25, 0.7), **seated)
    for _ in range(p.rng.integers(3)):
        _pause(p)
        _AT_EASE[p.rng.integers(len(_AT_EASE))](p)
    _pause(p)
    with p.doing("stand_up"):
        rising = between()
        p.to(p.any(0.25, 0.6), lean=0.8 * rising["lean"])
        p.to(p.any(0.2, 0.45), **rising)
        p.to(p.any(0.35, 0.8), **rest)


def _pick_up(p: Puppet, walking: bool = False) -> None:
    rest, both, knees = p.pose, p.maybe(0.5), p.any(0, 1)
    reach = p.any([0.05, -0.2, -1], [0.55, 0.2, -0.8])
    down = {
        "pelvis": _lowered(p, p.any(0.05, 0.25), 0.86 - 0.52 * knees),
        "lean": p.any(1.05, 1.7) - 0.6 * knees,
        "twist": p.any(0, 0.4) * (not both),
        "roll": p.any(0, 0.35) * (not both),
        "other": p.any([-0.3, 0, -0.9], [0.3, 0.3, -0.5]),
        "stance": rest["stance"] + [p.any(0, 0.35) * p.maybe(0.4), 0, 0],
    }
    up = rest | (hands(holding(p), both) if both or p.maybe(0.6) else {})
    with p.doing("pick_up"):
        p.to(p.any(0.5, 1.3), **down | hands(reach, both))
        p.to(p.any(0.05, 0.6))
        p.to(p.any(0.5, 1.3), **up)
    if walking:
        p.to(0.4, **rest)
        return
    if p.maybe(0.5):
        _step_on(p, "carry" if both else "walk")
    p.to(p.any(0.2, 1))
    p.to(p.any(0.6, 1), hand=rest["hand"], other=rest["other"])


def _step_on(p: Puppet, label: str) -> None:
    """A few steps, so that actions come with the walk to them and away."""
    start, step_s, step_m, steps = p.pose, p.any(0.4, 0.65), p.any(0.25, 0.6), int(p.rng.integers(1, 4))

    def moved(name: str, ahead: float, up_m: float = 0) -> Pose:
        return {name: start[name] + [ahead * step_m, 0, up_m]}

    with p.doing(label):
        for step in range(steps + 1):
            foot, goal = ("foot", "stance")[step % 2], min(step + 1, steps)
            halfway = (max(step - 1, 0) + goal) / 2
            p.to(step_s / 2, **moved(foot, halfway, 0.08), **moved("pelvis", np.clip(step, 0.2, steps - 0.1)))
            p.to(
                step_s / 2, **moved(foot, goal), **moved("pelvis", (step + goal) / 2, -0.03 * (step < steps))
            )


def _take_from_table(p: Puppet) -> None:
    """It carries the load from when it takes hold of it."""
    rest = {name: p.pose[name] for name in ("hand", "other", "lean", "flare", "twist")}
    p.to(p.any(0.4, 0.9), **hands(p.any([0.5, 0, -0.8], [0.85, 0.3, -0.35]), True), lean=p.any(0, 0.35))
    with p.doing("carry"):
        hand = p.any([0.25, -0.15, -0.55], [0.65, 0.3, 0.2])
        p.to(p.any(0.4, 0.9), **_around(p, hand, 0.2), flare=p.any(0.2, 1.3), lean=p.any(-0.15, 0.05))
        _hold_on(p, p.any(0.3, 1.2))
    if p.maybe(0.7):
        _step_on(p, "carry")
    p.to(p.any(1, 1.6), **rest)


def _hold_on(p: Puppet, seconds: float, hidden: bool = True) -> None:
    """A load may hide the hands, and then a tracker's guesses at them jump about."""
    end_s, held, spread = p.time_s + seconds, p.pose, p.any(0, 0.35) * (hidden and p.maybe(0.5))
    while p.time_s < end_s:
        p.to(
            p.any(0.1, 0.5), **{name: held[name] + p.any(-spread, [spread] * 3) for name in ("hand", "other")}
        )


def _around(p: Puppet, hand: Floats, spread: float) -> Pose:
    return {"hand": hand, "other": hand + p.any(-spread, [spread] * 3)}


def _squat(p: Puppet) -> None:
    rest = p.pose
    low, high = (
        ([0.8, -0.15, -0.25], [1, 0.15, 0.25]),
        ([0.8, -0.15, -0.25], [1, 0.15, 0.25]),
        ([0.25, -0.25, -0.45], [0.6, 0.1, 0.1]),
        ([-0.1, 0, 0.1], [0.2, 0.4, 0.5]),
        ([0, 0, -0.75], [0.45, 0.25, -0.55]),
    )[p.rng.integers(5)]
    held = hands(p.any(low, high), True)
    if p.maybe(0.4):
        p.to(p.any(0.4, 0.8), **held)
    top = p.pose
    for _ in range(p.rng.integers(1, 3)):
        with p.doing("squat"):
            pelvis = _lowered(p, p.any(0.08, 0.28), p.any(0.3, 0.65))
            p.to(p.any(0.55, 1.3), **held, pelvis=pelvis, lean=p.any(0, 0.75))
            p.to(p.any(0.02, 0.5))
            p.to(p.any(0.55, 1.2), **top)
    p.to(0.6, **rest)


def _kick(p: Puppet) -> None:
    rest, up, aside = p.pose, p.any(0.6, 1.6), p.any(-0.2, 0.4) if p.maybe(0.7) else p.any(0.4, 1.5)
    aim = np.array([np.sin(up) * np.cos(aside), -np.sin(up) * np.sin(aside), -np.cos(up)])
    guard = hands(p.any([0, 0, -0.9], [0.5, 0.5, 0]), True)
    with p.doing("kick"):
        p.to(p.any(0.2, 0.45), foot=rest["foot"] + p.any([-0.35, 0, 0.1], [0.15, 0, 0.45]), **guard)
        away = p.any(0, 0.3) * up
        p.to(p.any(0.13, 0.3), foot=rest["pelvis"] + 0.85 * aim, lean=-away * aim[0], roll=away * aim[1])
        p.to(p.any(0.15, 0.3), foot=rest["foot"] + 0.3 * aim * [1, 1, 0] + [0, 0, p.any(0.1, 0.35)])
        p.to(p.any(0.2, 0.4), **rest)


def _fall(p: Puppet) -> None:
    """Or lies down, which is slower. Then it gets up."""
    rest, way = p.pose, p.any(0, 2 * np.pi)
    x, y, far_m = np.cos(way), np.sin(way), p.any(0.45, 0.8)

    def down(share: float, height_m: float, tilt: float) -> Pose:
        limbs = {name: p.any([-0.6, 0, -0.5], [0.8, 0.8, 0.1]) for name in ("hand", "other")}
        pelvis = [rest["pelvis"][0] + share * far_m * x, share * far_m * y, height_m]
        lean, roll = np.arctan2(np.sin(tilt) * x, np.cos(tilt)), -np.arcsin(np.sin(tilt) * y)
        return limbs | {"pelvis": pelvis, "lean": lean, "roll": roll}

    lying = down(1, 0.13, 1.52) | {
        name: p.any([-0.8, 0.2, -0.15], [0.8, 0.7, 0]) for name in ("hand", "other")
    }
    crouched = hands(hanging(p), True) | {"pelvis": _lowered(p, 0.15, 0.35), "lean": p.any(0.4, 1), "roll": 0}
    if p.maybe(0.7):
        with p.doing("fall"):
            p.to(p.any(0.3, 0.7), **down(0.45, p.any(0.5, 0.75), p.any(0.1, 0.7)))
            p.to(p.any(0.2, 0.4), **down(0.95, 0.16, p.any(0.6, 1.4)))
            p.to(p.any(0.2, 0.5), **lying)
    else:
        p.to(p.any(0.8, 1.4), **crouched)
        with p.doing(UNKNOWN):
            p.to(p.any(0.8, 1.6), **down(0.7, 0.16, p.any(0.1, 0.6)))
            p.to(p.any(1, 2), **lying)
    with p.doing(UNKNOWN):
        p.to(p.any(1, 3))
        p.to(p.any(0.8, 1.6), **down(0.7, 0.16, p.any(0.1, 0.6)))
    p.to(p.any(0.6, 1.2), **crouched)
    with p.doing("stand_up"):
        p.to(p.any(0.8, 1.5), **rest)


def _other_exercise(p: Puppet) -> None:
    """Movements of the whole body that have no label."""
    rest, exercise = p.pose, (_lunge, _twist, _work_low, _hop, _raise_knee)[p.rng.integers(5)]
    if exercise is _work_low:
        _work_low(p)
        return
    with p.doing(UNKNOWN):
        exercise(p)
        p.to(p.any(0.6, 1.1), **rest)


def _work_low(p: Puppet) -> None:
    """Bent over or crouched. The way down and up gets no label at all, as it is that of `pick_up`."""
    rest, knees = p.pose, p.any(0, 1)
    low = {"pelvis": _lowered(p, 0.15, 0.88 - 0.55 * knees), "lean": p.any(0.4, 1.2) - 0.3 * knees}
    p.to(p.any(0.8, 1.5), **low)
    p.to(0.5)
    with p.doing(UNKNOWN):
        for _ in range(p.rng.integers(4, 9)):
            p.to(p.any(0.3, 0.8), **{name: holding(p) * [1.4, 1, 1] for name in ("hand", "other")})
    p.to(p.any(0.8, 1.5), **rest)


def _lunge(p: Puppet) -> None:
    rest, step_m = p.pose, p.any(0.5, 0.95)
    p.to(p.any(0.3, 0.5), foot=rest["foot"] + [step_m / 2, 0, 0.12], pelvis=_lowered(p, -0.15, 0.86))
    pelvis = [rest["pelvis"][0] + 0.55 * step_m, 0, p.any(0.5, 0.72)]
    p.to(p.any(0.4, 0.8), foot=rest["foot"] + [step_m, 0, 0], pelvis=pelvis, lean=p.any(0, 0.5))
    p.to(p.any(0.1, 0.5))


def _twist(p: Puppet) -> None:
    for sign in (-1) ** np.arange(p.rng.integers(1, 4)):
        p.to(p.any(0.5, 1.1), twist=sign * p.any(0, 1.1), roll=sign * p.any(-0.5, 0.5))


def _hop(p: Puppet) -> None:
    rest, hop_s = p.pose, p.any(0.4, 0.8)
    bent = {"foot": rest["foot"] + p.any([-0.35, 0, 0.1], [0, 0, 0.35])} if p.maybe(0.5) else {}
    low = rest | bent | {"pelvis": _lowered(p, 0.03, p.any(0.75, 0.85))}
    high = {name: low[name] + [0, 0, p.any(0.08, 0.2)] for name in ("foot", "stance")}
    for _ in range(p.rng.integers(2, 5)):
        p.to(hop_s / 2, **low)
        p.to(hop_s / 2, **high, pelvis=_lowered(p, -0.03, p.any(0.98, 1.1)))


def _raise_knee(p: Puppet) -> None:
    raised = {"foot": p.pose["foot"] + p.any([0, 0, 0.25], [0.25, 0.1, 0.55])}
    arms_up = hands(p.any([0, -0.1, -0.8], [0.4, 0.3, 0.4]), True)
    p.to(p.any(0.4, 0.9), **raised | arms_up, lean=p.any(0, 0.6), twist=p.any(-0.8, 0.3))
