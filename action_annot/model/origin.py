"""Which frame set a result answers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    """The fields are those of msg/Origin.msg, with the capture stamp and the world frame's name."""

    stamp_ns: int
    frame: str
    epoch: int
    sequence: int
    valid_until_ns: int
    sensors: tuple[str, ...]
    last: bool = False
