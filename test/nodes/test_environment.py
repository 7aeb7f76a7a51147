from pathlib import Path

import pytest

from action_annot.nodes.environment import node_environment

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
