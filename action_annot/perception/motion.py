"""The constant-velocity Kalman filter that follows a place."""

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.perception.kalman import KalmanFilter

_PLACE_SIGMA_M = 0.05
_FIRST_SPEED_SIGMA_M_S = 0.8
_ACCELERATION_M2_S3 = 0.8
_SAME_AXIS = np.tile(np.eye(3), (2, 2))


def transition(elapsed_s: float, acceleration: float = _ACCELERATION_M2_S3) -> tuple[Floats, Floats]:
    """F and Q (2, 2) for a value and its rate, under white acceleration of this spectral density."""
    noise = np.array([[elapsed_s**2 / 3, elapsed_s / 2], [elapsed_s / 2, 1]]) * elapsed_s * acceleration
    return np.array([[1, elapsed_s], [0, 1]]), noise


class Motion:
    def __init__(self, place: Floats) -> None:
        self._filter = KalmanFilter(dim_x=6, dim_z=3)
        self._filter.x = np.concatenate([place, np.zeros(3)])
        self._filter.H = np.eye(3, 6)
        self._filter.R *= _PLACE_SIGMA_M**2
        self._filter.P = np.diag(np.repeat([_PLACE_SIGMA_M, _FIRST_SPEED_SIGMA_M_S], 3) ** 2)

    @property
    def place(self) -> Floats:
        return self._filter.x[:3]

    @property
    def velocity(self) -> Floats:
        return self._filter.x[3:]

    @property
    def sigma_m(self) -> float:
        """Of the place, along any axis."""
        return float(np.sqrt(self._filter.P[0, 0]))

    def predict(self, elapsed_s: float) -> None:
        step, noise = (
            matrix.repeat(3, axis=0).repeat(3, axis=1) * _SAME_AXIS for matrix in transition(elapsed_s)
        )
        self._filter.predict(F=step, Q=noise)

    def update(self, place: Floats) -> None:
        self._filter.update(place)
