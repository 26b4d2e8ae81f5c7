"""Settings for every test."""

import os

from hypothesis import HealthCheck, settings

os.environ["MPLBACKEND"] = "agg"  # no windows

# The same examples on every run and every machine, and no verdict that depends on the clock.
settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
# `pytest --hypothesis-profile thorough` searches afresh, and for longer.
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=1000, derandomize=False
)
settings.load_profile("quick")
