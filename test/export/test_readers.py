"""Each format, read back by its real reader. Its labels and the recording's name are awkward text."""

import configparser
import csv
import json
import pickle
import pickletools
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import pairwise

import cv2
import numpy as np
import pytest
from paper_cell import at
from paper_film import CAMERA, ITEM, LABEL, NAME, TRACKS, write_film, write_filmed
from scenery import STANDING

from action_annot.annotation.clips import labelled_clips_of
from action_annot.annotation.editor import Editor
from action_annot.annotation.store import DATABASE
from action_annot.export.run import export
from action_annot.export.selection import Selection
from action_annot.model.file_names import file_name, text_of
from action_annot.model.skeleton import JOINT_NAMES, Joint
from action_annot.sensors.clip_file import labelled_clips, read_clip


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def cell_text(cell):
    assert cell[0] not in "=+-@"
    return cell.removeprefix("'")


def boxes_in(store):
    """By frame and track."""
    return {(n, e.id): e.boxes["cam1"] for n, s in enumerate(store.snapshots()) for e in s.entities}


def entity_at(store, stamp_ns, track_id):
    return next(e for e in next(store.snapshots("final", stamp_ns)).entities if e.id == track_id)


def test_jsonl(exported, store):
    lines = exported("jsonl", "a.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == [snapshot.to_json() for snapshot in store.snapshots()]
    assert json.loads(lines[55])["objects"][1]["actions"] == [LABEL]


def test_openlabel_by_vcd(exported, store):
    from vcd.core import OpenLABEL

    scene = OpenLABEL()
    scene.load_from_file(str(exported("openlabel", "a.json")), validation=True)
    assert scene.get_metadata()["name"] == NAME
    assert [scene.get_object(uid)["type"] for uid in "123"] == ["person", "person", ITEM]
    assert scene.get_object("2")["frame_intervals"] == [
        {"frame_start": 0, "frame_end": 29},
        {"frame_start": 40, "frame_end": 79},
    ]
    person = entity_at(store, at(5.5), 2)
    left, top, right, bottom = person.boxes["cam1"]
    box, cuboid, wrist = (
        scene.get_object_data("2", name, 55)["val"] for name in ("cam1", "box", "left_wrist")
    )
    assert box == [(left + right) / 2, (top + bottom) / 2, right - left, bottom - top]
    assert cuboid == pytest.approx([*person.center, 0, 0, 0, 1, *person.size], abs=1e-3)
    assert wrist == pytest.approx(person.skeleton.joints[Joint.LEFT_WRIST], abs=1e-3)

    linked = {
        (one["rdf_objects"][0]["uid"], one["type"]): int(one["rdf_subjects"][0]["uid"])
        for one in scene.get_relations().values()
    }
    stamps_ns = store.stamps_ns()
    assert [
        (
            linked[uid, "isSubjectOfAction"],
            linked.get((uid, "isObjectOfAction")),
            one["type"],
            *(stamps_ns[frame] for frame in one["frame_intervals"][0].values()),
            scene.get_action_data(uid, "source")["val"],
        )
        for uid, one in scene.get_actions().items()
    ] == [(i.track_id, i.object_id, i.label, i.start_ns, i.end_ns, i.source) for i in store.intervals()]
    pose = scene.get_coordinate_system("cam1")["pose_wrt_parent"]["matrix4x4"]
    assert np.allclose(np.reshape(pose, (4, 4)), CAMERA.pose)


def test_coco_by_pycocotools(exported, store):
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    root = exported("coco", "coco")
    boxes, poses = (
        COCO(root / f"annotations/{name}_train.json") for name in ("instances", "person_keypoints")
    )
    assert [one["name"] for one in boxes.cats.values()] == ["person", ITEM]
    assert [one["stamp_ns"] for one in boxes.imgs.values()] == store.stamps_ns()
    assert cv2.imread(str(root / "images/train" / boxes.imgs[1]["file_name"])).shape == (120, 160, 3)
    assert {(a["image_id"] - 1, a["attributes"]["track_id"]): a["bbox"] for a in boxes.anns.values()} == {
        key: [x, y, right - x, bottom - y] for key, (x, y, right, bottom) in boxes_in(store).items()
    }
    person = poses.imgToAnns[56][1]
    assert (person["attributes"]["actions"], person["attributes"]["label_source"]) == ([LABEL], "person")
    keypoints, category = np.reshape(person["keypoints"], (-1, 3)), poses.cats[1]
    assert np.allclose(
        keypoints[:, :2], CAMERA.project(entity_at(store, at(5.5), 2).skeleton.joints), atol=0.06
    )
    assert (person["num_keypoints"], tuple(category["keypoints"])) == (15, JOINT_NAMES)
    assert [Joint.NECK + 1, Joint.HEAD + 1] in category["skeleton"]

    for truth, kind in ((boxes, "bbox"), (poses, "keypoints")):
        fields = "image_id", "category_id", kind
        found = [{name: one[name] for name in fields} | {"score": 1} for one in truth.anns.values()]
        scoring = COCOeval(truth, truth.loadRes(found), kind)
        scoring.params.kpt_oks_sigmas = np.full(15, 0.07)
        scoring.evaluate(), scoring.accumulate(), scoring.summarize()
        assert scoring.stats[0] == pytest.approx(1)


def test_coco_tells_hidden_joints_from_visible_ones_and_those_outside_the_image(tmp_path):
    places = (-2.2, 0.0), (0.5, 0.0)
    tracks = {number: ("person", {0: place}) for number, place in enumerate(places, 1)}
    bag = write_film(tmp_path / "bag", tracks)
    export([write_filmed(tmp_path / "a", bag, tracks, ())], "coco", tmp_path / "coco", blur=False)
    near, far = json.loads((tmp_path / "coco/annotations/person_keypoints_train.json").read_text())[
        "annotations"
    ]
    near_flags, far_flags = near["keypoints"][2::3], far["keypoints"][2::3]
    assert (near_flags[Joint.NECK], far_flags[Joint.PELVIS], near_flags[Joint.LEFT_ANKLE]) == (2, 1, 0)
    assert near["num_keypoints"] == np.count_nonzero(near_flags)


def read_mot(root, tmp_path):
    """What TrackEval loads, and what it would score, for a tracker that finds every person."""
    from trackeval.datasets import MotChallenge2DBox

    (sequence,) = (root / "train").iterdir()
    (found := tmp_path / "trackers/one/data").mkdir(parents=True)
    rows = np.loadtxt(sequence / "gt/gt.txt", int, delimiter=",")
    np.savetxt(found / f"{sequence.name}.txt", rows[rows[:, 1] < 3, :7], "%d", ",")
    folders = {"GT_FOLDER": root / "train", "TRACKERS_FOLDER": tmp_path / "trackers"}
    reader = MotChallenge2DBox(folders | {"SEQMAP_FILE": root / "seqmaps/train.txt", "SKIP_SPLIT_FOL": True})
    raw = reader.get_raw_seq_data("one", *reader.seq_list)
    return sequence, raw, reader.get_preprocessed_seq_data(raw, "pedestrian")


def test_mot_by_trackeval(exported, store, tmp_path):
    from trackeval.metrics import CLEAR

    root = exported("mot", "mot")
    sequence, raw, scored = read_mot(root, tmp_path)
    assert {
        (frame, track_id): box.tolist()
        for frame in range(raw["num_timesteps"])
        for track_id, box in zip(raw["gt_ids"][frame], raw["gt_dets"][frame], strict=True)
    } == {
        key: [x + 1, y + 1, right - x, bottom - y] for key, (x, y, right, bottom) in boxes_in(store).items()
    }
    assert (scored["num_gt_dets"], CLEAR().eval_sequence(scored)["MOTA"]) == (150, 1)
    (info := configparser.ConfigParser()).read(sequence / "seqinfo.ini", "utf-8")
    assert text_of(info["Sequence"]["name"]) == text_of(sequence.name) == f"{NAME}-cam1"
    assert sorted(path.name for path in (sequence / "img1").iterdir())[::79] == ["000001.jpg", "000080.jpg"]
    assert np.loadtxt(sequence / "stamps_ns.txt", int).tolist() == store.stamps_ns()
    assert [(row["class"], row["source"]) for row in rows_of(root / "tracks.csv")][2] == (ITEM, "person")


def test_a_tracker_loses_nothing_by_finding_a_person_who_is_not_selected(exported, tmp_path):
    scored = read_mot(exported("mot", "mot", "--reviewed-only"), tmp_path)[2]
    assert scored["num_gt_dets"] == scored["num_tracker_dets"] == 70


def test_cvat_by_datumaro(exported, store):
    from datumaro import AnnotationType, Dataset

    (task,) = (path for path in exported("cvat", "cvat").iterdir() if path.is_dir())
    data = Dataset.import_from(str(task), "cvat")
    names = [label.name for label in data.categories()[AnnotationType.label]]
    boxes = {(i.attributes["frame"], a.attributes["track_id"]): a for i in data for a in i.annotations}
    assert [key for key, box in sorted(boxes.items()) if box.attributes["outside"]] == [(30, 2), (70, 3)]
    assert {key: tuple(a.points) for key, a in boxes.items() if not a.attributes["outside"]} == boxes_in(
        store
    )
    assert (names[boxes[55, 3].label], boxes[55, 2].attributes["actions"]) == (ITEM, LABEL)
    assert [boxes[55, track_id].attributes["reviewed"] for track_id in (1, 2)] == [False, True]
    assert next(iter(data)).media.data.shape == (120, 160, 3)
    assert sorted(path.name for path in task.iterdir()) == ["annotations.xml", "images", "stamps_ns.txt"]


def test_elan_by_pympi(exported, store):
    from pympi import Eaf

    document = Eaf(exported("elan", "a.eaf"))
    tiers = [name for name in document.get_tier_names() if "PARENT_REF" not in document.tiers[name][2]]
    read = []
    for name in tiers:
        spans = sorted(document.get_annotation_data_for_tier(name))
        assert all(one[1] <= after[0] for one, after in pairwise(spans))
        _, track_id, kind, *_ = name.split()
        notes = document.get_ref_annotation_data_for_tier(f"{name} source")
        read += [(int(track_id), kind, *note) for note in notes]
    assert sorted(read) == sorted(
        (
            i.track_id,
            i.kind,
            (i.start_ns - at(0)) // 10**6,
            (i.end_ns - at(0)) // 10**6 + 100,
            i.source,
            i.label,
        )
        for i in store.intervals()
    )
    assert "person 1 tool 2" in tiers
    assert document.get_ref_annotation_data_for_tier("person 1 handling with")[0][2] == f"{ITEM} 3"


def test_csv(exported, store):
    rows = rows_of(exported("csv", "a.csv"))
    assert [
        (int(r["track"]), r["kind"], cell_text(r["label"]), int(r["start_ns"]), int(r["end_ns"]), r["source"])
        for r in rows
    ] == [(i.track_id, i.kind, i.label, i.start_ns, i.end_ns, i.source) for i in store.intervals()]
    (carry,) = (row for row in rows if row["kind"] == "handling")
    assert (cell_text(carry["recording"]), carry["other_class"], carry["end_s"]) == (NAME, ITEM, "6.0")


def test_activitynet_has_an_entry_for_each_person_and_no_label_twice(exported):
    content = json.loads(exported("activitynet", "a.json").read_text(encoding="ascii"))
    assert {"version", "taxonomy", "database"} <= content.keys()
    one, two = (content["database"][f"{NAME}-{track_id}"] for track_id in (1, 2))
    assert (one["subset"], one["duration"], len(content["database"])) == ("training", 8, 2)
    assert [a["label"] for a in one["annotations"]] == ["approach", "wave", "carry", "hammer", "pry"]
    assert [(a["label"], a["segment"], a["source"]) for a in two["annotations"]] == [
        ("wave", [0, 2.1], "model"),
        (LABEL, [5, 7.1], "person"),
    ]
    assert {node["nodeName"] for node in content["taxonomy"]} >= {LABEL, "wave", "Root"}


def test_pyskl_has_the_joints_of_ntu_and_needs_no_particular_numpy(exported, store):
    written = exported("pyskl", "a.pkl").read_bytes()
    assert not any("core" in text for _, text, _ in pickletools.genops(written) if isinstance(text, str))
    content = pickle.loads(written)
    samples = content["annotations"]
    assert content["split"] == {"train": [one["frame_dir"] for one in samples], "val": [], "test": []}
    labels = [content["label_names"][one["label"]] for one in samples]
    assert labels == ["wave", "wave", "carry", LABEL, "unknown"]
    keypoint, joints = samples[3]["keypoint"], entity_at(store, at(5.5), 2).skeleton.joints
    assert (keypoint.shape, samples[3]["total_frames"], samples[3]["source"]) == (
        (1, 21, 25, 3),
        21,
        "person",
    )
    assert keypoint.flags.writeable
    ntu = {
        0: "pelvis",
        3: "head",
        4: "left_shoulder",
        10: "right_wrist",
        13: "left_knee",
        18: "right_ankle",
        20: "neck",
    }
    assert np.allclose(keypoint[0, 5, list(ntu)], joints[list(map(JOINT_NAMES.index, ntu.values()))])


def test_clips_are_what_train_reads_from_the_annotation_itself(exported, edited):
    root = exported("clips", "clips")
    clips = [(label, read_clip(path)) for label, path in labelled_clips([root])]
    own = sorted(labelled_clips_of(edited), key=lambda pair: file_name(pair[0]))
    assert [label for label, _ in clips] == [LABEL, "carry", "unknown", "wave", "wave"]
    for (_, clip), (_, same) in zip(clips, own, strict=True):
        assert np.allclose(clip.joints, same.joints)
    assert (clips[0][1].fps, len(clips[0][1].joints)) == (10, 21)
    assert np.allclose(clips[0][1].skeletons[0, 0], STANDING + np.array([*TRACKS[2][1][50], 0]), atol=1e-6)
    assert all((root / row["file"]).is_file() for row in rows_of(root / "index.csv"))


def test_the_clip_of_a_pair_has_both_people(exported):
    ((_, path),) = labelled_clips([exported("clips", "clips", "--kind", "pair")])
    assert read_clip(path).skeletons[0, :, Joint.HEAD, 1] == pytest.approx([-0.6, 0.6])


def test_patches_by_open3d(exported, store):
    import open3d

    root = exported("patches", "patches", "--start", 5.5, "--end", 5.6)
    rows = rows_of(root / "index.csv")
    assert Counter((row["class"], cell_text(row["label"]), row["label_source"]) for row in rows) == {
        ("person", "carry", "model"): 2,
        ("person", LABEL, "person"): 2,
        (ITEM, "carry", "model"): 2,
    }
    for row in rows:
        entity = entity_at(store, int(row["stamp_ns"]), int(row["track"]))
        left, top, right, bottom = entity.boxes["cam1"]
        assert list(map(text_of, row["image"].split("/")[:2])) == [entity.label, cell_text(row["label"])]
        assert cv2.imread(str(root / row["image"])).shape == (bottom - top, right - left, 3)
        cloud = open3d.io.read_point_cloud(str(root / row["cloud"]))
        points = np.asarray(cloud.points)
        assert len(points) == len(cloud.colors) == int(row["points"]) > 50
        assert (np.abs(points - entity.center) < entity.size / 2 + 0.01).all()
        assert np.ptp(points[:, 2]) > 0.8 * entity.size[2]


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv", ".mov"])
def test_video_by_opencv(exported, suffix):
    exported("video", f"a{suffix}", "--end", 0)
    video = cv2.VideoCapture(str(exported("video", f"a{suffix}", "--start", 5, "--end", 5.4)))
    assert [video.read()[0] for _ in range(6)] == [True] * 5 + [False]
    assert video.get(cv2.CAP_PROP_FPS) == 10


def test_a_video_keeps_time_over_a_gap_and_a_sequence_skips_what_its_sensor_missed(tmp_path):
    folder = write_filmed(tmp_path / "a", write_film(tmp_path / "bag", {}, without_colour=range(5)), {}, ())
    with closing(sqlite3.connect(folder / DATABASE)) as database, database:
        database.execute("DELETE FROM frames WHERE stamp_ns BETWEEN ? AND ?", (at(0.3), at(0.7)))
    for form, name in (("video", "a.mp4"), ("mot", "mot")):
        export(folder, form, tmp_path / name, Selection(end_s=0.9))
    assert cv2.VideoCapture(str(tmp_path / "a.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 10
    stamps_ns = np.loadtxt(tmp_path / "mot/train/a-cam1/stamps_ns.txt", int).tolist()
    assert stamps_ns == [at(0.8), at(0.9)]


def test_a_corrected_box_is_exported(film, tmp_path):
    with Editor(folder := write_filmed(tmp_path / "a", film)) as editor:
        editor.set_box(1, at(0), (10, 20, 40, 90), "cam1")
    for form in ("coco", "patches", "mcap"):
        export(folder, form, tmp_path / form, Selection(end_s=0))
    box = json.loads((tmp_path / "coco/annotations/instances_train.json").read_text())["annotations"][0]
    assert (box["bbox"], box["attributes"]["source"]) == ([10, 20, 30, 70], "person")
    assert cv2.imread(str(next(tmp_path.glob("patches/person/*/a-1-*.jpg")))).shape == (70, 30, 3)
