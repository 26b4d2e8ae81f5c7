"""Running totals for one method at one point of a coverage study, in flat memory."""

from collections import Counter

import numpy as np

from imlib.core.checks import Array

SIDES = ("two_sided", "upper", "lower")
MAX_REASONS = 5
# Lengths are counted in bins 0.27% wide, from which their median is read.
_BINS_PER_DOUBLING = 256


class Tally:
    """How many data sets were seen, covered and refused, and their regions' lengths, by level."""

    def __init__(self, levels: int) -> None:
        self.size = self.failures = 0
        self.hits = np.zeros((len(SIDES), levels))
        self.length_sums = np.zeros((2, levels))  # of lengths, and of their squares
        self.length_bins: list[Counter[float]] = [Counter() for _ in range(levels)]
        self.reasons: list[str] = []

    @np.errstate(over="ignore")
    def add(self, other: "Tally") -> None:
        """Include another tally."""
        self.size += other.size
        self.hits += other.hits
        self.length_sums += other.length_sums
        for mine, theirs in zip(self.length_bins, other.length_bins, strict=True):
            mine.update(theirs)
        self.add_failures(other.failures, other.reasons)

    def add_failures(self, count: int, reasons: list[str]) -> None:
        """Count data sets that got no answer, and keep the first few reasons."""
        self.failures += count
        self.reasons = list(dict.fromkeys(self.reasons + reasons))[:MAX_REASONS]

    @np.errstate(all="ignore")
    def add_lengths(self, level: int, lengths: Array) -> None:
        """Include the lengths of regions at the level with this index."""
        self.length_sums[:, level] += lengths.sum(), np.square(lengths).sum()
        bins, counts = np.unique(np.rint(_BINS_PER_DOUBLING * np.log2(lengths)), return_counts=True)
        self.length_bins[level].update(dict(zip(bins.tolist(), counts.tolist(), strict=True)))

    @np.errstate(all="ignore")
    def statistics(self) -> dict[str, tuple[Array, Array]]:
        """Each statistic by level, and its Monte Carlo error. With no answers a length is inf."""
        shares, answered = self.hits / self.size, self.size - self.failures
        errors = np.sqrt(shares * (1 - shares) / self.size)
        mean, square = np.where(answered, self.length_sums / answered, np.inf)
        variance = np.where(square < np.inf, np.maximum(square - mean**2, 0), np.inf)
        median = np.full(mean.shape, np.inf)
        for level, counter in enumerate(filter(None, self.length_bins)):
            bins, counts = np.array(sorted(counter.items())).T
            median[level] = bins[np.searchsorted(counts.cumsum(), answered / 2)]
        return dict(zip(SIDES, zip(shares, errors, strict=True), strict=True)) | {
            "mean_length": (mean, np.sqrt(variance / answered)),
            "median_length": (np.exp2(median / _BINS_PER_DOUBLING), np.zeros(mean.shape)),
        }
