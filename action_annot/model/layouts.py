"""The joint names of other body trackers, as ours."""

import re
from collections.abc import Sequence
from functools import cache

_CENTRAL = {
    "pelvis": ("pelvis", "hips", "hip", "hipcenter", "hipcentre", "spinebase", "midhip", "root"),
    "spine": ("spine", "spinemid", "spinenavel", "torso"),
    "neck": ("shouldercenter", "spineshoulder", "neck"),
    "head": ("head",),
    "nose": ("nose",),
}
_SIDED = {
    "ear": ("ear",),
    "shoulder": ("shoulder",),
    "elbow": ("elbow",),
    "wrist": ("wrist",),
    "hand": ("hand", "index"),
    "hip": ("hip",),
    "knee": ("knee",),
    "ankle": ("ankle",),
    "foot": ("foot", "footindex", "bigtoe"),
}
# An animation rig names a joint for the bone that starts there: its "shoulder" is the collar bone.
_RIG = {
    "shoulder": ("arm", "upperarm", "uparm", "shldr", "shoulder"),
    "elbow": ("forearm", "lowerarm", "lowarm", "elbow"),
    "wrist": ("hand", "wrist"),
    "hand": ("handindex1", "handmiddle1", "fingerbase"),
    "hip": ("upleg", "upperleg", "thigh", "hip"),
    "knee": ("leg", "lowerleg", "lowleg", "shin", "calf", "knee"),
    "ankle": ("foot", "ankle"),
    "foot": ("toebase", "toe", "toes", "ball"),
}
_RIG_MARKS = ("forearm", "lowerarm", "lowarm", "upleg", "upperleg", "thigh")


@cache
def find_joints(names: tuple[str, ...]) -> dict[str, int]:
    """For each joint that these names cover, by our name, its index among them."""
    # What precedes a colon is a namespace, as in "mixamorig:Hips".
    plain = {re.sub(r"[^a-z0-9]", "", name.rpartition(":")[2].lower()): i for i, name in enumerate(names)}
    is_rig = any(spelling in plain for side in ("left", "right") for spelling in _sided(side, _RIG_MARKS))
    spellings: dict[str, Sequence[str]] = dict(_CENTRAL)
    for part, words in (_RIG if is_rig else _SIDED).items():
        spellings |= {f"{side}_{part}": _sided(side, words) for side in ("left", "right")}
    found = {ours: [plain[word] for word in words if word in plain] for ours, words in spellings.items()}
    return {ours: indexes[0] for ours, indexes in found.items() if indexes}


def _sided(side: str, words: Sequence[str]) -> list[str]:
    return [form for word in words for mark in (side, side[0]) for form in (mark + word, word + mark)]
