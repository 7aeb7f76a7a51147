# The next stroke of a person's periodic task, such as hammering.
uint32 id

builtin_interfaces/Time end

# In seconds.
float32 period_s

# The hand: x, y, z in metres, at even times over the period before `end`.
float32[] path
