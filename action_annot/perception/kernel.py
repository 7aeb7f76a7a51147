"""Compiling the loops that NumPy cannot express."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., object])

# Numba notices a change only in a kernel's own file, and ours use one another's code and constants.
_SOURCES = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
_EDITION = sha256(b"".join(source for source in _SOURCES if b"@kernel" in source)).hexdigest()[:16]
numba.config.CACHE_DIR = str(Path(numba.config.CACHE_DIR or user_cache_path("action_annot")) / _EDITION)


def kernel(signature: str | None = None) -> Callable[[Function], Function]:
    """With a signature, compiles on import and never in mid-run. Without one, it is for other kernels."""
    return numba.njit(signature, cache=True, nogil=True, error_model="numpy")
