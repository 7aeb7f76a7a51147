"""The activities of a cell file: trees whose leaves name a posture, action, item and zone."""

from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator
from pydantic_core import InitErrorDetails

from action_annot.model.interval import POSTURES
from action_annot.model.section import Keys, Section
from action_annot.model.snapshot import OBJECT

Names = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else (given,)),
    Field(min_length=1),
]
"""One name, or a list of which any will do."""


class Step(Section):
    """All that is given must hold at once, for `min_s`. The next step starts about `usual_s` later."""

    name: str | None = Field(default=None, min_length=1)
    posture: Names | None = None
    action: Names | None = None
    item: Names | None = None
    zone: Names | None = None
    activity: str | None = None
    min_s: float = Field(default=0.3, ge=0, le=3600)
    usual_s: float = Field(default=5.0, gt=0, le=86400)

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.activity is None and not (self.posture or self.action or self.item or self.zone):
            raise ValueError("give a posture, an action, an item or a zone, or else an activity")
        if self.activity is not None and self.model_dump(exclude_defaults=True).keys() - {"activity", "name"}:
            raise ValueError("a step that is an activity takes only a name besides")
        return self

    @property
    def title(self) -> str:
        parts = self.posture, self.action, self.item, self.zone and (f"at {' or '.join(self.zone)}",)
        return self.name or self.activity or " ".join(" or ".join(part) for part in parts if part)


class Activity(Section):
    """It is given up when no step has held for `max_gap_s`."""

    steps: tuple[Step, ...] = Field(min_length=1)
    max_gap_s: float = Field(default=30.0, gt=0, le=86400)


def leaves(activities: Mapping[str, Activity], name: str) -> Iterator[tuple[str, Step]]:
    """An activity's plain steps in order, each with its path in the tree, such as `fetch ladder/carry`."""
    for step in activities[name].steps:
        if step.activity is None:
            yield step.title, step
        else:
            yield from ((f"{step.title}/{path}", leaf) for path, leaf in leaves(activities, step.activity))


def check_references(
    activities: Mapping[str, Activity], zones: Collection[str], items: Collection[str]
) -> None:
    """For a validator of the whole cell file. The error has the location of each wrong reference."""
    known = {"posture": POSTURES, "zone": zones, "item": (*items, OBJECT), "activity": activities}
    if problems := [*unknown_names(activities, known), *_loops(activities)]:
        details = [
            InitErrorDetails(type="value_error", loc=place, input=None, ctx={"error": ValueError(cause)})
            for place, cause in problems
        ]
        raise ValidationError.from_exception_data("Cell", details)


def unknown_names(
    activities: Mapping[str, Activity], known: Mapping[str, Collection[str]]
) -> Iterator[tuple[Keys, str]]:
    """The place of each, and what is wrong. `known` holds the valid names for some of a step's keys."""
    for place, step in _steps(activities):
        for key, valid in known.items():
            given = getattr(step, key)
            for name in (given,) if isinstance(given, str) else given or ():
                if name not in valid:
                    remedy = (
                        f"choose from {', '.join(dict.fromkeys(valid))}"
                        if valid
                        else f"define it under {key}s"
                    )
                    yield (*place, key), f"there is no {key} `{name}`; {remedy}"


def _steps(activities: Mapping[str, Activity]) -> Iterator[tuple[Keys, Step]]:
    for name, activity in activities.items():
        for index, step in enumerate(activity.steps):
            yield ("activities", name, "steps", index), step


def _loops(activities: Mapping[str, Activity]) -> Iterator[tuple[Keys, str]]:
    for place, step in _steps(activities):
        reached, due = set(), [step.activity]
        while due:
            if (name := due.pop()) is not None and name in activities and name not in reached:
                reached.add(name)
                due += [inner.activity for inner in activities[name].steps]
        if place[1] in reached:
            yield (*place, "activity"), f"this makes `{place[1]}` a part of itself"
