"""The Sphinx extensions behind `make site`. docs/conf.py lists them."""
