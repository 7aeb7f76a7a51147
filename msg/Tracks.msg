# Everything in view, in the header's frame.
std_msgs/Header header
Origin origin
Track[] tracks

# False if the floor is not known to be at z = 0.
bool floor_known

# For each point of the foreground with this stamp: 1 + an index into `tracks`, or 0.
uint16[] owners
