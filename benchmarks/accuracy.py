"""`annotate` with no options, on the real recordings and on simulated ones that nothing was tuned on."""

from pathlib import Path
from tempfile import TemporaryDirectory

from common import DATA, annotate, heading, row, scores, simulated

SEED = 101
CMU = DATA / "skeletons" / "cmu"
SCENES = {
    "One walker": ("--scene", "walker"),
    "One walker, one sensor": ("--scene", "walker", "--sensors", 1),
    "One walker, unregistered and distorted": ("--scene", "walker", "--unregistered"),
    "Walker, AGV and cabinet, depth only": ("--scene", "objects", "--no-colour"),
    "Two people who never move": ("--scene", "still"),
    "All eight postures": ("--scene", "postures"),
}
MOCAP = {
    "Mocap: sitting down (CMU 13_01)": ("--motion", CMU / "13_01.npz", "--duration", 12),
    "Mocap: climbing (CMU 13_33)": ("--motion", CMU / "13_33.npz", "--duration", 12),
    "Mocap: lying down (CMU 113_08)": ("--motion", CMU / "113_08.npz", "--duration", 12),
}


def main(folder: Path) -> None:
    if DATA.is_dir():
        heading("Real recording", "Clear boxes", "Recall", "Precision")
    for labels in sorted(DATA.glob("recordings/*.people.csv")):
        bag = labels.with_name(labels.name.partition(".")[0])
        found = scores(annotate(bag, folder)[1], labels)
        row([f"`{bag.name}`", found["clear_boxes"], f"{found['recall']:.3f}", f"{found['precision']:.3f}"])

    heading("Simulated", "Person tracks", "Right class", "Joint error", "Joints present", "Right posture")
    for title, options in (SCENES | MOCAP if DATA.is_dir() else SCENES).items():
        bag = simulated(*options, "--seed", SEED)
        found = scores(annotate(bag, folder)[1], bag)
        names = "found_with_right_class", "joints_present", "posture_accuracy"
        right, present, posture = ("" if found[name] is None else f"{found[name]:.1%}" for name in names)
        tracks = f"{found['person_tracks']} of {found['true_people']}"
        row([title, tracks, right, f"{found['joint_error_mm']:.0f} mm", present, posture])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
