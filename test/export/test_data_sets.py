"""Selection, splits, and what may be replaced."""

import csv
import json
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest
from paper_cell import at
from paper_film import INTERVALS, ITEM, LABEL, TRACKS, write_filmed

from action_annot.annotation.editor import Editor
from action_annot.drawing.lettering import lettered
from action_annot.export.formats import FORMATS
from action_annot.export.run import export
from action_annot.export.selection import Selection
from action_annot.export.split import split_by_recording
from action_annot.model.errors import ExportError, OutputError
from action_annot.model.file_names import file_name, text_of

MOMENT = Selection(start_s=5, end_s=5.2)


def intervals_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [
            (int(r["track"]), r["label"], float(r["start_s"]), float(r["end_s"]))
            for r in csv.DictReader(file)
        ]


def ids_in(path):
    return [[one["id"] for one in json.loads(line)["objects"]] for line in path.read_text().splitlines()]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--label", "wave"], [(1, "wave", 1, 3), (2, "wave", 0, 2)]),
        (["--label", "wave", "--track", 2], [(2, "wave", 0, 2)]),
        (["--label", "wave", "--start", 2.5], [(1, "wave", 2.5, 3)]),
        (["--kind", "tool", "--end", 6.7], [(1, "hammer", 6.5, 6.7)]),
        (["--class", ITEM], [(1, "carry", 3, 6)]),
        (["--reviewed-only", "--kind", "action"], [(2, "wave", 0, 2), (2, f"'{LABEL}", 5, 7)]),
    ],
)
def test_intervals_are_selected(exported, options, expected):
    assert intervals_in(exported("csv", "a.csv", *options)) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--class", "person"], [[1, 2], [1, 2]]),
        (["--track", 1, "--track", 3], [[1, 3], [1, 3]]),
        (["--label", "carry"], [[1, 3], []]),
        (["--reviewed-only"], [[2], [2]]),
    ],
)
def test_tracks_are_selected(exported, options, expected):
    assert ids_in(exported("jsonl", "a.jsonl", "--start", 6, "--end", 6.1, *options)) == expected


def test_an_accepted_interval_is_exported_though_its_track_is_not_reviewed(film, tmp_path):
    with Editor(folder := write_filmed(tmp_path / "a", film)) as editor:
        editor.accept_interval(editor.intervals("tool")[0])
    export(folder, "csv", tmp_path / "a.csv", Selection(reviewed=True))
    assert intervals_in(tmp_path / "a.csv") == [(1, "hammer", 6.5, 7)]
    balance = export(folder, "openlabel", tmp_path / "a.json", Selection(reviewed=True))
    assert list(balance.counts) == [("tool", "hammer")]
    with pytest.raises(ExportError, match="No reviewed track is selected"):
        export(folder, "coco", tmp_path / "coco", Selection(reviewed=True))


def test_a_person_who_is_not_selected_is_no_false_negative_in_coco(exported):
    root = exported("coco", "coco", "--label", LABEL)
    content = json.loads((root / "annotations/instances_train.json").read_text())
    assert [image["stamp_ns"] for image in content["images"]][::20] == [at(5), at(7)]
    assert Counter((a["attributes"]["track_id"], a["iscrowd"]) for a in content["annotations"]) == {
        (1, 1): 21,
        (2, 0): 21,
    }


@pytest.mark.parametrize("form", ["openlabel", "elan", "csv", "clips", "cvat", "patches"])
def test_an_interval_outlives_its_deleted_item_or_partner(film, tmp_path, form):
    with Editor(folder := write_filmed(tmp_path / "a", film)) as editor:
        editor.delete_track(2)
        editor.delete_track(3)
        kept = {(one.kind, one.label) for one in editor.intervals() if one.start_ns <= at(3.4)}
    balance = export(folder, form, tmp_path / "out", Selection(end_s=3.4, kinds=[kind for kind, _ in kept]))
    assert {("action", "wave")} <= balance.counts.keys() <= kept | {("class", "person")}


