"""A random-effects meta-analysis: yᵢ ~ N(ψ, vᵢ + τ²), with the vᵢ known and τ² ≥ 0 a nuisance.

The distribution of the likelihood root depends on τ² and the vᵢ, but not on ψ. The profile IM
therefore simulates it once, at a row of candidates for τ², and keeps the greatest of each quantile.
The last candidate is the limit τ² = ∞. There the K studies are a plain normal sample, and
r² = K log(1 + t²/(K − 1)), with t on K − 1 degrees of freedom.

Everything is worked out with the most precise study's estimate as the origin, and its standard
error as the unit. An omitted study has an infinite variance.
"""

from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from imlib.core import checks
from imlib.core.blocks import blocks
from imlib.core.checks import Array
from imlib.core.inference import Inference, labelled
from imlib.core.search import find_crossing
from imlib.core.significance import Significance
from imlib.core.student import student
from imlib.im.worst_case import WorstCaseInference, simulated_tail, supremum
from imlib.likelihood.roots import modified, signed_root

MAX_SIMULATED_STUDIES = 1_000

_IRREGULAR = "r* needs a likelihood with one mode, at τ² > 0: use method='profile_im'"
_SCAN = np.sinh(np.linspace(-4, 4, 100))  # where r* must fall, in standard errors from the estimate
_STARTS = 32  # the values of τ² among which a fit looks for modes


@labelled
def meta_analysis(
    estimates: ArrayLike,
    se: ArrayLike,
    *,
    method: str = "profile_im",
    n_resamples: int = 9_999,
    axis: int = 0,
    nan_policy: str = "raise",
) -> Inference:
    """Infer the mean effect from studies whose true effects vary normally about it.

    Parameters
    ----------
    estimates, se : array_like
        The estimate and standard error of each of two or more studies, along `axis`. Other axes
        are a batch of data sets.
    method : {"profile_im", "r", "rstar", "wald"}
        - ``"profile_im"``: the likelihood root's tail, at its worst case over the variance τ²
          between studies. It covers at least its level, for 2 to 1,000 studies. The simulation is
          the same on every run. The result's `worst_case` gives τ², and the Monte Carlo error that
          random points would have; the evenly spread points used here usually have less.
        - ``"r"``: the likelihood root. Where a second mode would turn it back, it is held level,
          so that the region spans both.
        - ``"rstar"``: Skovgaard's r*. It refuses data whose fit has τ² = 0, or two modes.
        - ``"wald"``: the estimate over its standard error, as if τ² were known.

        The last three are approximate, and their regions are too short with few studies.
    n_resamples : int
        For "profile_im": the number of data sets simulated at each τ², up to 10⁶. No two-sided
        p-value is less than about its reciprocal.
    axis : int
        The axis of the studies.
    nan_policy : {"raise", "omit"}
        What to do with a study whose estimate or standard error is missing.

    Examples
    --------
    >>> import imlib
    >>> result = imlib.meta_analysis(*imlib.datasets.eight_schools())
    >>> print(f"{result.interval():.1f}", round(result.worst_case(17).tail, 3))
    [-1.2, 17.0] 0.025
    >>> round(imlib.meta_analysis(*imlib.datasets.diuretics(), method="rstar").zscore(0), 3)
    -1.846
    """
    checks.choice("method", method, ("profile_im", "r", "rstar", "wald"))
    size = checks.whole("n_resamples", n_resamples, 1, 10**6)
    given = {"estimates": estimates, "se": se}
    y, se = checks.samples(given, axis=axis, nan_policy=nan_policy, least=2, paired=True)
    checks.require(~np.any(se <= 0, axis=-1), "se must be positive")
    y, se = np.take_along_axis(np.array([y, se]), se.argsort()[None], axis=-1)
    origin, unit = y[..., 0], se[..., 0]
    with np.errstate(over="ignore"):
        y, v = (y - y[..., :1]) / se[..., :1], (se / se[..., :1]) ** 2
    checks.require(~np.any(v > 1e12, axis=-1), "se must all be within a factor of 10⁶")
    checks.require(
        ~np.any(abs(y) > 1e30, axis=-1), "estimates must be within 10³⁰ se of each other"
    )
    y, v = np.nan_to_num(y), np.nan_to_num(v, nan=np.inf)
    flat, found = np.reshape([y, v], (2, -1, y.shape[-1])), np.empty((3, origin.size))
    for rows in blocks(origin.size, y.shape[-1]):
        _, mean, tau2, weights = _fit(*flat[:, rows])
        found[:, rows] = mean, tau2, weights.sum(axis=-1) ** -0.5
    mean, tau2, error = found.reshape(3, *origin.shape)
    estimate, error = origin + unit * mean, unit * error
    significance = Significance(
        _root, (origin, unit, y, v), estimate, error, reach=1e15, failure=_IRREGULAR
    )
    described: dict[str, Any] = {"target": "Mean effect", "method": method}
    described["notes"] = [(tau2 == 0, "The variance between studies is estimated as 0.")]
    if method == "profile_im":
        unit_name = "studies; method='rstar' takes more"
        checks.require_size("estimates", y.shape[-1], MAX_SIMULATED_STUDIES, unit_name)
        return _profile_im(significance, size, described)
    if method == "wald":
        significance = student(estimate, error)
    if method == "rstar":
        significance = modified(significance, _roots)
        scan = significance.zscores(estimate + np.multiply.outer(_SCAN, error))[0]
        checks.require(np.all(scan[1:] < scan[:-1], axis=0), _IRREGULAR)
    return Inference(significance, guarantee="approximate", **described)


