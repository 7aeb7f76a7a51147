"""An annotation drawn over its recording, as a video."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from action_annot.annotation.footage import Footage
from action_annot.annotation.store import Annotation
from action_annot.drawing.overlay import blur_heads, draw_entities, picture_of, tiled
from action_annot.model.arrays import NS_PER_S, Image
from action_annot.model.errors import OutputError


def write_video(annotation: Annotation, path: Path, blur: bool, progress: Callable[[int, int], None]) -> None:
    """MPEG-4, at the recording's usual rate."""
    if path.suffix.lower() not in (".mp4", ".avi", ".mkv", ".mov"):
        raise OutputError(
            f"The video's name must end in .mp4, .avi, .mkv or .mov, which {path.name} does not."
        )
    stamps_ns = annotation.stamps_ns()
    rate_hz = NS_PER_S / float(np.median(np.diff(stamps_ns))) if len(stamps_ns) > 1 else 1
    video = cv2.VideoWriter()
    try:
        for index, image in enumerate(overlays(annotation, blur)):
            if index == 0 and not video.open(
                str(path), video.fourcc(*"mp4v"), round(rate_hz, 2), image.shape[1::-1]
            ):
                raise OutputError(f"OpenCV cannot write the video {path.name}. Choose another output.")
            video.write(image)
            progress(index + 1, len(stamps_ns))
    finally:
        video.release()


def overlays(annotation: Annotation, blur: bool) -> Iterator[Image]:
    """For each frame set, all sensors in one picture."""
    sensors = annotation.rig.sensors
    with Footage(annotation) as footage:
        for snapshot, frame_set in zip(
            annotation.snapshots(), footage.along(annotation.stamps_ns()), strict=True
        ):
            frames = [(sensor, frame_set.frames.get(sensor.name)) for sensor in sensors]
            images = [picture_of(s, f.colour(), f.depth_mm) if f else picture_of(s, None) for s, f in frames]
            for sensor, image in zip(sensors, images, strict=True):
                if blur:
                    blur_heads(image, sensor, snapshot.entities)
                draw_entities(image, sensor, snapshot.entities)
            yield tiled(images)
