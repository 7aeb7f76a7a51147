"""Values to and from ROS message fields, for rclpy's classes and rosbags' alike."""
