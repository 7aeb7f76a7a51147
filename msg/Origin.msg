# The frame set that a message answers. Its capture stamp is in the message's header.

# Rises at each reset: a restarted node, a new background or sensor, or time jumping back.
# Track ids are unique within one epoch only.
uint64 epoch

# Counts frame sets from 1. A gap means that a slow stage dropped some.
uint64 sequence

# After this, on the sensors' clock, the message says nothing about the cell.
builtin_interfaces/Time valid_until

# The sensors that gave depth to this frame set.
string[] sensors

# True on the last frame set of a replay.
bool last
