"""What the action stage gives for one frame set."""

from dataclasses import dataclass

from action_annot.model.forecast import Forecast
from action_annot.model.pair_event import ContactForecast, PairEvent
from action_annot.model.progress import Progress
from action_annot.model.snapshot import Snapshot
from action_annot.model.stroke import Stroke


@dataclass(frozen=True, eq=False)
class Doings:
    """The people of `snapshot` have their postures and labels. The dictionaries are by track id."""

    snapshot: Snapshot
    activities: dict[int, list[Progress]]
    forecasts: dict[int, Forecast]
    strokes: dict[int, Stroke]
    pairs: list[PairEvent]
    contacts: list[ContactForecast]
