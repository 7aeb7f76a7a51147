"""ELAN's annotation format, EAF 3.0."""

from datetime import UTC, datetime
from itertools import count, groupby
from operator import attrgetter
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, indent

from action_annot.annotation.sweep import in_lanes
from action_annot.export.destination import MARK
from action_annot.export.excerpt import Excerpt
from action_annot.export.text import element
from action_annot.model.interval import Interval

_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_ASSOCIATION = "Symbolic_Association"


def write(excerpt: Excerpt, path: Path) -> None:
    date = datetime.now(UTC).isoformat(timespec="seconds")
    root = element(None, "ANNOTATION_DOCUMENT", AUTHOR="", DATE=date, FORMAT="3.0", VERSION="3.0", **_SCHEMA)
    header = element(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    order, slots, numbers = element(root, "TIME_ORDER"), count(1), count(1)

    def add_tier(name: str, kind: str, **more: str) -> Element:
        return element(root, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF=kind, **more)

    def annotate(tier: Element, tag: str, value: str, **references: str) -> str:
        own = f"a{next(numbers)}"
        made = element(element(tier, "ANNOTATION"), tag, ANNOTATION_ID=own, **references)
        element(made, "ANNOTATION_VALUE", value)
        return own

    def slot(time_s: float) -> str:
        own = f"ts{next(slots)}"
        element(order, "TIME_SLOT", TIME_SLOT_ID=own, TIME_VALUE=round(1000 * time_s))
        return own

    for (track_id, kind), lanes in _lanes(excerpt.intervals).items():
        actor = excerpt.all_tracks[track_id].name
        for number, intervals in enumerate(lanes, 1):
            name = f"{actor} {kind}" + f" {number}" * (number > 1)
            tier = add_tier(name, "label", PARTICIPANT=actor)
            sources = add_tier(f"{name} source", "note", PARTICIPANT=actor, PARENT_REF=name)
            others = None
            if any(one.object_id for one in intervals):
                others = add_tier(f"{name} with", "note", PARTICIPANT=actor, PARENT_REF=name)
            for one in intervals:
                start, end = map(slot, excerpt.seconds_of(one.start_ns, one.end_ns))
                own = annotate(
                    tier, "ALIGNABLE_ANNOTATION", one.label, TIME_SLOT_REF1=start, TIME_SLOT_REF2=end
                )
                annotate(sources, "REF_ANNOTATION", one.source, ANNOTATION_REF=own)
                if others is not None and one.object_id:
                    annotate(
                        others, "REF_ANNOTATION", excerpt.all_tracks[one.object_id].name, ANNOTATION_REF=own
                    )

    order[:] = sorted(order, key=lambda one: int(one.attrib["TIME_VALUE"]))
    element(header, "PROPERTY", next(numbers) - 1, NAME="lastUsedAnnotationId")
    element(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="label", TIME_ALIGNABLE="true")
    element(
        root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="note", TIME_ALIGNABLE="false", CONSTRAINTS=_ASSOCIATION
    )
    element(root, "CONSTRAINT", STEREOTYPE=_ASSOCIATION, DESCRIPTION="One note on one label")
    indent(root)
    with path.open("wb") as file:
        ElementTree(root).write(file, "UTF-8", xml_declaration=True)
        # ELAN drops comments when it saves, so a file that someone worked on is no longer taken for ours.
        file.write(f"\n<!-- {MARK} -->\n".encode())


def _lanes(intervals: list[Interval]) -> dict[tuple[int, str], list[list[Interval]]]:
    """By track and kind. Those in one lane do not overlap, as a tier demands."""
    key = attrgetter("track_id", "kind")
    return {tier: in_lanes(own) for tier, own in groupby(sorted(intervals, key=key), key)}
