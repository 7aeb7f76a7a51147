# What another body tracker sees, for action_recognition to take. Send one for every frame, also with nobody.
std_msgs/Header header

# In the tracker's own layout: COCO, Kinect, BlazePose, OpenPose or ours.
string[] joint_names

# One for each person, from 1, and the same for as long as they are followed.
uint32[] ids

# In metres, in the header's frame: all joints of the first person, then of the second. NaN for an unknown one.
geometry_msgs/Point[] joints
