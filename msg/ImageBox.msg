# What one sensor sees of a track.
string sensor

# In pixels of its colour image (its depth image without colour).
sensor_msgs/RegionOfInterest region
