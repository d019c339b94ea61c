"""What an environment provides."""
