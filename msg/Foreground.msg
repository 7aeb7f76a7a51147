# What is not background.
std_msgs/Header header
Origin origin
Rig rig

# All float32: x, y, z in metres; area, the square metres that the point stands for; u, v, its pixel in its
# sensor's colour image (its depth image without colour); sensor, an index into the rig.
sensor_msgs/PointCloud2 points

# The robots whose pose is known. Their own points are left out.
RobotPose[] robots
