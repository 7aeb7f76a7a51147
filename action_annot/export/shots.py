"""The images of an excerpt. Every exported pixel comes from here, so that none escapes the blur."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import tee
from pathlib import Path

import cv2

from action_annot.annotation.footage import Footage
from action_annot.annotation.prefetch import prefetched
from action_annot.annotation.store import BACKGROUND
from action_annot.annotation.suspicion import UNSURE_CLASS
from action_annot.drawing.overlay import picture_of
from action_annot.export.excerpt import Excerpt, Moment
from action_annot.export.far_field import FarField
from action_annot.export.privacy import Censor
from action_annot.model.arrays import Image
from action_annot.model.camera import Sensor
from action_annot.model.frames import Frame
from action_annot.model.labels import BY_MODEL
from action_annot.model.series import spread
from action_annot.model.snapshot import PERSON, Entity
from action_annot.perception.background import Backdrop, Background
from action_annot.perception.background_file import load_background

_COLOUR_SAMPLES = 7
_MAX_TRUSTED_DOUBT = 0.5

Wanted = Callable[[Moment, Sensor], bool]


@dataclass(frozen=True, eq=False)
class Shot:
    """One sensor's frame. `image` is BGR, and blurred unless that is turned off. `file` is it, encoded."""

    sensor: Sensor
    image: Image
    frame: Frame
    backdrop: Backdrop
    file: bytes = b""


def shots_of(
    excerpt: Excerpt, suffix: str | None = None, wanted: Wanted | None = None
) -> Iterator[tuple[Moment, list[Shot]]]:
    """With the `suffix` of an image format, the shots come encoded.

    A sensor that missed a frame set, or its colour image, has no shot in it.
    """
    with Footage(excerpt.annotation) as footage:
        background = load_background(excerpt.annotation.folder / BACKGROUND)
        blur = _Blur(excerpt, footage, background) if excerpt.blur else None

        def finish(job: tuple[Moment, list[Entity], list[Shot]]) -> tuple[Moment, list[Shot]]:
            moment, earlier, shots = job
            if blur:
                blur.apply(shots, moment, earlier)
            return moment, [replace(s, file=encoded(s.image, suffix)) for s in shots] if suffix else shots

        yield from prefetched(finish, _read(excerpt, footage, background, wanted))


def shows_selected(moment: Moment, sensor: Sensor) -> bool:
    return any(sensor.name in entity.boxes for entity in moment.snapshot.entities)


def encoded(image: Image, suffix: str) -> bytes:
    return cv2.imencode(suffix, image)[1].tobytes()


def save(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _read(
    excerpt: Excerpt, footage: Footage, background: Background, wanted: Wanted | None
) -> Iterator[tuple[Moment, list[Entity], list[Shot]]]:
    """Each moment, its tracks before repair and review, and its plain shots: all that needs a file."""
    annotation = excerpt.annotation
    ahead, jobs = tee(
        (moment, sensors)
        for moment in excerpt.moments()
        if (sensors := [sensor for sensor in annotation.rig.sensors if not wanted or wanted(moment, sensor)])
    )
    frame_sets = footage.along(moment.snapshot.stamp_ns for moment, _ in ahead)
    for (moment, sensors), frame_set in zip(jobs, frame_sets, strict=True):
        earlier = list(annotation.snapshot(moment.snapshot.stamp_ns, "raw").entities)
        if annotation.log.done:
            earlier += annotation.automatic.entities(moment.snapshot.stamp_ns)
        shots = [
            Shot(sensor, picture_of(sensor, frame.colour(), frame.depth_mm), frame, background[sensor.name])
            for sensor in sensors
            if (frame := frame_set.frames.get(sensor.name))
            and (not sensor.colour or frame.colour() is not None)
        ]
        yield moment, earlier, shots


class _Blur:
    def __init__(self, excerpt: Excerpt, footage: Footage, background: Background) -> None:
        annotation, stamps_ns = excerpt.annotation, excerpt.annotation.stamps_ns()
        samples = footage.along([stamps_ns[index] for index in spread(len(stamps_ns), _COLOUR_SAMPLES)])
        self._censor, self._suspects = Censor(background, annotation.cell, samples), _suspects(excerpt)
        self._far_fields = {
            s.name: FarField(s, background[s.name]) for s in annotation.rig.sensors if s.colour
        }

    def apply(self, shots: list[Shot], moment: Moment, earlier: list[Entity]) -> None:
        final = [entity for entity in moment.everything if entity.id not in self._suspects]
        for shot in shots:
            self._censor.blur(shot.image, shot.sensor, shot.frame, final, earlier)
            if far_field := self._far_fields.get(shot.sensor.name):
                far_field.blur(shot.image, shot.frame, final)


def _suspects(excerpt: Excerpt) -> set[int]:
    """The objects that could as well be people. They count as no track until someone has looked at them."""
    repairs = excerpt.annotation.repairs()
    doubted = {
        one.track_id
        for one in repairs
        if one.doubt > _MAX_TRUSTED_DOUBT and one.reason.startswith(UNSURE_CLASS)
    }
    return doubted & {
        track.track_id
        for track in excerpt.all_tracks.values()
        if track.label != PERSON and track.source == BY_MODEL and not track.reviewed
    }
