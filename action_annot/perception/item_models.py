"""The model hub's networks that name items. They come with the `items` extra."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.cell import Cell
from action_annot.model.errors import CellFileError
from action_annot.model.snapshot import PixelBox
from action_annot.perception.hub import load_network

_PICTURES = ".jpg", ".jpeg", ".png", ".bmp", ".webp"
_SIDE_PX = 256


@dataclass(frozen=True, eq=False)
class ItemModels:
    """`embed` takes BGR to a unit vector, and `examples` holds those (n, d) of each name.

    `detect` takes BGR to names, with their scores and boxes.
    """

    examples: Mapping[str, Floats]
    embed: Callable[[Image], Floats] | None = None
    detect: Callable[[Image], list[tuple[str, float, PixelBox]]] | None = None


def load_item_models(cell: Cell) -> ItemModels | None:
    """None for a cell that names no items."""
    pictures = {name: _pictures(name, item.examples) for name, item in cell.items.items() if item.examples}
    if not (pictures or cell.naming.detector):
        return None
    embed = _embedder(cell.naming.embedder) if pictures else None
    examples = (
        {name: np.array(list(map(embed, images))) for name, images in pictures.items()} if embed else {}
    )
    return ItemModels(examples, embed, _detector(cell.naming.detector) if cell.naming.detector else None)


def _pictures(name: str, folder: Path) -> list[Image]:
    paths = [p for p in sorted(folder.glob("[!.]*")) if p.suffix.lower() in _PICTURES]
    if not paths:
        raise CellFileError(
            f"items.{name}: {folder} holds no pictures. Put a few JPEG or PNG files of it there."
        )
    try:
        return list(map(_read_picture, paths))
    except OSError as error:
        raise CellFileError(f"items.{name}: a picture in {folder} is unreadable ({error}).") from error


def _read_picture(path: Path) -> Image:
    """Upright, in BGR. A cut-out lies on grey, as a track's own pixels do."""
    from PIL import Image as Picture
    from PIL import ImageOps

    with Picture.open(path) as file:
        picture = ImageOps.exif_transpose(file).convert("RGBA")
    return np.asarray(Picture.alpha_composite(Picture.new("RGBA", picture.size, "grey"), picture))[..., 2::-1]


def _embedder(model: str) -> Callable[[Image], Floats]:
    from PIL import ImageOps

    network = _pipeline("image-feature-extraction", model)

    def embed(image: Image) -> Floats:
        # The network sees only the middle square, which would cut the ends off a ladder.
        square = ImageOps.pad(_picture(image), (_SIDE_PX, _SIDE_PX), color="grey")
        vector = np.ravel(network(square, pool=True))
        return vector / np.linalg.norm(vector)

    return embed


def _detector(model: str) -> Callable[[Image], list[tuple[str, float, PixelBox]]]:
    network = _pipeline("object-detection", model)
    return lambda image: [
        (one["label"], one["score"], tuple(one["box"].values())) for one in network(_picture(image))
    ]


def _picture(image: Image) -> Any:
    from PIL import Image as Picture

    return Picture.fromarray(image[..., ::-1])


def _pipeline(task: str, model: str) -> Any:
    def load(source: str) -> Any:
        from transformers import pipeline

        return pipeline(task, source, device="cpu")

    return load_network(model, task, "detector" if task == "object-detection" else "items", load)
