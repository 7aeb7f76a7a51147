"""Training the networks, in torch."""
