"""Fast DDS's shared memory. A live owner holds a lock on a file beside each segment and port."""

import fcntl
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from action_annot.diagnosis.findings import Finding, Grade

FOLDER = Path("/dev/shm")
_AREA = "shared memory"
_NEEDED_MB = 700
_LOCK = re.compile(r"(fast(?:rtps|dds)_(?:port\d+|[0-9a-z]{16}))_[es]l")


def check_shared_memory(*, clean: bool) -> Iterator[Finding]:
    """With `clean`, what dead processes left is deleted first."""
    if not FOLDER.is_dir():
        yield Finding(
            Grade.WARNING, _AREA, f"There is no {FOLDER}, so images will be lost. Mount a tmpfs there."
        )
        return
    if clean:
        before = _stale()
        for path in (FOLDER / file for name in before for file in _files(name)):
            with suppress(OSError):  # Another user's stay, and are reported.
                path.unlink()
        yield Finding(Grade.OK, _AREA, f"Deleted {len(before) - len(_stale())} stale segments and ports.")
    if stale := _stale():
        text = (
            f"Killed processes left {len(stale)} segments and ports in {FOLDER}, which can keep a "
            "restarted node deaf. Stop the drivers and the graph, and run `action-annot doctor --clean` as "
            "their user."
        )
        yield Finding(Grade.WARNING, _AREA, text)
    if (free_mb := shutil.disk_usage(FOLDER).free >> 20) < _NEEDED_MB:
        text = (
            f"{FOLDER} has {free_mb} MB free, and a graph takes about {_NEEDED_MB} MB to start. In a "
            "container, use `--ipc host` or `--shm-size 2g`."
        )
        yield Finding(Grade.WARNING, _AREA, text)
    else:
        yield Finding(Grade.OK, _AREA, f"{FOLDER} has {free_mb} MB free.")


def _stale() -> set[str]:
    locks = [(match[1], _is_free(path)) for path in FOLDER.iterdir() if (match := _LOCK.fullmatch(path.name))]
    return {name for name, _ in locks} - {name for name, is_free in locks if not is_free}


def _is_free(lock: Path) -> bool:
    with suppress(OSError), lock.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def _files(name: str) -> tuple[str, ...]:
    return name, f"{name}_el", f"{name}_sl", f"sem.{name}_mutex"
