"""The manual's commands, on stand-ins for the files that they name."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from gestures import gesture, in_turn
from manual import ROOT

from action_annot.sensors.clip_file import write_clip
from action_annot.simulation.practice import practise
from action_annot.simulation.tool_tasks import TASKS

PAGES = {path.name: path for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}
RUN_ELSEWHERE = (
    "batches.md",
    "exports.md",
    "installing.md",
    "new_cell.md",
    "new_label.md",
    "review.md",
    "ros.md",
)
SHORTER = {"simulate": "--duration 1 --rate 5 --sensors 1", "train": "--steps 10", "annotate": "--end 0.6"}


def lines_of(page):
    """With what is optional left out. The graph and the window have their own tests."""
    lines = re.findall(
        r"^action-annot (?!graph|review|.*--device cuda)(.*)", PAGES[page].read_text(), re.MULTILINE
    )
    return [shlex.split(re.sub(r"\[.*?\]|\.\.\.", "", line), comments=True) for line in lines]


@pytest.mark.parametrize(
    "page", [page for page in sorted(PAGES) if page not in RUN_ELSEWHERE and lines_of(page)]
)
def test_the_commands_of_a_page_run(page, command, short_walk, annotated, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(short_walk, "BAG")
    shutil.copytree(annotated(short_walk), "annotations/earlier")
    Path("config").symlink_to(ROOT / "config")
    for name in ("CLIP.npz", "clip.npz", "walk.npz", "shift.npz"):
        write_clip(Path(name), in_turn(gesture("reach", repeats=2), gesture("kick", repeats=2)))
    write_clip(Path("nail.npz"), practise(TASKS["hammer"], np.random.default_rng(100))[0])
    for label in ("reach", "kick"):
        for folder, index in (("taught", 0), *(("clips", index) for index in range(5))):
            write_clip(Path(folder, label, f"{index}.npz"), gesture(label, 2 + index / 10))
    for name, *arguments in lines_of(page):
        arguments = ["CLIP.npz" if word == "CLIP" else word for word in arguments]
        outcome = command(name, *arguments, *SHORTER.get(name, "").split())
        assert (outcome.code, bool(outcome.out)) == (0, True), outcome.err


@pytest.mark.parametrize("page", sorted(PAGES))
def test_every_link_of_a_page_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
