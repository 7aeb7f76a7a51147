import numpy as np
import pytest

from action_annot.model.errors import ClipError
from action_annot.model.skeleton import JOINT_NAMES, Joint
from action_annot.sensors.clip_file import labelled_clips, read_clip


def save(folder, **changes):
    fields = {"joints": np.arange(24.0).reshape(4, 1, 2, 3), "joint_names": ["Head", "tail"], "fps": 8}
    fields |= changes
    np.savez(folder / "clip.npz", **{name: value for name, value in fields.items() if value is not None})
    return folder / "clip.npz"


def test_joints_are_selected_by_name(tmp_path):
    clip = read_clip(save(tmp_path))
    selected = clip.select(["head", "neck"])
    assert clip.duration_s == 0.5
    assert selected[0, 0, 0].tolist() == [0, 1, 2]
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
        ({"joints": np.zeros((0, 1, 2, 3))}, "is empty"),
        ({"joints": np.full((4, 1, 2, 3), np.nan)}, "every joint is NaN"),
        ({"joint_names": ["j0", "j1"]}, "has a known name"),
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


def named(central, parts, form):
    return [*central, *(form(side, part) for part in parts for side in ("left", "right"))]


LIMBS = "shoulder", "elbow", "wrist", "hip", "knee", "ankle"
LAYOUTS = {
    "kinect": named(["Head", "SpineShoulder", "SpineBase"], LIMBS, lambda s, p: p.title() + s.title()),
    "azure": named(["HEAD", "NECK", "PELVIS"], LIMBS, lambda s, p: f"{p}_{s}".upper()),
    "coco": named(["nose", "left_eye", "right_eye"], LIMBS, "{}_{}".format),
    "blazepose": named(["NOSE", "MOUTH_LEFT", "LEFT_HEEL"], LIMBS, lambda s, p: f"{s}_{p}".upper()),
    "openpose": named(["Nose", "Neck", "MidHip"], LIMBS, lambda s, p: s[0].upper() + p.title()),
    "rig": named(
        ["rig:Head", "rig:LeftShoulder", "rig:Hips"],
        ("Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot"),
        lambda s, p: f"rig:{s.title()}{p}",
    ),
}


@pytest.fixture
def walk(shared_data):
    return read_clip(shared_data / "skeletons/cmu/86_01.npz").skeletons[:50]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_skeleton(tmp_path, walk, layout):
    path = save(tmp_path, joints=walk[:, :, ::-1], joint_names=LAYOUTS[layout][::-1])
    assert read_clip(path).skeletons == pytest.approx(walk)


def test_another_unit_or_upward_axis_is_named(tmp_path, walk):
    for joints, cause in (
        (1000 * walk, "millimetres"),
        (100 * walk, "centim"),
        (walk[..., [1, 2, 0]], "z is up"),
    ):
        with pytest.raises(ClipError, match=cause):
            read_clip(save(tmp_path, joints=joints, joint_names=JOINT_NAMES))


@pytest.mark.parametrize(("name", "step", "within_m"), [("62_04.bvh", 1, 0.03), ("86_01.amc", 5, 0.08)])
def test_mocap_files_give_the_motion_of_their_converted_clips(shared_data, name, step, within_m):
    clip = read_clip(shared_data / "mocap_files" / name)
    other = read_clip(shared_data / "skeletons/cmu" / f"{name[:-4]}.npz")
    assert clip.fps == pytest.approx(120, abs=0.01)
    ours = clip.skeletons[::step, 0][5:500]
    theirs = other.skeletons[5:500, 0]
    assert np.median(np.abs(ours[..., 2] - theirs[..., 2])) < within_m
    spans = [np.linalg.norm(one - one[:, [Joint.LEFT_WRIST]], axis=2) for one in (ours, theirs)]
    assert np.median(np.abs(spans[0] - spans[1])) < within_m
    hips = ours[:, Joint.LEFT_HIP] - ours[:, Joint.RIGHT_HIP]
    knees = ours[:, Joint.LEFT_KNEE] - (ours[:, Joint.LEFT_HIP] + ours[:, Joint.LEFT_ANKLE]) / 2
    assert np.cross(knees, hips)[:, 2].mean() > 0, "knees bend forwards, so left and right are not mirrored"


def test_a_cut_off_or_lone_mocap_file_is_refused(shared_data, tmp_path):
    for name in ("62_04.bvh", "86_01.amc"):
        (tmp_path / name).write_bytes((shared_data / "mocap_files" / name).read_bytes()[:30000])
    with pytest.raises(ClipError, match="values for 1354 frames"):
        read_clip(tmp_path / "62_04.bvh")
    with pytest.raises(ClipError, match="needs its skeleton"):
        read_clip(tmp_path / "86_01.amc")
    (tmp_path / "86.asf").write_bytes((shared_data / "mocap_files/86.asf").read_bytes())
    with pytest.raises(ClipError, match="frames do not all give"):
        read_clip(tmp_path / "86_01.amc")


def test_a_folder_names_its_clips_and_litter_is_ignored(tmp_path):
    for name in ("wave/a.npz", "wave/._a.npz", "wave/notes.txt", "anna/kick/b.BVH", ".trash/c.npz"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert [(label, path.name) for label, path in labelled_clips([tmp_path])] == [
        ("kick", "b.BVH"),
        ("wave", "a.npz"),
    ]
    with pytest.raises(ClipError, match="one sub-folder of clips for each label"):
        labelled_clips([tmp_path / "wave"])


@pytest.mark.parametrize(
    ("joints", "frames", "period_s", "message"),
    [(400, 4000, 0.01, "hardly any of its joints"), (900, 2, 0.01, "over 500"), (1, 2, 1e8, "Frame Time")],
)
def test_a_small_bvh_file_cannot_claim_much_memory(tmp_path, joints, frames, period_s, message):
    tree = "ROOT Hips { CHANNELS 1 Xposition\n" + "End Site {\n" * joints
    (path := tmp_path / "a.bvh").write_text(
        f"{tree}MOTION Frames: {frames} Frame Time: {period_s} " + "0 " * frames
    )
    with pytest.raises(ClipError, match=message):
        read_clip(path)
