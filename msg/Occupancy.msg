# The foreground, thinned to voxels and without images. Sent only if the cell file has zones or robots.
std_msgs/Header header
Origin origin

# For each voxel: its x, y and z in metres, its surface in square metres, and its track's id or 0.
float32[] centers
float32[] areas
uint32[] owners

# For each voxel, how many sensors have a good view of its track.
uint8[] views

# The ids of the tracks that are people.
uint32[] people

# The robots whose pose is known.
RobotPose[] robots
