# One of the cell file's activities, which a person has begun.
string name

# The step reached, which is number `reached` of `steps`, and the one expected next. That is empty after the last.
string step
uint32 reached
uint32 steps
string next_step

# The likely time until it ends, in seconds.
float32 time_left_s
