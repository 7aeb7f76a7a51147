"""What needs packages that ROS 2's PyPI wheels lack."""

import os
import signal
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from rclpy.time import Time
from visualization_msgs.msg import MarkerArray

from action_annot.annotation.store import Annotation
from action_annot.model.shared_files import shared_file
from action_annot.msg import Status
from action_annot.nodes.messages import types
from action_annot.nodes.topics import qos_for
from action_annot.wire.basics import xyz_from, xyz_message

MISSING = [
    name
    for name in ("launch_ros", "tf2_ros", "message_filters", "cv_bridge", "sensor_msgs_py")
    if not find_spec(name)
]
pytestmark = pytest.mark.skipif(bool(MISSING), reason=f"needs a full ROS 2, with {', '.join(MISSING)}")

# What `ros2 launch` does, without the command-line packages.
LAUNCH = """
import sys, launch
from launch.launch_description_sources import AnyLaunchDescriptionSource as Source
service, arguments = launch.LaunchService(noninteractive=True), [a.split(":=") for a in sys.argv[2:]]
included = launch.actions.IncludeLaunchDescription(Source(sys.argv[1]), launch_arguments=arguments)
service.include_launch_description(launch.LaunchDescription([included]))
sys.exit(service.run())
"""


@pytest.fixture
def launch(bench):
    started = []

    def start(name, *arguments):
        started.append(
            bench.start(sys.executable, "-c", LAUNCH, shared_file(f"launch/{name}.launch.py"), *arguments)
        )
        return started[-1]

    yield start
    for process in started:
        process.send_signal(signal.SIGINT)  # On SIGTERM, launch leaves its nodes running.
        bench.ended(process)


def test_the_annotate_launch_file_records_a_bag_and_ends(bench, launch, short_walk):
    assert bench.ended(launch("annotate", f"bag:={short_walk}", "namespace:=cell_2")) == 0, bench.log
    with Annotation(bench.folder / "annotations" / "walker") as annotation:
        assert len(annotation.stamps_ns()) == 45


def test_the_replay_launch_file_fails_when_a_node_dies(bench, launch, simulated):
    bench.listen("actions")
    process = launch("replay", f"bag:={simulated('walker')}")
    bench.next("actions")
    os.kill(bench.pid_of(process, "cluster_tracking"), signal.SIGKILL)
    assert bench.ended(process) == 1
    assert "so the replay has stopped" in bench.log


def test_the_live_launch_file_takes_poses_from_tf_and_draws_and_broadcasts_people(bench, launch, slow_walk):
    from sensor_msgs_py.point_cloud2 import read_points
    from tf2_ros import Buffer, StaticTransformBroadcaster, TransformListener

    drivers, buffer = bench.drive(slow_walk), Buffer()
    listener, broadcaster = TransformListener(buffer, bench.node), StaticTransformBroadcaster(bench.node)
    broadcaster.sendTransform([_mount(sensor) for sensor in drivers.rig.sensors])
    bench.listen("markers", MarkerArray)
    bench.listen("cloud", types.PointCloud2)
    bench.listen("background_cloud", types.PointCloud2, qos_for("scene", 1, False))
    bench.listen("overlay", types.Image)
    bench.listen("skeletons")
    process = launch("live")
    bench.status(Status.OK)

    groups = {"boxes", "skeletons", "paths", "labels", "predictions", "predicted_paths", "prediction_radii"}
    markers = bench.next("markers", lambda array: {marker.ns for marker in array.markers} >= groups).markers
    box = next(marker for marker in markers if marker.ns == "boxes")
    assert (len(box.points), box.color.r > box.color.b) == (24, True)
    cloud = read_points(bench.next("cloud"))
    assert len(np.unique(cloud["rgb"].view(np.uint32))) > 100
    assert 1.4 < cloud["z"].max() < 2
    assert bench.heard["background_cloud"][0].width > 10_000
    assert (bench.next("overlay").width, bench.next("overlay").encoding) == (1280, "bgr8")

    message = bench.next("skeletons", lambda message: message.skeletons and message.skeletons[0].joints)
    (person,), when = message.skeletons, Time.from_msg(message.header.stamp)
    bench.until(lambda: buffer.can_transform("world", f"head_{person.id}", when))
    head = buffer.lookup_transform("world", f"head_{person.id}", when).transform.translation
    assert xyz_from(head) == pytest.approx(xyz_from(person.joints[person.HEAD]))
    assert (
        buffer.lookup_transform(f"body_{person.id}", f"l_hip_{person.id}", when).transform.translation.y > 0
    )
    listener.unregister()

    os.kill(bench.pid_of(process, "cluster_tracking"), signal.SIGKILL)
    bench.status(Status.BLIND)
    bench.status(Status.OK)
    assert "Traceback" not in bench.log


def _mount(sensor):
    pose = sensor.color.pose
    transform = types.Transform(
        translation=xyz_message(types.Vector3, xyz_from(pose.position)), rotation=pose.orientation
    )
    child = f"{sensor.name}_color_optical_frame"
    return types.TransformStamped(
        header=types.Header(frame_id="world"), child_frame_id=child, transform=transform
    )
