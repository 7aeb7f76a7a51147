import numpy as np
import pytest
import torch

from action_annot.actions.network import Network
from action_annot.model.errors import WeightsError
from action_annot.training.network_file import save_network


def test_a_saved_network_gives_what_it_gave_in_torch_and_nothing_else_loads(tmp_path):
    module, batch, path = torch.nn.Conv1d(2, 3, 3), torch.rand(5, 2, 8), tmp_path / "model.onnx"
    save_network(path, module, [batch[:2]], "recogniser", {"labels": ["prüfen"]})
    network = Network(path, "recogniser")
    assert network.card["labels"] == ["prüfen"]
    np.testing.assert_allclose(network(batch.numpy())[0], module(batch).detach(), atol=1e-5)
    assert b".py" not in path.read_bytes()

    with pytest.raises(WeightsError, match="A predictor is needed"):
        Network(path, "predictor")
    torch.save(module, path)
    with pytest.raises(WeightsError, match="is not a model"):
        Network(path, "recogniser")
    path.write_bytes(b"")
    with pytest.raises(WeightsError, match="is not a model"):
        Network(path, "recogniser")
