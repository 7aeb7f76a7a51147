from math import inf

import numpy as np
import pytest
from scenery import RIG, column, foreground, stamp, write_urdf

from action_annot.model.cell import Cell
from action_annot.model.forecast import Forecast
from action_annot.model.occupancy import Occupancy
from action_annot.model.origin import Origin
from action_annot.model.tracks import Pose, Poses
from action_annot.perception.occupancy import occupancy_of
from action_annot.perception.separation import SeparationMonitor, Source
from action_annot.perception.tracking import Tracker
from action_annot.sensors.urdf import Urdf

ORIGIN = {"middle": {"point": [0, 0]}}


def monitor_of(**cell):
    return SeparationMonitor(Cell.model_validate({"zones": ORIGIN} | cell))


def see(monitor, seconds, things=None, people=(), epoch=1, views=2, sensors=("cam1",), robots=None):
    """`things` holds points by track id. Gives the distance to the first zone."""
    things = things or {}
    centres = np.concatenate([np.empty((0, 3)), *things.values()])
    owners = np.repeat(list(things), [len(points) for points in things.values()]).astype(int)
    areas, counts = np.full(len(owners), 0.02**2), np.full(len(owners), views)
    origin = Origin(stamp(seconds), "world", epoch, 1, stamp(seconds + 0.5), sensors)
    monitor.step(origin, Occupancy(centres, areas, owners, counts, frozenset(people), robots or {}))
    return monitor.after(0).zones[0]


@pytest.mark.parametrize(
    ("zone", "distance_m"),
    [
        ({"point": [0, 0]}, 2.82),
        ({"circle": {"center": [0, 0], "radius": 1}}, 1.82),
        ({"rectangle": {"min": [0, -1], "max": [2, 1]}}, 0.82),
        ({"polygon": [[0, -1], [0, 1], [1.5, 0]]}, 1.32),
        ({"polygon": [[0, -9], [0, 9], [9, 0]]}, 0),
    ],
)
def test_foreground_without_a_track_counts_for_every_shape_of_zone(zone, distance_m):
    found = see(monitor_of(zones={"one": zone}), 0, {0: column(3, 0)})
    assert (found.source, found.distance_m) == (Source.SEEN, pytest.approx(distance_m, abs=0.01))


def test_it_is_clear_only_while_it_sees():
    monitor = monitor_of()
    assert monitor.after(0).zones[0].least_m == -inf
    assert see(monitor, 0).least_m == inf
    assert monitor.after(0, is_blind=True).zones[0].least_m == -inf
    assert monitor.after(0.6).zones[0].least_m == -inf
    assert see(monitor, 1, sensors=()).least_m == -inf


def test_latency_and_a_poor_view_add_to_the_uncertainty():
    monitor = monitor_of()
    good = see(monitor, 0, {1: column(3, 0)})
    assert monitor.after(0.1).zones[0].uncertainty_m == pytest.approx(good.uncertainty_m + 0.16)
    assert see(monitor, 0.1, {1: column(3, 0)}, views=1).uncertainty_m > good.uncertainty_m + 0.5


def test_a_lost_person_spreads_until_someone_appears_where_they_could_be():
    monitor = monitor_of()
    seen = see(monitor, 0, {1: column(3, 0)}, [1])
    lost = see(monitor, 0.5)
    assert (lost.source, lost.track_id) == (Source.HIDDEN, 1)
    assert lost.least_m == pytest.approx(seen.least_m - 0.8)
    assert see(monitor, 0.6, {2: column(-3, 0)}, [2]).source == Source.HIDDEN
    assert see(monitor, 60, {2: column(-3, 0), 3: column(3, 2)}, [2]).least_m < -90
    assert see(monitor, 61, {2: column(-3, 0), 3: column(3, 2)}, [2, 3]).source == Source.SEEN


def test_who_leaves_by_an_exit_is_gone_and_who_enters_by_it_is_someone_else():
    monitor = monitor_of(exits={"door": {"circle": {"center": [3, 0], "radius": 0.5}}})
    see(monitor, 0, {1: column(3, 0), 2: column(1, 0)}, [1, 2])
    see(monitor, 1)
    assert monitor.hidden_people == 1
    assert see(monitor, 5, {3: column(3, 0)}, [3]).track_id == 2
    monitor.release_hidden()
    assert monitor.after(0).zones[0].track_id == 3


