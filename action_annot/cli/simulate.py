"""The `simulate` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from action_annot.cli.console import progress_bar
from action_annot.simulation.options import MAX_NOISE, MAX_SENSORS, Layout, Prop, SimulationOptions

_DEFAULT = SimulationOptions()


def simulate(
    output: Annotated[Path, Option("--output", "-o", metavar="BAG", help="The bag folder to make.")],
    scene: Annotated[
        str,
        Option(
            help="One of walker, postures, still, pair, objects, empty, demo, through, suitcase, ladder, "
            "cart, brush, handover, joint_carry, kneel, robots, robots_alone, crowd, workbench, "
            "workbench_empty."
        ),
    ] = _DEFAULT.scene,
    motion: Annotated[
        Path | None, Option(metavar="CLIP", help="Play this .npz clip in place of a scene.")
    ] = None,
    prop: Annotated[
        Prop | None, Option(help="With --motion: a box carried in both hands, or a crate that is pushed.")
    ] = None,
    seed: Annotated[int, Option(help="Decides bodies, clothes, paths, mounts and noise.")] = _DEFAULT.seed,
    duration: Annotated[float | None, Option(help="Seconds.", show_default="the scene's own")] = None,
    rate: Annotated[float, Option(help="Frame sets a second.")] = _DEFAULT.rate_hz,
    sensors: Annotated[int, Option(help=f"How many, from 1 to {MAX_SENSORS}.")] = _DEFAULT.sensors,
    width: Annotated[int, Option(help="Image width in pixels.")] = _DEFAULT.width,
    height: Annotated[int, Option(help="Image height in pixels.")] = _DEFAULT.height,
    raw: Annotated[bool, Option("--raw", help="Store rgb8 and 16UC1, not JPEG and PNG.")] = False,
    storage: Annotated[Literal["mcap", "sqlite3"], Option(help="The bag's storage.")] = _DEFAULT.storage,
    colour: Annotated[bool, Option(help="Record colour as well as depth.")] = _DEFAULT.colour,
    tf: Annotated[bool, Option(help="Record poses on /tf_static and /tf.")] = _DEFAULT.tf,
    unregistered: Annotated[
        bool, Option("--unregistered", help="Give depth its own camera, and distort both lenses.")
    ] = False,
    layout: Annotated[
        Layout, Option(help="With varied, the seed moves each sensor by up to 1.2 m and changes its lens.")
    ] = _DEFAULT.layout,
    noise: Annotated[
        float, Option(metavar="FACTOR", help=f"Scales the sensors' noise, from 0 to {MAX_NOISE}.")
    ] = _DEFAULT.noise,
) -> None:
    """Write a simulated recording, with its ground truth in BAG/truth.jsonl."""
    options = SimulationOptions(
        scene=scene,
        seed=seed,
        duration_s=duration,
        rate_hz=rate,
        sensors=sensors,
        width=width,
        height=height,
        motion=motion,
        prop=prop,
        raw=raw,
        storage=storage,
        colour=colour,
        tf=tf,
        unregistered=unregistered,
        layout=layout,
        noise=noise,
    )
    from action_annot.simulation import run  # Open3D takes a second to import.

    with progress_bar("Simulating") as progress:
        run.simulate(output, options, progress)
    print(output)
