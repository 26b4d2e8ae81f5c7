"""Intervals for the length of a mean vector, against SciPy's noncentrality solver."""

from collections.abc import Iterator

import numpy as np
from scipy import special

import imlib
from benchmarks.harness import Comparison, Scaling, compare, scaling

DIMENSION = 10


def sample(psi: float, count: int) -> np.ndarray:
    return np.random.default_rng(count).normal(psi / DIMENSION**0.5, 1, (count, DIMENSION))


def ours(x: np.ndarray) -> tuple:
    return tuple(imlib.norm_of_means(x, axis=-1).interval())


def peer(x: np.ndarray) -> np.ndarray:
    """Solve only where a root exists; elsewhere the limit is 0."""
    square = np.einsum("ij,ij->i", x, x)
    limits = np.zeros((2, len(x)))
    for limit, w in zip(limits, (0.975, 0.025), strict=True):
        solvable = square > special.chdtri(DIMENSION, 1 - w)
        limit[solvable] = np.sqrt(special.chndtrinc(square[solvable], DIMENSION, w))
    return limits


def against_scipy(psi: float, count: int, solved: int, target: float | None) -> Comparison:
    """The peer's time is linear in the batch, so it solves only the first `solved`."""
    x = sample(psi, count)
    np.testing.assert_allclose(np.array(ours(x))[:, :solved], peer(x[:solved]), atol=1e-5)
    intervals = f"{count:,} intervals" if count > 1 else "one interval"
    return compare(
        f"‖θ‖, {intervals} at ψ = {psi}",
        lambda: ours(x),
        "`scipy.special.chndtrinc`",
        lambda: peer(x[:solved]),
        target=target,
        peer_share=solved / count,
    )


def run() -> Iterator[Comparison | Scaling]:
    for psi, solved in [(5, 10_000), (50, 2_000), (1000, 100)]:
        yield against_scipy(psi, 10_000, solved, target=2)
    for psi in (5, 1000):
        yield against_scipy(psi, 1, 1, target=None)
    usual, large = sample(5, 10_000), sample(5, 100_000)
    yield scaling("‖θ‖, 10,000 intervals", lambda: ours(usual), lambda: ours(large))
