# One for each track of the frame set, in the header's frame.
std_msgs/Header header
Origin origin
Skeleton[] skeletons