def test_a_lost_person_outlasts_a_new_epoch_and_a_lost_object_is_soon_forgotten():
    monitor = monitor_of()
    see(monitor, 100, {1: column(3, 0), 2: column(1, 0)}, [1])
    assert see(monitor, 0, {1: column(-4, 0)}, epoch=2).distance_m == pytest.approx(0.82, abs=0.01)
    later = see(monitor, 2, {1: column(-4, 0)}, epoch=2)
    assert (later.source, later.distance_m) == (Source.HIDDEN, pytest.approx(2.82, abs=0.01))


def test_a_person_who_merges_into_another_track_is_lost_when_that_is():
    monitor = monitor_of()
    see(monitor, 0, {1: column(3, 0), 2: column(2.6, 0)}, [1])
    see(monitor, 0.1, {2: np.vstack([column(3, 0), column(2.6, 0)])})
    assert monitor.hidden_people == 0
    see(monitor, 9)
    assert monitor.hidden_people == 1


def test_a_parked_pallet_does_not_count_but_a_person_in_its_place_does():
    monitor = monitor_of(parked={"pallet": {"min": [0.5, -0.5, 0], "max": [1.5, 0.5, 1]}})
    assert see(monitor, 0, {1: column(1, 0, top=0.9)}).source == Source.NOTHING
    assert see(monitor, 1).source == Source.NOTHING
    assert see(monitor, 2, {2: column(1, 0)}).source == Source.SEEN
    assert see(monitor, 3, {2: column(1, 0, top=0.9)}, [2]).source == Source.SEEN


def test_a_robot_names_its_nearest_link_and_is_never_clear_without_a_pose(tmp_path):
    cell = Cell.model_validate({"zones": ORIGIN, "robots": {"arm": {"urdf": write_urdf(tmp_path)}}})
    monitor, poses = (
        SeparationMonitor(cell),
        Urdf(cell.robots["arm"]).link_poses(np.eye(4), {"turn": 0, "slide": 1}),
    )
    see(monitor, 0, {7: column(2, 0)}, robots={"arm": poses})
    (now,), (later,) = monitor.after(0).robots, monitor.after(0.1).robots
    assert (now.link, now.track_id, now.distance_m) == ("tool", 7, pytest.approx(0.72, abs=0.02))
    assert later.least_m == pytest.approx(now.least_m - 0.1 * (1.6 + 2))
    see(monitor, 0.1)
    assert monitor.after(0).robots[0].least_m == -inf


def test_a_prediction_only_ever_shortens_the_distance_foreseen():
    def foreseen(x, made_s):
        monitor, joints = monitor_of(), np.full((2, 15, 3), (x, 0.0, 1.0))
        least_m = see(monitor, 2, {1: column(3, 0)}, [1]).least_m
        monitor.foresee(
            [Forecast(stamp(made_s), np.array([0, 1]), joints, np.full((2, 15), 0.3), [], [], {}, None)]
        )
        found = monitor.after(0).zones[0]
        assert found.least_m == least_m == pytest.approx(2.57, abs=0.01)
        return found.foreseen_m

    assert [foreseen(1.5, 2), foreseen(5, 2), foreseen(1.5, 0)] == pytest.approx([1.1, 2.57, 2.57], abs=0.01)


def test_settled_objects_still_count_unless_they_are_parked():
    parked = {str(x): {"min": [x - 0.5, -0.5, 0], "max": [x + 0.5, 0.5, 2]} for x in (-1, 1)}
    cell = Cell.model_validate({"zones": ORIGIN, "parked": parked, "settings": {"tracking": {"settle_s": 1}}})
    tracker, monitor = Tracker(RIG, cell.settings.tracking), SeparationMonitor(cell)
    for time in np.arange(0, 2, 0.25):
        seen = foreground(time, column(-1, 0), column(1, 0), column(3, 0))
        tracks = tracker.step(seen)
        tracker.take_poses(Poses(tracks.stamp_ns, tuple(Pose(one.id, None, -4, 1) for one in tracks.tracks)))
        monitor.step(
            Origin(stamp(time), "world", 1, 1, stamp(time + 1), ("cam1",)), occupancy_of(seen, tracks, cell)
        )
    assert not tracks.tracks
    assert monitor.after(0).zones[0].distance_m == pytest.approx(2.82, abs=0.03)


def test_a_colleague_who_is_given_a_hidden_persons_id_does_not_release_them():
    monitor = monitor_of(exits={"door": {"circle": {"center": [4, 0], "radius": 1}}})
    see(monitor, 0, {1: column(0.7, 0)}, [1])
    see(monitor, 1.8, {2: column(4, 0)}, [2])
    assert see(monitor, 2.3, {1: column(4, 0)}, [1]).least_m < 0
    assert monitor.hidden_people == 1
