"""The numbers that the two documents print, and the exact calculations behind the notebooks."""

from imlib.studies.channels import table3
from imlib.studies.claims import claim
from imlib.studies.normal_means import table1

__all__ = [
    "claim",
    "table1",
    "table3",
]
