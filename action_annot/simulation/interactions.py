"""The truth of who carries, pushes, climbs or touches which object, and when."""

from collections.abc import Mapping, Sequence
from typing import Any

from action_annot.simulation.actors import Actor, Figure

FORMAT_VERSION = 1


class InteractionLog:
    """Joins what each frame set shows into intervals. Actors are numbered from 1, as in the truth."""

    def __init__(self, actors: Sequence[Actor]) -> None:
        self._ids = {actor: id_ for id_, actor in enumerate(actors, 1)}
        self._intervals: list[dict[str, Any]] = []
        self._open: dict[tuple[int, int, str], dict[str, Any]] = {}

    def add(self, stamp_ns: int, figures: Mapping[int, Figure]) -> None:
        going_on = {}
        for object_id, figure in figures.items():
            for user, label in figure.users:
                key = self._ids[user], object_id, label
                if not (interval := self._open.get(key)):
                    interval = {"person": key[0], "object": object_id, "label": label, "start_ns": stamp_ns}
                    self._intervals.append(interval)
                interval["end_ns"] = stamp_ns
                going_on[key] = interval
        self._open = going_on

    def to_json(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, "interactions": self._intervals}
