"""The most that is taken in. Each lies well above real use: see docs/inputs.md."""

MAX_SIDE_PX = 8192
MAX_PIXELS = 2**24
"""Of an image. A cloud may have as many points."""

MAX_SENSORS = 32
MAX_TRACKS = 64
MAX_UNPACKED_BYTES = 2**30
"""Of one compressed message or chunk of a bag."""
