"""From one named interval or item, proposals for others like it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from action_annot.actions.examples import Examples
from action_annot.actions.spotting import spot
from action_annot.annotation.anchoring import anchor_of
from action_annot.annotation.clips import performers_in
from action_annot.annotation.footage import Footage
from action_annot.annotation.proposals import Proposal
from action_annot.annotation.store import BACKGROUND, Annotation
from action_annot.drawing.fused import FusedCloud, Fuser
from action_annot.model.arrays import Floats
from action_annot.model.errors import BagError, EditError
from action_annot.model.interval import Interval, TrackSpan
from action_annot.model.on_progress import OnProgress
from action_annot.model.series import spread
from action_annot.model.snapshot import OBJECT
from action_annot.perception.background_file import load_background

_LOOKS, _MIN_POINTS = 5, 20
_PAD_M, _THINNEST_M = 0.03, 0.1
# Things are alike within these: the logarithm of an extent, and CIELAB's lightness and two colour axes.
_SPREADS = np.array([0.3, 0.3, 0.4, 20, 8, 8])
_MAX_UNLIKENESS = 1.0
_EXTENT_PER_SIGMA = np.sqrt(12)  # For points that are spread evenly.


def like_interval(
    source: Path, example: Interval, folders: Sequence[Path], progress: OnProgress
) -> list[Proposal]:
    """The likest first. What has this label already, or was reviewed, is left out."""
    with Annotation(source) as annotation:
        clip = performers_in(annotation)[example.track_id].cut(example.start_ns, example.end_ns).clip
    examples, proposals = Examples([(example.label, clip)]), list[Proposal]()
    for done, folder in enumerate(folders):
        progress(done, len(folders))
        with Annotation(folder) as annotation:
            proposals += _spotted(annotation, example, examples)
    return sorted(proposals, key=lambda one: -one.weight)


def like_item(
    source: Path, example: TrackSpan, folders: Sequence[Path], progress: OnProgress
) -> list[Proposal]:
    """Unnamed objects of its shape and colour, the likest first. An annotation without images has none."""
    with Annotation(source) as annotation:
        if not (own := [look for _, look in _looks(annotation, [example])]):
            raise EditError(f"The sensors see too little of {example.name} to find others like it.")
    proposals = []
    for done, folder in enumerate(folders):
        progress(done, len(folders))
        with Annotation(folder) as annotation, suppress(BagError):
            unnamed = [track for track in annotation.tracks() if track.label == OBJECT]
            for track, look in _looks(annotation, unnamed):
                if (unlike := np.sqrt((((look - own[0]) / _SPREADS) ** 2).mean())) < _MAX_UNLIKENESS:
                    anchor = anchor_of(
                        annotation.revision, track.track_id, (track.start_ns + track.end_ns) // 2
                    )
                    proposals.append(Proposal(folder, anchor, example.label, float(1 - unlike / 2)))
    return sorted(proposals, key=lambda one: -one.weight)


def _spotted(annotation: Annotation, example: Interval, examples: Examples) -> Iterator[Proposal]:
    known = [one for one in annotation.intervals(example.kind) if one.reviewed or one.label == example.label]
    for person in performers_in(annotation).values():
        for stretch in spot(person.clip, examples, annotation.cell.settings.motions):
            for one in person.intervals(stretch):
                if not any(one.overlaps(k) and one.is_mostly_within(k.start_ns, k.end_ns) for k in known):
                    span = one.start_ns, one.end_ns
                    anchor = anchor_of(annotation.revision, person.id, sum(span) // 2)
                    yield Proposal(
                        annotation.folder, anchor, one.label, stretch.confidence, example.kind, span
                    )


def _looks(annotation: Annotation, tracks: Sequence[TrackSpan]) -> Iterator[tuple[TrackSpan, Floats]]:
    """The logarithms of each one's extents along its own axes, and its colour: medians over a few moments."""
    with Footage(annotation) as footage:
        fuser = Fuser(annotation.rig, load_background(annotation.folder / BACKGROUND))
        for track in tracks:
            stamps_ns, looks = annotation.course(track.track_id).stamps_ns, []
            for stamp_ns in stamps_ns[spread(len(stamps_ns), _LOOKS)].tolist():
                entity = next(
                    one for one in annotation.snapshot(stamp_ns).entities if one.id == track.track_id
                )
                cloud = FusedCloud.joined(list(fuser.clouds(footage.at(stamp_ns)).values()))
                own = entity.contains(cloud.points, _PAD_M) & ~cloud.normals.any(axis=1)
                if own.sum() >= _MIN_POINTS:
                    spreads = np.sqrt(np.linalg.eigvalsh(np.cov(cloud.points[own].T)).clip(0))[::-1]
                    rgb = np.median(cloud.colours[own], axis=0).astype(np.float32) / 255
                    lab = cv2.cvtColor(rgb[None, None], cv2.COLOR_RGB2Lab)[0, 0]
                    looks.append([*np.log(_EXTENT_PER_SIGMA * spreads + _THINNEST_M), *lab])
            if looks:
                yield track, np.median(looks, axis=0)
