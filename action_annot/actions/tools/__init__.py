"""What a hand does with a tool."""
