"""Scores of an annotation against truth."""
