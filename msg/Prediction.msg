# The track's id.
uint32 id

# The capture time from which all times here count. It is up to one period of prediction.rate_hz before the header's.
builtin_interfaces/Time stamp

# In seconds: 0, 0.2, ... 1.
float32[] horizons_s

# In metres: x, y, z of the 15 joints of Skeleton.msg, for each horizon in turn. NaN for an unknown joint.
float32[] joints

# In metres, for each horizon and joint: it will be within this of the prediction 95% of the time.
float32[] radii_m

# The body over the floor, up to 3 s ahead: seconds, and x, y in metres for each.
float32[] path_times_s
float32[] path

# For each zone of the cell file, the seconds until a joint is over it: 0 if one is, infinite if not expected.
string[] zones
float32[] zone_times_s

# The action likeliest to follow the present one, and its probability. Empty if none is expected.
string next_action
float32 next_action_probability
