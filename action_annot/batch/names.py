"""Which folder each bag's annotation has: one that it had before, or else one that no other bag has."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

from action_annot.annotation.inputs import Inputs
from action_annot.annotation.store import Annotation, is_annotation
from action_annot.model.errors import StoreError
from action_annot.sensors.bag import bag_name


@dataclass(frozen=True)
class _Owner:
    bag: Path | None
    digest: str
    is_renamed: bool


class Names:
    def __init__(self, output: Path) -> None:
        self._output = output
        self._present = sorted(path.name for path in output.glob("*"))
        self._owner = cache(self._read_owner)

    def earlier(self, bag: Path) -> Path | None:
        """The annotation that was made from this path."""
        real = bag.resolve()
        return next((self._output / name for name, owner in self._alike(bag) if owner.bag == real), None)

    def assign(self, digests: Mapping[Path, str]) -> dict[Path, Path]:
        """For bags with their digests. The order in which they are given does not matter."""
        bags = sorted(digests, key=Path.resolve)
        names = {bag: folder.name for bag in bags if (folder := self.earlier(bag))}
        for bag in bags:
            moved = (
                name
                for name, owner in self._alike(bag)
                if owner.digest == digests[bag] and owner.bag and not os.path.lexists(owner.bag)
            )
            if bag not in names and (name := next((n for n in moved if n not in names.values()), None)):
                names[bag] = name
        uses, taken = Counter(map(bag_name, bags)), set(names.values())
        for bag in bags:
            if bag not in names:
                name = bag_name(bag)
                if uses[name] > 1 or name in taken or self._owner(name):
                    others = {*taken, *uses, *self._present}
                    name = next(one for one in _qualified(bag) if one not in others)
                names[bag] = name
                taken.add(name)
        return {bag: self._output / names[bag] for bag in digests}

    def _alike(self, bag: Path) -> Iterator[tuple[str, _Owner]]:
        """Not one that a user has set aside as NAME-old."""
        own = {bag_name(bag)} if bag.exists() else {bag.name, bag.stem}
        prefixes = tuple(f"{name}-" for name in own)
        for name in self._present:
            owner = self._owner(name) if name in own or name.startswith(prefixes) else None
            if owner and (name in own or not owner.is_renamed):
                yield name, owner

    def _read_owner(self, name: str) -> _Owner | None:
        if not is_annotation(self._output / name):
            return None
        try:
            with Annotation(self._output / name) as annotation:
                return _Owner(
                    annotation.bag, Inputs.stored(annotation.meta).bag, annotation.meta.get("name") != name
                )
        except StoreError:
            return None


def _qualified(bag: Path) -> Iterator[str]:
    name = f"{bag_name(bag)}-{bag.resolve().parent.name}"
    return (f"{name}-{number}" if number > 1 else name for number in count(1))
