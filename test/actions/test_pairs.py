from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pairs import AHEAD_S, Truth, forecast_errors
from scenery import STANDING, stamp

from action_annot.actions.pairs.live import PairRecogniser
from action_annot.actions.pairs.offline import pair_events, pair_stretches, recognise_pair
from action_annot.actions.trail import HANDS, trails_of
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError
from action_annot.model.labels import PAIRS, Label, Stretch
from action_annot.model.settings import PairSettings
from action_annot.model.skeleton import JOINT_NAMES, WRISTS, Skeleton
from action_annot.model.snapshot import PERSON, Entity, Snapshot
from action_annot.sensors.clip_file import labelled_clips, read_clip
from action_annot.simulation.scenes import SCENES

SETTINGS = PairSettings()


@cache
def scene(name):
    """Two people with 1 cm of noise, and when each holds the load."""
    rng, times_s = np.random.default_rng(100), np.arange(0, SCENES[name].duration_s, 1 / 15)
    *people, load = SCENES[name].cast(rng, SCENES[name].duration_s)
    joints = np.array([[person.pose(time_s).joints for person in people] for time_s in times_s])
    users = [dict(load(time_s).users) for time_s in times_s]
    spans = [times_s[[person in held for held in users]][[0, -1]] for person in people]
    handling = [Stretch(index, "handling", "carry", *span, other=9) for index, span in enumerate(spans)]
    return Clip(joints + rng.normal(0, 0.01, joints.shape), JOINT_NAMES, 15), handling


def contacts(clip, handling=()):
    return [event for event in pair_events(clip, SETTINGS, handling) if event.contact_ns is not None]


def play(clip, handling=(), every=1):
    """The time, the labels and the stage after each frame. Track ids are 1 and 2."""
    stage = PairRecogniser(SETTINGS)
    for frame in range(0, len(clip.joints), every):
        time_s, entities = frame / clip.fps, []
        for person, joints in enumerate(clip.skeletons[frame]):
            held = [one for one in handling if one.person == person and one.start_s <= time_s <= one.end_s]
            labels = tuple(Label("handling", "carry", other_id=one.other) for one in held)
            skeleton = None if np.isnan(joints).all() else Skeleton(joints, np.ones(15))
            entities.append(
                Entity(person + 1, PERSON, joints[2], np.ones(3), skeleton=skeleton, labels=labels)
            )
        yield time_s, stage.step(Snapshot(stamp(time_s), tuple(entities))), stage


def walking(*xs, y=0):
    """Two people at 15 Hz, with rigid arms, at these places along x."""
    places = np.stack([np.column_stack([x, 0 * x + y * i, 0 * x]) for i, x in enumerate(xs)], axis=1)
    return Clip(places[:, :, None] + STANDING, JOINT_NAMES, 15)


@pytest.mark.parametrize("item_is_seen", [True, False])
@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_a_hand_over_has_its_giver_and_its_nodal_points(item_is_seen, order):
    clip, (gives, takes) = scene("handover")
    handling = [replace(one, person=order[one.person]) for one in (gives, takes)] * item_is_seen
    (event,) = contacts(replace(clip, joints=clip.joints[:, order]), handling)
    assert (event.label, event.roles) == ("hand_over", {order[0]: "giver", order[1]: "receiver"})
    assert event.contact_ns / 1e9 == pytest.approx(takes.start_s, abs=0.2)
    assert event.release_ns / 1e9 == pytest.approx(gives.end_s, abs=0.2)
    assert event.place == pytest.approx([0, 0, 1.15], abs=0.06)
    assert [event.phase_at(at) for at in (event.start_ns, event.contact_ns, event.end_ns)] == [0, 0.4, 1]


def test_nothing_is_handed_over_if_the_item_stays_with_its_holder():
    clip, (gives, _) = scene("handover")
    assert not contacts(clip, [replace(gives, end_s=clip.duration_s)])


def test_both_partners_get_a_stretch_and_a_role():
    clip, _ = scene("handover")
    said = {(one.person, one.kind, one.name, one.other) for one in pair_stretches(clip, contacts(clip))}
    pairs = {(0, "pair", "hand_over", 1), (1, "pair", "hand_over", 0)}
    assert said == pairs | {(0, "role", "giver", 1), (1, "role", "receiver", 0)}


def test_live_a_hand_over_is_labelled_soon_after_contact_and_its_phase_runs_on():
    clip, handling = scene("handover")
    given = [
        (time_s, labels)
        for time_s, labels, _ in play(clip, handling)
        if any(label.name == "hand_over" for label in labels.get(1, []))
    ]
    assert 0 < given[0][0] - handling[1].start_s < 0.6
    assert {(labels[1][1].name, labels[2][1].name, labels[2][0].other_id) for _, labels in given} == {
        ("giver", "receiver", 1)
    }
    phases = [labels[1][0].progress for _, labels in given]
    assert 0.4 < phases[0] < 0.6
    assert phases[-1] > 0.9
    assert np.diff(phases).min() >= 0


