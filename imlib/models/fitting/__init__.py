"""The overall maximum of a likelihood, and its profile."""
