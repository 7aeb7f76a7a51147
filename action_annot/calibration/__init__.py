"""Finding where the sensors stand, from a recording of someone walking around."""
