"""What a user chooses for the offline run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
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

    def over(self, stored: Self) -> Self:
        """What these do not give stays as it is stored."""
        actions = stored.cell.with_actions(self.cell.actions.model, self.cell.actions.examples).actions
        has_cell_file = bool(self.cell.model_fields_set - {"actions"})
        cell = (self.cell if has_cell_file else stored.cell).with_actions(actions.model, actions.examples)
        stated = vars(replace(self, cell=cell, background=self.background and self.background.resolve()))
        return replace(stored, **{name: value for name, value in stated.items() if value is not None})
