"""Simulate the coverage of `poisson_signal`'s default: ``python -m benchmarks.channel_coverage``.

Name the parts to run, from "grid", "lengths" and "extremes"; all three take a few minutes.
"""

import itertools
import sys
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

import imlib


class Setting(NamedTuple):
    """An experiment. The last four spread β, γ, t and u over that many powers of ten."""

    channels: int
    background: float
    t: float
    psi: float
    u: float = 100
    spreads: tuple[float, float, float, float] = (0, 0, 0, 0)

    def simulate(self, size, seed=0):
        """The counts of `size` data sets, and the exposures."""
        rng = np.random.default_rng(seed)
        places = np.linspace(-0.5, 0.5, self.channels) * (self.channels > 1)
        typical = self.background, 1, self.t, self.u
        beta, gamma, t, u = (
            value * 10 ** (spread * rng.permutation(places))[:, None]
            for value, spread in zip(typical, self.spreads, strict=True)
        )
        means = gamma * self.psi + beta, beta * t, gamma * u
        return [rng.poisson(mean, (self.channels, size)) for mean in means], {"t": t, "u": u}


UNEQUAL = (1, 1, 1, 1)
GRID = [
    Setting(channels, background, t, psi, u, spreads)
    for channels, background, t, psi, u, spreads in itertools.product(
        (1, 10, 30, 100, 300), (0.3, 1, 3), (0.5, 1, 5), (0, 0.5, 2), (10, 100), ((0,) * 4, UNEQUAL)
    )
]


def extremes(count, seed=0):
    """Random settings far outside the grid, with each quantity spread over up to six decades."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        background, t, psi, u = 10 ** rng.uniform([-2, -2, -1.5, -1], [2.5, 2.5, 2, 3.5])
        channels = rng.choice([1, 2, 3, 5, 10, 30, 100, 1000, 3000])
        spreads = tuple(rng.choice([0, 0, 1, 3, 6], 4).tolist())
        yield Setting(int(channels), background, t, psi * (rng.random() < 0.75), u, spreads)


def rates(setting, size, seed=0, method="auto"):
    """How often the 95% upper and lower limits cover, and how often the truth is 3σ away."""
    counts, exposures = setting.simulate(size, seed)
    z = imlib.poisson_signal(*counts, **exposures, method=method).zscore(setting.psi)
    return np.mean(z > ndtri(0.05)), np.mean(z < ndtri(0.95)), np.mean(np.abs(z) > 3)


def length_ratio(setting, size, seed=0):
    """For equal channels, the median 95% length over that of r* from the summed counts."""
    counts, _ = setting.simulate(size, seed)
    sums, exposures = np.sum(counts, axis=1, keepdims=True), {"t": setting.t, "u": setting.u}
    ours = imlib.poisson_signal(*counts, **exposures).interval()
    summed = imlib.poisson_signal(*sums, **exposures, method="rstar").interval()
    return np.median(ours.high - ours.low) / np.median(summed.high - summed.low)


def report(settings, size):
    """Print the worst of each rate, from a second and larger run of the five worst settings."""
    sizes = [min(size, 150 * size // setting.channels) for setting in settings]
    found = np.array(
        [rates(s, n, seed) for seed, (s, n) in enumerate(zip(settings, sizes, strict=True))]
    )
    for column, name in enumerate(["upper limits cover", "lower limits cover", "beyond 3σ"]):
        sign = -1 if column == 2 else 1
        again = [
            (rates(settings[i], 10 * sizes[i], i)[column], 10 * sizes[i], settings[i])
            for i in np.argsort(sign * found[:, column])[:5]
        ]
        share, count, setting = min(again, key=lambda row: sign * row[0])
        error = np.sqrt(share * (1 - share) / count)
        print(f"  {name}: {share:.4f} ± {error:.4f} at {setting}", flush=True)


def main(parts):
    if "grid" in parts:
        print(f"The worst of {len(GRID)} settings on the grid")
        report(GRID, 2000)
    if "lengths" in parts:
        print("Median length over that from the summed counts")
        ratios = sorted((length_ratio(s, 300), s) for s in GRID if s.spreads != UNEQUAL)
        for ratio, setting in ratios[:1] + ratios[-3:]:
            print(f"  {ratio:.3f} at {setting}")
    if "extremes" in parts:
        print("The worst of 600 extreme settings")
        report(list(extremes(600)), 1000)


if __name__ == "__main__":
    main(sys.argv[1:] or ["grid", "lengths", "extremes"])
