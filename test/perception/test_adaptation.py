import numpy as np
from scenery import RIG, flat, stamp

from action_annot.model.cell import Cell
from action_annot.model.frames import Frame, FrameSet
from action_annot.model.settings import BackgroundSettings
from action_annot.perception.background import learn_backdrop
from action_annot.perception.segmentation import Segmenter

CHAIR_MM, PERSON_MM, WALL_MM = 1500, 2200, 3000
RNG = np.random.default_rng(0)


def seen(middle_mm):
    depth = flat(WALL_MM)
    depth[30:70, 50:110] = middle_mm
    return (depth + RNG.normal(0, 8, depth.shape)).astype(np.uint16)


def shares_of_the_middle(*stretches):
    """Each is what stands in the middle, and for how long. Gives the share found at each one's end."""
    backdrop = learn_backdrop([seen(CHAIR_MM) for _ in range(10)], BackgroundSettings())
    segmenter, time, shares = Segmenter(RIG, {"cam1": backdrop}, Cell()), 0, []
    for middle_mm, seconds in stretches:
        for _ in range(round(4 * seconds)):
            time += 0.25
            found = segmenter.step(FrameSet(stamp(time), {"cam1": Frame(seen(middle_mm))}))
        shares.append(round(len(found.points) / (40 * 60), 1))
    return shares


def test_a_moved_chair_leaves_no_ghost_and_hides_nobody_who_then_keeps_still():
    assert shares_of_the_middle((WALL_MM, 0.25), (WALL_MM, 4), (PERSON_MM, 60)) == [0, 0, 0.8]


def test_a_chair_that_is_put_back_is_background_again():
    assert shares_of_the_middle((WALL_MM, 4), (CHAIR_MM, 0.25), (CHAIR_MM, 4)) == [0, 0.8, 0]
