"""The offline run and its store."""
