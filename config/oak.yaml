# A cell file for Luxonis OAK-D sensors, with depthai_ros_driver. See docs/inputs.md.
#
# Give each driver its own name:
#   ros2 launch depthai_ros_driver camera.launch.py name:=cam1 parent_frame:=cam1_mount
# In its parameters, keep `i_align_depth` on, and turn on `i_update_ros_base_time_on_ros_msg` against drift.
# Record stereo/image_raw, rgb/image_raw, the camera_info beside each, and /tf_static.
# Publish a static transform from `world` to each `parent_frame`, or give poses below.
version: 1

# sensors:
#   cam1:
#     pose: {position: [2.8, 2.8, 2.6], look_at: [0, 0, 0.8]}

settings:
  sync:
    deadline_s: 0.08  # Images come out of order.
  background:
    min_margin_m: 0.08  # Far depth comes in coarse steps.
