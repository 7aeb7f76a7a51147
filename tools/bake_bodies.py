"""Bakes the simulator's bodies from the `anny` package (MakeHuman data, CC0).

anny needs torch and takes a minute to load, so it stays out of the package's own environment:

    python -m venv bake && bake/bin/pip install anny==0.6.2 scipy
    PYTHONPATH=. bake/bin/python tools/bake_bodies.py
"""

import anny
import numpy as np
from anny.face_segmentation import get_face_segmentation_mask
from scipy.spatial import ConvexHull

from action_annot.model.arrays import Floats, Ints
from action_annot.model.skeleton import HIPS, JOINT_NAMES, SHOULDERS, Joint
from action_annot.simulation.body import BODIES_PATH, FORMAT_VERSION, STORED_UNIT_M, Segment
from action_annot.simulation.mesh import vertex_normals

# anny's phenotypes run from 0 to 1; gender 0 is male. The last number is the height in metres.
PHENOTYPES = ("gender", "age", "muscle", "weight", "height")
ADULTS = (
    (0.0, 0.80, 0.55, 0.50, 0.45, 1.78),
    (1.0, 0.78, 0.50, 0.45, 0.42, 1.66),
    (0.0, 0.88, 0.40, 0.95, 0.38, 1.72),
    (1.0, 0.85, 0.40, 0.90, 0.35, 1.58),
    (0.0, 0.76, 0.60, 0.30, 0.55, 1.89),
    (1.0, 0.80, 0.60, 0.60, 0.50, 1.74),
)
LIMB_BONES = {  # A bone starts at the joint and moves with the segment.
    "Arm": ("shoulder", "upper_arm"),
    "ForeArm": ("elbow", "forearm"),
    "Hand": ("wrist", "hand"),
    "UpLeg": ("hip", "thigh"),
    "Leg": ("knee", "shin"),
    "Foot": ("ankle", "foot"),
}
TRUNK_BONES = {"Hips": "pelvis", "LowerBack": "waist", "Spine1": "chest", "Neck": "neck", "Head": "head"}
FROM_ANNY = np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])  # anny faces -y; ours face +x.


def segment_weights(model: anny.Anny) -> Floats:
    """Skinning weights (vertices, segments). A bone without a segment of its own joins its parent's."""
    names = TRUNK_BONES | {
        side + bone: f"{side}_{segment}"
        for side in ("Left", "Right")
        for bone, (_, segment) in LIMB_BONES.items()
    }
    segments: list[int] = []
    for label, parent in zip(model.bone_labels, model.bone_parents, strict=True):
        segments.append(Segment[names[label].upper()] if label in names else segments[parent])
    bones = model.vertex_bone_indices.numpy()
    weights = np.zeros((len(bones), len(Segment)))
    rows = np.arange(len(bones))[:, None]
    np.add.at(weights, (rows, np.array(segments)[bones]), model.vertex_bone_weights.numpy())
    return weights


def draped(vertices: Floats, faces: Ints, amount: Floats, steps: int, outward_m: float) -> Floats:
    """Smooths the surface where `amount` (n,) is 1, and lifts it: cloth and shoes hide the anatomy."""
    starts, ends = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    degree = np.bincount(starts)[:, None]
    for _ in range(steps):
        mean = np.column_stack([np.bincount(starts, axis) for axis in vertices[ends].T]) / degree
        vertices = vertices + 0.6 * amount[:, None] * (mean - vertices)
    return vertices + outward_m * amount[:, None] * vertex_normals(vertices, faces)


def stretched(vertices: Floats, trunk: Floats, joints: Floats) -> Floats:
    """Moves the trunk (`trunk` is its weight) out towards its convex hull, as a shirt spans its hollows."""
    hull = ConvexHull(vertices[trunk > 0.9]).equations
    axis = np.column_stack([np.full(len(vertices), 0.02), np.zeros(len(vertices)), vertices[:, 2]])
    outward = vertices - axis
    approach = outward @ hull[:, :3].T
    exits = -(axis @ hull[:, :3].T + hull[:, 3]) / np.maximum(approach, 1e-9)
    growth = np.clip(np.where(approach > 0, exits, np.inf).min(axis=1), 1, 1.6) - 1
    hips_z, shoulders_z = joints[[Joint.PELVIS, Joint.NECK], 2]
    amount = np.interp(vertices[:, 2], [hips_z, hips_z + 0.1, shoulders_z - 0.1, shoulders_z], [0, 0.8, 1, 0])
    return vertices + (trunk**2 * amount * growth)[:, None] * outward


