# How near anything is to each zone and robot. The stamp is the time of sending.
std_msgs/Header header

# As in Status. With BLIND (0), every distance is 0.
uint8 level

# That of the track ids.
uint64 epoch

# Seconds since the newest frame set was captured; infinite before the first. The uncertainties include it.
float32 age_s

# How many people were lost from view, and have not been found or released.
uint32 hidden_people

# One for each zone and each robot of the cell file, in its order, also while blind.
Distance[] zones
Distance[] robots
