"""All that a cell can recognise."""

from action_annot.actions.activities import ActivityTracker
from action_annot.actions.examples import Examples
from action_annot.actions.path_events import PATH_LABELS
from action_annot.actions.recogniser import Recogniser
from action_annot.actions.tools.tasks import TASKS, Planes
from action_annot.model.cell import Cell
from action_annot.model.labels import PAIRS


class Repertoire:
    """Loads the cell's models, and refuses an activity that names an action which none of them gives."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.recogniser = Recogniser.load(cell.actions.model)
        self.examples = Examples.read(cell.actions.examples) if cell.actions.examples else None
        self.new_activity_tracker()

    def planes(self, found: Planes) -> Planes:
        """The cell file's, or else those found in the background."""
        return lambda: list(self.cell.planes.values()) or found()

    def new_activity_tracker(self) -> ActivityTracker:
        names = (
            *self.recogniser.labels,
            *TASKS[1:],
            *PAIRS,
            *PATH_LABELS,
            *(self.examples.labels if self.examples else ()),
        )
        return ActivityTracker(
            self.cell.activities, self.cell.exits | self.cell.zones, names, self.cell.lines
        )
