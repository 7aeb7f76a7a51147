import numpy as np
import pytest
from std_msgs.msg import Header

from action_annot.drawing.markers import markers_for
from action_annot.model.cell import Cell
from action_annot.nodes.messages import types


def test_zones_exits_and_parked_boxes_each_get_a_marker_of_their_own():
    box = {"min": [0, 0, 0], "max": [1, 1, 1]}
    zones = {"ring": {"circle": {"center": [1, 2], "radius": 0.5}}, "spot": {"point": [0, 0]}}
    exits = {"door": {"polygon": [[0, 0], [1, 0], [0, 1]]}}
    cell = Cell.model_validate({"workspace": box, "parked": {"pallet": box}, "zones": zones, "exits": exits})
    drawn = [
        marker for marker in markers_for(types, Header(), [], {}, {}, cell).markers if marker.ns == "zones"
    ]
    assert [marker.id for marker in drawn] == [0, 1, 2, 3, 4]
    assert all(len(marker.points) >= 4 for marker in drawn)
    assert [np.hypot(p.x - 1, p.y - 2) for p in drawn[2].points] == pytest.approx(
        [0.5] * len(drawn[2].points)
    )
