"""Prints the pip requirements for a colcon workspace on ROS 2 Jazzy."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).resolve().parents[1] / "pyproject.toml").read_text())["project"]
# Jazzy's cv_bridge is built against NumPy 1.
print("numpy<2", *project["dependencies"], sep="\n")
