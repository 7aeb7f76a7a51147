"""The images behind an annotation, at any moment."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from action_annot.annotation.prefetch import prefetched
from action_annot.annotation.store import INDEX, Annotation
from action_annot.model.errors import BagError
from action_annot.model.frames import FrameSet
from action_annot.sensors.bag import Bag
from action_annot.sensors.recording import Recording
from action_annot.sensors.sync import Group
from action_annot.sensors.times import load_times


class Footage:
    """A context manager. `path` stands in for the bag that the annotation names."""

    def __init__(self, annotation: Annotation, path: Path | None = None) -> None:
        folder = annotation.folder
        if not annotation.rig.sensors:
            raise BagError(f"{folder} was made from skeletons alone, so it has no images.")
        if not (path := path or annotation.bag):
            raise BagError(f"{folder} was recorded live, without images. Record a bag, and annotate that.")
        if not path.exists():
            raise BagError(
                f"{folder} was made from {path}, which is gone. Put the bag back, or find it with `review`."
            )
        stamps_ns, self._bag = annotation.stamps_ns(), Bag(path)
        self._mismatch = f"{path} is not the recording that {folder} was made from."
        try:
            self._recording = Recording(self._bag, annotation.cell, load_times(folder / INDEX))
            for stamp_ns in (stamps_ns[0], stamps_ns[-1]):
                self._group(stamp_ns)
        except BagError:
            self._bag.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bag.close()

    def at(self, stamp_ns: int) -> FrameSet:
        """For one of the annotation's stamps. The cost does not depend on the recording's length."""
        return self._recording.decode(self._group(stamp_ns))

    def along(self, stamps_ns: Iterable[int]) -> Iterator[FrameSet]:
        """The same for many, with depth decoded ahead."""
        return prefetched(self._recording.decode, map(self._group, stamps_ns))

    def _group(self, stamp_ns: int) -> Group:
        group = self._recording.group_at(stamp_ns)
        if not any(depth for depth, _ in group.messages.values()):
            raise BagError(self._mismatch)
        return group
