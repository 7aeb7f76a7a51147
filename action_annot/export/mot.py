"""MOTChallenge: a sequence for each sensor of each recording."""

import csv
from contextlib import ExitStack
from pathlib import Path

from action_annot.export.data_set import DataSet
from action_annot.export.excerpt import Excerpt
from action_annot.export.sequence import Sequence
from action_annot.export.shots import shots_of
from action_annot.export.text import table
from action_annot.model.snapshot import PERSON

# MOTChallenge's classes. A tracker gains and loses nothing by finding a distractor.
_PEDESTRIAN, _DISTRACTOR, _OCCLUDER = 1, 8, 9


def write(data_set: DataSet, root: Path) -> None:
    names = {part: ["name"] for part in data_set.parts}
    with table(root / "tracks.csv", "split recording track class source reviewed") as add:
        for excerpt in data_set:
            names[excerpt.part] += _write_sequences(excerpt, root / excerpt.part)
            for one in excerpt.tracks.values():
                add(excerpt.part, excerpt.name, one.track_id, one.label, one.source, int(one.reviewed))
    (root / "seqmaps").mkdir()
    for part, own in names.items():
        with (root / "seqmaps" / f"{part}.txt").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([name] for name in own)


def _write_sequences(excerpt: Excerpt, parent: Path) -> list[str]:
    sensors = excerpt.annotation.rig.sensors
    sequences = {s.name: Sequence(excerpt, s, parent, "img1/{:06}.jpg", first=1) for s in sensors}
    with ExitStack() as stack:
        truths = {}
        for name, sequence in sequences.items():
            (sequence.folder / "gt").mkdir()
            truths[name] = stack.enter_context((sequence.folder / "gt/gt.txt").open("w", encoding="ascii"))
        for moment, shots in shots_of(excerpt, ".jpg"):
            for shot in shots:
                name = shot.sensor.name
                number = sequences[name].add(moment, shot)
                for entity, is_selected in sequences[name].boxed(moment):
                    left, top, right, bottom = entity.boxes[name]
                    kind = (
                        _OCCLUDER if entity.label != PERSON else _PEDESTRIAN if is_selected else _DISTRACTOR
                    )
                    box = left + 1, top + 1, right - left, bottom - top
                    print(number, entity.id, *box, int(is_selected), kind, 1, sep=",", file=truths[name])
    for sequence in sequences.values():
        lens = sequence.sensor.view.intrinsics
        (sequence.folder / "seqinfo.ini").write_text(
            f"[Sequence]\nname={sequence.name.replace('%', '%%')}\nimDir=img1\n"
            f"frameRate={max(round(excerpt.rate_hz), 1)}\nseqLength={sequence.length}\n"
            f"imWidth={lens.width}\nimHeight={lens.height}\nimExt=.jpg\n",
            encoding="utf-8",
        )
    return [sequence.name for sequence in sequences.values()]
