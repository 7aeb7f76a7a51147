# An image as its driver sent it. At most one of the two holds data.
sensor_msgs/Image raw
sensor_msgs/CompressedImage compressed
