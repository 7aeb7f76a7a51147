import shutil
from pathlib import Path


def test_weights_are_carried_to_a_machine_without_a_network(command, tmp_path, monkeypatch):
    stick, cache = tmp_path / "stick", tmp_path / "cache"
    stick.mkdir()
    copies = [Path(shutil.copy(path, stick)) for path in command("models").out.splitlines()]
    monkeypatch.setenv("ACTION_ANNOT_WEIGHTS", str(cache))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert command("models", "--from", stick).out.splitlines() == [str(cache / one.name) for one in copies]

    copies[0].write_bytes(copies[0].read_bytes()[:-1])
    assert f"lacks a whole {copies[0].name}." in command("models", "--from", stick).err
    assert command("models").code == 0