def test_a_taught_motion_and_one_that_a_person_named_take_the_place_of_the_action(film, tmp_path):
    intervals = [*INTERVALS, (2, "taught", "salute", 0.5, 2), (1, "motion", "motion_1", 6.1, 7.9)]
    with Editor(folder := write_filmed(tmp_path / "a", film, TRACKS, intervals)) as editor:
        editor.change_interval(editor.intervals("motion")[0], label="weld")
    balance = export(folder, "clips", tmp_path / "clips")
    assert {label: one["train"] for (_, label), one in balance.counts.items()} == dict.fromkeys(
        ["salute", "wave", "carry", "weld"], 1
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--label", "wav"], "has the label 'wav'. Choose from: .*'wave'"),
        (["--track", 9], "has the track 9. Choose from: 1, 2, 3"),
        (["--start", 9], "No frame set is selected"),
        (["--label", "hammer", "--track", 2], "No track is selected"),
        (["--format", "yolo"], "no format 'yolo'. Choose from: jsonl, openlabel"),
        (["--split", "80,20"], "three shares"),
        (["--split", "a,b,c"], "not three numbers"),
        (["--format", "video"], "must end in .mp4"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(command, edited, tmp_path, options, message):
    outcome = command("export", edited, "-o", tmp_path / "a.jsonl", *options)
    assert (outcome.code, list(tmp_path.iterdir())) == (1, [])
    assert re.search(message, outcome.err)


def test_the_split_follows_the_shares_leaves_no_part_empty_and_hardly_moves():
    def split(count):
        return split_by_recording([f"bag{number}" for number in range(count)], (80, 10, 10))

    assert [[*Counter(split(count).values()).values()] for count in (1, 2, 3, 10, 100)] == [
        [1],
        [1, 1],
        [1, 1, 1],
        [8, 1, 1],
        [80, 10, 10],
    ]
    assert len(split(100).items() - split(101).items()) <= 2


@pytest.fixture(scope="module")
def several(film, tmp_path_factory):
    """Three bags. Two annotations have one name, and two others one bag."""
    root = tmp_path_factory.mktemp("several")
    for number in range(3):
        (root / f"bag{number}").symlink_to(film)
    names = {"monday/run": 0, "tuesday/run": 1, "tuesday/early": 2, "tuesday/late": 2}
    return [write_filmed(root / name, root / f"bag{number}") for name, number in names.items()]


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_takes_several_annotations_and_splits_them_by_bag(several, tmp_path, form):
    balance = export(several, form, tmp_path / "out", MOMENT)
    assert sorted(balance.recordings.values()) == [["early", "late"], ["monday/run"], ["tuesday/run"]]
    files = [path for path in (tmp_path / "out", *tmp_path.glob("out/**/*")) if path.is_file()]
    for part, names in balance.recordings.items():
        for name in names:
            own = [path for path in files if file_name(name) in str(path.relative_to(tmp_path))]
            assert all(part in path.parts for path in own)
            assert own or name.encode() in files[0].read_bytes()
    export(several[0], "csv" if files[0].name == "out" else "elan", tmp_path / "out")  # It is known as ours.


def test_the_balance_is_printed_and_kept(command, several, tmp_path):
    options = "--format", "clips", "-o", tmp_path / "clips", "--split", "50,0,50"
    lines = command("export", several[0], several[1], *options).out.splitlines()
    assert [line.split("  ")[0] for line in lines[1:-1]] == ["recordings", "action", "action", "action"]
    assert lines[-2].split() == ["action", "wave", "2", "(4.2", "s)", "2", "(4.2", "s)"]
    kept = json.loads((tmp_path / "clips/export.json").read_text())
    assert {"kind": "action", "label": "wave", "split": "test", "count": 2, "seconds": 4.2} in kept["balance"]
    assert len(list(tmp_path.glob("clips/test/wave/*.npz"))) == 2


def test_a_folder_stands_for_the_annotations_in_it_and_one_file_cannot_hold_them(several, tmp_path):
    export(several[1].parent, "elan", tmp_path / "out", split=(1, 0, 0))
    assert sorted(path.stem for path in tmp_path.glob("out/*.eaf")) == ["early", "late", "run"]
    with pytest.raises(OutputError, match=r"leave \.eaf out"):
        export(several, "elan", tmp_path / "out.eaf")


@pytest.mark.parametrize("form", [name for name, form in FORMATS.items() if form.suffixes])
def test_a_file_is_replaced_unasked_only_if_it_is_an_export(edited, tmp_path, form):
    path = tmp_path / f"a{FORMATS[form].suffixes[0]}"
    for _ in range(2):
        export(edited, form, path, MOMENT)
    path.write_text("mine")
    with pytest.raises(OutputError, match="belongs to a bag" if form == "mcap" else "add --overwrite"):
        export(edited, form, path, MOMENT)
    assert path.read_text() == "mine"


def test_overwrite_replaces_a_file_but_nothing_of_a_bag_an_annotation_or_a_users_folder(film, tmp_path):
    folder, bag = write_filmed(tmp_path / "a", film), shutil.copytree(film, tmp_path / "bag")
    (tmp_path / "notes.txt").write_text("mine")
    (folder / "edits.jsonl").write_text("")
    export(folder, "jsonl", tmp_path / "truth.jsonl")
    shutil.move(tmp_path / "truth.jsonl", bag)
    before = {path: path.read_bytes() for path in tmp_path.glob("*/*")}
    targets = [("csv", path) for path in before] + [("mcap", bag / "film.mcap"), ("mcap", bag / "new.mcap")]
    for form, path in [*targets, *((f, p) for f in ("clips", "csv") for p in (folder, bag, tmp_path))]:
        with pytest.raises(OutputError, match="Choose another output"):
            export(folder, form, path, overwrite=True)
    assert {path: path.read_bytes() for path in tmp_path.glob("*/*")} == before
    export(folder, "csv", tmp_path / "notes.txt", overwrite=True)
    assert "wave" in (tmp_path / "notes.txt").read_text()


def test_an_exported_folder_that_someone_added_to_is_not_replaced_unasked(edited, tmp_path):
    export(edited, "clips", tmp_path / "clips")
    (own := tmp_path / "clips/wave/mine.npz").write_text("mine")
    with pytest.raises(OutputError, match="were added or changed"):
        export(edited, "clips", tmp_path / "clips")
    assert own.exists()
    export(edited, "clips", tmp_path / "clips", overwrite=True)
    assert not own.exists()


def test_an_export_that_is_stopped_leaves_the_earlier_one(edited, tmp_path):
    def stop(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    export(edited, "mot", tmp_path / "mot", MOMENT)
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(KeyboardInterrupt):
        export(edited, "mot", tmp_path / "mot", progress=stop)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("form", FORMATS)
def test_a_recording_with_nothing_in_view_is_exported(film, tmp_path, form):
    balance = export(write_filmed(tmp_path / "a", film, {}, ()), form, tmp_path / "out", Selection(end_s=0.1))
    assert ((tmp_path / "out").exists(), balance.counts) == (True, {})


@pytest.mark.parametrize(
    "text", [LABEL, ITEM, "..", ".hidden", "-rf", "a\\b", "100%", "%2F", "end. ", "a\nb"]
)
def test_any_text_names_one_visible_file_and_comes_back(text):
    name = file_name(text)
    assert (text_of(name), Path(name).name) == (text, name)
    assert name[0] not in ".-="


def test_the_overlay_tells_labels_of_other_scripts_apart():
    plates = [lettered(text, 14, (255,) * 3, (0,) * 3) for text in ("检查", "焊接", "да", "ню", "??")]
    assert len({plate.tobytes() for plate in plates}) == 5
    assert plates[2].shape[1] < 25


def test_the_commands_of_the_manual(command, edited, several, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/exports.md").read_text(encoding="utf-8")
    commands = re.findall(r"^action-annot (export annotations.*)", manual, re.MULTILINE)
    monkeypatch.chdir(tmp_path)
    for name, folder in (("run1", edited), ("run2", several[0]), ("run3", several[1])):
        shutil.copytree(folder, f"annotations/{name}")
    for line in commands:
        outcome = command(*shlex.split(line, comments=True))
        assert Path(outcome.out.splitlines()[-1]).exists()
    assert len(commands) == 5


def test_a_correction_of_the_same_size_and_a_bag_in_an_exported_folder_are_kept(edited, tmp_path):
    export(edited, "mot", output := tmp_path / "mot", MOMENT)
    truth = next(output.rglob("gt.txt"))
    truth.write_text(truth.read_text().replace("1", "2", 1))
    with pytest.raises(OutputError, match="were added or changed"):
        export(edited, "mot", output, MOMENT)
    (output / "run.bag.active").write_text("mine")
    with pytest.raises(OutputError, match="has an annotation or a bag in it"):
        export(edited, "mot", output, MOMENT, overwrite=True)


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_file_that_only_begins_like_an_export_is_kept(edited, tmp_path, form):
    export(edited, form, path := tmp_path / f"a.{form}")
    path.write_text(path.read_text().replace("\n", ",notes\n", 1).replace('"objects"', '"joints"'))
    with pytest.raises(OutputError, match="add --overwrite"):
        export(edited, form, path)


def test_annotations_are_found_at_any_depth(edited, tmp_path):
    for name in ("all/a", "all/tue/b", "all/.hidden/c"):
        shutil.copytree(edited, tmp_path / name)
    (tmp_path / "all/tue/back").symlink_to(tmp_path / "all")
    export(tmp_path / "all", "elan", tmp_path / "out")
    assert sorted(path.stem for path in (tmp_path / "out").rglob("*.eaf")) == ["a", "b"]
