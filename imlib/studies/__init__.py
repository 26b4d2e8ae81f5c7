"""Coverage studies, and the simulations behind each figure and table."""

from imlib.studies.channels import table3
from imlib.studies.normal_means import table1

__all__ = [
    "table1",
    "table3",
]
