import numpy as np
import pytest
from scenery import LENS, RIG, flat, stamp

from action_annot.model.cell import Cell
from action_annot.model.errors import BackgroundError
from action_annot.model.frames import Frame, FrameSet
from action_annot.model.settings import BackgroundSettings
from action_annot.perception.background import learn_backdrop
from action_annot.perception.background_file import load_background, save_background
from action_annot.perception.segmentation import Segmenter

PATCH = np.s_[40:60, 70:90]


def with_patch(depth_mm, behind_mm=3000):
    image = flat(behind_mm)
    image[PATCH] = depth_mm
    return image


def segment(samples, image, cell=None):
    background = {"cam1": learn_backdrop(samples, BackgroundSettings())}
    return Segmenter(RIG, background, cell or Cell()).step(FrameSet(stamp(0), {"cam1": Frame(image)}))


def test_what_is_nearer_is_foreground_with_its_place_pixel_and_area():
    found = segment([flat(3000)] * 5, with_patch(2000))
    assert (found.pixels.min(axis=0), found.pixels.max(axis=0)) == (
        pytest.approx((70, 40)),
        pytest.approx((89, 59)),
    )
    assert RIG.sensors[0].depth.to_optical(found.points)[:, 2] == pytest.approx(2, abs=1e-4)
    assert found.areas.sum() == pytest.approx((20 * 2 / LENS.fx) ** 2, rel=1e-3)


def test_someone_who_stands_most_of_the_time_is_not_learned():
    assert len(segment([with_patch(2000)] * 21 + [flat(3000)] * 3, with_patch(2000)).points) == 400


def test_one_far_glitch_does_not_turn_the_wall_into_foreground():
    assert not len(segment([flat(3000)] * 23 + [with_patch(6000)], flat(3000)).points)


def test_a_passer_by_before_a_window_is_not_learned():
    assert len(segment([flat(0)] * 22 + [with_patch(2000, 0)] * 2, with_patch(2000, 0)).points) == 400


def test_the_margin_grows_with_the_noise():
    noisy = (flat(3000) + np.random.default_rng(0).normal(0, 25, (25, *flat(0).shape))).astype(np.uint16)
    assert len(segment(list(noisy[1:]), noisy[0]).points) < 20


def test_holes_and_flying_pixels_are_not_foreground():
    image = with_patch(0)
    image[20, 20] = 2000
    assert not len(segment([flat(3000)] * 5, image).points)


def test_the_workspace_bounds_the_foreground():
    cell = Cell(workspace={"min": (-5, 0, 0), "max": (5, 5, 5)})
    found = segment([flat(3000)] * 5, with_patch(2000), cell)
    assert len(found.points) == 200
    assert found.points[:, 1].min() >= 0


def test_a_saved_background_is_the_same_again(tmp_path):
    backdrop = learn_backdrop([with_patch(2000)], BackgroundSettings())
    save_background(tmp_path / "b.npz", {"left/camera": backdrop})
    again = load_background(tmp_path / "b.npz")["left/camera"]
    assert np.array_equal([again.depth_mm, again.limit_mm], [backdrop.depth_mm, backdrop.limit_mm])


def test_a_newer_or_foreign_file_is_refused(tmp_path):
    np.savez(tmp_path / "newer.npz", format_version=99)
    np.savez(tmp_path / "other.npz", joints=[1])
    with pytest.raises(BackgroundError, match="newer action_annot"):
        load_background(tmp_path / "newer.npz")
    with pytest.raises(BackgroundError, match="not a saved background"):
        load_background(tmp_path / "other.npz")
