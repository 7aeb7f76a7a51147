# The depth images that belong together. The stamp is the earliest one's.
std_msgs/Header header
Origin origin
Rig rig

# One for every sensor of the rig, in its order. That of an absent sensor is empty.
Picture[] depth

# The robots whose pose is known.
RobotPose[] robots
