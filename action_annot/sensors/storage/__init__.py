"""The files that a recording can be in, each read as messages in the order of logging."""
