# The empty cell. The stamp is that of the first frame set that it was used for.
std_msgs/Header header

# The epoch that began with this background.
uint64 epoch
Rig rig

# One of each for every sensor of the rig: 16UC1 millimetres, on a thinned grid of its depth image.
# `depth` is the static surface, 0 where there is none. What is nearer than `limit` is foreground.
sensor_msgs/Image[] depth
sensor_msgs/Image[] limit

# The benches, boards and walls found in it, as three corners each, in metres.
geometry_msgs/Point[] planes
