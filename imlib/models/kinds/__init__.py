"""The kinds of likelihood, one to a file. Nothing above this folder asks which it has."""
