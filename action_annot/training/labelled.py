"""Labelled clips, from folders of clips and from annotations."""

from collections.abc import Callable, Sequence
from pathlib import Path

from action_annot.actions.clip_actions import MIN_CLIP_S, is_long_enough
from action_annot.annotation.clips import labelled_clips_of
from action_annot.annotation.store import annotations_under
from action_annot.model.clip import Clip
from action_annot.sensors.clip_file import labelled_clips, read_clip


def read_labelled(
    folders: Sequence[Path], note: Callable[[str], object] = lambda text: None
) -> list[tuple[str, Clip]]:
    annotations, others = list[Path](), list[Path]()
    for folder in folders:
        inside = annotations_under(folder)
        annotations += inside
        others += [] if inside else [folder]
    found = [(label, read_clip(path)) for label, path in labelled_clips(others)]
    found += [entry for folder in dict.fromkeys(annotations) for entry in labelled_clips_of(folder)]
    clips = []
    for label, clip in found:
        if is_long_enough(clip):
            clips.append((label, clip))
        else:
            note(f"Left out {clip.source}: it is too short. An action needs {MIN_CLIP_S} s, and two frames.")
    return clips
