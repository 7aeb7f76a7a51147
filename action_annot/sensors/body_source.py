"""Another body tracker as the source: its topic in a bag, and its place in the world."""

from collections.abc import Iterator
from dataclasses import replace

from action_annot.model.arrays import NS_PER_S
from action_annot.model.cell import Cell
from action_annot.model.errors import BagError, MessageError
from action_annot.model.transforms import apply
from action_annot.sensors.bag import Bag
from action_annot.sensors.placement import WORLD_FRAMES
from action_annot.sensors.pose_tree import PoseTree
from action_annot.wire.bodies import BODIES_TYPE, MARKERS_TYPE, Bodies, bodies_from, shows_bodies

_MAX_JUMP_NS = 5 * NS_PER_S


def in_world(bodies: Bodies, tree: PoseTree, cell: Cell) -> Bodies:
    worlds = [cell.world_frame.lstrip("/")] if cell.world_frame else WORLD_FRAMES
    if cell.body_tracker.pose:
        poses = {worlds[0]: cell.body_tracker.pose.matrix()}
    else:
        found = {world: tree.pose(bodies.frame or world, world) for world in worlds}
        poses = {world: pose for world, pose in found.items() if pose is not None}
    for world, pose in poses.items():
        return replace(bodies, frame=world, skeletons=apply(pose, bodies.skeletons))
    raise MessageError(
        f"TF does not place its frame {bodies.frame} in {' or '.join(worlds)}. In a cell file, give "
        "body_tracker.pose, or name that frame as world_frame if it has z up and the floor at 0"
    )


def body_topic(bag: Bag, cell: Cell) -> str | None:
    """The cell file's, or else the bag's only one."""
    candidates = bag.topics_of(BODIES_TYPE, MARKERS_TYPE)
    if stated := cell.body_tracker.topic:
        if stated not in candidates:
            raise BagError(
                f"{bag.path} has no bodies on {stated}. Choose from: {', '.join(candidates) or 'none'}."
            )
        return stated
    topics = [topic for topic in candidates if _has_bodies(bag, topic)]
    if len(topics) > 1:
        raise BagError(
            f"{bag.path} has bodies on {', '.join(topics)}. Name one as body_tracker.topic in a cell file."
        )
    return next(iter(topics), None)


def read_bodies(bag: Bag, topic: str, cell: Cell) -> Iterator[Bodies]:
    """In the world. A message whose stamp is missing or far off is taken to be as late as the one before."""
    tree, delay_ns = bag.steady_poses(), None
    for _, log_ns, message in bag.read([topic]):
        try:
            bodies = bodies_from(message)
            if bodies.stamp_ns and (
                delay_ns is None or abs(log_ns - bodies.stamp_ns - delay_ns) < _MAX_JUMP_NS
            ):
                delay_ns = log_ns - bodies.stamp_ns
            if bodies.ids or delay_ns is not None:
                yield in_world(replace(bodies, stamp_ns=log_ns - (delay_ns or 0)), tree, cell)
        except MessageError as error:
            raise BagError(f"Cannot use {topic} in {bag.path}: {error}.") from error


def _has_bodies(bag: Bag, topic: str) -> bool:
    if bag.types[topic] == BODIES_TYPE:
        return True
    first = next((logged.message for logged in bag.read([topic]) if logged.message.markers), None)
    return first is not None and shows_bodies(first)
