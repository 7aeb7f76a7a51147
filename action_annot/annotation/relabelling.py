"""New labels for an annotation, from its stored tracks and skeletons. The bag is not read."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path
from time import perf_counter

from action_annot.actions.repertoire import Repertoire
from action_annot.annotation.completion import complete
from action_annot.annotation.inputs import Inputs, label_digests
from action_annot.annotation.options import Options
from action_annot.annotation.scenes import stored_scene
from action_annot.annotation.store import BACKGROUND, INDEX, Annotation
from action_annot.annotation.summary import Summary
from action_annot.annotation.writer import new_annotation


def relabel(folder: Path, options: Options, bag: Path | None = None) -> Summary:
    """`bag` is where the recording lies now, if it has moved."""
    started, labels, repertoire = perf_counter(), label_digests(options.cell), Repertoire(options.cell)
    with Annotation(folder) as old:
        meta, scene = old.meta, stored_scene(old)
    summary = Summary(meta["summary"]["frame_sets"], meta["summary"]["duration_s"])
    with new_annotation(folder, overwrite=True, scratch=options.scratch) as draft:
        draft.set_meta(**meta)
        draft.copy_raw(folder)
        for name in (BACKGROUND, INDEX):
            if (folder / name).exists():
                shutil.copyfile(folder / name, draft.folder / name)
        complete(draft, tuple(meta["span_ns"]), scene, repertoire, summary)
        summary.wall_s = perf_counter() - started
        meta["summary"]["stages"] |= summary.to_json()["stages"]
        draft.set_meta(
            bag=str(bag.resolve()) if bag else meta["bag"],
            cell=options.cell.model_dump(mode="json"),
            inputs=asdict(replace(Inputs.stored(meta), labels=labels)),
            summary=meta["summary"],
        )
    return summary
