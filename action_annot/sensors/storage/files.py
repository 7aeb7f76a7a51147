"""Which files make up a bag, and opening each in the way that its state allows."""

import re
from contextlib import ExitStack, suppress
from functools import lru_cache
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

from backports import zstd
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from action_annot.sensors.storage import mcap_scan, ros1_scan, sqlite_scan
from action_annot.sensors.storage.indexed import DAMAGE, IndexedFile
from action_annot.sensors.storage.part import Part

METADATA = "metadata.yaml"
SUFFIX = re.compile(r"\.(mcap|db3)(\.zstd)?$|\.bag(\.active)?$")

# `rosbag record --split` numbers its files from 0, and may put the time before the number.
_ROS1_SPLIT = re.compile(r"(.*?)(?:\d{4}(?:-\d\d){5})?_(\d+)\.bag(?:\.active)?")
_PACKED = ".zstd"


def storage_files(path: Path) -> list[Path]:
    """Empty unless the path is one bag."""
    if not path.is_dir():
        return [path] if SUFFIX.search(path.name) and path.exists() else []
    found = [file for file in sorted(path.iterdir()) if SUFFIX.search(file.name) and file.is_file()]
    found = [file for file in found if not file.name.startswith(".")]
    # A packed file may lie beside its unpacked twin.
    ros2 = {_unpacked_name(file): file for file in reversed(found) if not is_ros1(file)}
    if ros2:
        return [ros2[name] for name in _listed_names(path) if name in ros2] or sorted(ros2.values())
    splits = [match for file in found if (match := _ROS1_SPLIT.fullmatch(file.name))]
    is_numbered = sorted(int(match[2]) for match in splits) == list(range(len(found)))
    return found if is_numbered and len({match[1] for match in splits}) == 1 else []


def is_ros1(file: Path) -> bool:
    return file.suffix in (".bag", ".active")


def missing_files(folder: Path, files: list[Path]) -> list[str]:
    return sorted(set(_listed_names(folder)) - set(map(_unpacked_name, files)))


def _listed_names(folder: Path) -> list[str]:
    """The files that metadata.yaml lists, if it can be read. All else in it is in those files too."""
    with suppress(OSError, YAMLError, LookupError, TypeError):
        metadata = _parsed((folder / METADATA).read_bytes())["rosbag2_bagfile_information"]
        return list(dict.fromkeys(_unpacked_name(PurePath(name)) for name in metadata["relative_file_paths"]))
    return []


@lru_cache(maxsize=1)
def _parsed(text: bytes) -> Any:
    return YAML(typ="base").load(text)


def open_file(path: Path, stack: ExitStack) -> tuple[Part | None, bool]:
    """The file, unless it is no storage file at all, and whether it is whole. `stack` closes it."""
    if path.suffix == _PACKED:
        # Once it is open it needs no name, so not even a killed process leaves it behind.
        with TemporaryDirectory() as folder:
            _unpack(path, copy := Path(folder, _unpacked_name(path)))
            return open_file(copy, stack)
    with path.open("rb") as file:
        header, size = file.read(100), file.seek(0, 2)
        file.seek(max(size - len(mcap_scan.MAGIC), 0))
        is_whole = file.read() == mcap_scan.MAGIC
    log = Path(f"{path}-wal")
    has_log = log.is_file() and log.stat().st_size > 0
    from_ros1, is_sqlite = header.startswith(ros1_scan.MAGIC), header.startswith(sqlite_scan.MAGIC)
    if is_whole or from_ros1 or (is_sqlite and not has_log and not size % sqlite_scan.page_size(header)):
        with suppress(*DAMAGE):
            return IndexedFile(path, from_ros1, stack), True
    file = stack.enter_context(path.open("rb"))
    if is_sqlite:
        return sqlite_scan.ScannedSqlite(
            file, stack.enter_context(log.open("rb")) if has_log else None
        ), False
    if from_ros1:
        return ros1_scan.ScannedRos1(file), False
    if not header.startswith(mcap_scan.MAGIC):
        return None, False
    return (part := mcap_scan.ScannedMcap(file)), is_whole and part.is_sound


def _unpacked_name(path: PurePath) -> str:
    return path.name.removesuffix(_PACKED)


def _unpack(packed: Path, copy: Path) -> None:
    """As much as there is."""
    with zstd.ZstdFile(packed) as source, copy.open("wb") as target, suppress(EOFError, zstd.ZstdError):
        while data := source.read1(2**20):
            target.write(data)
