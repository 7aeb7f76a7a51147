# The sensors in use. They do not change within an epoch.
Sensor[] sensors

# False if the floor is not known to be at z = 0.
bool floor_known
