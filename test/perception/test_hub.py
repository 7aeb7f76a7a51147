import pytest

from action_annot.perception.hub import load_network

constants = pytest.importorskip("huggingface_hub.constants")


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    """The hub's cache, with the configuration of maker/model."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    entry, commit = tmp_path / "models--maker--model", "a" * 40
    (folder := entry / "snapshots" / commit).mkdir(parents=True)
    (folder / "config.json").write_text("{}")
    (entry / "refs").mkdir()
    (entry / "refs" / "main").write_text(commit)
    return folder


def test_only_a_model_that_was_never_downloaded_is_asked_for_by_name(snapshot, tmp_path):
    sources = [
        load_network(name, "a task", "items", str) for name in ("maker/model", "maker/new", str(tmp_path))
    ]
    assert sources == [str(snapshot), "maker/new", str(tmp_path)]


def test_a_download_that_broke_off_is_resumed(snapshot):
    def load(source):
        if source == str(snapshot):
            raise OSError("It has no weights.")
        return source

    assert load_network("maker/model", "a task", "items", load) == "maker/model"
