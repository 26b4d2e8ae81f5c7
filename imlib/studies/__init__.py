"""Coverage studies, and the simulations behind each figure and table."""
