"""Simulated cells, written as bags with ground truth."""
