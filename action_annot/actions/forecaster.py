"""The shipped forecasting network, with its results in the world frame."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from action_annot.actions.forecast_features import NAMES, Moments
from action_annot.actions.network import SHIPPED, Network
from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip
from action_annot.model.skeleton import Joint

KIND = "forecaster"
FORECASTER = SHIPPED / "forecaster.onnx"
HORIZONS_S = np.linspace(0, 1, 21)
PATH_HORIZONS_S = np.array([1.5, 2.0, 2.5, 3.0])
PATH_TIMES_S = np.concatenate([HORIZONS_S, PATH_HORIZONS_S])


@dataclass(frozen=True, eq=False)
class Futures:
    """`joints` (n, horizons, 19, 3) and `radii_m` (n, horizons, 19) at `HORIZONS_S`; NaN for an unseen joint.

    `paths` (n, times, 2) is the body over the floor, at `PATH_TIMES_S`.
    """

    joints: Floats
    radii_m: Floats
    paths: Floats

    def at(self, horizon_s: float) -> tuple[Floats, Floats]:
        """The joints (n, 19, 3) and their radii (n, 19) at any horizon in the range."""
        step = min(int(horizon_s / HORIZONS_S[1]), len(HORIZONS_S) - 2)
        share = horizon_s / HORIZONS_S[1] - step
        joints, radii_m = (
            (1 - share) * v[:, step] + share * v[:, step + 1] for v in (self.joints, self.radii_m)
        )
        return joints, radii_m


class Forecaster:
    def __init__(self, path: Path = FORECASTER) -> None:
        self._network = Network(path, KIND)

    def __call__(self, moments: Moments) -> Futures:
        moves, radii_m, paths = self._network(moments.features)
        to_world = moments.axes.astype(np.float32)
        moves = (moves.reshape(len(moves), -1, 3) @ to_world).reshape(moves.shape)
        joints = moments.joints[:, None] + moves
        near = moves[:, :, Joint.PELVIS, :2]
        paths = moments.places[:, None, :2] + np.concatenate([near, paths @ to_world[:, :2, :2]], axis=1)
        return Futures(joints, np.where(np.isnan(joints[..., 0]), np.nan, radii_m), paths)


def forecast_joints(clip: Clip) -> Floats:
    """Those of a clip that are forecast, as (frames, people, 19, 3)."""
    return np.concatenate([clip.skeletons, clip.select(NAMES[len(Joint) :])], axis=2)
