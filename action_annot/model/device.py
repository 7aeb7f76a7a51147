"""Where the networks run. It belongs to the machine and not to the cell, so the environment holds it."""

import os
from enum import StrEnum

from action_annot.model.errors import DeviceError

VARIABLE = "ACTION_ANNOT_DEVICE"


class Device(StrEnum):
    CPU = "cpu"
    CUDA = "cuda"


def chosen_device() -> Device:
    name = os.environ.get(VARIABLE) or Device.CPU
    try:
        return Device(name)
    except ValueError as error:
        raise DeviceError(f"{VARIABLE} is {name!r}. Choose from: {', '.join(Device)}.") from error
