"""What a user states about their cell. It overrides what a recording says."""

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, ValidationInfo, model_validator
from scipy.spatial.transform import Rotation

from action_annot.model.activities import Activity, check_references
from action_annot.model.arrays import Floats
from action_annot.model.camera import Intrinsics
from action_annot.model.section import NO_LINES, Angle, CellPath, Length, Lines, Point, Section
from action_annot.model.settings import Settings
from action_annot.model.snapshot import OBJECT, PERSON
from action_annot.model.transforms import look_at, rigid
from action_annot.model.work_plane import WorkPlane
from action_annot.model.zone import Zone

Topic = Annotated[str, Field(pattern=r"^(/[A-Za-z_]\w*)+$")]


class PoseEntry(Section):
    """An optical frame in the world: turned by `quaternion` (x, y, z, w), or upright facing `look_at`."""

    position: Point
    quaternion: tuple[float, float, float, float] | None = None
    look_at: Point | None = None

    @model_validator(mode="after")
    def _has_one_orientation(self) -> Self:
        if (self.quaternion is None) == (self.look_at is None):
            raise ValueError("give either quaternion or look_at")
        if self.quaternion and abs((length := np.linalg.norm(self.quaternion)) - 1) > 0.02:
            raise ValueError(f"the quaternion has length {length:.3f}; it must be 1")
        if self.look_at and np.allclose(self.look_at[:2], self.position[:2]):
            raise ValueError("look_at is straight above or below the position; give a quaternion")
        return self

    def matrix(self) -> Floats:
        if self.look_at:
            return look_at(self.position, self.look_at)
        return rigid(self.position, Rotation.from_quat(self.quaternion))


class LensEntry(Section):
    width: int = Field(gt=0)
    height: int = Field(gt=0)
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = Field(default=(), max_length=8)
    fisheye: bool = False

    @model_validator(mode="after")
    def _is_a_lens(self) -> Self:
        if not self.intrinsics().plausible:
            raise ValueError("fx, fy, cx and cy do not fit an image of this size; give them in pixels")
        return self

    def intrinsics(self) -> Intrinsics:
        return Intrinsics(**self.model_dump())


class SensorEntry(Section):
    enabled: bool = True
    depth_topic: str | None = None
    color_topic: str | None = None
    pose: PoseEntry | None = None
    depth_pose: PoseEntry | None = None
    intrinsics: LensEntry | None = None
    depth_intrinsics: LensEntry | None = None


class BaseEntry(Section):
    """A URDF's root link in the world. `rpy` is in radians, as in a URDF."""

    position: Point
    rpy: tuple[Angle, Angle, Angle] = (0, 0, 0)

    def matrix(self) -> Floats:
        return rigid(self.position, Rotation.from_euler("xyz", self.rpy))


class MeshEntry(BaseEntry):
    """A CAD model of the plant, which `review` shows. `scale` takes its units to metres."""

    file: CellPath
    position: Point = (0, 0, 0)
    scale: PositiveFloat = 1


class PartEntry(Section):
    """A box in a link's frame that counts as the robot: a tool, or what it grips."""

    link: str
    size: tuple[Length, Length, Length]
    center: Point = (0, 0, 0)


class RobotEntry(Section):
    """Without `joint_states`, TF places each link."""

    urdf: CellPath
    packages: dict[str, CellPath] = Field(default_factory=dict)
    joint_states: Topic | None = None
    base: BaseEntry | None = None
    tf_prefix: str = ""
    margin_m: float = Field(default=0.04, ge=0.01, le=0.3)
    max_age_s: float = Field(default=0.1, gt=0, le=5)
    max_speed_m_s: float = Field(default=2.0, ge=0, le=20)
    parts: tuple[PartEntry, ...] = ()

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.tf_prefix and self.joint_states) or (self.base and not self.joint_states):
            raise ValueError("base goes with joint_states, and tf_prefix without")
        return self


class Box(Section):
    """World-aligned."""

    min: Point
    max: Point

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if any(low >= high for low, high in zip(self.min, self.max, strict=True)):
            raise ValueError("min must be below max on every axis")
        return self


class ItemEntry(Section):
    """`examples` is a folder of pictures of it."""

    examples: CellPath | None = None


def _is_no_class(name: str) -> str:
    if name in (PERSON, OBJECT, ""):
        raise ValueError(f"an item cannot be named {name!r}")
    return name


def _hub_name_or_folder(name: str, info: ValidationInfo) -> str:
    folder = Path(info.context or "", Path(name).expanduser())
    return str(folder) if folder.is_dir() else name


HubModel = Annotated[str, Field(min_length=1), AfterValidator(_hub_name_or_folder)]


class Naming(Section):
    """The networks that name items."""

    embedder: HubModel = "facebook/dinov2-small"
    detector: HubModel | None = None


class ActionSources(Section):
    """`model` takes the shipped recogniser's place. `examples` has a sub-folder of clips for each label."""

    model: CellPath | None = None
    examples: CellPath | None = None


class BodyTracker(Section):
    """Another body tracker. `pose` is that of its messages' frame."""

    topic: Topic | None = None
    pose: PoseEntry | None = None


def _is_this_version(given: object) -> int:
    if str(given) not in ("1", "1.0"):
        raise ValueError(f"this release reads version 1, not {given}; upgrade action_annot")
    return 1


class Cell(Section):
    version: Annotated[Literal[1], BeforeValidator(_is_this_version)] = 1
    world_frame: str | None = None
    workspace: Box | None = None
    sensors: dict[str, SensorEntry] = Field(default_factory=dict)
    robots: dict[str, RobotEntry] = Field(default_factory=dict)
    zones: dict[str, Zone] = Field(default_factory=dict)
    exits: dict[str, Zone] = Field(default_factory=dict)
    parked: dict[str, Box] = Field(default_factory=dict)
    items: dict[Annotated[str, AfterValidator(_is_no_class)], ItemEntry] = Field(default_factory=dict)
    naming: Naming = Naming()
    pose_network: HubModel | None = None
    planes: dict[str, WorkPlane] = Field(default_factory=dict)
    meshes: dict[str, MeshEntry] = Field(default_factory=dict)
    actions: ActionSources = ActionSources()
    activities: dict[str, Activity] = Field(default_factory=dict)
    body_tracker: BodyTracker = BodyTracker()
    settings: Settings = Settings()
    _lines: Lines = NO_LINES

    @model_validator(mode="after")
    def _has_no_wrong_reference(self) -> Self:
        check_references(self.activities, self.exits | self.zones, self.items)
        return self

    @property
    def lines(self) -> Lines:
        """For mistakes that show only later, against a recording or a model."""
        return self._lines

    def read_from(self, lines: Lines) -> Self:
        cell = self.model_copy()
        cell._lines = lines
        return cell

    def with_actions(self, model: Path | None, examples: Path | None) -> Self:
        """What is given replaces the cell file's."""
        model, examples = model or self.actions.model, examples or self.actions.examples
        paths = {"model": model and model.absolute(), "examples": examples and examples.absolute()}
        return self.model_copy(update={"actions": ActionSources(**paths)})

    @property
    def needs_separation(self) -> bool:
        return bool(self.robots or self.zones)
