# Where a robot was when a frame set was captured. The name is that in the cell file.
string name

# For each link that has geometry, in the URDF's order: its 4x4 pose in the world, row by row, in metres.
float64[] links
