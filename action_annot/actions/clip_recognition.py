"""One label for a clip, from the shipped recogniser and the pair and tool stages together."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from action_annot.actions.clip_actions import recognise
from action_annot.actions.pairs.offline import recognise_pair
from action_annot.actions.recogniser import Recogniser
from action_annot.actions.tools.offline import recognise_tool
from action_annot.actions.tools.tasks import TASKS
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError, WeightsError
from action_annot.model.labels import ACTION, PAIR, PAIRS, TOOL, UNKNOWN, Recognition
from action_annot.model.settings import Settings

_MIN_TOOL_SHARE = 0.3
_WALKS = "approach", "depart"


def recognise_any(
    clip: Clip, recogniser: Recogniser, settings: Settings, choices: Sequence[str]
) -> Recognition:
    """With `choices`, the label is one of them."""
    labels = {ACTION: recogniser.labels, TOOL: TASKS[1:], PAIR: PAIRS}
    known = dict.fromkeys(name for names in labels.values() for name in names)
    if strangers := [choice for choice in choices if choice not in known]:
        raise WeightsError(f"There is no label {', '.join(strangers)}. Choose from {', '.join(known)}.")
    judges: dict[str, Callable[[Sequence[str]], Recognition]] = {
        ACTION: lambda among: recognise(clip, recogniser, settings.recognition, among),
        TOOL: lambda among: recognise_tool(clip, settings.tools, among or None),
        PAIR: lambda among: recognise_pair(clip, settings.pairs, among or None),
    }

    def judged(among: dict[str, Sequence[str]]) -> dict[str, Recognition]:
        """By those who can judge this clip. If none can, the first says why."""
        found, refusals = {}, []
        for kind, own in among.items():
            try:
                found[kind] = judges[kind](own)
            except ClipError as error:
                refusals.append(error)
        if not found:
            raise refusals[0]
        return found

    is_mixed = not any(set(choices) <= set(names) for names in labels.values())
    if is_mixed or not choices:
        best = _best(judged(dict.fromkeys(judges, ())), clip, choices or list(known))
        if not choices or best.name in choices:
            return best
    shares = {kind: [choice for choice in choices if choice in names] for kind, names in labels.items()}
    if is_mixed and shares[ACTION]:
        # Among its own few it would always find one, so it may pass.
        with suppress(ClipError):
            if (action := judges[ACTION]([*shares[ACTION], UNKNOWN])).name in choices:
                return action
        with suppress(ClipError):
            return next(iter(judged({k: own for k, own in shares.items() if own and k != ACTION}).values()))
    widest_first = sorted((kind for kind in shares if shares[kind]), key=lambda kind: -len(shares[kind]))
    return next(iter(judged({kind: shares[kind] for kind in widest_first}).values()))


def _best(found: dict[str, Recognition], clip: Clip, allowed: Sequence[str]) -> Recognition:
    """Contact between people, or a tool task that fills the clip, says more than the body's action."""

    def is_telling(kind: str) -> bool:
        one = found[kind]
        seconds = sum(part.end_s - part.start_s for part in one.stretches if part.name == one.name)
        return {PAIR: one.name not in _WALKS, TOOL: seconds >= _MIN_TOOL_SHARE * clip.duration_s}.get(
            kind, True
        )

    named = [
        k
        for k in (PAIR, TOOL, ACTION)
        if k in found and found[k].name != UNKNOWN and found[k].name in allowed
    ]
    best = next(chain(filter(is_telling, named), named, found))
    actions = {part.name for part in found[ACTION].stretches} if ACTION in found else set()
    stretches = (
        part
        for kind, one in found.items()
        for part in one.stretches
        if part.kind == kind and part.name in allowed and (kind == ACTION or part.name not in actions)
    )
    return replace(found[best], stretches=tuple(stretches))
