"""The `action-annot` command."""
