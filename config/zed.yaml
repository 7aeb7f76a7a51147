# A cell file for ZED sensors, with zed_wrapper. See docs/inputs.md.
#
# Give each driver its own name, and keep it from placing itself:
#   ros2 launch zed_wrapper zed_camera.launch.py camera_model:=zed2i camera_name:=cam1 publish_tf:=false
# In its parameters, `pub_resolution: CUSTOM` and `openni_depth_mode: true` make the images much smaller.
# Record depth/depth_registered, rgb/color/rect/image (rgb/image_rect_color before 5.1), the camera_info beside
# each, and /tf_static.
# Publish a static transform from `world` to each `<camera_name>_camera_link`, or give poses below.
version: 1

# sensors:
#   cam1/zed_node:
#     pose: {position: [2.8, 2.8, 2.6], look_at: [0, 0, 0.8]}

settings:
  sync:
    deadline_s: 0.08  # The driver computes depth on the host.
  background:
    min_margin_m: 0.08  # Passive stereo wavers on plain surfaces.
    max_range_m: 12
