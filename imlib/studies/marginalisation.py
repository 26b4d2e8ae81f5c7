"""Experiments for Martin and Liu's §3, on a normal mean μ with unknown σ.

The baseline association (3.1) is ``x̄ = μ + σU₁/√n`` and ``s = σU₂``. The marginal IM predicts
U₁/U₂ alone. Its rivals here predict both variables, plug in s for σ, or use a prior.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference
from imlib.core.moments import moments
from imlib.core.search import Rows, find_crossing
from imlib.core.significance import Significance
from imlib.core.student import student
from imlib.coverage.job import Infer
from imlib.coverage.result import Coverage
from imlib.coverage.study import coverage
from imlib.im.random_sets import RandomSet
from imlib.problems.normal_mean import normal_mean
from imlib.special import noncentral_chi_zscore, t_quantile

MAX_SAMPLE = 10**9


def box(content: ArrayLike, n: ArrayLike, share: ArrayLike = 0.5) -> tuple[Array, Array, Array]:
    """A box that holds (U₁, U₂) with probability `content`, as (edge, bottom, top).

    U₁ runs from −edge to edge, and U₂ from bottom to top. Each side is a central interval, with
    probability ``content**share`` for U₁ and the remaining factor for U₂. A uniform `content` makes
    the box a valid random set.

    Examples
    --------
    >>> np.round(box(0.95, 4), 2).tolist()
    [2.24, 0.21, 1.9]
    """
    content, n, share = checks.broadcast(
        content=checks.values("content", content),
        n=checks.values("n", n, "whole"),
        share=checks.values("share", share),
    )
    checks.require_values((content >= 0) & (content < 1), "content", content, "from 0 to below 1")
    checks.require_values((share > 0) & (share < 1), "share", share, "strictly between 0 and 1")
    checks.require_values(n >= 2, "n", n, "at least 2")
    tail, shape = (1 - content ** (1 - share)) / 2, (n - 1) / 2
    return (
        special.ndtri((1 + content**share) / 2),
        np.sqrt(special.gammaincinv(shape, tail) / shape),
        np.sqrt(special.gammainccinv(shape, tail) / shape),
    )


def box_cost(n: ArrayLike, share: ArrayLike = 0.5, level: float = 0.95) -> Array:
    """The length of the interval for μ from a random `box`, over that of the t-interval.

    Examples
    --------
    >>> box_cost([4, 10**8]).round(2).tolist()
    [3.31, 1.14]
    """
    edge, bottom, _ = box(checks.level(level), n, share)
    return edge / bottom / -t_quantile((1 - level) / 2, checks.values("n", n) - 1)


def shadow(n: int) -> RandomSet:
    """Theorem 2's random set for W in (3.2): every value that W takes in the random `box`.

    Examples
    --------
    >>> round(shadow(4).containment(0.025), 2)
    0.32
    """
    df = checks.whole("n", n, 2, MAX_SAMPLE) - 1

    def ends(draw: Array) -> tuple[Array, Array]:
        edge, bottom, _ = box(draw, n)
        return special.stdtr(df, -edge / bottom), special.stdtr(df, edge / bottom)

    def chance(w: Array) -> Array:
        with np.errstate(all="ignore"):
            t = t_quantile(np.clip(np.minimum(w, 1 - w), 1e-100, 0.5).ravel(), df)
            return 2 * special.ndtr(_box_zscore(t, np.full(t.shape, df))).reshape(w.shape)

    return RandomSet(ends, chance)


def _box_zscore(t: Array, df: Array) -> Array:
    """The z-score of half the chance that the random box reaches the ray U₁/U₂ = t."""
    size = np.clip(np.abs(t), 1e-100, 1e100)

    def shortfall(log_edge: Array, rows: Rows) -> Array:
        # A lower corner touches the ray first, and its two coordinates have opposite scores.
        edge = np.exp(log_edge)
        return -edge - noncentral_chi_zscore(np.sqrt(df[rows]) * edge / size[rows], df[rows], 0)

    start = np.log(np.minimum(size, 2))
    edge = np.exp(
        find_crossing(shortfall, start, np.full(t.shape, 0.5), start - 3, np.log(size) + 1)
    )
    log_half = np.log(2) + special.log_ndtr(-edge) + special.log_ndtr(edge)
    return np.sign(t) * np.maximum(-special.ndtri_exp(log_half), 0)


def joint_im(x: ArrayLike) -> Inference:
    """The baseline IM for μ, which predicts both U₁ and U₂ with the random `box`.

    It is conservative, by Theorem 1. Observations run along the last axis.

    Examples
    --------
    >>> joint_im([12.9, 9.6, 13.4, 11.3]).interval()
    [2.7384, 20.862]
    """
    n, mean, deviation = _summaries(x)
    error = deviation / np.sqrt(n)
    significance = Significance(
        lambda mu, mean, error, df: _box_zscore((mean - mu) / error, df),
        (mean, error, n - 1),
        mean,
        error,
    )
    return Inference(significance, target="Mean", method="box", guarantee="conservative")


def plug_in(x: ArrayLike) -> Inference:
    """The z-interval with s in place of σ. Observations run along the last axis."""
    n, mean, deviation = _summaries(x)
    significance = student(mean, deviation / np.sqrt(n))
    return Inference(significance, target="Mean", method="plug-in", guarantee="approximate")


def _summaries(x: ArrayLike) -> tuple[Array, Array, Array]:
    (x,) = checks.samples({"x": x}, axis=-1, nan_policy="raise", least=2)
    n, mean, deviation = moments(x)
    checks.require(deviation > 0, "x is constant, so it shows no spread")
    return np.asarray(n, float), mean, deviation


METHODS: dict[str, Infer] = {
    "im": partial(normal_mean, axis=-1),
    "box": joint_im,
    "plug-in": plug_in,
}


def sigma_study(
    n: int, sigmas: Iterable[float], n_resamples: int = 5_000, rng: Seed = None
) -> Coverage:
    """Theorem 3's experiment: the coverage of each of `METHODS` over the nuisance parameter."""
    n = checks.whole("n", n, 2, 10_000)
    return coverage(
        lambda rng, size, sigma: rng.normal(0, sigma, (size, n)),
        METHODS,
        truth=0,
        grid=sigmas,
        n_resamples=n_resamples,
        rng=rng,
    )


