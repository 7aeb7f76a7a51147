import json
import sys

from sensor_msgs.msg import Image

from action_annot.cli import doctor


def test_doctor_and_the_graph_name_what_is_wrong_with_a_live_cell(bench, slow_walk):
    """One sensor's pose is 0.3 m off, one is missing, and a subscriber asks for too much."""
    path, drivers = bench.folder / "cell.yaml", bench.drive(slow_walk)
    cell = drivers.cell()
    cell["sensors"]["cam2"]["pose"]["position"][0] -= 0.3
    cell["sensors"]["cam3"] = {}
    path.write_text(json.dumps(cell))
    bench.listen("foreground")
    for node in ("sensor_sync", "background_segmentation", "cell_monitor"):
        options = "--ros-args", "-r", "__ns:=/action_annot", "-p", f"cell:={path}"
        bench.start(sys.executable, "-m", "action_annot.nodes", node, *options)
    bench.next("status", lambda status: "cam2 is left out" in " ".join(status.reasons))
    assert bench.next("foreground").origin.sensors == ["cam1"]

    bench.listen("/cam1/color/image_raw", Image)
    found = "\n".join(
        f"{one.grade} {one.area}: {one.text}" for one in doctor.examine("action_annot", path, False)
    )
    assert "ok TF: Every sensor has a pose" in found
    assert "cam1: /cam1/aligned_depth_to_color/image_raw comes at" in found
    assert "sensors.cam3: no such sensor is running, only cam1, cam2" in found
    assert "fault QoS: bench asks more of /cam1/color/image_raw" in found
    assert "fault graph: Its status is BLIND." in found
    assert "cluster_tracking is not running" in found
