# From 1. Never reused within an epoch.
uint32 id

# "person", "object", or a known item's name. A new track is an object until there is evidence, so do not
# ignore objects.
string label

# Without unit. Above 0 for a person; beyond 3 either way the label is settled.
float64 evidence

# A world-aligned box around what the sensors see, in metres.
geometry_msgs/Point center
geometry_msgs/Vector3 size

# In metres a second.
geometry_msgs/Vector3 velocity

# One for each sensor that sees it.
ImageBox[] boxes
