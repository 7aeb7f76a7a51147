"""What each source needs: nothing, new labels, or the whole run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from action_annot.annotation.inputs import Inputs, bag_digest, changed, label_digests, tracking_parts
from action_annot.annotation.options import Options
from action_annot.annotation.store import Annotation, is_annotation
from action_annot.annotation.writer import check_free
from action_annot.batch.job import Job, Outcome
from action_annot.batch.names import Names
from action_annot.batch.search import sources_in
from action_annot.model.errors import ActionAnnotError, BagError, OutputError
from action_annot.model.staging import clear_leftovers

_RANGE = frozenset(["--start", "--end"])

Result = TypeVar("Result")
Step = Job | Outcome
"""An outcome where there is nothing to do, or nothing can be done."""


def plan(paths: Sequence[Path], output: Path, options: Options) -> list[Step]:
    """A step for each recording and annotation that the paths stand for."""
    for folder in {output, *paths, *(path.parent for path in paths if is_annotation(path))}:
        clear_leftovers(folder)
    found = (source for path in paths for source in sources_in(path, options.background))
    sources = list({source.resolve(): source for source in found}.values())
    names, inputs = Names(output), Inputs.of(options)
    steps, digests = dict[Path, Step](), dict[Path, str]()
    for source in sources:
        left = None if options.overwrite or source.exists() else names.earlier(source)
        if stored := source if is_annotation(source) else left:
            steps[source] = _or_failure(source, partial(_for_annotation, source, stored, options))
        elif isinstance(digest := _or_failure(source, partial(bag_digest, source)), Outcome):
            steps[source] = digest
        else:
            digests[source] = digest
    for bag, folder in names.assign(digests).items():
        own = replace(inputs, bag=digests[bag])
        steps[bag] = _or_failure(bag, partial(_for_bag, bag, folder, options, own))
    by_folder = {(steps[source].folder or source).resolve(): steps[source] for source in sources}
    return list(by_folder.values())


def _or_failure(source: Path, work: Callable[[], Result]) -> Result | Outcome:
    try:
        return work()
    except ActionAnnotError as error:
        return Outcome(source, None, "failed", str(error))
    except OSError as error:
        return Outcome(source, None, "failed", f"Cannot read {error.filename}: {error.strerror}.")


def _for_bag(bag: Path, folder: Path, options: Options, inputs: Inputs) -> Step:
    check_free(folder, overwrite=True)
    if not is_annotation(folder):
        return Job(bag, folder, "annotated", "", replace(options, overwrite=False), inputs)
    if options.overwrite:
        return Job(bag, folder, "annotated", "--overwrite", options, None)
    with Annotation(folder) as annotation:
        old, old_bag = Inputs.stored(annotation.meta), annotation.bag
    if not old.bag:
        raise OutputError(
            f"{folder} holds an annotation already, and does not say what made it. Choose another -o, or add "
            "--overwrite. For new labels alone, give the annotation in place of the bag."
        )
    if old.bag != inputs.bag:
        raise OutputError(
            f"{bag} has changed since {folder} was made from it. Choose another -o, or add --overwrite."
        )
    if _RANGE & {*(parts := changed(old.tracks, inputs.tracks))}:
        raise OutputError(f"{folder} holds another stretch of {bag}. Choose another -o, or add --overwrite.")
    if parts:
        return Job(bag, folder, "annotated", _changed(parts), replace(options, overwrite=True), inputs)
    if parts := changed(old.labels, inputs.labels) + ["the bag's path"] * (old_bag != bag.resolve()):
        return Job(bag, folder, "relabelled", _changed(parts), options, inputs)
    return Outcome(bag, folder, "skipped", "up to date")


def _for_annotation(source: Path, folder: Path, given: Options) -> Step:
    folder = folder.resolve() if folder.name in ("", "..") else folder
    with Annotation(folder) as annotation:
        stored = Options.stored(annotation.meta)
    return plan_update(source, folder, given.over(stored))


def plan_update(source: Path, folder: Path, options: Options) -> Step:
    """What brings an annotation in line with these options, which stand for all of the stored ones."""
    with Annotation(folder) as annotation:
        old, stored, bag = Inputs.stored(annotation.meta), Options.stored(annotation.meta), annotation.bag
    if parts := changed(tracking_parts(stored), tracking_parts(options)):
        if not (bag and bag.exists() and old.bag in ("", bag_digest(bag))):
            raise BagError(
                f"{folder} was made with another {', '.join(parts)}. That needs its bag, now gone or changed."
            )
        return _for_bag(bag, folder, options, Inputs.of(options, bag))
    wanted = None if options.overwrite else replace(old, labels=label_digests(options.cell))
    if wanted == old:
        return Outcome(source, folder, "skipped", "up to date")
    reason = _changed(changed(old.labels, wanted.labels)) if wanted else "--overwrite"
    return Job(source, folder, "relabelled", reason, options, wanted, source_is_bag=False)


def _changed(parts: Sequence[str]) -> str:
    return f"changed: {', '.join(parts)}"
