# How near anything is to one zone or robot. Act on distance_m - uncertainty_m, which may be below 0.
# The name is that in the cell file.
string name

# The cell is not being watched, or the robot's pose is not known. distance_m is 0.
uint8 UNKNOWN=0
# The nearest is foreground in view, of any class or none.
uint8 SEEN=1
# The nearest is out of view. distance_m is from where it was last seen.
uint8 HIDDEN=2
# Nothing is in view or hidden. distance_m is infinite.
uint8 NOTHING=3
uint8 source

# In metres, at the time of capture: over the floor to a zone, and through space to a robot's surface.
float32 distance_m

# In metres, how much nearer it may be at the time of sending: measuring error, unseen parts, and motion since.
float32 uncertainty_m

# The robot's nearest link. Empty for a zone.
string link

# The nearest track. 0 if there is none, the foreground has no track, or it was lost in an earlier epoch.
uint32 track_id

# In metres: the least of distance_m - uncertainty_m, and of how near anyone's joints may come within the next
# second, going by their prediction and its radius. A robot is taken to stay as it is.
float32 foreseen_m
