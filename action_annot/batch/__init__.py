"""Annotating many recordings: what needs doing, and who does it."""
