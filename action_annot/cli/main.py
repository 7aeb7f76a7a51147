"""The entry point: the list of commands, and refusals turned into one message."""
