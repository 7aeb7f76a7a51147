# Where and when a person's hand would meet a partner's, going by that person's motion alone.
uint32 id

# That they are reaching out, from 0 to 1.
float32 confidence

builtin_interfaces/Time stamp

# In metres.
geometry_msgs/Point place

# The way for the partner's hand: x, y, z in metres, at even times from now until `stamp`.
float32[] partner_path
