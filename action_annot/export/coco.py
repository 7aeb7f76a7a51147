"""COCO: images, with one file of boxes and one of keypoints for each part."""

from contextlib import ExitStack
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from action_annot.export.data_set import DataSet
from action_annot.export.destination import MARK
from action_annot.export.excerpt import Excerpt
from action_annot.export.shots import Shot, save, shots_of, shows_selected
from action_annot.export.text import Items, Members, to_json, write_json
from action_annot.model.file_names import file_name
from action_annot.model.skeleton import BONES, JOINT_NAMES, Joint, joints_of
from action_annot.model.snapshot import PERSON, Entity

Record = dict[str, Any]

_BOXES, _KEYPOINTS = "instances", "person_keypoints"
_UNLABELLED, _HIDDEN, _VISIBLE = 0, 1, 2
_UNDER_SURFACE_M = 0.25
"""A joint lies inside the body. With more than this in front of it, something hides it."""


def write(data_set: DataSet, root: Path) -> None:
    categories = {
        name: {"id": number, "name": name, "supercategory": name}
        for number, name in enumerate(data_set.classes, 1)
    }
    image_ids, box_ids = count(1), count(1)
    with ExitStack() as stack:
        spools = {
            (part, name): stack.enter_context(TemporaryFile("w+", dir=root))
            for part in data_set.parts
            for name in ("images", _BOXES, _KEYPOINTS)
        }

        def add(part: str, name: str, record: Record) -> None:
            spools[part, name].write(to_json(record) + "\n")

        for excerpt in data_set:
            wanted = shows_selected if excerpt.selection.narrows else None
            for moment, shots in shots_of(excerpt, ".jpg", wanted):
                for shot in shots:
                    image: Record = {"id": next(image_ids)} | _image(excerpt, moment.snapshot.stamp_ns, shot)
                    save(root / "images" / excerpt.part / image["file_name"], shot.file)
                    add(excerpt.part, "images", image)
                    for entity in moment.everything:
                        if shot.sensor.name in entity.boxes and entity.label in categories:
                            is_ignored = entity in moment.others
                            ids = {"id": next(box_ids), "image_id": image["id"]}
                            box = ids | {"category_id": categories[entity.label]["id"]}
                            box |= _box(excerpt, entity, shot, is_ignored)
                            add(excerpt.part, _BOXES, box)
                            if entity.label == PERSON:
                                add(excerpt.part, _KEYPOINTS, box | _keypoints(entity, shot, is_ignored))

        body = {"keypoints": JOINT_NAMES, "skeleton": np.add(BONES, 1).tolist()}
        files = {_BOXES: list(categories.values())}
        if PERSON in categories:
            files[_KEYPOINTS] = [categories[PERSON] | body]
        (root / "annotations").mkdir()
        for part in data_set.parts:
            for name, own in files.items():
                images, annotations = spools[part, "images"], spools[part, name]
                images.seek(0)
                annotations.seek(0)
                content = {"info": {"description": MARK}, "licenses": [], "categories": own}
                lists = {"images": Items(images), "annotations": Items(annotations)}
                write_json(root / "annotations" / f"{name}_{part}.json", Members((content | lists).items()))


def _image(excerpt: Excerpt, stamp_ns: int, shot: Shot) -> Record:
    return {
        "file_name": f"{file_name(excerpt.name)}/{file_name(shot.sensor.name)}/{stamp_ns}.jpg",
        "width": shot.image.shape[1],
        "height": shot.image.shape[0],
        "recording": excerpt.name,
        "sensor": shot.sensor.name,
        "stamp_ns": stamp_ns,
    }


def _box(excerpt: Excerpt, entity: Entity, shot: Shot, is_ignored: bool) -> Record:
    left, top, right, bottom = entity.boxes[shot.sensor.name]
    return {
        "bbox": [left, top, right - left, bottom - top],
        "area": (right - left) * (bottom - top),
        "segmentation": [],
        "iscrowd": int(is_ignored),
        "attributes": {"track_id": entity.id} | excerpt.attributes_of(entity),
    }


def _keypoints(entity: Entity, shot: Shot, is_ignored: bool) -> Record:
    joints, view, camera = joints_of(entity.skeleton), shot.sensor.view, shot.sensor.depth
    pixels, in_depth = view.project(joints), camera.project(joints)
    is_measured, surfaces_m = camera.intrinsics.contains(in_depth), np.zeros(len(Joint))
    columns, rows = np.floor(in_depth[is_measured] + 0.5).astype(int).T
    surfaces_m[is_measured] = shot.frame.depth_mm[rows, columns] / 1000
    is_hidden = (surfaces_m > 0) & (surfaces_m < camera.to_optical(joints)[:, 2] - _UNDER_SURFACE_M)
    is_labelled = view.intrinsics.contains(pixels) & (not is_ignored)
    keypoints: list[float] = []
    for pixel, labelled, hidden in zip(pixels.clip(0).round(1).tolist(), is_labelled, is_hidden, strict=True):
        keypoints += [*pixel, _HIDDEN if hidden else _VISIBLE] if labelled else [0, 0, _UNLABELLED]
    return {"keypoints": keypoints, "num_keypoints": int(is_labelled.sum())}
