# Something that a person is doing.

# Which stage says so: action, handling, pair, tool, taught, motion or path. See docs/actions.md.
string kind
string name

# From 0 to 1.
float32 confidence

# How far along it is, from 0 to 1. NaN where that is not known.
float32 progress

# The track of the partner or of the item. 0 for none.
uint32 other_id
