"""The exact correlation interval against SciPy's approximate one."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

import imlib
from benchmarks.harness import Comparison, Scaling, compare, scaling


def pairs(*shape: int) -> tuple[np.ndarray, np.ndarray]:
    x, noise = np.random.default_rng(shape).normal(size=(2, *shape))
    return x, 0.6 * x + 0.8 * noise


def ours(x: np.ndarray, y: np.ndarray, method: str = "im") -> tuple:
    return tuple(imlib.correlation(x, y, method=method, axis=-1).interval())


def peer(x: np.ndarray, y: np.ndarray) -> tuple:
    return tuple(stats.pearsonr(x, y, axis=-1).confidence_interval())


def against_pearsonr(
    work: str, *shape: int, method: str = "im", target: float | None = None
) -> Comparison:
    x, y = pairs(*shape)
    np.testing.assert_allclose(ours(x, y, "fisher_z"), peer(x, y), atol=1e-9)
    np.testing.assert_allclose(
        imlib.correlation(x, y, axis=-1).pvalue(0),
        stats.pearsonr(x, y, axis=-1).pvalue,
        rtol=1e-6,
        atol=1e-300,
    )
    name = "`pearsonr`, which uses Fisher's z"
    return compare(work, lambda: ours(x, y, method), name, lambda: peer(x, y), target=target)


def run() -> Iterator[Comparison | Scaling]:
    yield against_pearsonr("exact correlation, one interval from 25 pairs", 25, target=1 / 4)
    yield against_pearsonr("exact correlation, one interval from 4 pairs", 4, target=1 / 4)
    yield against_pearsonr("exact correlation, one interval from 10⁶ pairs", 10**6, target=1 / 4)
    yield against_pearsonr("exact correlation, 10,000 intervals", 10_000, 25)
    yield against_pearsonr("Fisher's z, one interval", 25, method="fisher_z")
    for work, usual, large in [
        ("exact correlation, 10⁶ pairs", pairs(10**6), pairs(10**7)),
        ("exact correlation, 10,000 intervals", pairs(10_000, 25), pairs(100_000, 25)),
    ]:
        yield scaling(work, lambda data=usual: ours(*data), lambda data=large: ours(*data))
