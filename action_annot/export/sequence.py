"""What MOT and CVAT share: one sensor's images in a row."""

from collections.abc import Iterator
from pathlib import Path

from action_annot.export.excerpt import Excerpt, Moment
from action_annot.export.shots import Shot, save
from action_annot.model.camera import Sensor
from action_annot.model.file_names import file_name
from action_annot.model.snapshot import Entity


class Sequence:
    """It holds only the frames that its sensor delivered. Its file stamps_ns.txt has their stamps.

    `pattern` names an image within the sequence's folder, from its number; the first is `first`.
    """

    def __init__(self, excerpt: Excerpt, sensor: Sensor, parent: Path, pattern: str, first: int) -> None:
        self.sensor, self.name = sensor, f"{file_name(excerpt.name)}-{file_name(sensor.name)}"
        self.folder = parent / self.name
        self.folder.mkdir(parents=True)
        self._pattern, self._first = pattern, first
        self.length = 0

    def add(self, moment: Moment, shot: Shot) -> int:
        """Gives the frame's number."""
        number, self.length = self._first + self.length, self.length + 1
        save(self.folder / self._pattern.format(number), shot.file)
        with (self.folder / "stamps_ns.txt").open("a", encoding="ascii") as file:
            print(moment.snapshot.stamp_ns, file=file)
        return number

    def boxed(self, moment: Moment) -> Iterator[tuple[Entity, bool]]:
        """What it sees, and whether that is selected."""
        for entity in moment.everything:
            if self.sensor.name in entity.boxes:
                yield entity, entity not in moment.others
