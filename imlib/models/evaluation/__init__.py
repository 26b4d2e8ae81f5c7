"""Call a user's function at many sets of parameters at once, and differentiate it."""
