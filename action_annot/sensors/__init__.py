"""Reading and writing bags, finding their sensors, and grouping their frames."""
