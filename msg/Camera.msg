# The lens, in pixels. Only width, height, k, d and distortion_model are filled. Width 0 means no camera.
sensor_msgs/CameraInfo info

# The optical frame (x right, y down, z forward) in the world frame, in metres.
geometry_msgs/Pose pose
