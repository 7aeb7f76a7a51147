"""Process-wide settings for the command and the nodes. A program that imports the package keeps its own."""

import atexit
import gc
import os


def tune_process() -> None:
    """Call before NumPy is imported."""
    # The matrices here are tiny, and BLAS's idle threads would spin on the cores that the stages need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make a great many objects that stay, which the default would search for garbage over and over.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
