"""CVAT for video 1.1: a task for each sensor of each recording."""

from pathlib import Path
from shutil import copyfileobj
from xml.etree.ElementTree import Element, tostring

from action_annot.export.data_set import DataSet
from action_annot.export.excerpt import Excerpt, Moment
from action_annot.export.sequence import Sequence
from action_annot.export.shots import Shot, shots_of
from action_annot.export.text import element
from action_annot.model.labels import BY_MODEL
from action_annot.model.snapshot import Entity

_TEXTS = "posture", "actions", "source", "label_source"
_CHECKBOXES = "reviewed", "ignore"


def write(data_set: DataSet, root: Path) -> None:
    for excerpt in data_set:
        parent, sensors = data_set.folder_for(excerpt, root), excerpt.annotation.rig.sensors
        # Datumaro finds a track's images under these names only.
        sequences = [Sequence(excerpt, s, parent, "images/frame_{:06}.png", first=0) for s in sensors]
        tasks = {one.sensor.name: _Task(excerpt, one, data_set.classes) for one in sequences}
        for moment, shots in shots_of(excerpt, ".png"):
            for shot in shots:
                tasks[shot.sensor.name].add(moment, shot)
        for task in tasks.values():
            task.finish()


class _Task:
    """The file goes track by track, and the images frame by frame, so each track's boxes wait on disk."""

    def __init__(self, excerpt: Excerpt, sequence: Sequence, classes: list[str]) -> None:
        self._excerpt, self._sequence, self._classes = excerpt, sequence, classes
        self._ids: set[int] = set()
        self._previous: dict[int, Element] = {}

    def add(self, moment: Moment, shot: Shot) -> None:
        number = self._sequence.add(moment, shot)
        boxes = {
            entity.id: self._box(entity, number, is_selected)
            for entity, is_selected in self._sequence.boxed(moment)
            if entity.label in self._classes
        }
        # Without an end, CVAT would carry a box on through the frames that follow.
        ended = {track_id: box for track_id, box in self._previous.items() if track_id not in boxes}
        for box in ended.values():
            box.attrib |= {"frame": str(number), "outside": "1"}
        for track_id, box in (boxes | ended).items():
            with self._spool(track_id).open("ab") as file:
                file.write(tostring(box, "utf-8") + b"\n")
        self._previous = boxes
        self._ids |= boxes.keys()

    def finish(self) -> None:
        with (self._sequence.folder / "annotations.xml").open("wb") as file:
            file.write(b'<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n')
            file.write(tostring(self._meta(), "utf-8") + b"\n")
            for track_id in sorted(self._ids):
                track = self._excerpt.all_tracks[track_id]
                source = "auto" if track.source == BY_MODEL else "manual"
                empty = tostring(
                    element(None, "track", "\n", id=track_id, label=track.label, source=source), "utf-8"
                )
                file.write(empty.removesuffix(b"</track>"))
                with self._spool(track_id).open("rb") as boxes:
                    copyfileobj(boxes, file)
                self._spool(track_id).unlink()
                file.write(b"</track>\n")
            file.write(b"</annotations>\n")

    def _spool(self, track_id: int) -> Path:
        return self._sequence.folder / f"{track_id}.boxes"

    def _box(self, entity: Entity, number: int, is_selected: bool) -> Element:
        corners = dict(
            zip(("xtl", "ytl", "xbr", "ybr"), entity.boxes[self._sequence.sensor.name], strict=True)
        )
        box = element(None, "box", frame=number, outside=0, occluded=0, keyframe=1, z_order=0, **corners)
        values = self._excerpt.attributes_of(entity)
        values |= {"actions": "; ".join(entity.actions), "ignore": not is_selected}
        for name, value in values.items():
            element(box, "attribute", str(value).lower() if name in _CHECKBOXES else value, name=name)
        return box

    def _meta(self) -> Element:
        sequence, meta = self._sequence, element(None, "meta")
        task, lens = element(meta, "task"), sequence.sensor.view.intrinsics
        _fill(task, name=sequence.name, size=sequence.length, mode="interpolation", overlap=0)
        _fill(task, start_frame=0, stop_frame=sequence.length - 1)
        _fill(element(task, "original_size"), width=lens.width, height=lens.height)
        labels = element(task, "labels")
        for name in self._classes:
            _fill(label := element(labels, "label"), name=name, type="rectangle")
            attributes = element(label, "attributes")
            for own in (*_TEXTS, *_CHECKBOXES):
                kind, default = ("text", "") if own in _TEXTS else ("checkbox", "false")
                fields = {"input_type": kind, "default_value": default, "values": default}
                _fill(element(attributes, "attribute"), name=own, mutable=True, **fields)
        return meta


def _fill(parent: Element, **children: object) -> None:
    for tag, text in children.items():
        element(parent, tag, text)
