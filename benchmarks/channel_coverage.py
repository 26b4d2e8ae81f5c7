"""The coverage of the two counting defaults: ``python -m benchmarks.channel_coverage``.

Name the parts to run, from "grid", "lengths", "extremes" and "sums". All four take a few minutes.
"""

import itertools
import sys
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import poisson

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


NOMINAL = {"upper limits cover": 0.05, "lower limits cover": 0.05, "beyond 3σ": 0.0027}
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
        background, t, psi, u = (
            (10 ** rng.uniform([-2, -2, -1.5, -1], [2.5, 2.5, 2, 3.5])).round(3).tolist()
        )
        channels = rng.choice([1, 2, 3, 5, 10, 30, 100, 1000, 3000])
        spreads = tuple(rng.choice([0, 0, 1, 3, 6], 4).tolist())
        yield Setting(int(channels), background, t, psi * (rng.random() < 0.75), u, spreads)


def rates(setting, size, seed=0, method="auto"):
    """How often the 95% upper and lower limits cover, and how often the truth is 3σ away."""
    counts, exposures = setting.simulate(size, seed)
    z = imlib.poisson_signal(*counts, **exposures, method=method).zscore(setting.psi)
    return np.mean(z > ndtri(0.05)), np.mean(z < ndtri(0.95)), np.mean(np.abs(z) > 3)


def length_ratios(setting, size, seed=0):
    """For equal channels, the median 95% length over the default's and r*'s from their sums."""
    counts, _ = setting.simulate(size, seed)
    sums = np.sum(counts, axis=1, keepdims=True)

    def median(counts, method):
        region = imlib.poisson_signal(*counts, t=setting.t, u=setting.u, method=method).interval()
        return np.median(region.high - region.low)

    return median(counts, "auto") / np.array([median(sums, "auto"), median(sums, "rstar")])


def report(settings, size):
    """Print the worst of each rate, from a fresh and larger run of the most suspect settings."""
    sizes = np.array([np.clip(100 * size // s.channels, 100, size) for s in settings])
    found = np.array([rates(s, sizes[i], i) for i, s in enumerate(settings)])
    errors = np.abs([1, 1, 0] - found)
    for column, (name, nominal) in enumerate(NOMINAL.items()):
        # Suspect are the largest errors, and the most significant.
        excess = errors[:, column] - nominal
        suspects = {*excess.argsort()[-3:], *(excess * np.sqrt(sizes)).argsort()[-4:]}
        again = {i: rates(settings[i], 10 * sizes[i], i + 1)[column] for i in suspects}
        worst = (max if column == 2 else min)(again, key=again.get)
        error = np.sqrt(again[worst] * (1 - again[worst]) / (10 * sizes[worst]))
        print(f"  {name}: {again[worst]:.4f} ± {error:.4f} at {settings[worst]}", flush=True)


def one_channel(on, off, t):
    """`poisson_signal` where it can be compared with `on_off`: one channel of efficiency 1."""
    return imlib.poisson_signal(*np.array(np.broadcast_arrays(on, off, 1e9))[:, None], t=t, u=1e9)


def least_coverage(infer):
    """The least coverage of 95% upper and of lower limits, by sums over all counts."""
    least = np.ones(2)
    for t in (1e-3, 0.01, 0.1, 0.3, 1, 3, 10, 100, 1000):
        beta = np.append(0, np.geomspace(1e-4, min(30, 60 / t), 60))[:, None]
        on, off = np.arange(110), np.arange(int(poisson.isf(1e-9, beta.max() * t)) + 1)
        result = infer(on[:, None], off, t=t)
        high, low = result.interval(0.95, "less").high, result.interval(0.95, "greater").low
        # Coverage is least just beyond a limit.
        edges = np.append(high[:8, :8] + 1e-7, low[:8, :8] - 1e-7)
        weights = poisson.pmf(off, beta * t)
        for psi in np.append(edges[(edges > 0) & (edges < 25)], np.linspace(0, 25, 26)):
            covered = poisson.pmf(on, psi + beta) @ np.array([high >= psi, low <= psi])
            least = np.minimum(least, (covered * weights).sum(axis=-1).min(axis=-1))
    return least


def main(parts):
    if "grid" in parts:
        print(f"The worst of {len(GRID)} settings on the grid")
        report(GRID, 2000)
    if "lengths" in parts:
        print("Median length over that from the summed counts, by the default and by r*")
        for channels in (1, 10, 30, 100, 300):
            equal = [s for s in GRID if s.channels == channels and s.spreads != UNEQUAL]
            ratios = np.array([length_ratios(s, min(600, 10_000 // channels)) for s in equal])
            print(f"  {channels} channels: at most {ratios.max(axis=0).round(3)}", flush=True)
    if "extremes" in parts:
        print("The worst of 600 extreme settings")
        report(list(extremes(600)), 1000)
    if "sums" in parts:
        print("The least coverage in one channel, of upper and of lower limits")
        for infer in (one_channel, imlib.on_off):
            print(f"  {infer.__name__}: {least_coverage(infer).round(4)}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["grid", "lengths", "extremes", "sums"])
