"""What a person is said to be doing."""

from dataclasses import dataclass
from math import nan

# The kinds of label and interval.
POSTURE, HANDLING, ACTION, PAIR, TOOL = "posture", "handling", "action", "pair", "tool"
TAUGHT, MOTION, PATH, ACTIVITY, STEP = "taught", "motion", "path", "activity", "step"
WRITING, ROLE, CONTACT = "writing", "role", "contact"
KINDS = POSTURE, ACTION, TAUGHT, HANDLING, TOOL, WRITING, PAIR, ROLE, CONTACT, MOTION, PATH, ACTIVITY, STEP

# Who made a label.
BY_MODEL, BY_PERSON = "model", "person"

UNKNOWN = "unknown"
ACTIONS = (
    *("walk", "run", "sit_down", "stand_up", "pick_up", "carry", "push", "pull", "throw"),
    *("wave", "clap", "point", "kick", "squat", "fall", "drink", "eat"),
)
TOOLS = ("write", "wipe", "tighten", "poke", "hammer", "pry", "chop")
PAIRS = ("approach", "depart", "shake_hands", "hand_over", "joint_carry")


@dataclass(frozen=True)
class Label:
    """At one moment. The `kind` says which stage gave it.

    `progress` runs from 0 to 1, where it is known. `other_id` is the track of the partner or the item.
    """

    kind: str
    name: str
    confidence: float = 1.0
    progress: float = nan
    other_id: int | None = None
    source: str = BY_MODEL


@dataclass(frozen=True)
class Stretch:
    """A label over a part of a clip. `person` and `other` index the clip's people."""

    person: int
    kind: str
    name: str
    start_s: float
    end_s: float
    confidence: float = 1.0
    other: int | None = None


@dataclass(frozen=True)
class Recognition:
    """One label for a whole clip, and its parts."""

    name: str
    confidence: float
    stretches: tuple[Stretch, ...] = ()
