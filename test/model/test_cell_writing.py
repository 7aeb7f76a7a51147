import pytest

from action_annot.model.cell_file import load_cell
from action_annot.model.cell_writing import change_cell
from action_annot.model.errors import CellFileError

TYPED = "# Line 4\r\nzones:\r\n  door: {point: [1, 2]}  # By the lift\r\n"


def test_an_entry_is_added_and_removed_and_the_rest_stays(tmp_path):
    (path := tmp_path / "cell.yaml").write_bytes(TYPED.encode())
    change_cell(path, {("zones", "no: #1"): {"polygon": [(0, 0), (1, 0), (1, 1)]}})
    assert list(load_cell(path).zones) == ["door", "no: #1"]
    change_cell(path, {("zones", "no: #1"): None})
    assert path.read_bytes() == TYPED.encode()


def test_a_file_of_comments_keeps_them(tmp_path):
    (path := tmp_path / "cell.yaml").write_text("# To do")
    change_cell(path, {("world_frame",): "map"})
    assert "# To do" in path.read_text()
    assert load_cell(path).world_frame == "map"


def test_an_invalid_result_leaves_the_file(tmp_path):
    (path := tmp_path / "cell.yaml").write_bytes(TYPED.encode())
    with pytest.raises(CellFileError, match=r"stays as it is.*crosses itself"):
        change_cell(path, {("zones", "bow"): {"polygon": [(0, 0), (1, 1), (1, 0), (0, 1)]}})
    assert path.read_bytes() == TYPED.encode()
