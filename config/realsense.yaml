# A cell file for RealSense D400 and L500 sensors, with realsense2_camera. See docs/inputs.md.
#
# Give each driver its own name, so that topics and frames differ:
#   ros2 launch realsense2_camera rs_launch.py camera_namespace:=cell camera_name:=cam1 serial_no:=_123456789012 \
#     enable_sync:=true
# Alignment is not needed: it narrows depth to the colour camera's view.
# Record depth/image_rect_raw, color/image_raw, the camera_info beside each, and /tf_static.
# Publish a static transform from `world` to each `<camera_name>_link`, or give poses below.
version: 1

# sensors:
#   cell/cam1:
#     pose: {position: [2.8, 2.8, 2.6], look_at: [0, 0, 0.8]}

settings:
  background:
    min_margin_m: 0.06  # Stereo depth ripples.
