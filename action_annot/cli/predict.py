"""The `predict` command."""

import zipfile
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from action_annot.cli.options import DeviceChoice, use_device
from action_annot.model.errors import OutputError


def predict(
    clip: Annotated[Path, Argument(metavar="CLIP", help="An .npz, BVH or AMC file.")],
    horizon: Annotated[float, Option(metavar="SECONDS", help="How far ahead: 0 to 1.")] = 1.0,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE.npz", show_default="the clip's name, with .predicted.npz"),
    ] = None,
    device: DeviceChoice = None,
) -> None:
    """Predict each joint of a clip from the frames so far, with a 95% radius."""
    from action_annot.actions.clip_forecast import predict_clip
    from action_annot.actions.forecaster import HORIZONS_S, Forecaster
    from action_annot.sensors.clip_file import read_clip, write_clip

    if not 0 <= horizon <= HORIZONS_S[-1]:
        raise BadParameter(f"give 0 to {HORIZONS_S[-1]:g} seconds, not {horizon:g}.", param_hint="--horizon")
    use_device(device)
    seen = read_clip(clip)
    output = output or Path(f"{clip.stem}.predicted.npz")
    if output.exists() and output.samefile(clip):
        raise OutputError(f"{output} is the clip itself. Choose another output.")
    if output.suffix.lower() != ".npz":
        raise OutputError(f"The prediction is an .npz file, and {output} is not. Choose another output.")
    if output.exists() and not (zipfile.is_zipfile(output) and zipfile.Path(output, "radius.npy").exists()):
        raise OutputError(f"{output} exists and is not a prediction. Choose another output.")
    predicted, radii_m = predict_clip(Forecaster(), seen, horizon)
    write_clip(output, predicted, radius=radii_m.astype("float32"))
    print(output)
