"""ViTPose, run with `transformers`. It comes with the `vitpose` extra."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.device import Device, chosen_device
from action_annot.model.errors import DeviceError, WeightsError
from action_annot.perception.hub import load_network
from action_annot.perception.pose_network import CropOf, Detection, Landmarks, PoseNetwork

_COCO_KEYPOINTS, _COCO_EXPERT = 17, 0
# Each of our joints lies midway between two of COCO's keypoints.
_JOINT_KEYPOINTS = np.array([(3, 4), (5, 6), (11, 12), *((i, i) for i in range(5, 17))])
_IMAGENET_MEAN, _IMAGENET_SIGMA = 255 * np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
# A keypoint with half of this heat counts as visible, which is the usual threshold.
_FULL_HEAT = 0.6
_SCORED_JOINTS = 6
_SAME_FRAMING = np.array([(0.0, 0.0), (0.0, -1.0)])


class ViTPose:
    """`model` is a name on the hub, or a folder. It finds no people itself, so the `detector` does."""

    def __init__(self, model: str, detector: PoseNetwork) -> None:
        self._detector, self._device = detector, chosen_device()

        def load(source: str) -> Any:
            import torch
            from transformers import AutoConfig, VitPoseForPoseEstimation

            if self._device == Device.CUDA and not torch.cuda.is_available():
                raise DeviceError(
                    f"torch finds no GPU for {model}. Install its CUDA build, or use --device cpu."
                )
            config = AutoConfig.from_pretrained(source)
            if config.model_type != "vitpose" or config.num_labels != _COCO_KEYPOINTS:
                raise WeightsError(f"{model} is not a ViTPose with COCO's 17 keypoints. Give one that is.")
            return VitPoseForPoseEstimation.from_pretrained(source, dtype=torch.float32)

        self._network = load_network(model, "pose estimation", "vitpose", load).to(self._device.value)
        self._height, self._width = self._network.config.backbone_config.image_size

    def estimate(self, crops: Sequence[CropOf]) -> list[Landmarks]:
        import torch

        if not crops:
            return []
        # Its input is upright, so it gets the middle of each square.
        margin = (self._height - self._width) // 2
        images = np.array([crop.cut(image, self._height) for image, crop in crops])
        pixels = (images[:, :, margin : margin + self._width, ::-1] - _IMAGENET_MEAN) / _IMAGENET_SIGMA
        batch = torch.from_numpy(pixels).permute(0, 3, 1, 2).to(self._device.value)
        with torch.inference_mode():
            experts = torch.full((len(crops),), _COCO_EXPERT, device=batch.device)
            heatmaps = self._network(batch, dataset_index=experts).heatmaps.cpu().numpy()
        return list(map(self._landmarks, heatmaps))

    def detect(self, crops: Sequence[CropOf]) -> list[list[Detection]]:
        return self._detector.detect(crops)

    def _landmarks(self, heatmaps: Floats) -> Landmarks:
        """It makes no guess at depth, so the body is flat until the sensor's depth is added."""
        cells = np.array(list(map(_peak, heatmaps)))[_JOINT_KEYPOINTS].mean(axis=1)
        # The heatmap's corner cells lie on the input's corner pixels.
        shares = cells / np.subtract(heatmaps.shape[:0:-1], 1)
        places = (2 * shares - 1) * (self._width - 1, self._height - 1) / self._height
        heat = heatmaps.max(axis=(1, 2)).astype(float)[_JOINT_KEYPOINTS].mean(axis=1)
        score = float(np.sort(heat)[-_SCORED_JOINTS:].mean().clip(0, 1))
        return Landmarks(
            score, _SAME_FRAMING, places, (heat / _FULL_HEAT).clip(0, 1), np.zeros((len(heat), 3))
        )


def _peak(heatmap: Floats) -> Floats:
    """The column and row (2,) of the top of the Gaussian through the hottest cell and its neighbours."""
    row, column = np.unravel_index(heatmap.argmax(), heatmap.shape)
    around = np.pad(heatmap, 1, "reflect")[row : row + 3, column : column + 3]
    before, at, after = np.log(np.maximum([around[1], around[:, 1]], 1e-6)).T
    return (column, row) + (after - before) / np.maximum(2 * (2 * at - before - after), 1e-6)
