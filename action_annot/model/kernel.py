"""Compiling the loops that NumPy cannot express."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from inspect import getfile
from pathlib import Path
from typing import TypeVar

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., object])

_CACHE = Path(numba.config.CACHE_DIR or user_cache_path("action_annot"))


def kernel(signature: str | None = None) -> Callable[[Function], Function]:
    """With a signature, compiles on import and never in mid-run. Without one, it is for other kernels."""

    def compiled(function: Function) -> Function:
        numba.config.CACHE_DIR = str(_CACHE / _edition(Path(getfile(function)).parent))
        return numba.njit(signature, cache=True, nogil=True, error_model="numpy")(function)

    return compiled


@cache
def _edition(package: Path) -> str:
    """Numba notices a change only in a kernel's own file, and those of a package use one another."""
    sources = [path.read_bytes() for path in sorted(package.glob("*.py"))]
    return sha256(b"".join(source for source in sources if b"@kernel" in source)).hexdigest()[:16]
