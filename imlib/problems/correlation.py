"""The correlation of a bivariate normal sample."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference, labelled
from imlib.core.moments import centre, norm
from imlib.core.significance import Significance
from imlib.core.space import Space
from imlib.special import correlation_zscore

CORRELATIONS = Space(-1.0, 1.0, closed=True)

# Past this value of atanh r, r is within a few floats of ±1.
_PERFECT = 17.5
_FEWEST_PAIRS = {"im": 3, "fisher_z": 4}


@labelled
def correlation(
    x: ArrayLike, y: ArrayLike, *, method: str = "im", axis: int = 0, nan_policy: str = "raise"
) -> Inference:
    """Infer the correlation ψ of independent bivariate normal pairs, as in Martin and Liu's §4.1.

    The two means and two variances are unknown. The distribution of the sample correlation r
    doesn't involve them.

    Parameters
    ----------
    x, y : array_like
        The paired observations, along `axis`. Other axes are a batch of data sets.
    method : {"im", "fisher_z"}
        ``"im"`` is the marginal IM (4.1): W(ψ) is the distribution function of r. It is exact, by
        proof, from 3 pairs up, and at ψ = 0 its p-value is that of `scipy.stats.pearsonr`.
        ``"fisher_z"`` is approximate: it takes atanh r as N(atanh ψ, 1/(n − 3)), and needs 4 pairs.
    axis : int
        The axis of the observations.
    nan_policy : {"raise", "omit"}
        What to do with missing values. Omitting drops the whole pair.

    Examples
    --------
    >>> import imlib
    >>> imlib.correlation([1, 2, 3], [1, 2, 4])
    Correlation, by marginal IM
      estimate    0.98198
      95% region  [-0.48277, 0.99907]
      guarantee   exact: covers at the stated level
    """
    least = _FEWEST_PAIRS[checks.choice("method", method, _FEWEST_PAIRS)]
    x, y = checks.samples(
        {"x": x, "y": y}, axis=axis, nan_policy=nan_policy, least=least, paired=True
    )
    return _infer(*_fisher_transform(x, y), method)


@labelled
def correlation_from_stats(r: ArrayLike, n: ArrayLike, *, method: str = "im") -> Inference:
    """Infer a correlation from a published one, as `correlation` would from the pairs.

    Parameters
    ----------
    r : array_like
        Pearson's sample correlation. Arrays are a batch.
    n : array_like
        The number of pairs, up to 10⁹.
    method : {"im", "fisher_z"}
        As in `correlation`.

    Examples
    --------
    >>> import imlib
    >>> imlib.correlation_from_stats(0.6, 10).interval()
    [-0.048234, 0.87589]
    """
    least = _FEWEST_PAIRS[checks.choice("method", method, _FEWEST_PAIRS)]
    r, n = checks.broadcast(r=checks.values("r", r), n=checks.values("n", n, "size").copy())
    checks.require_values(np.abs(r) <= 1, "r", r, "from -1 to 1")
    checks.require_values(n >= least, "n", n, f"at least {least}")
    with np.errstate(divide="ignore"):
        return _infer(n, np.arctanh(r), method)


def _infer(n: Array, z: Array, method: str) -> Inference:
    """The result for n pairs whose sample correlation is tanh z."""
    r, exact = np.tanh(z), method == "im"
    # The search scale is 2 atanh ψ.
    if exact:
        unbiased = np.tanh(z - r / (2 * (n - 1)))
        spread = 2 / np.sqrt(n - 2)
        significance = Significance(
            _exact_zscore, (z, n), r, spread, CORRELATIONS, start=unbiased, cheap=True
        )
    else:
        spread = 2 / np.sqrt(n - 3)
        significance = Significance(_z_zscore, (z, n), r, spread, CORRELATIONS, limit=_z_limit)
    perfect = "The pairs lie on a straight line, which only a correlation of 1 or -1 allows."
    return Inference(
        significance,
        target="Correlation",
        method=method,
        guarantee="exact" if exact else "approximate",
        notes=[(np.isinf(z), perfect)],
    )


def _fisher_transform(x: Array, y: Array) -> tuple[Array, Array]:
    """The number of pairs and atanh r, taken from the residuals to keep its digits near r = ±1."""
    (n, u), (_, v) = _direction("x", x), _direction("y", y)
    r = np.einsum("...i,...i->...", u, v)
    u *= r[..., None]
    v -= u
    z = np.arcsinh(r / np.maximum(np.sqrt(np.einsum("...i,...i->...", v, v)), 1e-100))
    return n, np.where(np.abs(z) > _PERFECT, np.copysign(np.inf, z), z)


def _direction(name: str, sample: Array) -> tuple[Array, Array]:
    """The sample size, and the deviations from the mean at unit length."""
    n, _, deviations = centre(sample)
    length = norm(deviations)
    checks.require(length > 0, f"{name} is constant, so it has no correlation with anything")
    deviations /= length[..., None]
    return n, deviations


def _exact_zscore(psi: Array, z: Array, n: Array) -> Array | tuple[Array, Array]:
    zeta = np.arctanh(psi)
    return _with_ties(correlation_zscore(z, n, zeta), z, zeta)


def _z_zscore(psi: Array, z: Array, n: Array) -> Array | tuple[Array, Array]:
    zeta = np.arctanh(psi)
    return _with_ties((z - zeta) * np.sqrt(n - 3), z, zeta)


def _z_limit(tail: float, side: int, z: Array, n: Array) -> Array:
    return np.tanh(z - side * ndtri(tail) / np.sqrt(n - 3))


def _with_ties(zscore: Array, z: Array, zeta: Array) -> Array | tuple[Array, Array]:
    """At ψ = ±1 the sample correlation equals ψ for certain, so both of its tails are 1."""
    tied = np.isinf(z) & (z == zeta)
    if not tied.any():
        return zscore
    return np.where(tied, np.inf, zscore), np.where(tied, -np.inf, zscore)
