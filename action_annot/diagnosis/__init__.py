"""What `doctor` checks without ROS, and how it judges what it hears on a graph."""
