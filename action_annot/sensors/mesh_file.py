"""Reading a CAD mesh."""

from pathlib import Path
from typing import Any

from action_annot.model.errors import CellFileError


def read_mesh(path: Path) -> Any:
    """As Open3D's."""
    import open3d  # Slow to import, and few cells need it.

    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        mesh = open3d.io.read_triangle_mesh(path)
    if not mesh.has_triangles():
        raise CellFileError(f"Cannot read the mesh {path}. Give an STL, OBJ, PLY or glTF file.")
    return mesh