def _fit(y: Array, v: Array, low: Any = -np.inf, high: Any = np.inf) -> tuple[Array, ...]:
    """The greatest log likelihood with a mean from `low` to `high`, and its mean, τ², weights."""
    # τ² is less than the greatest squared residual.
    step = 2 * np.log(2 + np.ptp(y, axis=-1) + abs(np.clip(0, low, high))) / (_STARTS - 1)

    def fit_at(places: Array) -> tuple[Array, ...]:
        tau2 = np.expm1(places * step)
        weights = 1 / (v + tau2[..., None])
        mean = np.clip(np.vecdot(weights, y) / weights.sum(axis=-1), low, high)
        terms = weights * (y - mean[..., None]) ** 2 + np.log1p(tau2[..., None] / v)
        return -terms.sum(axis=-1) / 2, mean, tau2, weights

    return fit_at(supremum(lambda places: fit_at(places)[0], _STARTS, refinements=6)[0])


def _roots(psi: Array, origin: Array, unit: Array, y: Array, v: Array) -> tuple[Array, Array]:
    """r, and the log of Skovgaard's q; NaN where that is not defined."""
    psi = (psi - origin) / unit
    top, mean, tau2, w = _fit(y, v)
    # The best mean at ψ or beyond it, so that r never turns back.
    beyond = np.where(psi < mean, -np.inf, psi), np.where(psi < mean, psi, np.inf)
    value, held_mean, held_tau2, held_w = _fit(y, v, *beyond)
    e, held_e = y - mean[:, None], y - psi[:, None]
    determinant = w.sum(axis=-1) * _information(w, e) - np.vecdot(w**2, e) ** 2
    q = (mean - psi) * np.vecdot(held_w, held_w) / np.vecdot(w, w)
    regular = (tau2 * held_tau2 > 0) & (held_mean == psi)
    square = np.where(regular, q**2 * determinant / _information(held_w, held_e), np.nan)
    return signed_root(mean - psi, top - value), np.log(square) / 2


def _root(*values: Array) -> Array:
    return _roots(*values)[0]


def _information(weights: Array, residuals: Array) -> Array:
    """The observed information for τ²."""
    return np.vecdot(weights**2, weights * residuals**2 - 0.5)


