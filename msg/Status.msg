# Whether the results can be trusted. The stamp is the time of sending.
std_msgs/Header header

# The cell is not being watched: assume a person anywhere. It is 0, so that a default message is safe.
uint8 BLIND=0
# Tracks still come, but a sensor or a later stage is missing.
uint8 DEGRADED=1
uint8 OK=2
uint8 level

# Why the level is not OK.
string[] reasons

# That of the newest tracks.
uint64 epoch

# Every sensor that is expected, and every node that is running.
SensorState[] sensors
NodeState[] stages
