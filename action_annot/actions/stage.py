"""The causal stage that says what each person is doing, and will do."""

from collections.abc import Callable

from action_annot.actions.handling import HandlingRecogniser
from action_annot.actions.live_actions import LiveActions
from action_annot.actions.pairs.live import PairRecogniser
from action_annot.actions.path_events import LivePaths
from action_annot.actions.prediction import Predictor
from action_annot.actions.proposals import MotionProposer
from action_annot.actions.repertoire import Repertoire
from action_annot.actions.spotting import Spotter
from action_annot.actions.steady_postures import PostureRecogniser
from action_annot.actions.tools.live import ToolRecogniser
from action_annot.actions.tools.tasks import Planes
from action_annot.model.doings import Doings
from action_annot.model.labels import Label
from action_annot.model.snapshot import Snapshot
from action_annot.model.tracks import Poses, Tracks, snapshot_of


class ActionStage:
    """Each part sees the labels of those before it."""

    def __init__(self, repertoire: Repertoire, floor_known: bool, planes: Planes) -> None:
        cell, settings = repertoire.cell, repertoire.cell.settings
        self._postures = PostureRecogniser(floor_known, settings.postures)
        self._handling = HandlingRecogniser()
        self._pairs, self._tools = (
            PairRecogniser(settings.pairs),
            ToolRecogniser(settings.tools, repertoire.planes(planes)),
        )
        self._labellers: list[Callable[[Snapshot], dict[int, list[Label]]]] = [
            self._pairs.step,
            LiveActions(repertoire.recogniser, settings.recognition).step,
            self._tools.step,
            *([Spotter(repertoire.examples, settings.motions).step] if repertoire.examples else []),
            MotionProposer(settings.motions).step,
        ]
        self._predictor = Predictor(cell.zones, settings.prediction, repertoire.recogniser.labels)
        self._paths = LivePaths()
        self._activities = repertoire.new_activity_tracker()

    def step(self, tracks: Tracks, poses: Poses) -> Doings:
        postures = self._postures.step(tracks, poses)
        snapshot = snapshot_of(tracks, poses, postures).with_labels(
            self._handling.step(tracks, poses, postures)
        )
        for labeller in self._labellers:
            snapshot = snapshot.with_labels(labeller(snapshot))
        forecasts = self._predictor.step(snapshot)
        snapshot = snapshot.with_labels(self._paths.step(snapshot, forecasts))
        activities = self._activities.step(snapshot)
        return Doings(
            snapshot, activities, forecasts, self._tools.strokes, self._pairs.events, self._pairs.forecasts
        )
