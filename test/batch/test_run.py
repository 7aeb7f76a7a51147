"""Batches on this host."""

import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scenery import write_bag

from action_annot.annotation.editor import Editor
from action_annot.annotation.options import Options
from action_annot.annotation.store import Annotation
from action_annot.batch.plan import plan


def kill_the_worker_that_writes(output):
    end_s = time.monotonic() + 120
    while not list(output.glob(".*/*/*/background.npz")) and time.monotonic() < end_s:
        time.sleep(0.01)
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    (pid,) = [pid for pid in children if "batch.worker" in Path(f"/proc/{pid}/cmdline").read_text()]
    os.kill(int(pid), signal.SIGKILL)


def test_a_batch_carries_on_past_a_crash_and_a_bad_bag(command, short_walk, copy_of, tmp_path):
    bags, output = tmp_path / "bags", tmp_path / "out"
    copy_of(short_walk, bags / "a")
    (bags / "b.mcap").write_text("Not a bag at all.")
    write_bag(bags / "c", {"cam1": [0, 1]})
    with ThreadPoolExecutor() as threads:
        killing = threads.submit(kill_the_worker_that_writes, output)
        outcome = command("annotate", bags, "-o", output, "--jobs", 1)
    killing.result()
    _, good, crashed, bad, total = outcome.out.splitlines()
    assert (outcome.code, total) == (1, "1 annotated, 2 failed")
    assert good.split() == ["annotated", str(bags / "c"), str(output / "c")]
    assert "Its worker died (Killed)" in crashed
    assert "b.mcap is not a readable" in bad
    assert [path.name for path in output.iterdir()] == ["c"]
    assert command("annotate", bags / "c", "-o", output).out == f"{output / 'c'}: up to date, skipped\n"


def test_relabelling_without_the_bag_gives_what_a_whole_run_gives(
    command, short_walk, copy_of, result, tmp_path
):
    bag, cell, folder = (
        copy_of(short_walk, tmp_path / "walk"),
        tmp_path / "cell.yaml",
        tmp_path / "out" / "walk",
    )
    cell.write_text("settings: {recognition: {min_confidence: 1}}")
    command("annotate", bag, "-o", folder.parent)
    usual, files = result(folder), sorted(folder.iterdir())
    command("annotate", bag, "-o", tmp_path / "whole", "--cell", cell)
    shutil.rmtree(bag)
    with Editor(folder) as editor:
        editor.set_class(1, "visitor")

    outcome = command("annotate", bag, "-o", folder.parent, "--cell", cell)
    assert (outcome.code, outcome.err) == (0, "Relabelled (changed: settings.recognition).\n")
    with Editor(folder) as editor:
        assert [track.label for track in editor.tracks()] == ["visitor"]
        editor.undo()
    assert result(folder) == result(tmp_path / "whole" / "walk") != usual
    assert sorted(folder.iterdir()) == sorted([*files, folder / "edits.jsonl"])
    assert "up to date" in command("annotate", folder.parent).out
    with Annotation(folder) as annotation:
        assert (annotation.bag, annotation.cell.settings.recognition.min_confidence) == (bag, 1)


def test_a_job_that_another_run_has_done_meanwhile_is_not_done_again(tmp_path):
    bag = write_bag(tmp_path / "wall", {"cam1": [0, 1]})
    (job,) = plan([bag], tmp_path / "out", Options())
    outcomes = []
    outcomes.append(job.run(lambda *_: outcomes or outcomes.append(job.run())))
    outcomes.append(job.run())
    assert [(one.status, bool(one.summary)) for one in outcomes] == [
        ("annotated", did_it) for did_it in (True, False, False)
    ]
