"""The table of formats. Each has a module of its name here, with a function `write`."""

from dataclasses import dataclass

from action_annot.model.labels import ACTION, HANDLING, PAIR, TAUGHT, TOOL


@dataclass(frozen=True)
class Format:
    """It is a file with one of its `suffixes`, or a folder if it has none.

    A file that is `per_recording` holds one annotation, so several make a folder. A format with
    `example_kinds` takes each interval as an example of its label: those kinds, unless others are selected.
    One that `has_tracks` holds only the intervals of those tracks, unless it also `lists_intervals`.
    """

    about: str
    suffixes: tuple[str, ...] = ()
    per_recording: bool = False
    has_tracks: bool = True
    has_intervals: bool = True
    has_images: bool = False
    lists_intervals: bool = False
    example_kinds: tuple[str, ...] = ()


FORMATS = {
    "jsonl": Format("A line of JSON for each frame set", (".jsonl",)),
    "openlabel": Format(
        "ASAM OpenLABEL: cuboids, joints and actions", (".json",), per_recording=True, lists_intervals=True
    ),
    "coco": Format("COCO: images with boxes and keypoints", has_images=True),
    "mot": Format("MOTChallenge: image sequences with tracks", has_intervals=False, has_images=True),
    "cvat": Format("CVAT: image sequences with tracks and their labels", has_images=True),
    "patches": Format("An image and a point cloud of each object, frame and sensor", has_images=True),
    "clips": Format("Skeleton clips by label, for train", has_tracks=False, example_kinds=(ACTION, TAUGHT)),
    "pyskl": Format(
        "Skeleton clips for PYSKL and MMAction2", (".pkl",), has_tracks=False, example_kinds=(ACTION, TAUGHT)
    ),
    "activitynet": Format(
        "ActivityNet: each person's actions in time",
        (".json",),
        has_tracks=False,
        example_kinds=(ACTION, TAUGHT, HANDLING, PAIR, TOOL),
    ),
    "elan": Format("ELAN: intervals on tiers", (".eaf",), per_recording=True, has_tracks=False),
    "csv": Format("A table of intervals", (".csv",), has_tracks=False),
    "mcap": Format("ROS 2 messages that play beside the bag", (".mcap",), per_recording=True),
    "video": Format(
        "The result drawn over the images",
        (".mp4", ".avi", ".mkv", ".mov"),
        per_recording=True,
        has_images=True,
    ),
}
