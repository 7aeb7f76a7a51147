"""What to export."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from action_annot.model.errors import ExportError


@dataclass(frozen=True)
class Selection:
    """What meets all of these. An empty one leaves nothing out.

    The times are seconds from an annotation's first frame set, and both included.
    """

    classes: Collection[str] = ()
    labels: Collection[str] = ()
    kinds: Collection[str] = ()
    tracks: Collection[int] = ()
    start_s: float | None = None
    end_s: float | None = None
    reviewed: bool = False

    def __post_init__(self) -> None:
        for name in ("classes", "labels", "kinds", "tracks"):
            if isinstance(value := getattr(self, name), str | int):
                raise ExportError(f"A selection's {name} are a list. Give [{value!r}].")

    @property
    def by_interval(self) -> bool:
        return bool(self.labels or self.kinds)

    @property
    def narrows(self) -> bool:
        """Whether it leaves out anything but time."""
        return bool(self.classes or self.tracks or self.reviewed or self.by_interval)

    def to_json(self) -> dict[str, Any]:
        return {key: sorted(one) if isinstance(one, Collection) else one for key, one in vars(self).items()}
