# A node's heartbeat.
string node

# The sequence number of the last frame set that it finished; 0 before the first.
uint64 sequence

# In seconds, averaged over recent frame sets: its own work on one, and from capture to its answer.
# NaN before the first. In replay, latency_s is always NaN.
float32 busy_s
float32 latency_s

# What keeps it from doing all of its job, each with the remedy.
string[] problems
