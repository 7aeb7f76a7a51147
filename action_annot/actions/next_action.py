"""The action that a person will begin next, from their motion and from this cell's habits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from action_annot.actions.forecast_features import Moments
from action_annot.actions.forecaster import Futures
from action_annot.actions.network import SHIPPED, Network
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.labels import ACTION, ACTIONS, UNKNOWN, Label
from action_annot.model.skeleton import Joint

KIND = "next_action"
NEXT_ACTION = SHIPPED / "next_action.onnx"

_POSES = [0, 6, 20]
"""Of the forecast's horizons."""
_SLOTS = {name: index for index, name in enumerate(ACTIONS)}
_PRIOR_COUNT, _KEPT_SHARE, _LEAST_HEED = 3.0, 0.98, 0.35


@dataclass
class ActionHistory:
    """`last` is the newest known action, which may be the `current` one. `before` is the one before it."""

    current: str = UNKNOWN
    last: str = UNKNOWN
    before: str = UNKNOWN
    since_ns: int | None = None

    def note(self, stamp_ns: int, action: str) -> None:
        if action != self.current and action != UNKNOWN:
            self.before, self.last = self.last, action
        if action != self.current or self.since_ns is None:
            self.current, self.since_ns = action, stamp_ns

    def features(self, stamp_ns: int) -> Floats:
        features = np.zeros(2 * len(ACTIONS) + 4, np.float32)
        features[slot_of(self.last)] = features[len(ACTIONS) + 1 + slot_of(self.before)] = 1
        lasted_s = 0 if self.since_ns is None else (stamp_ns - self.since_ns) / NS_PER_S
        features[-2:] = self.current == UNKNOWN, np.log1p(min(lasted_s, 10))
        return features


def slot_of(action: str) -> int:
    """Its index among the shipped actions. All others share the one after those."""
    return _SLOTS.get(action, len(ACTIONS))


def pose_features(moments: Moments, futures: Futures) -> Floats:
    """The pose now and its expected changes, as (n, 3, 15, 3) in the person's frame."""
    poses = futures.joints[:, _POSES, : len(Joint)] - moments.places[:, None, None]
    poses[:, 1:] -= poses[:, :1]
    return np.where(np.isnan(poses), 0, poses) @ moments.axes.swapaxes(1, 2)[:, None]


class NextActions:
    """`actions` are the recogniser's labels. A user's own are expected from habits alone."""

    def __init__(self, actions: Sequence[str] = ACTIONS, path: Path = NEXT_ACTION) -> None:
        self._network = Network(path, KIND)
        self._names = [name for name in actions if name != UNKNOWN]
        self._slots = np.array([slot_of(name) for name in self._names], int)
        successors = np.array(self._network.card["successors"])
        self._usual = np.column_stack([successors, np.full(len(successors), 1 / len(ACTIONS))])[
            :, self._slots
        ]
        self._habits: dict[tuple[str, ...], Floats] = defaultdict(lambda: np.zeros(len(self._names)))

    def observe(self, history: ActionHistory, stamp_ns: int, labels: Sequence[Label]) -> bool:
        """Says whether the action has changed."""
        action = next((label.name for label in labels if label.kind == ACTION), UNKNOWN)
        has_changed = action != history.current
        if has_changed and action in self._names:
            for context in _contexts(history):
                self._habits[context] *= _KEPT_SHARE
                self._habits[context][self._names.index(action)] += 1
        history.note(stamp_ns, action)
        return has_changed

    def expect(
        self, histories: Sequence[ActionHistory], stamp_ns: int, moments: Moments, futures: Futures
    ) -> list[Label | None]:
        """For each person the likeliest, with its probability; None where no other action exists."""
        (by_motion,) = self._network(
            pose_features(moments, futures), np.array([history.features(stamp_ns) for history in histories])
        )
        return list(map(self._likeliest, histories, by_motion))

    def _likeliest(self, history: ActionHistory, by_motion: Floats) -> Label | None:
        usual = self._usual[slot_of(history.last)]
        odds = usual / usual.sum()
        for context in _contexts(history):
            odds = self._habits[context] + _PRIOR_COUNT * odds
            odds /= odds.sum()
        # The network's answer holds the habits of its own data, which those of this cell replace.
        # The better this cell is known, the less a slight hint in the motion counts.
        hints = np.where(self._slots < len(ACTIONS), by_motion.take(self._slots, mode="clip") / usual, 1)
        odds *= hints ** max(
            _PRIOR_COUNT / (_PRIOR_COUNT + self._habits[(history.last,)].sum() / 2), _LEAST_HEED
        )
        if history.current in self._names:
            odds[self._names.index(history.current)] = 0
        if not odds.any():
            return None
        best = odds.argmax()
        return Label(KIND, self._names[best], float(odds[best] / odds.sum()))


def _contexts(history: ActionHistory) -> tuple[tuple[str, ...], ...]:
    """From the general to the particular."""
    return (history.last,), (history.before, history.last)
