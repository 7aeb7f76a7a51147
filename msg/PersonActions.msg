# The track's id.
uint32 id

# The middle of the person's box, in metres.
geometry_msgs/Point center

# standing, walking, sitting, bending, kneeling, crouching, lying or climbing. Empty if unknown.
string posture
