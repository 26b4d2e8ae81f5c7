"""The talk's machinery: fitting, the likelihood roots and the bootstrap."""
