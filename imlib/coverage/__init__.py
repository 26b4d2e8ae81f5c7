"""Coverage studies: how often a method's regions hold the truth."""
