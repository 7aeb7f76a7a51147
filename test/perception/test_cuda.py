"""`--device cuda`. Without the `cuda` extra, ONNX Runtime's CPU provider stands in for its CUDA one."""

import json
from importlib import import_module

import numpy as np
import pytest

from action_annot.actions.network import SHIPPED, Network, _load
from action_annot.annotation.store import Annotation
from action_annot.model.cell import Cell
from action_annot.model.device import VARIABLE
from action_annot.perception import blazepose, cuda
from action_annot.perception.blazepose import BlazePose
from action_annot.perception.crop import Crop
from action_annot.perception.runtime import ov
from action_annot.sensors.recording import open_recording


@pytest.fixture(autouse=True)
def no_trace(monkeypatch):
    monkeypatch.setenv(VARIABLE, "cpu")
    yield
    _load.cache_clear()


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    if cuda.PROVIDER not in import_module("onnxruntime").get_available_providers():
        monkeypatch.setattr(cuda, "PROVIDER", "CPUExecutionProvider")
        monkeypatch.setattr(cuda, "OPTIONS", {})


def test_a_batch_of_crops_gives_what_each_gives_on_the_cpu(gpu, monkeypatch, short_walk):
    truth = json.loads((short_walk / "truth.jsonl").read_text().splitlines()[0])["objects"][0]
    with open_recording(short_walk, Cell()) as recording:
        frames, crops = recording.decode(next(recording.groups(recording.span()))).frames, []
        for sensor in recording.placement.sensors:
            left, top, right, bottom = truth["boxes"][sensor.name]
            middle, above = np.array([[(left + right) / 2, row] for row in ((top + bottom) / 2, top - 20)])
            crops.append((frames[sensor.name].colour(), Crop.towards(sensor.view.intrinsics, middle, above)))
    monkeypatch.setitem(blazepose.CPU_OPTIONS, "INFERENCE_PRECISION_HINT", "f32")
    network = BlazePose()
    monkeypatch.setenv(VARIABLE, "cuda")
    batched = BlazePose()
    for one, other in zip(batched.estimate(crops), network.estimate(crops), strict=True):
        assert one.score > 0.9
        for field in "places", "visibility", "shape":
            assert getattr(one, field) == pytest.approx(getattr(other, field), abs=1e-3)
    for (one, *_), (other, *_) in zip(batched.detect(crops), network.detect(crops), strict=True):
        assert one.framing == pytest.approx(other.framing, abs=1e-3)
    assert batched.estimate([]) == []


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.onnx")), ids=lambda path: path.stem)
def test_each_action_network_gives_what_it_gives_on_the_cpu(gpu, monkeypatch, path):
    kind, rng = _load(path.read_bytes(), "cpu")[0]["kind"], np.random.default_rng(0)
    shapes = [list(one.partial_shape)[1:] for one in ov.Core().read_model(path).inputs]
    batches = [rng.normal(0, 0.3, (3, *(side.get_length() for side in shape))) for shape in shapes]
    expected = Network(path, kind)(*batches)
    monkeypatch.setenv(VARIABLE, "cuda")
    for one, other in zip(Network(path, kind)(*batches), expected, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-3, rtol=1e-3)


def test_annotate_finds_the_same(gpu, command, short_walk, annotated, tmp_path):
    options = "--background", annotated(short_walk), "--end", 1
    assert command("annotate", short_walk, "-o", tmp_path, "--device", "cuda", *options).code == 0
    with Annotation(tmp_path / short_walk.name) as one, Annotation(annotated(short_walk)) as other:
        found, expected = (
            np.array([s.entities[0].skeleton.joints for s in each.snapshots("raw")]) for each in (one, other)
        )
    assert len(found) == 16
    assert np.nanmean(abs(found - expected[:16])) < 0.005


@pytest.mark.parametrize("name", ["annotate", "graph", "recognize", "predict", "fingerprint"])
def test_without_a_gpu_it_is_refused_before_any_work(command, monkeypatch, name):
    monkeypatch.setattr(cuda, "PROVIDER", "AbsentExecutionProvider")
    outcome = command(name, *["absent.npz"] * (name != "graph"), "--device", "cuda")
    assert outcome.code == 1
    assert "needs an NVIDIA GPU" in outcome.err


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_the_runtime_may_not_fall_back_to_the_cpu(command, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    monkeypatch.setattr(cuda, "PROVIDER", "AbsentExecutionProvider")
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: [cuda.PROVIDER])
    assert "nvidia-smi" in command("predict", "absent.npz", "--device", "cuda").err


def test_other_mistakes_are_named(command, monkeypatch):
    assert "Dask workers" in command("annotate", "bag", "--device", "cuda", "--scheduler", "absent").err
    monkeypatch.setenv(VARIABLE, "gpu")
    assert "Choose from: cpu, cuda" in command("predict", "absent.npz").err
