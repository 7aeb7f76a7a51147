# The colour images of a frame set, as they were sent. They go past the stages that need only depth.
std_msgs/Header header
Origin origin

# The sensors that sent one, and their images.
string[] sensors
Picture[] color
