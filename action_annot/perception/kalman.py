"""filterpy, without the third of a second that it takes to import scipy.stats. Import it from here only."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_STATS = "filterpy.stats"


class _DeferredStats(ModuleType):
    """Stands for that module until it is used. The filters import `logpdf`, for likelihoods alone."""

    def logpdf(self, *arguments: Any, **options: Any) -> Any:
        return import_module(_STATS).logpdf(*arguments, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(import_module(_STATS), name)


sys.modules.setdefault(_STATS, _DeferredStats(_STATS))
try:
    from filterpy.kalman import KalmanFilter, rts_smoother
finally:
    if isinstance(sys.modules[_STATS], _DeferredStats):
        del sys.modules[_STATS]

__all__ = ["KalmanFilter", "rts_smoother"]
