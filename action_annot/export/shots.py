"""The images of an excerpt. Every exported pixel comes from here, so that none escapes the blur."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import repeat, tee
from pathlib import Path

import cv2

from action_annot.annotation.footage import Footage
from action_annot.annotation.store import BACKGROUND
from action_annot.drawing.overlay import picture_of
from action_annot.export.excerpt import Excerpt, Moment
from action_annot.export.privacy import Censor
from action_annot.model.arrays import Image
from action_annot.model.camera import Sensor
from action_annot.perception.background_file import load_background


@dataclass(frozen=True, eq=False)
class Shot:
    """One sensor's frame. `image` is BGR, and blurred unless that is turned off."""

    sensor: Sensor
    image: Image
    depth_mm: Image


def shots_of(
    excerpt: Excerpt, wanted: Callable[[Moment, Sensor], bool] | None = None
) -> Iterator[tuple[Moment, list[Shot]]]:
    """A sensor that missed a frame set, or its colour image, has no shot in it."""
    annotation, rig = excerpt.annotation, excerpt.annotation.rig
    with Footage(annotation) as footage:
        censor = None
        if excerpt.blur:
            censor = Censor(load_background(annotation.folder / BACKGROUND), annotation.cell)
        raws = annotation.snapshots("raw", *excerpt.span_ns) if censor else repeat(None)
        jobs = (
            (moment, raw, sensors)
            for moment, raw in zip(excerpt.moments(), raws, strict=False)
            if (sensors := [sensor for sensor in rig.sensors if not wanted or wanted(moment, sensor)])
        )
        ahead, jobs_again = tee(jobs)
        frame_sets = footage.along(moment.snapshot.stamp_ns for moment, _, _ in ahead)
        for (moment, raw, sensors), frame_set in zip(jobs_again, frame_sets, strict=True):
            shots = []
            for sensor in sensors:
                frame = frame_set.frames.get(sensor.name)
                if frame and (frame.colour() is not None or not sensor.colour):
                    image = picture_of(sensor, frame.colour(), frame.depth_mm)
                    if censor and raw:
                        censor.blur(
                            image, sensor, frame, (*moment.snapshot.entities, *moment.others), raw.entities
                        )
                    shots.append(Shot(sensor, image, frame.depth_mm))
            yield moment, shots


def shows_selected(moment: Moment, sensor: Sensor) -> bool:
    return any(sensor.name in entity.boxes for entity in moment.snapshot.entities)


def save_image(path: Path, image: Image) -> None:
    """In the format that its suffix names. Unlike `cv2.imwrite`, it tells of a full disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].data)