def shod(vertices: Floats, foot: Floats) -> Floats:
    """Moves the vertices of one foot (`foot` is their weight) onto a rounded shoe of the same extent."""
    inside = vertices[foot > 0.5]
    low, high = inside.min(axis=0), inside.max(axis=0)
    half = (high - low)[:2] / 2
    along = np.clip((vertices[:, 0] - low[0]) / (high[0] - low[0]), 0, 1)
    top = low[2] + np.interp(along, [0.5, 0.8, 1], [high[2] - low[2], 0.055, 0.04])
    centre = np.column_stack(
        [np.tile((low + high)[:2] / 2, (len(top), 1)), np.full(len(top), low[2] + 0.015)]
    )
    reach = np.column_stack(
        [np.tile(half, (len(top), 1)), np.where(vertices[:, 2] > centre[:, 2], top - centre[:, 2], 0.015)]
    )
    radius = (((vertices - centre) / reach) ** 4).sum(axis=1, keepdims=True) ** 0.25
    toes = (foot * np.interp(along, [0.45, 0.7], [0, 1]))[:, None]
    return vertices + toes * (centre + (vertices - centre) / radius - vertices)


def bake(model: anny.Anny, weights: Floats, adult: tuple[float, ...]) -> tuple[Floats, Floats, Floats]:
    """Vertices, joints, and the nose and left eye of one body that stands on z = 0 and faces +x."""
    rest = model(phenotype_kwargs=dict(zip(PHENOTYPES, adult[:-1], strict=True)))
    regressor = anny.KeypointsRegressor.coco(model, ["nose", "left_eye", "left_ear", "right_ear"])
    marks = regressor({"vertices": rest["rest_vertices"]})[0].numpy()
    heads = dict(zip(model.bone_labels, rest["rest_bone_heads"][0].numpy(), strict=True))
    joints = np.zeros((len(Joint), 3))
    for side in ("Left", "Right"):
        for bone, (joint, _) in LIMB_BONES.items():
            joints[JOINT_NAMES.index(f"{side.lower()}_{joint}")] = heads[side + bone]
    joints[Joint.HEAD] = marks[2:].mean(axis=0)
    joints[Joint.NECK] = joints[SHOULDERS].mean(axis=0)
    joints[Joint.PELVIS] = joints[HIPS].mean(axis=0)

    skin = rest["rest_vertices"][0].numpy()
    origin = np.array([*joints[Joint.PELVIS, :2], skin[:, 2].min()])
    scale = adult[-1] / np.ptp(skin[:, 2])
    vertices, joints, marks = ((points - origin) @ FROM_ANNY * scale for points in (skin, joints, marks[:2]))

    faces = model.faces.numpy()
    trunk = weights[:, [Segment.PELVIS, Segment.WAIST, Segment.CHEST]].sum(axis=1)
    legs = weights[:, [Segment.LEFT_THIGH, Segment.RIGHT_THIGH, Segment.LEFT_SHIN, Segment.RIGHT_SHIN]]
    vertices = draped(vertices, faces, trunk, steps=40, outward_m=0.008)
    vertices = draped(stretched(vertices, trunk, joints), faces, trunk, steps=6, outward_m=0)
    vertices = draped(vertices, faces, legs.sum(axis=1), steps=4, outward_m=0.012)
    for foot in (Segment.LEFT_FOOT, Segment.RIGHT_FOOT):
        vertices = shod(vertices, weights[:, foot])
    return vertices, joints, marks


def main() -> None:
    model = anny.Anny(rig="cmu_mb")
    weights = segment_weights(model)
    vertices, joints, marks = map(np.array, zip(*(bake(model, weights, a) for a in ADULTS), strict=True))
    faces = model.faces.numpy()
    eyes = get_face_segmentation_mask(model, ["eye_front.L", "eye_front.R", "eye_back.L", "eye_back.R"])
    np.savez_compressed(
        BODIES_PATH,
        format_version=FORMAT_VERSION,
        vertices=np.round(vertices / STORED_UNIT_M).astype(np.int16),
        faces=faces.astype(np.uint16),
        weights=np.round(weights * 255).astype(np.uint8),
        joints=joints,
        nose=marks[:, 0],
        left_eye=marks[:, 1],
        eyeballs=np.unique(faces[eyes.numpy()]).astype(np.uint16),
        female=np.array([adult[0] > 0.5 for adult in ADULTS]),
    )
    print(f"{BODIES_PATH}: {len(ADULTS)} bodies, {BODIES_PATH.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
