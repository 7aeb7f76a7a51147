"""Writes halt.npz: someone who stands, and twice raises both arms. See docs/new_label.md."""

import numpy as np

FPS = 15
KEYS_S = [0, 1.5, 2, 3.5, 4, 6, 6.5, 8, 8.5, 10]
LIFTS = np.radians([10, 10, 150, 150, 10, 10, 135, 135, 10, 10])

lift = np.interp(np.arange(KEYS_S[-1] * FPS) / FPS, KEYS_S, LIFTS)
joints = {}
for side, sign in (("left", 1), ("right", -1)):
    arm = np.column_stack([np.full_like(lift, 0.1), sign * np.sin(lift), -np.cos(lift)])
    for name, along_m in (("shoulder", 0), ("elbow", 0.28), ("wrist", 0.53)):
        joints[f"{side}_{name}"] = np.array([0, sign * 0.18, 1.4]) + along_m * arm
    for name, height_m in (("hip", 0.92), ("knee", 0.49), ("ankle", 0.08)):
        joints[f"{side}_{name}"] = np.broadcast_to([0, sign * 0.11, height_m], arm.shape)
np.savez(
    "halt.npz", joints=np.stack(list(joints.values()), axis=1)[:, None], joint_names=list(joints), fps=FPS
)
