# Indexes into `joints` and `confidence`.
uint8 HEAD=0
uint8 NECK=1
uint8 PELVIS=2
uint8 LEFT_SHOULDER=3
uint8 RIGHT_SHOULDER=4
uint8 LEFT_ELBOW=5
uint8 RIGHT_ELBOW=6
uint8 LEFT_WRIST=7
uint8 RIGHT_WRIST=8
uint8 LEFT_HIP=9
uint8 RIGHT_HIP=10
uint8 LEFT_KNEE=11
uint8 RIGHT_KNEE=12
uint8 LEFT_ANKLE=13
uint8 RIGHT_ANKLE=14

# The track's id.
uint32 id

# In metres; NaN for an unknown joint. Empty if the track has no skeleton.
geometry_msgs/Point[] joints

# For each joint, from 0 to 1.
float32[] confidence

# The middles of the left and the right hand, in metres. NaN or empty like `joints`.
geometry_msgs/Point[] hands

# Whether each was found in depth. If not, it is placed along the forearm.
bool[2] hands_found

# Without unit: what this frame set adds to the track's evidence.
float64 evidence

# How many views the pose network ran on. With 0, depth alone moved the skeleton.
uint8 looks

# CIELAB of the trunk and then of the thighs; NaN for a part not clearly seen. Empty without a look in colour.
float32[] clothes

# The name of a known item, or empty.
string name
