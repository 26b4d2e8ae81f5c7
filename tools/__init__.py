"""What `make` uses to run and check the notebooks. None of it is installed with imlib."""
