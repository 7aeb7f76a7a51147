"""Making windows look as if another person did it, before another sensor and another body tracker."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from action_annot.actions.windows import OTHER_SIDE, STEPS, mirrored
from action_annot.model.arrays import Floats, Mask
from action_annot.model.skeleton import ANKLES, BONES, ELBOWS, HIPS, KNEES, WRISTS, Joint
from action_annot.training.action_recipe import Recipe

_TILT_RAD, _PROPORTIONS = 0.16, 0.09
_JITTER_M, _DRIFT_M, _OFFSET_M = 0.01, 0.016, 0.018
_JITTER_S, _DRIFT_S = 0.03, 0.25
_NOISE_RATE_HZ, _NOISE_FRAMES = 60, 8192
_ERRORS = np.ones(len(Joint), np.float32)
_ERRORS[[*ELBOWS, *WRISTS, *KNEES]], _ERRORS[ANKLES] = 1.3, 2.0
_LEGS = [*KNEES, *ANKLES]
_LIMBS = [list(limb) for limb in (*zip(ELBOWS, WRISTS, strict=True), *zip(KNEES, ANKLES, strict=True))]
_HIDDEN = [*_LIMBS, _LEGS, ANKLES, [*_LEGS, *HIPS, Joint.PELVIS], [Joint.HEAD]]
_HIDDEN_CHANCE, _SWAP_CHANCE, _STRAY_CHANCE, _STRAY_M = 0.2, 0.1, 0.4, 0.14


class Augmenter:
    def __init__(self, recipe: Recipe, rng: np.random.Generator) -> None:
        self._recipe, self._rng = recipe, rng
        # Drawn once and read at each window's own pace, so that it is as smooth in a short one as in a long.
        self._noise = np.zeros((_NOISE_FRAMES, len(Joint), 3), np.float32)
        for size_m, lasting_s in (_JITTER_M, _JITTER_S), (_DRIFT_M, _DRIFT_S):
            noise = gaussian_filter1d(rng.normal(size=self._noise.shape), lasting_s * _NOISE_RATE_HZ, axis=0)
            self._noise += size_m / noise.std() * noise * _ERRORS[:, None]

    def __call__(self, windows: Floats, spans_s: Floats, may_mirror: Mask) -> Floats:
        chosen = may_mirror & self._some(windows, 0.5)
        windows[:, :, chosen] = mirrored(windows[:, :, chosen])
        if self._recipe.body_augmentation:
            windows = self._tilted(self._rebuilt(windows))
        if self._recipe.noise:
            self._add_noise(windows, spans_s)
            self._add_slips(windows)
        if self._recipe.joint_removal:
            for index in np.flatnonzero(self._some(windows, _HIDDEN_CHANCE)):
                steps = slice(None) if self._rng.random() < 0.5 else self._a_while(STEPS // 2)
                windows[_HIDDEN[self._rng.integers(len(_HIDDEN))], :, index, :, steps] = np.nan
        return windows

    def _rebuilt(self, windows: Floats) -> Floats:
        """With bones of other lengths."""
        shifts = np.zeros_like(windows)
        growths = self._normal(_PROPORTIONS, len(Joint), *windows.shape[2:4], 1)
        growths = 0.7 * (growths + growths[OTHER_SIDE])
        for parent, child in BONES:
            bone = windows[child] - windows[parent]
            shifts[child] = shifts[parent] + np.where(np.isnan(bone), 0, bone) * growths[child]
        return windows + shifts

    def _tilted(self, windows: Floats) -> Floats:
        turns = Rotation.from_rotvec(self._normal(_TILT_RAD, windows.shape[2], 3)).as_matrix()
        columns = turns.astype(np.float32).T[..., None, None]
        return columns[0] * windows[:, :1] + columns[1] * windows[:, 1:2] + columns[2] * windows[:, 2:]

    def _add_noise(self, windows: Floats, spans_s: Floats) -> None:
        count, people = windows.shape[2:4]
        frames = np.linspace(0, spans_s * _NOISE_RATE_HZ, STEPS, axis=1).astype(int)[:, None]
        frames = (frames + self._rng.integers(_NOISE_FRAMES, size=(count, people, 1))) % _NOISE_FRAMES
        levels = self._rng.exponential(1, (count, 1, 1)).astype(np.float32)
        windows += levels * self._noise[frames].transpose(3, 4, 0, 1, 2)
        windows += self._normal(_OFFSET_M, *windows.shape[:4], 1)

    def _add_slips(self, windows: Floats) -> None:
        """Left and right change places, and limbs stray."""
        for index in np.flatnonzero(self._some(windows, _SWAP_CHANCE)):
            joints = np.array(_LEGS if self._rng.random() < 0.4 else range(len(Joint)))
            # Some trackers take everybody to face the sensor.
            steps = slice(None) if self._rng.random() < 0.3 else self._a_while(STEPS // 3)
            part = windows[:, :, index, :, steps]
            part[joints] = part[np.array(OTHER_SIDE)[joints]]
        for index in np.flatnonzero(self._some(windows, _STRAY_CHANCE)):
            limb = _LIMBS[self._rng.integers(len(_LIMBS))]
            stray = self._normal(_STRAY_M, 3, 1, 1) * np.reshape([0.5, 1], (2, 1, 1, 1))
            windows[limb, :, index, :, self._a_while(STEPS // 4)] += stray

    def _a_while(self, longest: int) -> slice:
        first = self._rng.integers(STEPS)
        return slice(first, first + self._rng.integers(1, longest + 1))

    def _some(self, windows: Floats, chance: float) -> Mask:
        return self._rng.random(int(windows.shape[2])) < chance

    def _normal(self, spread: float, *shape: int) -> Floats:
        return spread * self._rng.standard_normal(shape, np.float32)
