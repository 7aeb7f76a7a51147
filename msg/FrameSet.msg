# The images that belong together. The stamp is the earliest depth image's.
std_msgs/Header header
Origin origin
Rig rig

# One of each for every sensor of the rig, in its order. That of an absent sensor is empty.
Picture[] depth
Picture[] color

# The robots whose pose is known.
RobotPose[] robots
