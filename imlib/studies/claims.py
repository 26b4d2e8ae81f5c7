"""How every notebook checks what its prose says."""

import os

import numpy as np
from numpy.typing import ArrayLike


def claim(sentence: str, holds: ArrayLike) -> None:
    """Say so if `sentence` is false at the reader's settings. Every element of `holds` counts.

    `make` and `make test` set IMLIB_STRICT_CLAIMS, which turns the report into an error.
    """
    if np.all(holds):
        return
    report = f"This does not hold at these settings: {sentence}"
    if os.environ.get("IMLIB_STRICT_CLAIMS"):
        raise AssertionError(report)
    print(report)
