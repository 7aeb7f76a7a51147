"""What a person is doing, from their skeleton."""
