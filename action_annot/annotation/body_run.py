"""The offline run on a bag that holds another body tracker's skeletons."""

from action_annot.actions.steady_postures import PostureRecogniser
from action_annot.annotation.writer import Draft
from action_annot.model.arrays import NS_PER_S
from action_annot.model.cell import Cell
from action_annot.model.errors import BagError
from action_annot.perception.given_bodies import GivenBodies
from action_annot.sensors.bag import Bag
from action_annot.sensors.body_source import read_bodies


def add_bodies(bag: Bag, topic: str, cell: Cell, seconds: tuple[float, float], draft: Draft) -> list[str]:
    """Stores the raw result between two times, which count from the first message. Gives notes."""
    stage, recogniser = GivenBodies(), PostureRecogniser(True, cell.settings.postures)
    first_ns = last_ns = late = 0
    for bodies in read_bodies(bag, topic, cell):
        first_ns = first_ns or bodies.stamp_ns
        if bodies.stamp_ns <= last_ns:
            late += 1
        elif seconds[0] <= (bodies.stamp_ns - first_ns) / NS_PER_S <= seconds[1]:
            last_ns = bodies.stamp_ns
            tracks, poses = stage.step(bodies.stamp_ns, bodies.ids, bodies.skeletons)
            draft.add_results(tracks, poses, recogniser.step(tracks, poses))
    if not last_ns:
        raise BagError(f"{topic} in {bag.path} has no message with a stamp between --start and --end.")
    return [f"{topic}: skipped {late} messages whose stamps were repeated or out of order."] * bool(late)
