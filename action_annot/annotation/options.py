"""What a user chooses for the offline run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from action_annot.model.cell import Cell


@dataclass(frozen=True)
class Options:
    """`start_s` and `end_s` count from the bag's first depth image.

    With `scratch`, the annotation is built in that folder and then moved: SQLite needs a local disk.
    """

    cell: Cell = field(default_factory=Cell)
    background: Path | None = None
    start_s: float | None = None
    end_s: float | None = None
    overwrite: bool = False
    scratch: Path | None = None

    @classmethod
    def stored(cls, meta: Mapping[str, Any]) -> Self:
        """Those that made an annotation."""
        background = meta["background"] and Path(meta["background"])
        return cls(Cell.model_validate(meta["cell"]), background, meta.get("start_s"), meta.get("end_s"))
