"""Text in any script that an installed font has. OpenCV's own fonts end at ASCII."""

from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from math import ceil
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font
from PIL import Image as Canvas
from PIL import ImageDraw, ImageFont

from action_annot.drawing.colours import Rgb
from action_annot.model.arrays import Image

_OWN_FONT = str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
_PADDING_PX = 2
_LINE_HEIGHT, _BASELINE = 1.35, 1.05


@lru_cache(maxsize=256)
def lettered(text: str, size_px: int, ink: Rgb, paper: Rgb) -> Image:
    """One line, as RGB. A character that no font has is written as its code, so that labels stay apart."""
    shown = "".join(letter if _font_with(letter) else ascii(letter)[1:-1] for letter in text)
    runs = [
        (ImageFont.truetype(font or _OWN_FONT, size_px), "".join(letters))
        for font, letters in groupby(shown, _font_with)
    ]
    lefts = np.cumsum([_PADDING_PX, *(font.getlength(run) for font, run in runs)]).tolist()
    canvas = Canvas.new("RGB", (ceil(lefts[-1]) + _PADDING_PX, round(_LINE_HEIGHT * size_px)), paper)
    for (font, run), left in zip(runs, lefts, strict=False):
        ImageDraw.Draw(canvas).text((left, _BASELINE * size_px), run, ink, font, anchor="ls")
    return np.asarray(canvas)


def fonts_for(text: str) -> list[str]:
    """The families that together show a text, as matplotlib takes them."""
    return [FT2Font(font).family_name for font in dict.fromkeys(map(_font_with, f" {text}")) if font]


@cache
def _font_with(letter: str) -> str | None:
    if _has(_OWN_FONT, letter):
        return _OWN_FONT
    return next((font for font in _system_fonts() if _has(font, letter)), None)


def _has(font: str, letter: str) -> bool:
    with suppress(OSError, RuntimeError):  # A broken font file.
        face = FT2Font(font)
        return face.scalable and face.get_char_index(ord(letter)) > 0
    return False


@cache
def _system_fonts() -> list[str]:
    """Plain faces have the shortest names, and come first."""
    from matplotlib.font_manager import findSystemFonts  # Slow to import.

    return sorted(findSystemFonts(), key=lambda font: (len(Path(font).name), font))
