"""What every method shares: checking input, inverting W, and the results."""
