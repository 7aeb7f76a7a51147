"""The `recognize` command."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from action_annot.cli.options import DeviceChoice, ExampleFolder, ModelFile, use_device
from action_annot.model.labels import Recognition

if TYPE_CHECKING:
    from action_annot.model.clip import Clip


def recognize(
    clips: Annotated[list[str], Argument(metavar="CLIP", help=".npz, BVH or AMC files.")],
    model: ModelFile = None,
    examples: ExampleFolder = None,
    labels: Annotated[str, Option(metavar="A,B", help="Choose among these labels only.")] = "",
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each clip.")] = False,
    device: DeviceChoice = None,
) -> None:
    """Say what is done in clips of skeletons, and when."""
    if model and examples:
        raise BadParameter("Give --model or --examples, not both.")
    from action_annot.sensors.clip_file import read_clip

    use_device(device)
    judge, choices = _judge(model, examples), [name.strip() for name in labels.split(",") if name.strip()]
    for path in clips:
        record = _record(path, judge(read_clip(Path(path)), choices))
        print(json.dumps(record) if as_json else _text(record), flush=True)


def _judge(model: Path | None, folder: Path | None) -> Callable[["Clip", list[str]], Recognition]:
    if folder:
        from action_annot.actions import few_shot
        from action_annot.actions.examples import Examples

        examples = Examples.read(folder)
        return lambda clip, choices: few_shot.recognise(clip, examples, choices or None)
    from action_annot.actions.clip_actions import recognise
    from action_annot.actions.clip_recognition import recognise_any
    from action_annot.actions.recogniser import Recogniser
    from action_annot.model.settings import Settings

    recogniser, settings = Recogniser.load(model), Settings()
    if model:
        return lambda clip, choices: recognise(clip, recogniser, settings.recognition, choices)
    return lambda clip, choices: recognise_any(clip, recogniser, settings, choices)


def _record(path: str, found: Recognition) -> dict[str, Any]:
    intervals = [
        {
            "person": one.person,
            "label": one.name,
            "start_s": round(one.start_s, 3),
            "end_s": round(one.end_s, 3),
        }
        for one in sorted(found.stretches, key=lambda one: (one.person, one.start_s))
    ]
    return {
        "clip": path,
        "label": found.name,
        "confidence": round(found.confidence, 3),
        "intervals": intervals,
    }


def _text(record: dict[str, Any]) -> str:
    parts = (
        "  person {person}  {start_s:7.2f} s to {end_s:7.2f} s  {label}".format_map(one)
        for one in record["intervals"]
    )
    return "\n".join(["{clip}: {label} ({confidence:.0%})".format_map(record), *parts])
