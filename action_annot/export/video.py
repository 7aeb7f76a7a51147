"""An annotation drawn over its recording, as a video."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from action_annot.drawing.overlay import draw_entities, picture_of, tiled
from action_annot.export.destination import MARK
from action_annot.export.excerpt import Excerpt
from action_annot.export.shots import shots_of
from action_annot.model.arrays import Image
from action_annot.model.errors import OutputError

_MAX_HOLD_S = 10
_MARK = MARK.encode().ljust(32)
# Each container's own kind of padding, which players skip.
_PADDING = {
    ".mp4": (len(_MARK) + 8).to_bytes(4) + b"free",
    ".mov": (len(_MARK) + 8).to_bytes(4) + b"free",
    ".avi": b"JUNK" + len(_MARK).to_bytes(4, "little"),
    ".mkv": bytes([0xEC, 0x80 | len(_MARK)]),
}


def write(excerpt: Excerpt, path: Path) -> None:
    """MPEG-4, at the recording's usual rate. An image is held over a gap, so that the video keeps time."""
    if (suffix := path.suffix.lower()) not in _PADDING:
        raise OutputError(
            f"The video's name must end in .mp4, .avi, .mkv or .mov, which {path.name} does not."
        )
    video, rate_hz = cv2.VideoWriter(), round(excerpt.rate_hz, 2)
    frames, skipped, previous = 0, 0, None
    try:
        for stamp_ns, image in zip(excerpt.stamps_ns.tolist(), overlays(excerpt), strict=True):
            if previous is None:
                if not video.open(str(path), video.fourcc(*"mp4v"), rate_hz, image.shape[1::-1]):
                    raise OutputError(f"OpenCV cannot write the video {path.name}. Choose another output.")
            else:
                behind = int(excerpt.seconds_of(stamp_ns, stamp_ns)[0] * rate_hz + 0.25) - frames - skipped
                held = min(max(behind, 0), round(_MAX_HOLD_S * rate_hz))
                for _ in range(held):
                    video.write(previous)
                frames, skipped = frames + held, skipped + max(behind - held, 0)
            video.write(previous := image)
            frames += 1
    finally:
        video.release()
    # OpenCV does not tell of a full disk, but this write does.
    with path.open("ab") as file:
        file.write(_PADDING[suffix] + _MARK)


def overlays(excerpt: Excerpt) -> Iterator[Image]:
    """For each frame set, all sensors in one picture."""
    sensors = excerpt.annotation.rig.sensors
    for moment, shots in shots_of(excerpt):
        seen = {shot.sensor.name: shot.image for shot in shots}
        images = [seen[s.name] if s.name in seen else picture_of(s, None) for s in sensors]
        for sensor, image in zip(sensors, images, strict=True):
            draw_entities(image, sensor, moment.snapshot.entities)
        yield tiled(images)
