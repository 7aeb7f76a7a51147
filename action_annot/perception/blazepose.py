"""Google's BlazePose, run with OpenVINO, or on a GPU with ONNX Runtime."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.special import expit

from action_annot.model.arrays import Floats, Image
from action_annot.model.device import Device, chosen_device
from action_annot.perception.cuda import load_on_gpu
from action_annot.perception.pose_network import CropOf, Detection, Landmarks
from action_annot.perception.runtime import ov
from action_annot.perception.weights import DETECTOR, LANDMARKS, weights_path

# One thread for each crop: these networks are too small to gain from more. The precision is OpenVINO's
# choice, which is bfloat16 on a CPU that has it.
CPU_OPTIONS = {"NUM_STREAMS": 2, "INFERENCE_NUM_THREADS": 2, "ENABLE_CPU_PINNING": False}

_LANDMARKS_PX, _DETECTOR_PX, _HEATMAP_PX = 256, 224, 64
_FRAMING_MARGIN = 1.25
_FRAMING_LANDMARKS = [33, 34]
# Each of our joints lies midway between two of BlazePose's landmarks.
_JOINT_LANDMARKS = np.array([(7, 8), (11, 12), (23, 24), *((i, i) for i in (*range(11, 17), *range(23, 29)))])
_HEATMAP_WINDOW = np.arange(-3, 4)
_MIN_HEATMAP_PEAK = 0.5
_MIN_DETECTION_SCORE = 0.3
_SAME_FACE_SIDES = 0.6
# The detector's anchors: for each grid, its cells along a side and the anchors in a cell.
_ANCHORS = np.concatenate(
    [
        np.repeat((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells, count, axis=0)
        for cells, count in ((28, 2), (14, 2), (7, 6))
    ]
)


Runner = Callable[[Iterable[Image]], list[list[Floats]]]
"""From RGB images to the outputs for each."""


class BlazePose:
    """The networks load in the background, so that other start-up work goes on meanwhile."""

    def __init__(self) -> None:
        landmarks, detector = weights_path(LANDMARKS), weights_path(DETECTOR)
        runner, loader = _on_gpu if chosen_device() == Device.CUDA else _on_cpu, ThreadPoolExecutor(1)
        self._detector = loader.submit(lambda: runner(_read(detector, (0, 1), lowest=-1)))
        self._landmarks = loader.submit(lambda: runner(_read(landmarks, (0, 1, 3, 4), lowest=0)))
        loader.shutdown(wait=False)

    def estimate(self, crops: Sequence[CropOf]) -> list[Landmarks]:
        return [_landmarks(*outputs) for outputs in _run(self._landmarks, crops, _LANDMARKS_PX)]

    def detect(self, crops: Sequence[CropOf]) -> list[list[Detection]]:
        return [_detections(*outputs) for outputs in _run(self._detector, crops, _DETECTOR_PX)]


def _run(runner: Future[Runner], crops: Sequence[CropOf], side_px: int) -> list[list[Floats]]:
    images = (cv2.cvtColor(crop.cut(image, side_px), cv2.COLOR_BGR2RGB) for image, crop in crops)
    return runner.result()(images) if crops else []


def _read(path: Path, outputs: Sequence[int], lowest: int) -> Any:
    """A model that scales bytes from `lowest` to 1, and computes only the `outputs` asked for."""
    whole = ov.Core().read_model(path)
    steps = ov.preprocess.PrePostProcessor(
        ov.Model([whole.get_results()[index] for index in outputs], whole.get_parameters())
    )
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    scale = 255 / (1 - lowest)
    steps.input().preprocess().convert_element_type(ov.Type.f32).mean(-lowest * scale).scale(scale)
    return steps.build()


def _on_cpu(model: Any) -> Runner:
    compiled, requests = ov.Core().compile_model(model, "CPU", CPU_OPTIONS), list[Any]()

    def run(images: Iterable[Image]) -> list[list[Floats]]:
        started: list[Any] = []
        for image in images:
            if len(started) == len(requests):
                requests.append(compiled.create_infer_request())
            started.append(request := requests[len(started)])
            request.get_input_tensor().data[0] = image
            request.start_async()
        for request in started:
            request.wait()
        return [[tensor.data[0] for tensor in request.output_tensors] for request in started]

    return run


def _on_gpu(model: Any) -> Runner:
    from action_annot.perception.onnx_graph import to_onnx  # Slow to import.

    run = load_on_gpu(to_onnx(model))
    return lambda images: list(map(list, zip(*run(np.array(list(images))), strict=True)))


def _landmarks(raw: Floats, presence: Floats, heatmap: Floats, shape: Floats) -> Landmarks:
    raw = raw.reshape(-1, 5).astype(float)
    places = 2 * _refined(raw[:, :2] / _LANDMARKS_PX, heatmap) - 1
    return Landmarks(
        float(presence[0]),
        _framing(places[_FRAMING_LANDMARKS]),
        places[_JOINT_LANDMARKS].mean(axis=1),
        expit(raw[_JOINT_LANDMARKS, 3]).mean(axis=1),
        shape.reshape(-1, 3)[_JOINT_LANDMARKS].mean(axis=1, dtype=float),
    )


def _refined(places: Floats, heatmap: Floats) -> Floats:
    """Moves each landmark (n, 2; 0 to 1) to the centre of its heat nearby, where that is clear."""
    cells = np.floor(places * _HEATMAP_PX).astype(int)[..., None] + _HEATMAP_WINDOW
    held = cells.clip(0, _HEATMAP_PX - 1)
    inside = cells == held
    heat = expit(heatmap[held[:, 1, :, None], held[:, 0, None], np.arange(len(places))[:, None, None]])
    heat *= inside[:, 1, :, None] & inside[:, 0, None]
    along = np.stack([heat.sum(axis=1), heat.sum(axis=2)], axis=1)
    centres = (along * cells).sum(axis=2) / np.maximum(along.sum(axis=2), 1e-9) / _HEATMAP_PX
    return np.where(heat.max(axis=(1, 2))[:, None] >= _MIN_HEATMAP_PEAK, centres, places)


def _detections(raw: Floats, logits: Floats) -> list[Detection]:
    scores = expit(logits[:, 0])
    left = np.flatnonzero(scores > _MIN_DETECTION_SCORE)
    found = []
    while len(left):
        # Six pairs: the face's middle and size, then the hips, the body's reach, and two unused points.
        pairs = raw[left].reshape(-1, 6, 2) / _DETECTOR_PX
        faces, best = pairs[:, 0] + _ANCHORS[left], scores[left].argmax()
        same = np.abs(faces - faces[best]).max(axis=1) <= _SAME_FACE_SIDES * abs(pairs[best, 1, 0])
        points = np.average((pairs[:, 2:4] + _ANCHORS[left, None])[same], axis=0, weights=scores[left][same])
        found.append(Detection(float(scores[left[best]]), _framing(2 * points - 1)))
        left = left[~same]
    return found


def _framing(hips_and_reach: Floats) -> Floats:
    hips, reach = hips_and_reach
    return np.array([hips, hips + _FRAMING_MARGIN * (reach - hips)])
