import pytest

from action_annot.sensors.topic_names import sensor_name


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ("/cam1/color/image_raw/compressed", "cam1"),
        ("/camera/camera/aligned_depth_to_color/image_raw", "camera/camera"),
        ("/k4a/depth_to_rgb/image_raw/compressedDepth", "k4a"),
        ("/zed/zed_node/rgb/color/rect/image", "zed/zed_node"),
        ("/oak/stereo/image_raw", "oak"),
        ("/depth/image_raw", "camera"),
    ],
)
def test_a_sensor_is_named_by_its_namespace(topic, name):
    assert sensor_name(topic) == name
