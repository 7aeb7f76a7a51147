import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
from paper_cell import entity
from paper_film import CHEQUERS, TRACKS, WALL_MM, depth_of, is_blurred, write_filmed
from scenery import RIG, flat, write_urdf

from action_annot.annotation.editor import Editor
from action_annot.annotation.store import BACKGROUND, DATABASE, Annotation
from action_annot.export.far_field import FarField
from action_annot.export.privacy import Censor
from action_annot.export.run import export
from action_annot.export.selection import Selection
from action_annot.model.cell import Cell
from action_annot.model.frames import Frame, FrameSet
from action_annot.perception.background import Backdrop
from action_annot.perception.background_file import load_background

HEADS = [(*TRACKS[track_id][1][55], 1.62) for track_id in (1, 2)]
BELLY = (*TRACKS[1][1][55], 0.9)


def image_of(folder, form, output, blur=True, **selection):
    export(folder, form, output, Selection(start_s=5.5, end_s=5.5, **selection), blur=blur)
    if form == "video":
        return cv2.resize(cv2.VideoCapture(str(next(output.glob("*.mp4")))).read()[1], (160, 120))
    return cv2.imread(str(next(output.rglob("*.[jp][pn]g"))))


def censored(depth_mm, entities, cell=None, robots=None, image=CHEQUERS, empty_mm=WALL_MM):
    background = {"cam1": Backdrop(flat(empty_mm), flat(WALL_MM - 100))}
    censor = Censor(
        background, cell or Cell(), [FrameSet(0, {"cam1": Frame(depth_mm, lambda: CHEQUERS // 2)})]
    )
    censor.blur(image := image.copy(), RIG.sensors[0], Frame(depth_mm, robots=robots or {}), entities, ())
    return image


@pytest.mark.parametrize("form", ["coco", "mot", "cvat", "video"])
def test_the_heads_of_people_who_are_not_selected_are_blurred_too_and_the_rest_is_not(edited, tmp_path, form):
    blurred, plain = (image_of(edited, form, tmp_path / str(b), b, tracks=[3]) for b in (True, False))
    assert [is_blurred(blurred, place) for place in (*HEADS, BELLY)] == [True, True, False]
    assert not any(is_blurred(plain, place) for place in HEADS)


def test_a_patch_and_its_cloud_hide_the_head(edited, tmp_path):
    def contrasts(blur):
        image = image_of(edited, "patches", output := tmp_path / str(blur), blur, tracks=[1])
        data = next(output.rglob("*.ply")).read_bytes().partition(b"end_header\n")[2]
        cloud = np.frombuffer(data, [("place", "<f4", 3), ("colour", "u1", 3)])
        return image[3:8, 8:-8].std(), cloud["colour"][cloud["place"][:, 2] > 1.5].std()

    assert max(contrasts(True)) < 60 < 100 < min(contrasts(False))


def test_people_who_were_deleted_or_made_objects_stay_blurred(film, tmp_path):
    with Editor(folder := write_filmed(tmp_path / "a", film)) as editor:
        editor.delete_track(1)
        editor.set_class(2, "dummy")
    image = image_of(folder, "cvat", tmp_path / "out")
    assert all(is_blurred(image, head) for head in HEADS)


def test_a_person_whom_only_repair_found_stays_blurred_as_an_object(film, tmp_path):
    folder = write_filmed(tmp_path / "a", film)
    with closing(sqlite3.connect(folder / DATABASE)) as database, database:
        database.execute("UPDATE states SET class = 'object' WHERE layer = 'raw'")
    with Editor(folder) as editor:
        editor.set_class(2, "dummy")
    assert is_blurred(image_of(folder, "cvat", tmp_path / "out"), HEADS[1])


def test_someone_whom_no_track_accounts_for_is_blurred(film, tmp_path):
    folder = write_filmed(tmp_path / "a", film, {1: TRACKS[1]}, ())
    image = image_of(folder, "cvat", tmp_path / "out")
    assert (is_blurred(image, HEADS[1]), is_blurred(image, BELLY)) == (True, False)


@pytest.mark.parametrize("stray_m", [0.3, 0.6, 2, np.nan])
def test_a_head_is_blurred_where_it_is_though_its_joint_has_strayed(stray_m):
    person = entity(1, "person", (-1, 0))
    joints = person.skeleton.joints + np.array([0, stray_m, 0])
    stale = replace(person, skeleton=replace(person.skeleton, joints=joints))
    assert is_blurred(censored(depth_of([("person", (-1, 0))]), [stale]), (-1, 0, 1.62))


def test_what_is_too_near_for_depth_is_blurred_and_a_thin_shadow_is_not():
    depth_mm = flat(WALL_MM)
    depth_mm[70:, 10:50] = depth_mm[:, 120:124] = 0
    changed = (censored(depth_mm, []) != CHEQUERS).any(axis=2)
    assert (changed[70:, 10:50].all(), changed[:, 100:].any()) == (True, False)


def test_what_moves_where_depth_never_sees_is_blurred_and_a_change_of_exposure_is_not():
    depth_mm, image = flat(WALL_MM), CHEQUERS.copy()
    depth_mm[:, 120:] = 0
    image[20:40, 130:150] //= 4
    image[20:40, 30:50] //= 4  # A shadow, where depth tells that nothing is there.
    changed = (censored(depth_mm, [], image=image, empty_mm=0) != image).any(axis=2)
    assert (changed[20:40, 130:150].all(), changed[:, :120].any(), changed[50:].any()) == (True, False, False)


def test_an_object_that_may_be_a_person_is_blurred_until_it_is_accepted(film, tmp_path):
    doubts = [(1, 3, "little evidence that this is an object", 0.9)]
    folder, place = write_filmed(tmp_path / "a", film, doubts=doubts), (*TRACKS[3][1][55], 0.2)
    assert is_blurred(image_of(folder, "cvat", tmp_path / "out"), place)
    with Editor(folder) as editor:
        editor.accept_tracks([3])
    assert not is_blurred(image_of(folder, "cvat", tmp_path / "out"), place)


def test_a_robot_that_the_cell_file_describes_is_not_blurred(tmp_path):
    cell = Cell.model_validate(
        {"robots": {"arm": {"urdf": write_urdf(tmp_path, '<box size="0.4 0.4 0.4"/>')}}}
    )
    pose = np.eye(4)
    pose[2, 3] = 0.2
    depth_mm = depth_of([("object", (0, 0))])
    assert is_blurred(censored(depth_mm, [], cell), (0, 0, 0.2))
    assert not is_blurred(censored(depth_mm, [], cell, {"arm": np.array([pose] * 3)}), (0, 0, 0.2))


def test_the_true_head_of_a_simulated_walker_is_blurred_in_every_image(short_walk, annotated, tmp_path):
    for blur in (True, False):
        export(
            annotated(short_walk), "cvat", tmp_path / str(blur), Selection(start_s=1, end_s=1.2), blur=blur
        )
    truth = (short_walk / "truth.jsonl").read_text().splitlines()[15:19]
    with Annotation(annotated(short_walk)) as annotation:
        sensors = annotation.rig.sensors
    background = load_background(annotated(short_walk) / BACKGROUND)
    for sensor in sensors:
        is_far = FarField(sensor, background[sensor.name]).is_far.repeat(4, axis=0).repeat(4, axis=1) > 0
        for number, line in enumerate(truth):
            name = f"walker-{sensor.name}/images/frame_{number:06}.png"
            changed = np.not_equal(*(cv2.imread(str(tmp_path / blur / name)) for blur in ("True", "False")))
            head = np.array(json.loads(line)["objects"][0]["joints"]["head"])
            pixels = sensor.view.project(head + 0.12 * np.concatenate([np.eye(3), -np.eye(3)]))
            (left, top), (right, bottom) = pixels.min(axis=0).astype(int), pixels.max(axis=0).astype(int)
            assert changed.any(axis=2)[top:bottom, left:right].mean() > 0.9
            near = np.argwhere(changed.any(axis=2) & ~is_far)[:, ::-1]
            assert (np.abs(near - pixels.mean(axis=0)) < 1.5 * np.ptp(pixels, axis=0).max()).all()


@pytest.mark.parametrize(("empty_mm", "is_hidden"), [(5000, False), (7000, True), (0, True)])
def test_background_in_which_nobody_could_be_found_is_blurred_but_not_what_is_before_it(empty_mm, is_hidden):
    depth_mm, image = flat(empty_mm), CHEQUERS.copy()
    depth_mm[40:80, 60:100] = 3000
    thing = replace(entity(3, "object", (-1, 0)), size=np.full(3, 4.0))
    FarField(RIG.sensors[0], Backdrop(flat(empty_mm), flat(4900))).blur(image, Frame(depth_mm), [thing])
    assert (image[:30].std() < 60) == is_hidden
    assert (image[40:80, 60:100] == CHEQUERS[40:80, 60:100]).all()
