"""How a long job says how far it is."""

from collections.abc import Callable

OnProgress = Callable[[int, int], None]
"""Takes the work done, and the total."""
