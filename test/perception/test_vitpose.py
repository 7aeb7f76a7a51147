"""With a tiny ViTPose of random weights."""

from types import SimpleNamespace

import numpy as np
import pytest

from action_annot.annotation.store import Annotation
from action_annot.model.errors import WeightsError
from action_annot.model.skeleton import Joint
from action_annot.perception.crop import Crop
from action_annot.perception.vitpose import ViTPose

transformers = pytest.importorskip("transformers")
torch = pytest.importorskip("torch")

# All of a 256 x 256 image, pixel for pixel.
WHOLE = Crop(np.eye(3), np.array([[128, 0, 127.5], [0, 128, 127.5], [0, 0, 1]]))


def tiny(folder, keypoints=17, experts=1):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "part_features": 8}
    backbone = transformers.VitPoseBackboneConfig(**sizes, num_experts=experts, out_indices=[1])
    config = transformers.VitPoseConfig(backbone_config=backbone, num_labels=keypoints)
    torch.manual_seed(0)
    transformers.VitPoseForPoseEstimation(config).save_pretrained(folder)
    return str(folder)


def test_pixels_go_in_and_joints_come_out_as_in_its_own_processor(tmp_path, network, monkeypatch):
    rng, taken = np.random.default_rng(0), []
    peaks, (rows, columns) = rng.uniform(8, 40, (17, 2, 1, 1)), np.indices((64, 48))
    heat = 0.9 * np.exp(-((columns - peaks[:, 0]) ** 2 + (rows - peaks[:, 1]) ** 2) / 8)
    heat[15] /= 10
    outputs = SimpleNamespace(heatmaps=torch.tensor(heat[None]).float())
    kind = transformers.VitPoseForPoseEstimation
    monkeypatch.setattr(kind, "forward", lambda _, pixels, **options: taken.append(pixels) or outputs)
    image = np.full((256, 256, 3), (10, 100, 250), np.uint8)
    (found,) = ViTPose(tiny(tmp_path), network).estimate([(image, WHOLE)])

    # It widens a box by a quarter, here to the pixels from (32, 0) to (223, 255).
    processor, size = transformers.VitPoseImageProcessorPil(), np.array([191, 255]) / 1.25
    boxes = [[[*(127.5 - size / 2), *size]]]
    pixels = processor(image[..., ::-1].copy(), boxes=boxes, return_tensors="np")["pixel_values"]
    assert taken[0].numpy()[..., 1:-1, 1:-1] == pytest.approx(pixels[..., 1:-1, 1:-1], abs=0.02)
    keypoints = processor.post_process_pose_estimation(outputs, boxes=boxes)[0][0]["keypoints"].numpy()
    joints = WHOLE.to_pixels(found.places)
    assert joints[[Joint.LEFT_SHOULDER, Joint.RIGHT_WRIST, Joint.RIGHT_ANKLE]] == pytest.approx(
        keypoints[[5, 10, 16]], abs=0.5
    )
    assert joints[Joint.PELVIS] == pytest.approx(keypoints[[11, 12]].mean(axis=0), abs=0.5)
    assert np.flatnonzero(found.visibility < 0.5).tolist() == [Joint.LEFT_ANKLE]
    assert found.score == pytest.approx(0.9, abs=0.05)


def test_a_cell_file_chooses_it_from_a_folder(command, short_walk, annotated, tmp_path):
    tiny(tmp_path / "vitpose", experts=2)
    (tmp_path / "cell.yaml").write_text("pose_network: vitpose\n")
    options = "--cell", tmp_path / "cell.yaml", "--background", annotated(short_walk), "--end", 0.5
    assert command("annotate", short_walk, "-o", tmp_path, *options).code == 0
    with Annotation(tmp_path / short_walk.name) as annotation:
        assert annotation.cell.pose_network == str(tmp_path / "vitpose")
        # BlazePose finds the walker's joints at once. Random weights find none.
        entities = [entity for snapshot in annotation.snapshots("raw") for entity in snapshot.entities]
        assert [entity.skeleton for entity in entities] == [None] * 8


def test_other_keypoints_and_an_empty_folder_are_refused(tmp_path, network):
    with pytest.raises(WeightsError, match=r"Cannot load .* for pose estimation"):
        ViTPose(str(tmp_path), network)
    with pytest.raises(WeightsError, match="COCO's 17 keypoints"):
        ViTPose(tiny(tmp_path, keypoints=16), network)
