from pathlib import Path

import pytest

from action_annot.actions.repertoire import Repertoire
from action_annot.model.cell import Cell
from action_annot.model.cell_file import load_cell, with_settings
from action_annot.model.cell_writing import change_cell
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


def test_a_quoted_version_and_a_heading_with_nothing_under_it_are_fine(tmp_path):
    assert load(tmp_path, "version: '1'\nzones:\n  # press: {}\nsettings:\n  tracking:\n") == Cell()


def test_an_action_that_no_model_gives_is_named_with_its_line(tmp_path):
    cell = load(tmp_path, "activities:\n  a:\n    steps:\n      - action: wave\n      - action: wove")
    with pytest.raises(CellFileError, match=r"cell\.yaml, line 5: .* there is no action `wove`"):
        Repertoire(with_settings(cell, {}))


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
        (b"\n# caf\xe9 au lait", "line 2: this is not UTF-8"),
        ("settings:\n  tracking:\n    max_gap: 2", "did you mean `max_gap_s`"),
        ("sensors:\n  a:\n    pose: {postion: [0, 0, 2]}", "line 3: .* did you mean `position`"),
        ("activities: {a: {steps: [{postrue: standing}]}}", "did you mean `posture`"),
        ("settings:\ntracking: {}", "line 2: .* check its indentation, or choose from version"),
        ("version: 2", "line 1: version: this release reads version 1, not 2"),
        ("settings:\n  tracking:\u00a0{voxel_m: 0.05}", "line 2: a no-break"),
        ("version: 1\nworld_frame: map\u00a0", "line 2: a no-break"),
        ("world_frame: \u201cmap\u201d", "line 1: curly quotes"),
        ("zones: {a: {point: [\u22121, 0]}}", "line 1: a typographic dash"),
        ("```yaml\nversion: 1\n```", "line 1: a Markdown fence"),
        ("settings:\n\ttracking: {}", "line 2: a tab"),
        ("settings:\n  tracking:\n    voxel_m:0.05", "line 2: .* a space after each colon"),
        ("settings:\n  tracking:\n    voxel_m: 60 mm", "line 3: .* not a plain number.* in metres"),
        ("settings: {sync: {deadline_s: 50}}", "give it in seconds"),
        ("zones: {a: {point: [1,5, 2,5]}}", "write decimals with a point"),
        ("zones:\n  a: {polygon: [[0, 0], [900, 0], [0, 900]]}", "line 2: .* give it in metres"),
        ("zones: {a: {rectangle: {min: [0, 0], max: [120, 80]}}}", "give it in metres"),
        ("zones: {a: {circle: {center: [0, 0], radius: 50}}}", "radius: is over 25 m; give it in metres"),
        ("sensors: {a: {pose: {position: [90, 90, 180], look_at: [0, 0, 0]}}}", "give it in metres"),
        ("robots: {a: {urdf: a, parts: [{link: b, size: [80, 80, 150]}]}}", "size.0: .* in metres"),
        ("meshes:\n  a: {file: a.stl, rpy: [0, 0, 90]}", "line 2: meshes.a.rpy.2: .* give it in radians"),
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


def test_new_poses_leave_each_comment_above_its_entry_and_aliases_apart(tmp_path):
    old = "pose:\n      position: [0, 1, 2]\n      look_at: [0, 0, 0]\n"
    load(
        tmp_path,
        f"sensors:\n  a: &usual\n    enabled: true\n  b: *usual\n  c:\n    {old}# Keep out.\nzones: {{}}\n",
    )
    poses = {name: {"position": (x, 0, 2), "look_at": (0, 0, 0)} for x, name in enumerate("abcd", 1)}
    change_cell(path := tmp_path / "cell.yaml", {("sensors", name, "pose"): poses[name] for name in poses})
    assert {name: entry.pose.position[0] for name, entry in load_cell(path).sensors.items()} == dict(
        zip("abcd", (1, 2, 3, 4), strict=True)
    )
    assert "# Keep out.\nzones:" in path.read_text()
