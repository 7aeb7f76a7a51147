# One for each person of the frame set who has a skeleton, in the header's frame.
std_msgs/Header header
Origin origin
Prediction[] people
Contact[] contacts
Stroke[] strokes
