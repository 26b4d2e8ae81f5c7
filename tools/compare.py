"""Compare figures and tables with the committed ones, allowing for another processor."""

import csv
import io
import math
from pathlib import Path

import numpy as np
from matplotlib.image import imread
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter, minimum_filter

RELATIVE_TOLERANCE = 1e-5
COLOUR_TOLERANCE = 0.1  # of the way from black to white, in any channel
STRAY_PIXELS = 10


def unmatched_pixels(image: NDArray[np.float32], other: NDArray[np.float32]) -> int:
    """How many pixels have a colour that no blend of the other image's nearby pixels has.

    A rounding error can move an edge by a pixel, which this forgives. A mean difference would
    also forgive a moved curve, because a thin line covers so little of a figure.
    """
    nearby = (3, 3, 1)
    too_light = image > maximum_filter(other, nearby) + COLOUR_TOLERANCE
    too_dark = image < minimum_filter(other, nearby) - COLOUR_TOLERANCE
    return int((too_light | too_dark).any(axis=-1).sum())


def png_difference(committed: bytes, fresh: bytes) -> str | None:
    if committed == fresh:
        return None
    old, new = (imread(io.BytesIO(png)) for png in (committed, fresh))
    if old.shape != new.shape:
        return f"its size changed from {old.shape[1::-1]} to {new.shape[1::-1]} pixels"
    changed = unmatched_pixels(old, new) + unmatched_pixels(new, old)
    return f"{changed} pixels changed" if changed > STRAY_PIXELS else None


def same_entry(old: str, new: str) -> bool:
    try:
        return old == new or math.isclose(
            float(old), float(new), rel_tol=RELATIVE_TOLERANCE, abs_tol=1e-12
        )
    except ValueError:
        return False


def csv_difference(committed: bytes, fresh: bytes) -> str | None:
    old, new = (list(csv.reader(table.decode().splitlines())) for table in (committed, fresh))
    if len(old) != len(new):
        return f"it had {len(old)} rows and now has {len(new)}"
    for number, (before, after) in enumerate(zip(old, new, strict=True), start=1):
        if len(before) != len(after) or not all(map(same_entry, before, after)):
            return f"row {number} was {before} and is now {after}"
    return None


def file_difference(committed: Path, fresh: Path) -> str | None:
    """What changed between a committed result and a fresh one, or None if nothing did."""
    if not committed.exists():
        return "it is missing"
    old, new = committed.read_bytes(), fresh.read_bytes()
    if committed.suffix == ".png":
        return png_difference(old, new)
    if committed.suffix == ".csv":
        return csv_difference(old, new)
    if committed.suffix == ".pdf":  # we can't draw it; the PNG of the same figure stands for it
        return None if old.startswith(b"%PDF") else "it is not a PDF"
    return None if old == new else "its contents changed"
