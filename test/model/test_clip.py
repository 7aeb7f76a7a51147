import numpy as np
import pytest

from action_annot.model.clip import read_clip
from action_annot.model.errors import ClipError


def save(folder, **changes):
    fields = {"joints": np.arange(24.0).reshape(4, 1, 2, 3), "joint_names": ["head", "tail"], "fps": 8}
    fields |= changes
    np.savez(folder / "clip.npz", **{name: value for name, value in fields.items() if value is not None})
    return folder / "clip.npz"


def test_joints_are_selected_by_name(tmp_path):
    clip = read_clip(save(tmp_path))
    selected = clip.select(["tail", "neck"])
    assert clip.duration_s == 0.5
    assert selected[0, 0, 0].tolist() == [3, 4, 5]
    assert np.isnan(selected[:, :, 1]).all()


def test_a_joint_with_one_bad_coordinate_is_missing(tmp_path):
    joints = np.zeros((4, 1, 2, 3))
    joints[1, 0, 1, 2] = np.inf
    missing = np.isnan(read_clip(save(tmp_path, joints=joints)).joints)
    assert missing[1, 0, 1].all()
    assert missing.sum() == 3


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fps": None}, "lacks fps"),
        ({"fps": 0}, "one number above 0"),
        ({"fps": "fast"}, "one number above 0"),
        ({"joints": np.zeros((4, 2, 3))}, r"shape \(4, 2, 3\)"),
        ({"joints": np.zeros((0, 1, 2, 3))}, r"shape \(0, 1, 2, 3\)"),
        ({"joint_names": ["head"]}, "each of its 2 joints its own name"),
        ({"joint_names": ["head", "head"]}, "each of its 2 joints its own name"),
        ({"joint_names": np.array(["head", "tail"], object)}, "more than plain arrays"),
    ],
)
def test_a_malformed_clip_is_refused(tmp_path, changes, message):
    with pytest.raises(ClipError, match=message):
        read_clip(save(tmp_path, **changes))


def test_a_missing_or_foreign_file_is_refused(tmp_path):
    with pytest.raises(ClipError, match="No such file"):
        read_clip(tmp_path / "absent.npz")
    (tmp_path / "notes.npz").write_text("walk, then sit")
    with pytest.raises(ClipError, match="is not a clip"):
        read_clip(tmp_path / "notes.npz")
