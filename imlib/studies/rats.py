"""The rats' intervals that §5.2.2 prints, and attempts to match them. Serves `scorecard`."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.special import ndtri, softmax

from imlib import datasets
from imlib.core.checks import Array
from imlib.core.search import find_crossing
from imlib.core.table import Table
from imlib.likelihood.roots import correction_to, signed_root
from imlib.problems.gamma_mean import statistics
from imlib.problems.gamma_mean.bound import adjusted_shape, bound_zscore, stretch
from imlib.problems.gamma_mean.dispersion import (
    dispersion_range,
    dispersion_weights,
    log_gamma_range,
)
from imlib.problems.gamma_mean.likelihood_root import roots
from imlib.problems.gamma_mean.shape import fit_shape
from imlib.special import expm1mx, gamma_zscore

PRINTED = {"im": (96.9, 134.4), "second order": (97.0, 134.7), "rstar": (97.2, 134.2)}
"""The paper's 95% intervals. It calls r* "third order", and leaves the second order unnamed."""


def readings() -> Table:
    """The IM's interval with the recipe as written (the first row), and with parts left out."""
    _, v, n = statistics(datasets.rats())
    kappa, _, adjusted = adjusted_shape(v, n)
    shapes = {"κ*": adjusted, "κ": kappa, "(n − 1)/(2nV₂)": (n - 1) / (2 * n * v)}

    def reading(shape: Array, scale: Array) -> Callable[[Array], Array]:
        return lambda u: bound_zscore(gamma_zscore(u, n * shape), n, scale)

    zscores = {
        f"{name}, {bound}": reading(shape, scale)
        for name, shape in shapes.items()
        for bound, scale in (("bound (5.7)", stretch(n)), ("plain t", np.array(1.0)))
    }
    return _limits("reading", zscores, PRINTED["im"])


def second_order() -> Table:
    """The interval by each of the usual ways to improve on r, short of r*."""
    _, v, n = statistics(datasets.rats())
    shape, information, _ = fit_shape(v)
    mean, square = _root_moments(shape, n)

    def r(u: Array) -> Array:
        return roots(u, v + 0 * u, n)[0]

    def changes(u: Array) -> tuple[Array, Array]:
        """The logs of the shape, and of the information about its log, over their values at 0."""
        fitted = fit_shape(v + expm1mx(u))
        return np.log(fitted[0] / shape), np.log(fitted[1] / information)

    def adjusted_profile(power: float, sign: float) -> Callable[[Array], Array]:
        """The profile times the information about shape^power, to the power sign/2."""

        def root(u: Array) -> Array:
            log_shape, log_information = changes(u)
            return signed_root(u, r(u) ** 2 / 2 - sign * (log_information / 2 - power * log_shape))

        return root

    def posterior(mean_power: float, shape_power: float, root: float) -> Callable[[Array], Array]:
        """The Bayesian r*. The prior on (ψ, log α) has these powers of ψ, α and the information."""

        def zscore(u: Array) -> Array:
            log_shape, log_information = changes(u)
            log_prior = shape_power * log_shape + root * log_information - mean_power * u
            slope = np.sqrt(n * shape) * np.expm1(u) * np.exp(u + log_shape)
            root_at_u, log_q = r(u), np.log(np.abs(slope)) + log_information / 2 - log_prior
            return root_at_u + correction_to(root_at_u, log_q)

        return zscore

    zscores: dict[str, Callable[[Array], Array]] = {
        "r less its mean": lambda u: r(u) - mean,
        "r less its mean, over its s.d.": lambda u: (r(u) - mean) / np.sqrt(square - mean**2),
        "Bartlett's correction": lambda u: r(u) / np.sqrt(square),
        "modified profile likelihood": adjusted_profile(1, 1),
        "Cox and Reid's, in the shape": adjusted_profile(1, -1),
        "Cox and Reid's, in its log": adjusted_profile(0, -1),
        "Bayesian r*, flat prior": posterior(0, 1, 0),
        "Bayesian r*, flat in log shape": posterior(0, 0, 0),
        "Bayesian r*, Jeffreys' prior": posterior(-1, 0.5, 0.5),
        "Bayesian r*, matching prior": posterior(-1, 0, 0.5),
    }
    return _limits("method", zscores, PRINTED["second order"])


def _root_moments(shape: Array, size: Array) -> tuple[float, float]:
    """The means of r and r² at the true ψ, by quadrature over both statistics."""
    log_v = np.linspace(*dispersion_range(shape, size, 30), 100)
    u = np.linspace(*log_gamma_range(size * shape, 30), 100)
    weights = np.outer(softmax(-size * shape * expm1mx(u)), dispersion_weights(log_v, shape, size))
    u, v = np.meshgrid(u, np.exp(log_v), indexing="ij")
    root = roots(u, v, size)[0]
    return float(np.sum(weights * root)), float(np.sum(weights * root**2))


def _limits(
    column: str, zscores: Mapping[str, Callable[[Array], Array]], printed: tuple[float, float]
) -> Table:
    """The 95% interval from each z-score of u = log(mean/ψ), and its distance from print."""
    z, far = ndtri(np.array([0.975, 0.025])), np.ones(2)

    def limits(zscore: Callable[[Array], Array]) -> Array:
        u = find_crossing(lambda u, rows: z[rows] - zscore(u), z / 10, far / 10, -far, far)
        return datasets.rats().mean() * np.exp(-u)

    found = {name: limits(zscore) for name, zscore in zscores.items()}
    rows = [
        {column: name, "low": ends[0], "high": ends[1], "off by": np.abs(ends - printed).max()}
        for name, ends in found.items()
    ]
    return Table(rows, formats=".2f", caption=f"Printed: {printed}")
