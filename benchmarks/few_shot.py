"""Recognition from examples, beside plain DTW: `python benchmarks/few_shot.py`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from common import DATA, heading, row
from scipy.spatial.transform import Rotation

from action_annot.actions.alignment import Frames, warp
from action_annot.actions.examples import Examples, Performance, performers
from action_annot.actions.few_shot import recognise
from action_annot.actions.motion_views import WARPED
from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip
from action_annot.model.skeleton import HIPS
from action_annot.sensors.clip_file import labelled_clips, read_clip

SKELETONS = DATA / "skeletons"
TUNING_ACTORS = "bd", "bk"

Labelled = list[tuple[str, Clip]]
Split = tuple[Labelled, Labelled]
"""Examples and tests."""


@cache
def read(folder: Path) -> Labelled:
    return [(label, read_clip(path)) for label, path in labelled_clips([folder])]


def one_each(clips: Labelled, random: np.random.Generator) -> Labelled:
    return list(dict(clips[index] for index in random.permutation(len(clips))).items())


def hdm05(draws: int, per_actor: bool, tested: Callable[[str], bool] = bool) -> Iterator[Split]:
    """One example per class from one actor, or from each actor but the tested one."""
    random = np.random.default_rng(0)
    actors = {folder.name: read(folder) for folder in sorted((SKELETONS / "hdm05").iterdir())}
    for actor in list(actors) * draws:
        others = [other for other in actors if other != actor]
        teachers, pupils = (others, [actor]) if per_actor else ([actor], others)
        examples = [example for teacher in teachers for example in one_each(actors[teacher], random)]
        if tests := [test for pupil in filter(tested, pupils) for test in actors[pupil]]:
            yield examples, tests


def moca(draws: int, joints: slice = slice(None)) -> Iterator[Split]:
    """Halves of 3 s at 15 Hz with 15 mm of noise. In each class the earlier ones are the examples."""
    random, clips = np.random.default_rng(100), read(SKELETONS / "moca")
    for _ in range(draws):
        examples, tests = [], []
        for name in dict(clips):
            halves = []
            for clip in (clip for label, clip in clips if label == name):
                thinned = clip.joints[(np.arange(90) * clip.fps / 15).round().astype(int), :, joints]
                for half in np.split(thinned + random.normal(0, 0.015, thinned.shape), 2):
                    halves.append(
                        (name, replace(clip, joints=half, joint_names=clip.joint_names[joints], fps=15))
                    )
            examples += halves[: len(halves) // 2]
            tests += halves[len(halves) // 2 :]
        yield examples, tests


def worn(splits: Iterator[Split]) -> Iterator[Split]:
    """The tests at 10 Hz with 20 mm of noise, turned and resized at random."""
    random = np.random.default_rng(0)

    def wear(clip: Clip) -> Clip:
        turn = Rotation.from_rotvec([0, 0, random.uniform(-np.pi, np.pi)]).as_matrix()
        joints = random.normal(clip.joints[::3] @ turn * random.uniform(0.8, 1.2), 0.02)
        return replace(clip, joints=joints, fps=clip.fps / 3)

    return ((examples, [(label, wear(clip)) for label, clip in tests]) for examples, tests in splits)


def by_default(taught: Labelled, clips: Sequence[Clip]) -> list[str]:
    examples = Examples(taught)
    return [recognise(clip, examples).name for clip in clips]


def by_warping(taught: Labelled, clips: Sequence[Clip]) -> list[str]:
    """The nearest example by Dynamic Manifold Warping alone."""
    examples = Examples(taught)
    lesson = examples.lesson(examples.seen, examples.has_pairs)
    shown = [Performance(clip.skeletons[:, performers(clip)], clip.fps) for clip in clips]
    distances = lesson.distances(
        [one.views(one.features(examples.seen), examples.has_pairs) for one in shown]
    )
    return [lesson.labels[index] for index in lesson.classes[distances[WARPED].sum(axis=0).argmin(axis=1)]]


@cache
def poses(clip: Clip) -> Floats:
    """24 frames of joints about the first person's first joint, turned by the hips, at unit size."""
    frames = np.linspace(0, len(clip.joints) - 1, 24).round().astype(int)
    joints = clip.joints[frames].reshape(len(frames), -1, 3)
    joints = joints - (joints[:, :1] if joints.shape[1] > 1 else np.nanmean(joints, axis=0))
    across = np.nan_to_num(np.subtract(*clip.skeletons[frames, 0][:, HIPS].swapaxes(0, 1)))
    flat = (joints[..., 0] + 1j * joints[..., 1]) * np.exp(-1j * np.arctan2(across[:, 1:2], across[:, :1]))
    values = np.hstack([flat.real, flat.imag, joints[..., 2]])
    return values / np.sqrt(np.nanmean(values**2))


def by_dtw(taught: Labelled, clips: Sequence[Clip]) -> list[str]:
    gallery = Frames(np.hstack([poses(example) for _, example in taught]).reshape(24 * len(taught), -1))
    costs = (gallery.distances(poses(clip)).reshape(24, 24, -1) for clip in clips)
    return [taught[warp(cost).argmin()][0] for cost in costs]


def accuracy(
    splits: Sequence[Split],
    method: Callable[[Labelled, Sequence[Clip]], list[str]] = by_default,
    balanced: bool = False,
) -> float:
    shares = []
    for examples, tests in splits:
        truth = np.array([label for label, _ in tests])
        right = truth == method(examples, [clip for _, clip in tests])
        shares.append(np.mean([right[truth == label].mean() for label in set(truth)] if balanced else right))
    return float(np.mean(shares))


def main() -> None:
    def untuned(actor: str) -> bool:
        return actor not in TUNING_ACTORS

    tasks = {
        "hdm05, one example per class": hdm05(5, per_actor=False),
        "hdm05, one per class, tests on dg and mm": hdm05(5, per_actor=False, tested=untuned),
        "hdm05, one per class, worn tests": worn(hdm05(2, per_actor=False)),
        "hdm05, one per class and other actor": hdm05(5, per_actor=True),
        "hdm05, one per actor, tests on dg and mm": hdm05(5, per_actor=True, tested=untuned),
        "moca, 15 Hz, 15 mm noise": moca(5),
        "moca, the wrist alone": moca(5, slice(2, 3)),
        **{
            name: [(read(SKELETONS / name / "train"), read(SKELETONS / name / "test"))]
            for name in ("utd_mhad", "sbu")
        },
    }
    heading("Task", "Kernels and SVM (default)", "Manifold warping", "DTW")
    for title, splits in tasks.items():
        drawn, balanced = list(splits), title.startswith("moca")
        row(
            [
                title,
                *(f"{accuracy(drawn, method, balanced):.1%}" for method in (by_default, by_warping, by_dtw)),
            ]
        )


if __name__ == "__main__":
    main()