def test_either_partner_foretells_the_place_of_contact():
    clip, (gives, takes) = scene("handover")
    trails = trails_of(clip)
    truth = Truth(takes.start_s, gives.end_s, np.array([t.points[:, HANDS].mean(axis=1) for t in trails]), 15)
    for place_m, time_s, path_m, unmoved_m in forecast_errors(trails, truth, knows_place=False):
        assert place_m < min(0.15, unmoved_m)
        assert time_s < AHEAD_S / 2
        assert path_m < 0.2


def test_someone_alone_is_forecast_with_confidence_only_while_reaching_out():
    clip, (_, takes) = scene("handover")
    alone = replace(clip, joints=clip.joints[:, 1:])
    sure = {time_s: one.confidence for time_s, _, stage in play(alone) for one in stage.forecasts}
    assert max(value for time_s, value in sure.items() if 0 < takes.start_s - time_s < 0.4) > 0.5
    still = walking(np.zeros(30))
    assert max(one.confidence for _, _, stage in play(still) for one in stage.forecasts) < 0.05


def test_a_joint_carry_lasts_while_both_hold_the_load():
    clip, handling = scene("joint_carry")
    (event,) = contacts(clip, handling)
    assert (event.label, event.first_id) == ("joint_carry", 0)
    assert np.divide([event.contact_ns, event.release_ns], 1e9) == pytest.approx(
        [handling[0].start_s, handling[0].end_s], abs=0.1
    )
    live = [event for _, _, stage in play(clip, handling) for event in stage.events if event.contact_ns]
    assert {event.contact_ns for event in live} == {live[0].contact_ns}
    assert live[0].end_ns is None
    assert live[-1].end_ns is not None


def test_motion_alone_shows_a_joint_carry_unless_each_holds_an_item_of_their_own():
    clip, handling = scene("joint_carry")
    assert {event.label for event in contacts(clip)} == {"joint_carry"}
    assert not contacts(clip, [replace(one, other=one.person) for one in handling])


@pytest.mark.parametrize("every", [1, 15])
def test_who_walks_up_and_away_approaches_and_departs_at_any_rate(every):
    x = np.interp(np.arange(150), [0, 60, 90, 150], [4, 1, 1, 4])
    clip = walking(0 * x, x)
    thinned = replace(clip, joints=clip.joints[::every], fps=15 / every)
    assert [(e.label, e.actors) for e in pair_events(thinned, SETTINGS)] == [
        ("approach", {1: 0}),
        ("depart", {1: 0}),
    ]
    said = [
        (id_, one.name) for _, labels, _ in play(clip, every=every) for id_ in labels for one in labels[id_]
    ]
    assert list(dict.fromkeys(said)) == [(2, "approach"), (2, "depart")]


def test_walking_past_at_a_distance_is_nothing():
    x = np.linspace(-4, 4, 120)
    assert pair_events(walking(0 * x, x, y=1.5), SETTINGS) == []


def test_gaps_and_missing_joints_are_borne():
    clip, handling = scene("handover")
    joints = np.where(np.random.default_rng(0).random((*clip.joints.shape[:3], 1)) < 0.2, np.nan, clip.joints)
    joints[:10, 1] = joints[100:140, 0] = np.nan
    assert [event.label for event in contacts(replace(clip, joints=joints), handling)] == ["hand_over"]
    joints[:, 0, WRISTS] = np.nan
    assert not contacts(replace(clip, joints=joints), handling)
    assert [stage.events for _, _, stage in play(replace(clip, joints=joints), handling)][120] == []


def test_a_clip_of_one_person_is_refused():
    with pytest.raises(ClipError, match="never shows the hips of two people"):
        recognise_pair(walking(np.zeros(30)), SETTINGS)


def test_cmu_handshakes_and_the_passing_of_a_can(shared_data):
    def trial(name):
        return contacts(read_clip(shared_data / "skeletons" / "cmu" / f"{name}.npz"))

    (passing,) = trial("22_13+23_13")
    assert (passing.label, passing.first_id) == ("hand_over", 0)
    assert passing.contact_ns / 1e9 == pytest.approx(2.17, abs=0.2)
    assert [event.label for event in trial("18_01+19_01") + trial("18_02+19_02")] == ["shake_hands"] * 2
    assert not trial("18_08+19_08") + trial("22_08+23_08") + trial("20_04+21_04") + trial("20_11+21_11")


def test_the_shared_classes_of_sbu(shared_data):
    clips = [one for one in labelled_clips([shared_data / "skeletons" / "sbu"]) if one[0] in PAIRS]
    assert (
        np.mean([recognise_pair(read_clip(p), SETTINGS, PAIRS[:4]).name == label for label, p in clips])
        > 0.85
    )
