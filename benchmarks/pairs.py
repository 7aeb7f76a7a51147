"""Two people: nodal points, forecasts and labels, in simulated recordings, in CMU trials and in sbu."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import DATA, annotate, heading, row, simulated

from action_annot.actions.pairs.forecast import forecast_contact
from action_annot.actions.pairs.offline import pair_events, recognise_pair
from action_annot.actions.trail import HANDS, Trail, trails_of
from action_annot.annotation.store import Annotation
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.clip import Clip
from action_annot.model.labels import PAIRS, Stretch
from action_annot.model.pair_event import PairEvent
from action_annot.model.settings import PairSettings
from action_annot.model.skeleton import JOINT_NAMES, Joint, joints_of
from action_annot.model.snapshot import PERSON, Snapshot
from action_annot.sensors.clip_file import labelled_clips, read_clip
from action_annot.simulation.run import START_NS

SETTINGS = PairSettings()
AHEAD_S, RATE_HZ = 0.5, 15
HAND_OVERS = (4, 101), (4, 102)


@dataclass(frozen=True)
class Truth:
    """`hands` (2, frames, 3) are the giver's and the receiver's, at `fps`."""

    contact_s: float
    release_s: float
    hands: Floats
    fps: float

    def at(self, times_s: Floats | float) -> Floats:
        return self.hands[:, np.round(np.multiply(times_s, self.fps)).astype(int)]


def clip_of(snapshots: list[Snapshot], ids: list[int]) -> Clip:
    found = ({entity.id: entity.skeleton for entity in snapshot.entities} for snapshot in snapshots)
    return Clip(np.array([[joints_of(one.get(id_)) for id_ in ids] for one in found]), JOINT_NAMES, RATE_HZ)


def seconds(stamp_ns: int) -> float:
    return (stamp_ns - START_NS) / NS_PER_S


def forecast_errors(trails: list[Trail], truth: Truth, knows_place: bool) -> list[Floats]:
    """For the giver, then the receiver: of the place, the time, the partner's path, and of their own hand
    taken for the place."""
    errors, place = [], truth.at(truth.contact_s).mean(axis=0)
    for role, (own, other) in enumerate((trails, trails[::-1])):
        now = own.index(round((truth.contact_s - AHEAD_S) * NS_PER_S))
        partner = other.points[other.index(own.stamp_ns(now)), Joint.PELVIS] if knows_place else None
        forecast = forecast_contact(own.part(0, now + 1), partner)
        assert forecast
        times_s = np.linspace(own.stamp_ns(now), forecast.contact_ns, len(forecast.partner_path)) / NS_PER_S
        path_m = np.linalg.norm(forecast.partner_path - truth.at(times_s)[1 - role], axis=1).mean()
        stays_m = np.linalg.norm(truth.at(times_s[0])[role] - place)
        place_m = np.linalg.norm(forecast.place - place)
        errors.append(np.array([place_m, abs(times_s[-1] - truth.contact_s), path_m, stays_m]))
    return errors


def nodal_row(title: str, events: list[PairEvent], giver: int, truth: Truth) -> None:
    met = [event for event in events if event.contact_ns is not None]
    cells = [
        f"{e.label} | {'right' if e.first_id == giver else 'wrong'} | "
        f"{e.contact_ns / NS_PER_S - truth.contact_s:+.2f} s | "
        f"{e.release_ns / NS_PER_S - truth.release_s:+.2f} s"
        for e in met
    ]
    row([title, "; ".join(cells) or "missed"])


def annotated(bag: Path, folder: Path) -> tuple[Clip, Clip, list[Stretch]]:
    """The repaired and the raw skeletons, and who carries what."""
    with Annotation(annotate(bag, folder)[1]) as annotation:
        ids = [track.track_id for track in annotation.tracks() if track.label == PERSON]
        handling = [
            Stretch(
                ids.index(i.track_id), i.kind, i.label, seconds(i.start_ns), seconds(i.end_ns), 1, i.object_id
            )
            for i in annotation.intervals()
            if i.kind == "handling"
        ]
        final, raw = (clip_of(list(annotation.snapshots(layer)), ids) for layer in ("final", "raw"))
    return final, raw, handling


def simulated_hand_over(sensors: int, seed: int, folder: Path) -> tuple[list[Trail], Truth]:
    bag = simulated("--scene", "handover", "--sensors", sensors, "--layout", "varied", "--seed", seed)
    gives, takes = json.loads((bag / "interactions.json").read_text())["interactions"]
    snapshots = [
        Snapshot.from_json(json.loads(line)) for line in (bag / "truth.jsonl").read_text().splitlines()
    ]
    true = trails_of(clip_of(snapshots, [gives["person"], takes["person"]]))
    hands = np.array([trail.points[:, HANDS].mean(axis=1) for trail in true])
    truth = Truth(seconds(takes["start_ns"]), seconds(gives["end_ns"]), hands, RATE_HZ)
    final, raw, handling = annotated(bag, folder)
    frame = round(truth.contact_s * RATE_HZ)
    apart_m = np.linalg.norm(
        final.skeletons[frame, :, Joint.PELVIS] - true[0].points[frame, Joint.PELVIS], axis=1
    )
    giver, receiver = np.argsort(apart_m)[:2]
    title = f"simulated, {sensors} sensors, seed {seed}"
    nodal_row(title, pair_events(final, SETTINGS, handling), giver, truth)
    nodal_row("the same from motion alone", pair_events(final, SETTINGS), giver, truth)
    trails = {trail.id: trail for trail in trails_of(raw)}
    return [trails[giver], trails[receiver]], truth


def captured_hand_over() -> tuple[list[Trail], Truth]:
    """A passes with the left hand to B's right. With no label to go by, contact is where those are nearest,
    and release where they are 5 cm further apart again."""
    clip = read_clip(DATA / "skeletons" / "cmu" / "22_13+23_13.npz")
    hands = clip.select(["left_hand", "right_hand"])[:, [0, 1], [0, 1]].swapaxes(0, 1)
    gaps_m = np.linalg.norm(hands[0] - hands[1], axis=1)
    contact = gaps_m.argmin()
    release = contact + (gaps_m[contact:] > gaps_m[contact] + 0.05).argmax()
    truth = Truth(contact / clip.fps, release / clip.fps, hands, clip.fps)
    nodal_row("CMU 22_13", pair_events(clip, SETTINGS), 0, truth)
    return trails_of(clip), truth


def joint_carries(folder: Path) -> None:
    heading("Simulated joint carry", "True", "Found", "From motion alone")
    for seed in (101,):
        bag = simulated("--scene", "joint_carry", "--sensors", 4, "--layout", "varied", "--seed", seed)
        true = json.loads((bag / "interactions.json").read_text())["interactions"][0]
        final, _, handling = annotated(bag, folder)
        found = (
            ", ".join(
                f"{e.label} {e.contact_ns / NS_PER_S:.1f}-{e.release_ns / NS_PER_S:.1f} s"
                for e in pair_events(final, SETTINGS, held)
                if e.contact_ns is not None
            )
            for held in (handling, [])
        )
        row([f"seed {seed}", f"{seconds(true['start_ns']):.1f}-{seconds(true['end_ns']):.1f} s", *found])


def real_labels() -> None:
    sbu = [(label, read_clip(path)) for label, path in labelled_clips([DATA / "skeletons" / "sbu"])]
    shared = sorted({label for label, _ in sbu}.intersection(PAIRS))
    heading("sbu, all clips", "Taken for", "Right in a forced choice of the shared four")
    for label in sorted({label for label, _ in sbu}, key=lambda label: (label not in shared, label)):
        clips = [clip for own, clip in sbu if own == label]
        names = Counter(recognise_pair(clip, SETTINGS).name for clip in clips)
        right = sum(recognise_pair(clip, SETTINGS, shared).name == label for clip in clips)
        taken = ", ".join(f"{name} {count}" for name, count in names.most_common())
        row([label, taken, f"{right} of {len(clips)}" if label in shared else ""])
    trials = sorted((DATA / "skeletons" / "cmu").glob("*+*.npz"))
    heading(f"Contacts in CMU's {len(trials)} two-person trials", "Labels")
    for path in trials:
        if met := [e.label for e in pair_events(read_clip(path), SETTINGS) if e.contact_ns is not None]:
            row([path.stem, ", ".join(met)])


def main() -> None:
    with TemporaryDirectory() as folder:
        heading("Hand-over", "Label", "Giver", "Contact error", "Release error")
        cases = {"simulated": [simulated_hand_over(*options, Path(folder)) for options in HAND_OVERS]}
        if DATA.is_dir():
            cases["CMU 22_13"] = [captured_hand_over()]
        heading(f"Mean error {AHEAD_S} s ahead", "From", "Place", "Time", "Partner's path", "Hand as it is")
        for title, own in cases.items():
            for knows_place in (False, True):
                errors = np.mean([forecast_errors(*case, knows_place) for case in own], axis=0)
                for role, values in zip(("giver", "receiver"), errors, strict=True):
                    source = role + (", with the partner's place" if knows_place else "")
                    row([title, source, *(f"{v:.2f} {unit}" for v, unit in zip(values, "msmm", strict=True))])
        joint_carries(Path(folder))
    if DATA.is_dir():
        real_labels()


if __name__ == "__main__":
    main()
