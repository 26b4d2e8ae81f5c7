"""Coverage studies, and the simulations behind each figure and table."""

from imlib.studies.channels import table3
from imlib.studies.claims import claim
from imlib.studies.normal_means import table1

__all__ = [
    "claim",
    "table1",
    "table3",
]
