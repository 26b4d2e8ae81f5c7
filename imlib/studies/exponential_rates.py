"""The difference of two exponential rates: the running example for the talk's asymptotics.

The sums S₁ and S₂ of n₁ and n₂ exponential times are sufficient. With rates λ + ψ and λ,

    ℓ(ψ, λ) = n₁ log(λ + ψ) + n₂ log λ − ψS₁ − λ(S₁ + S₂),

a linear exponential family with T = −S₁ and A = S₁ + S₂. It is skewed enough to show every order
of error, and small enough for each of them to be computed by quadrature.

This serves the notebooks talk/3 to talk/6, which work r, r* and the Bayesian r* by hand.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import quad
from scipy.special import gammaincc, gammaincinv

from imlib.core.checks import Array
from imlib.core.inference import Inference
from imlib.core.significance import Significance
from imlib.likelihood.roots import modified, signed_root
from imlib.special import half_deviance
from imlib.studies.quadrature import zscore_above

Sizes: TypeAlias = tuple[int, int]
LogPrior: TypeAlias = Callable[[Array, Array], ArrayLike]


def rate_difference(
    sums: tuple[ArrayLike, ArrayLike],
    sizes: Sizes,
    *,
    method: str = "rstar",
    log_prior: LogPrior = lambda psi, rate: 0.0,
) -> Inference:
    """Infer the first exponential rate minus the second, by each method of Davison's talk.

    Parameters
    ----------
    sums : pair of array_like
        The total time in each sample. Arrays are a batch.
    sizes : pair of int
        The number of times in each.
    method : {"rstar", "r", "wald", "exact", "rstar_bayes"}
        "exact" conditions on S₁ + S₂, and is exact by proof. "rstar_bayes" is Laplace's
        approximation to the posterior.
    log_prior : callable
        ``log_prior(psi, rate)``, with `rate` the second one, λ. Flat by default.

    Examples
    --------
    >>> rate_difference((1.5, 12), (3, 12), method="exact").interval(0.9)
    [-0.60146, 3.2998]
    """
    s1, s2 = np.broadcast_arrays(*np.asarray(sums, float))
    zscore = partial({"wald": _wald, "exact": _exact}.get(method, root), sizes=sizes)
    estimate = sizes[0] / s1 - sizes[1] / s2
    significance = Significance(zscore, (s1, s2), estimate, _error(s1, s2, sizes), reach=1e4)
    if method.startswith("rstar"):
        prior = log_prior if method == "rstar_bayes" else None
        significance = modified(significance, partial(_roots, sizes=sizes, log_prior=prior))
    guarantee = {"exact": "exact", "rstar_bayes": "none"}.get(method, "approximate")
    return Inference(significance, target="Difference of rates", method=method, guarantee=guarantee)


def fit(psi: Array, total: Array, sizes: Sizes) -> tuple[Array, Array]:
    """The two rates that are most likely for a given difference. They depend on A alone."""
    n1, n2 = sizes
    middle = (n1 + n2 + np.hypot(total * psi + n2 - n1, 2 * np.sqrt(n1 * n2))) / total
    return (middle + psi) / 2, (middle - psi) / 2


def loglik(rate1: Array, rate2: Array, s1: Array, s2: Array, sizes: Sizes) -> Array:
    """The log likelihood of the two rates."""
    return sizes[0] * np.log(rate1) - rate1 * s1 + sizes[1] * np.log(rate2) - rate2 * s2


def root(psi: Array, s1: Array, s2: Array, sizes: Sizes) -> Array:
    """The likelihood root r."""
    (n1, n2), (rate1, rate2) = sizes, fit(psi, s1 + s2, sizes)
    drop = half_deviance(n1, rate1 * s1) + half_deviance(n2, rate2 * s2)
    return signed_root(n1 / s1 - n2 / s2 - psi, drop)


def posterior_above(psi: float, sums: tuple[float, float], sizes: Sizes) -> float:
    """The posterior probability above `psi`. A flat prior leaves each rate a gamma posterior."""

    def given_second(share: float) -> float:
        rate2 = gammaincinv(sizes[1] + 1, share) / sums[1]
        return gammaincc(sizes[0] + 1, sums[0] * max(rate2 + psi, 0))

    return quad(given_second, 0, 1)[0]


def split(u: Array, total: Array) -> tuple[Array, Array]:
    """The two sums, from U = log(S₁/S₂) and their total."""
    return total / (1 + np.exp(-u)), total / (1 + np.exp(u))


def log_density(u: Array, total: Array, rate1: Array, rate2: Array, sizes: Sizes) -> Array:
    """The joint log density of U and log A, up to a constant."""
    s1, s2 = split(u, total)
    # Sums and rates enter the density of the sums' logs as they do the likelihood.
    return loglik(s1, s2, rate1, rate2, sizes)


def peak(psi: Array, total: Array, sizes: Sizes) -> tuple[Array, Array]:
    """The mode and the width of the density of U given A."""
    (n1, n2), (rate1, rate2) = sizes, fit(psi, total, sizes)
    s1, s2 = n1 / rate1, n2 / rate2
    return np.log(s1 / s2), total / np.sqrt(n1 * s2**2 + n2 * s1**2)


def _error(s1: Array, s2: Array, sizes: Sizes) -> Array:
    return np.hypot(np.sqrt(sizes[0]) / s1, np.sqrt(sizes[1]) / s2)


def _wald(psi: Array, s1: Array, s2: Array, sizes: Sizes) -> Array:
    return (sizes[0] / s1 - sizes[1] / s2 - psi) / _error(s1, s2, sizes)


def _roots(
    psi: Array, s1: Array, s2: Array, sizes: Sizes, log_prior: LogPrior | None
) -> tuple[Array, Array]:
    (n1, n2), (rate1, rate2) = sizes, fit(psi, s1 + s2, sizes)
    # The square root of the information on λ at this ψ, over the same at the estimate.
    change = np.hypot(np.sqrt(n1) / rate1, np.sqrt(n2) / rate2) / np.hypot(
        s1 / n1**0.5, s2 / n2**0.5
    )
    r = root(psi, s1, s2, sizes)
    if log_prior is None:
        return r, np.log(np.abs(_wald(psi, s1, s2, sizes)) / change)
    log_ratio = np.subtract(log_prior(n1 / s1 - n2 / s2, n2 / s2), log_prior(psi, rate2))
    return r, np.log(np.abs(n1 / rate1 - s1) * _error(s1, s2, sizes) * change) + log_ratio


def _exact(psi: Array, s1: Array, s2: Array, sizes: Sizes) -> Array:
    total = s1 + s2
    rates = fit(psi, total, sizes)  # Given A, any rates that differ by ψ would do.
    return zscore_above(
        lambda u: log_density(u, total, *rates, sizes), *peak(psi, total, sizes), np.log(s1 / s2)
    )
