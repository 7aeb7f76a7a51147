# A cell file for Orbbec Gemini, Femto and Astra sensors, with orbbec_camera. See docs/inputs.md.
#
# Give each driver its own name, and stamps on the host's clock:
#   ros2 launch orbbec_camera gemini_330_series.launch.py camera_name:=cam1 time_domain:=global \
#     enable_point_cloud:=false
# `depth_registration` may be on or off.
# Record depth/image_raw, color/image_raw, the camera_info beside each, and /tf_static.
# Publish a static transform from `world` to each `<camera_name>_link`, or give poses below.
version: 1

# sensors:
#   cam1:
#     pose: {position: [2.8, 2.8, 2.6], look_at: [0, 0, 0.8]}

settings:
  sync:
    deadline_s: 0.08  # The driver decodes colour on the host.