@dataclass(frozen=True)
class Prior:
    """The conjugate prior: ``σ² = df·scale²/χ²(df)``, and given σ, ``μ ~ N(centre, σ²/weight)``.

    With `weight` and `scale` 0 it is the improper density ``σ^−(df + 2)`` for (μ, σ).
    """

    centre: float
    weight: float
    scale: float
    df: float

    def __post_init__(self) -> None:
        checks.values("centre", self.centre)
        checks.values("weight", self.weight, "nonnegative")
        checks.values("scale", self.scale, "nonnegative")
        least = 0 if self.scale else -1
        df = checks.values("df", self.df)
        checks.require_values(df >= least, "df", df, f"at least {least} with scale {self.scale}")

    def draw(self, size: int, rng: Seed = None) -> tuple[Array, Array]:
        """Values of μ and of σ from a proper prior."""
        if min(self.weight, self.scale, self.df) <= 0:
            raise ValueError(f"weight, scale and df must be positive to draw from {self}")
        size, rng = checks.whole("size", size, 1, 10**8), checks.generator(rng)
        sigma = self.scale * np.sqrt(self.df / rng.chisquare(self.df, size))
        return rng.normal(self.centre, sigma / np.sqrt(self.weight)), sigma

    def posterior(self, x: ArrayLike, origin: ArrayLike = 0) -> Inference:
        """The marginal posterior of μ − `origin`. Observations run along the last axis.

        Examples
        --------
        >>> Prior(0, 0, 0, df=-1).posterior([4.1, 5.3, 4.8, 5.9, 5.2]).interval()
        [4.2336, 5.8864]
        """
        n, mean, deviation = _summaries(x)
        weight, df, gap = self.weight + n, self.df + n, mean - self.centre
        squares = self.df * self.scale**2 + (n - 1) * deviation**2
        squares += self.weight * n / weight * gap**2
        centre, error = checks.broadcast(
            origin=self.centre + n / weight * gap - checks.values("origin", origin),
            x=np.sqrt(squares / (df * weight)),
        )
        significance = student(centre, error, df)
        return Inference(significance, target="Mean", method="conjugate Bayes", guarantee="none")


def conditioned_means(prior: Prior, x: ArrayLike, size: int, rng: Seed = None) -> Array:
    """Remark 2's conditioning, by brute force: the prior's draws of μ that reproduce the data.

    Each of `size` draws of all four auxiliary variables gives an x̄ and an s. It is kept if both
    are within a fifth of the observed standard error of those of `x`, one sample.
    """
    n, mean, deviation = _summaries(x)
    if mean.ndim:
        raise ValueError(f"x must be one sample, but it is a batch of shape {mean.shape}")
    rng = checks.generator(rng)
    mu, sigma = prior.draw(size, rng)
    means = rng.normal(mu, sigma / np.sqrt(n))
    deviations = sigma * np.sqrt(rng.chisquare(n - 1, mu.size) / (n - 1))
    distance = np.maximum(np.abs(means - mean), np.abs(deviations - deviation))
    return mu[distance < 0.2 * deviation / np.sqrt(n)]


def prior_study(
    prior: Prior, n: int, means: Iterable[float] | None, n_resamples: int = 5_000, rng: Seed = None
) -> Coverage:
    """The coverage of the posterior's interval and the marginal IM's.

    The true μ is each of `means` in turn, with σ at the prior's scale. If `means` is None, each
    data set draws its own (μ, σ) from the prior.
    """
    n = checks.whole("n", n, 2, 10_000)

    def simulate(
        rng: np.random.Generator, size: int, mean: float | None = None
    ) -> tuple[Array, Array]:
        if mean is None:
            mu, sigma = prior.draw(size, rng)
        else:
            mu, sigma = np.full(size, float(mean)), np.full(size, prior.scale)
        return rng.normal(mu, sigma, (n, size)).T, mu

    # Measuring from each data set's own μ makes the truth 0 for them all.
    methods = {
        "im": lambda data: normal_mean(data[0] - data[1][:, None], axis=-1),
        "bayes": lambda data: prior.posterior(*data),
    }
    return coverage(simulate, methods, truth=0, grid=means, n_resamples=n_resamples, rng=rng)
