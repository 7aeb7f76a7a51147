# An example cell file. Every key is optional: see docs/cell_file.md.
version: 1

# Nothing outside this box is foreground. Metres, in the world frame.
workspace:
  min: [-2.9, -2.9, -0.1]
  max: [2.9, 2.9, 2.5]

# Sensors are found from the topics. An entry overrides what the recording says of one.
sensors:
  cam1:
    enabled: true
    # pose: {position: [2.8, 2.8, 2.6], look_at: [0, 0, 0.8]}

# robots:
#   arm: {urdf: robot.urdf, joint_states: /joint_states}

# `separation` gives the distance to each zone and robot: see docs/separation.md.
zones:
  press: {circle: {center: [0, 0], radius: 0.5}}

settings:
  tracking:
    max_gap_s: 1.5
  skeletons:
    looks_per_s: 8
