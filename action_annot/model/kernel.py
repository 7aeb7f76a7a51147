"""Compiling the loops that NumPy cannot express."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import UserProvidedCacheLocator
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., object])

_SKELETON = Path(__file__).with_name("skeleton.py")


def kernel(signature: str | None = None) -> Callable[[Function], Function]:
    """With a signature, compiles on import and never in mid-run. Without one, it is for other kernels."""
    return numba.njit(signature, cache=True, nogil=True, error_model="numpy")


class _Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Files compiled code by its sources and not by their path, so that installations share it."""

    @classmethod
    def get_suitable_cache_subpath(cls, source: str) -> str:
        return _edition(Path(source).parent)

    @classmethod
    def from_function(cls, function: Any, source: str) -> Any:
        is_ours = function.__module__.startswith("action_annot.")
        return super().from_function(function, source) if is_ours else None


@cache
def _edition(package: Path) -> str:
    """Numba notices a change only in a kernel's own file. Ours use their neighbours, and the joints."""
    sources = [path.read_bytes() for path in sorted(package.glob("*.py"))]
    kernels = b"".join(source for source in sources if b"@kernel" in source)
    return sha256(kernels + _SKELETON.read_bytes()).hexdigest()[:16]


numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(user_cache_path("action_annot"))
numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}._Locator," + (
    numba.config.CACHE_LOCATOR_CLASSES or "UserProvidedCacheLocator,IPythonCacheLocator,ZipCacheLocator"
)
