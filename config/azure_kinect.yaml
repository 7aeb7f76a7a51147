# A cell file for Azure Kinect sensors, with azure_kinect_ros_driver. See docs/inputs.md.
#
# Give each driver its own namespace and `tf_prefix`, and set `color_enabled` and `fps` (15 or 30).
# Sensors that see the same place disturb each other unless `wired_sync_mode` and
# `subordinate_delay_off_master_usec` stagger them.
# Record depth/image_raw, rgb/image_raw, the camera_info beside each, and /tf_static. They need no rectifying,
# and depth_to_rgb is larger and sees less.
# Publish a static transform from `world` to each `<tf_prefix>camera_base`, or give poses below.
version: 1

# sensors:
#   cam1:
#     pose: {position: [2.8, 2.8, 2.6], look_at: [0, 0, 0.8]}

settings:
  sync:
    deadline_s: 0.08  # The driver converts colour on the host.
  background:
    min_margin_m: 0.04  # Time of flight is steady.
