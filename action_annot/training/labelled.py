"""Labelled clips, from folders of clips and from annotations."""

from collections.abc import Callable, Sequence
from pathlib import Path

from action_annot.actions.clip_actions import MIN_CLIP_S, is_long_enough
from action_annot.annotation.clips import labelled_clips_of
from action_annot.annotation.store import annotations_under
from action_annot.model.clip import Clip
from action_annot.sensors.clip_file import clips_under, labelled_clips, read_clip


def read_labelled(
    folders: Sequence[Path], note: Callable[[str], object] = lambda text: None
) -> list[tuple[str, Clip]]:
    annotations: dict[Path, Path] = {}
    files: dict[Path, tuple[str, Path]] = {}
    for folder in folders:
        inside = annotations_under(folder)
        annotations |= {path.absolute(): path for path in inside}
        for label, path in clips_under(folder) if inside else labelled_clips([folder]):
            if not any(map(path.is_relative_to, inside)):
                files[path.absolute()] = label, path
    found = [(label, read_clip(path)) for label, path in files.values()]
    found += [entry for folder in annotations.values() for entry in labelled_clips_of(folder)]
    clips = []
    for label, clip in found:
        if is_long_enough(clip):
            clips.append((label, clip))
        else:
            note(f"Left out {clip.source}: it is too short. An action needs {MIN_CLIP_S} s, and two frames.")
    return clips
