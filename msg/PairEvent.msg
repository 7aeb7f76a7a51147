# What two people are doing together: approach, depart, shake_hands, hand_over or joint_carry.
string label

# The first gives, reaches first, walks in front, approaches or departs.
uint32 first_id
uint32 second_id

# From 0 to 1. The phase is 0.4 at contact and 0.6 at release, and NaN while the end is not known.
float32 confidence
float32 phase

# The nodal points. One after the header's stamp is expected, and one that is not known is 0.
builtin_interfaces/Time start
builtin_interfaces/Time contact
builtin_interfaces/Time release
builtin_interfaces/Time end

# Where contact is made, in metres. NaN without contact.
geometry_msgs/Point place
