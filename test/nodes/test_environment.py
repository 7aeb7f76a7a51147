import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from action_annot.nodes.environment import node_environment
from action_annot.nodes.ports import take_fresh_ports

PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"


def test_a_profile_of_the_users_own_is_kept():
    assert PROFILE not in node_environment(this_host_only=True)


@pytest.mark.parametrize(("this_host_only", "reach"), [(True, "LOCALHOST"), (False, None)])
def test_only_graph_keeps_to_this_host(monkeypatch, this_host_only, reach):
    monkeypatch.delenv(PROFILE)
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    added = node_environment(this_host_only=this_host_only)
    assert added.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == reach
    assert ("127.0.0.1" in Path(added[PROFILE]).read_text()) == this_host_only


def test_a_restarted_node_takes_other_data_ports_and_keeps_the_rest_of_its_profile(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    original, offsets = os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"], []
    for _ in range(3):
        monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", original)
        take_fresh_ports("cell_monitor")
        profile = ElementTree.parse(os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"])
        offsets.append(profile.findtext(".//{*}offsetd3"))
        assert profile.findtext(".//{*}address") == "127.0.0.1"
    assert len(set(offsets)) == 3
    (own := tmp_path / "own.xml").write_text("<profiles><participant><rtps></rtps></participant></profiles>")
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(own))
    take_fresh_ports("cell_monitor")
    assert os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] == str(own)
