# The track's id.
uint32 id

# The middle of the person's box, in metres.
geometry_msgs/Point center

# standing, walking, sitting, bending, kneeling, crouching, lying or climbing. Empty if unknown.
string posture

# The recogniser's label, which may be "unknown", and its probability.
string action
float32 confidence

# All that is said of them, the action included.
Label[] labels

# The likeliest first.
Activity[] activities
