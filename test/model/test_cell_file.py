from pathlib import Path

import pytest

from action_annot.model.cell import Cell
from action_annot.model.cell_file import load_cell
from action_annot.model.errors import CellFileError
from action_annot.model.settings import Settings

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "config" / "cell.yaml"


def load(tmp_path, content):
    (tmp_path / "cell.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_cell(tmp_path / "cell.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_means_the_same(tmp_path, encoding):
    assert load(tmp_path, EXAMPLE.read_text().replace("\n", "\r\n").encode(encoding)) == load_cell(EXAMPLE)


def test_an_empty_file_changes_nothing(tmp_path):
    assert load(tmp_path, "# Nothing yet.\n") == Cell()


def test_a_urdf_is_found_beside_the_cell_file(tmp_path):
    assert load(tmp_path, "robots: {arm: {urdf: arm.urdf}}").robots["arm"].urdf == tmp_path / "arm.urdf"


def test_a_number_may_have_an_exponent(tmp_path):
    assert load(tmp_path, "settings: {tracking: {voxel_m: 5e-2}}").settings.tracking.voxel_m == 0.05


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("settings:\n  tracking:\n    max_gap: 2", "line 3: settings.tracking.max_gap: unknown key"),
        ("version: 1\nversion: 1", "line 2: found duplicate key"),
        ("settings:\n  tracking: {voxel_m: 60}", "line 2: .* less than or equal to 0.3"),
        ("workspace:\n  min: [0, 0, 0]\n  max: [3000, 1, 1]", "line 3: .* give it in metres"),
        ("workspace: {min: [1, 1, 1], max: [0, 2, 2]}", "min must be below max"),
        (
            "sensors:\n  a:\n    pose: {position: [0, 0, 2], quaternion: [0, 0, 1, 1]}",
            "line 3: .* length 1.414",
        ),
        ("sensors:\n  a:\n    pose: {position: [0, 0, 2]}", "either quaternion or look_at"),
        ("zones:\n  a: {}", "line 2: zones.a: give one of rectangle, circle, point and polygon"),
        ("zones: {a: {polygon: [[0, 0], [1, 1], [1, 0], [0, 1]]}}", "crosses itself"),
        ("zones: {a: {rectangle: {min: [1, 0], max: [0, 1]}}}", "min must be below max"),
        ("robots: {a: {urdf: a.urdf, base: {position: [0, 0, 0]}}}", "base goes with joint_states"),
        (b"# caf\xe9", "not UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(CellFileError, match=message):
        load(tmp_path, text)


def test_the_manual_lists_every_setting_as_it_is_declared():
    manual = (ROOT / "docs" / "cell_file.md").read_text()
    for section, values in Settings():
        for name, field in type(values).model_fields.items():
            assert f"| `{section}.{name}` | {str(field.default).lower()} | {field.description} |" in manual
