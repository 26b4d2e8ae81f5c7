"""The difference of two exponential rates: the running example for the talk's asymptotics.

The sums S₁ and S₂ of n₁ and n₂ exponential times are sufficient. With rates λ + ψ and λ,

    ℓ(ψ, λ) = n₁ log(λ + ψ) + n₂ log λ − ψS₁ − λ(S₁ + S₂),

a linear exponential family with T = −S₁ and A = S₁ + S₂. It is skewed enough to show every order
of error, and small enough for each of them to be computed by quadrature.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference
from imlib.core.significance import Significance
from imlib.likelihood.bootstrap import N_RESAMPLES, bootstrap
from imlib.likelihood.roots import modified, signed_root
from imlib.special import half_deviance
from imlib.studies.quadrature import log_integral, zscore_above

Sizes: TypeAlias = tuple[int, int]
LogPrior: TypeAlias = Callable[[Array, Array], ArrayLike]

METHODS = ("rstar", "r", "wald", "exact", "bootstrap", "rstar_bayes", "bayes")


def rate_difference(
    sums: tuple[ArrayLike, ArrayLike],
    sizes: Sizes,
    *,
    method: str = "rstar",
    log_prior: LogPrior = lambda psi, rate: 0.0,
    n_resamples: int = N_RESAMPLES,
    rng: Seed = None,
) -> Inference:
    """Infer the first exponential rate minus the second, by each method of Davison's talk.

    Parameters
    ----------
    sums : pair of array_like
        The total time in each sample. Arrays are a batch.
    sizes : pair of int
        The number of times in each, from 2 to 10⁶.
    method : {"rstar", "r", "wald", "exact", "bootstrap", "rstar_bayes", "bayes"}
        "exact" conditions on S₁ + S₂, and is exact by proof. "bayes" is the posterior by
        quadrature, and "rstar_bayes" its Laplace approximation.
    log_prior : callable
        ``log_prior(psi, rate)``, with `rate` the second one, λ. Flat by default.
    n_resamples, rng
        The bootstrap's size and seed.

    Examples
    --------
    >>> rate_difference((1.5, 12), (3, 12), method="exact").interval(0.9)
    [-0.60146, 3.2998]
    """
    checks.choice("method", method, METHODS)
    (s1, s2), sizes = check_samples(sums, sizes)
    n1, n2 = sizes
    zscores: dict[str, Callable[..., Array]] = {
        "wald": _wald,
        "exact": _exact,
        "bayes": partial(_posterior, log_prior=log_prior),
    }
    zscore = partial(zscores.get(method, root), sizes=sizes)
    significance = Significance(
        zscore, (s1, s2), n1 / s1 - n2 / s2, _error(s1, s2, sizes), reach=1e6
    )
    if method.startswith("rstar"):
        prior = log_prior if method == "rstar_bayes" else None
        significance = modified(significance, partial(_roots, sizes=sizes, log_prior=prior))
    if method == "bootstrap":
        simulate = partial(_simulate_roots, sizes=sizes)
        significance = bootstrap(significance, simulate, width=2, n_resamples=n_resamples, rng=rng)
    guarantee = {"exact": "exact", "bayes": "none", "rstar_bayes": "none"}.get(
        method, "approximate"
    )
    return Inference(significance, target="Difference of rates", method=method, guarantee=guarantee)


def check_samples(sums: tuple[ArrayLike, ArrayLike], sizes: Sizes) -> tuple[list[Array], Sizes]:
    """The sums and sizes of two exponential samples, checked."""
    s1, s2 = (checks.values("sums", s, "positive") for s in checks.pair("sums", sums, "(S₁, S₂)"))
    n1, n2 = (checks.whole("sizes", n, 2, 10**6) for n in checks.pair("sizes", sizes, "(n₁, n₂)"))
    return checks.broadcast(first=s1, second=s2), (n1, n2)


def fit(psi: Array, total: Array, sizes: Sizes) -> tuple[Array, Array]:
    """The two rates that are most likely for a given difference. They depend on A alone."""
    (n1, n2), gap = sizes, total * np.abs(psi)
    fast, slow = np.where(psi >= 0, n1, n2), np.where(psi >= 0, n2, n1)
    larger = (n1 + n2 + gap + np.hypot(gap + slow - fast, 2 * np.sqrt(n1 * n2))) / (2 * total)
    smaller = slow / (total - fast / larger)
    return np.where(psi >= 0, larger, smaller), np.where(psi >= 0, smaller, larger)


def loglik(rate1: Array, rate2: Array, s1: Array, s2: Array, sizes: Sizes) -> Array:
    """The log likelihood of the two rates."""
    return sizes[0] * np.log(rate1) - rate1 * s1 + sizes[1] * np.log(rate2) - rate2 * s2


def root(psi: Array, s1: Array, s2: Array, sizes: Sizes) -> Array:
    """The likelihood root r."""
    (n1, n2), (rate1, rate2) = sizes, fit(psi, s1 + s2, sizes)
    drop = half_deviance(n1, rate1 * s1) + half_deviance(n2, rate2 * s2)
    return signed_root(n1 / s1 - n2 / s2 - psi, drop)


def matching_prior(sizes: Sizes) -> LogPrior:
    """A log prior of Tibshirani's kind, whose posterior limits have errors of order 1/n."""

    def log_prior(psi: Array, rate: Array) -> Array:
        variance = (rate + psi) ** 2 / sizes[0] + rate**2 / sizes[1]
        return np.log(variance) / 2 - 2 * np.log((rate + psi) * rate)

    return log_prior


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


def _posterior(psi: Array, s1: Array, s2: Array, sizes: Sizes, log_prior: LogPrior) -> Array:
    def log_marginal(psi: Array) -> Array:
        def log_joint(log_smaller: Array) -> Array:
            rate1, rate2 = (np.exp(log_smaller) + np.maximum(side * psi, 0) for side in (1, -1))
            prior = np.nan_to_num(log_prior(psi, rate2), nan=-np.inf, posinf=-np.inf)
            return loglik(rate1, rate2, s1, s2, sizes) + prior + log_smaller

        rate1, rate2 = fit(psi, s1 + s2, sizes)
        smaller = np.minimum(rate1, rate2)
        width = 1 / np.sqrt(sizes[0] * (smaller / rate1) ** 2 + sizes[1] * (smaller / rate2) ** 2)
        return log_integral(log_joint, np.log(smaller), width)

    return zscore_above(log_marginal, sizes[0] / s1 - sizes[1] / s2, _error(s1, s2, sizes), psi)


def _simulate_roots(
    psi: Array, rng: np.random.Generator, size: int, s1: Array, s2: Array, sizes: Sizes
) -> Array:
    rate1, rate2 = fit(psi, s1 + s2, sizes)
    return root(
        psi, rng.gamma(sizes[0], size=size) / rate1, rng.gamma(sizes[1], size=size) / rate2, sizes
    )
