# One for each person of the frame set, in the header's frame.
std_msgs/Header header
Origin origin
PersonActions[] people

PairEvent[] pairs