@lru_cache(32)
def _worst_roots(size: int, *variances: float) -> tuple[Array, Array]:
    """The greatest of each quantile of r over τ², in rising order, and the τ² that gives it."""
    from scipy.stats import qmc  # slow to import

    v = np.array(variances)[np.isfinite(variances)]
    count = v.size
    # Sobol's points are more even than random ones. The shift keeps each of them above 0.
    normals = ndtri(qmc.Sobol(count, rng=0).random_base2(size.bit_length())[:size] + 2.0**-31)
    # In the far tail the studies lie much closer together than τ, so the limit sets in later.
    candidates = np.expm1(np.arange(0, np.log(10 * v[-1] * size ** (2 / (count - 1))), 0.5))
    sizes = np.empty((candidates.size, size))
    for found, tau2 in zip(sizes, candidates, strict=True):
        # Each refit takes the best of a row of τ², so close that r errs by about 0.01.
        tried = np.expm1(np.arange(0, np.log(20 * (v[-1] + tau2)), 0.8 / count**0.5))[:, None]
        weights, logs = 1 / (v + tried), np.log(v + tried).sum(axis=1, keepdims=True)
        means = weights / np.sqrt(weights.sum(axis=1, keepdims=True))
        for rows in blocks(size, 12):
            y = (normals[rows] * np.sqrt(v + tau2)).T
            held = weights @ y**2 + logs
            found[rows] = held.min(axis=0) - np.min(held - (means @ y) ** 2, axis=0)
    # The same normals give the limit, whose quantiles are known. Their error there is taken off.
    t = stdtrit(count - 1, 0.5 + np.arange(1, size + 1) / (2 * size + 1))
    exact = np.sqrt(count * np.log1p(t**2 / (count - 1)))
    simulated = np.sqrt(count * np.log1p(normals.mean(axis=1) ** 2 / normals.var(axis=1)))
    sizes = np.sort([exact, *abs(np.sort(np.sqrt(sizes)) - np.sort(simulated) + exact)])
    roots = np.hstack([-sizes[:, ::-1], sizes])
    return roots.max(axis=0), np.append(np.inf, candidates)[roots.argmax(axis=0)]


def _profile_im(first_order: Significance, size: int, described: dict[str, Any]) -> Inference:
    """Refer r to the worst case of its distribution."""

    @partial(np.vectorize, otypes="dddd", signature="(),(k)->(),(),(),()")
    def tails(root: float, v: Array) -> tuple[Any, ...]:
        roots, tau2 = _worst_roots(size, *v)
        (less, greater), errors = simulated_tail(roots, [-root, root])
        return less, greater, errors[int(root > 0)], tau2[np.searchsorted(roots[:-1], abs(root))]

    def zscore(psi: Array, *data: Array) -> tuple[Array, Array]:
        less, greater, *_ = tails(_root(psi, *data), data[-1])
        return ndtri(less), -ndtri(greater)

    def locate(psi: Array, *data: Array) -> tuple[dict[str, Array], Array, Array]:
        less, greater, error, tau2 = tails(_root(psi, *data), data[-1])
        return {"tau2": tau2 * data[1] ** 2}, np.minimum(less, greater), error * (tau2 < np.inf)

    def limit(tail: float, side: int, *data: Array) -> Array:
        rank = int(tail * (2 * size + 1) + 1e-6)
        target = -side * np.array([_worst_roots(size, *v)[0][-rank] for v in data[-1]])

        def excess(psi: Array, rows: Any) -> Array:
            return _root(psi, *[column[rows] for column in data]) - target[rows]

        origin, unit, y, _ = data
        far = np.full(origin.shape, np.inf)
        return find_crossing(excess, origin, unit * (1 + np.ptp(y, axis=-1)), -far, far)

    significance = replace(first_order, zscore=zscore, limit=limit, resolution=1 / (2 * size + 1))
    return WorstCaseInference(significance, locate=locate, guarantee="searched", **described)
