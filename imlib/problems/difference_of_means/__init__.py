"""The Behrens–Fisher problem: the difference of two normal means, with unequal variances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference, labelled
from imlib.core.moments import moments
from imlib.core.significance import Significance
from imlib.core.student import student
from imlib.problems.difference_of_means import constrained_fit, sharper_bound
from imlib.problems.difference_of_means.monotone_rstar import find_dips, monotone_rstar

# A sample with less than this part of the standard error counts as constant.
_NEGLIGIBLE = 1e-50
_PROVED_LEVELS = "for intervals, and for limits at levels from 0.5"


class Summary(NamedTuple):
    """The sufficient statistics: x̄ − ȳ, its standard error, and each sample's own and size."""

    estimate: Array
    error: Array
    error_x: Array
    error_y: Array
    size_x: Array
    size_y: Array


@labelled
def difference_of_means(
    x: ArrayLike, y: ArrayLike, *, method: str = "im", axis: int = 0, nan_policy: str = "raise"
) -> Inference:
    """Infer ψ = mean(x) − mean(y) from independent normal samples whose variances may differ.

    This is Martin and Liu's §5.2.1, with the difference in SciPy's order. The statistic
    (x̄ − ȳ − ψ)/√(s₁²/n₁ + s₂²/n₂) of their (5.6) has a distribution that depends on ξ, the first
    sample's share of the variance of x̄ − ȳ.

    Parameters
    ----------
    x, y : array_like
        The samples, of at least two observations each, along `axis`. Other axes are a batch of
        data sets. One sample may be constant; its mean is then taken as known.
    method : {"im", "profile_im", "welch", "r", "rstar"}
        - ``"im"``: the paper's marginal IM, whose region is Hsu and Scheffé's interval. It refers
          the statistic to t on min(n₁, n₂) − 1 degrees of freedom. Conservative, by proof.
        - ``"profile_im"``: the least sum of squares of the two t statistics' z-scores, over
          means that differ by ψ. Conservative, by the proof in this package's `sharper_bound.py`.
          Its region lies inside that of Banerjee (1960), which lies inside the ``"im"`` region and
          has most of the gain. Choose it when a sample is small.
        - ``"welch"``: t on estimated degrees of freedom. Approximate: at sizes 2 and 20 its 95%
          interval covers as little as 0.88.
        - ``"r"``, ``"rstar"``: the likelihood root and its modification, at the higher mode if
          there are two. Approximate. Where r* falls back as ψ moves away from the estimate, the
          least value further out is used, so that a region holds every ψ that r* accepts.

        The proofs cover two-sided regions at any level, and one-sided limits at levels from ½ up.
    axis : int
        The axis of the observations.
    nan_policy : {"raise", "omit"}
        What to do with missing values.

    Examples
    --------
    >>> import imlib
    >>> x, y = imlib.datasets.driving_times()
    >>> imlib.difference_of_means(x, y)
    Difference of means, by marginal IM
      estimate    1.4436
      95% region  [-0.42711, 3.3144]
      guarantee   conservative: covers at the stated level or more for intervals, and for
                  limits at levels from 0.5
    >>> imlib.difference_of_means(x, y, method="rstar").interval()
    [-0.38672, 3.274]
    """
    checks.choice("method", method, METHODS)
    return _infer(summarise(x, y, axis=axis, nan_policy=nan_policy), method)


@labelled
def difference_of_means_from_stats(
    mean1: ArrayLike,
    std1: ArrayLike,
    nobs1: ArrayLike,
    mean2: ArrayLike,
    std2: ArrayLike,
    nobs2: ArrayLike,
    *,
    method: str = "im",
) -> Inference:
    """Infer mean1 − mean2 from published summaries, as `difference_of_means` would from the data.

    The arguments are those of `scipy.stats.ttest_ind_from_stats`. They broadcast, to make a batch.

    Parameters
    ----------
    mean1, mean2 : array_like
        The sample means.
    std1, std2 : array_like
        The sample standard deviations, with the divisor n − 1. They are not standard errors.
    nobs1, nobs2 : array_like
        The sample sizes, from 2 to 10⁹.
    method : {"im", "profile_im", "welch", "r", "rstar"}
        As in `difference_of_means`.

    Examples
    --------
    >>> import imlib
    >>> imlib.difference_of_means_from_stats(7.58, 1.5, 5, 6.14, 0.27, 11).interval()
    [-0.43616, 3.3162]
    """
    checks.choice("method", method, METHODS)
    columns = checks.broadcast(
        nobs1=checks.values("nobs1", nobs1, "size").copy(),
        mean1=checks.values("mean1", mean1),
        std1=checks.values("std1", std1, "nonnegative"),
        nobs2=checks.values("nobs2", nobs2, "size").copy(),
        mean2=checks.values("mean2", mean2),
        std2=checks.values("std2", std2, "nonnegative"),
    )
    return _infer(_summary(columns[:3], columns[3:], "std1 and std2 are both 0"), method)


def _infer(data: Summary, method: str) -> Inference:
    build, guarantee = METHODS[method]
    note = "is constant, so its mean is taken as known. If it was rounded, the region is too short."
    return Inference(
        build(data),
        target="Difference of means",
        method=method,
        guarantee=guarantee,
        caveat=_PROVED_LEVELS if guarantee == "conservative" else "",
        notes=[(data.error_x == 0, f"x {note}"), (data.error_y == 0, f"y {note}")],
    )


def summarise(x: ArrayLike, y: ArrayLike, *, axis: int, nan_policy: str) -> Summary:
    """Check two samples, and reduce them to their sufficient statistics."""
    x, y = checks.samples({"x": x, "y": y}, axis=axis, nan_policy=nan_policy, least=2)
    return _summary(moments(x), moments(y), "x and y are both constant")


def _summary(x: Sequence[Array], y: Sequence[Array], constant: str) -> Summary:
    (size_x, mean_x, deviation_x), (size_y, mean_y, deviation_y) = x, y
    error_x, error_y = deviation_x / np.sqrt(size_x), deviation_y / np.sqrt(size_y)
    error = np.hypot(error_x, error_y)
    checks.require(error > 0, f"{constant}, so they show no spread")
    return Summary(mean_x - mean_y, error, error_x, error_y, size_x, size_y)


def _hsu_scheffe(data: Summary) -> Significance:
    return student(data.estimate, data.error, np.minimum(data.size_x, data.size_y) - 1)


def _welch(data: Summary) -> Significance:
    part_x, part_y = _parts(data)
    df = 1 / (part_x**4 / (data.size_x - 1) + part_y**4 / (data.size_y - 1))
    return student(data.estimate, data.error, df)


def _profile_im(data: Summary) -> Significance:
    def zscore(psi: Array, estimate: Array, error: Array, parts: Array, dfs: Array) -> Array:
        difference = (estimate - psi) / error
        return np.copysign(sharper_bound.least_root(np.abs(difference), parts, dfs), difference)

    def limit(tail: float, side: int, estimate: Array, error: Array, *samples: Array) -> Array:
        return estimate + side * error * sharper_bound.margin(tail, *samples)

    parts, dfs = np.stack(_parts(data), -1), np.stack([data.size_x, data.size_y], -1) - 1
    # With the lesser error and the other's tails, a constant sample never takes the gap.
    dfs = np.where(parts > 0, dfs, dfs[..., ::-1])
    columns = (data.estimate, data.error, np.maximum(parts, _NEGLIGIBLE), dfs)
    return Significance(zscore, columns, data.estimate, data.error, limit=limit)


def _r(data: Summary) -> Significance:
    def zscore(psi: Array, estimate: Array, error: Array, *pair: Array) -> Array:
        return constrained_fit.roots((estimate - psi) / error, constrained_fit.Pair(*pair))[0]

    columns = (data.estimate, data.error, *_pair(data))
    return Significance(zscore, columns, data.estimate, data.error, cheap=True)


def _rstar(data: Summary) -> Significance:
    def zscore(
        psi: Array, estimate: Array, error: Array, gaps: Array, floors: Array, *pair: Array
    ) -> Array:
        return monotone_rstar((estimate - psi) / error, constrained_fit.Pair(*pair), gaps, floors)

    pair = _pair(data)
    columns = (data.estimate, data.error, *find_dips(pair), *pair)
    return Significance(zscore, columns, data.estimate, data.error, cheap=True)


def _parts(data: Summary) -> list[Array]:
    """Each sample's standard error over that of the difference: √ξ and √(1 − ξ), as estimated."""
    parts = data.error_x / data.error, data.error_y / data.error
    return [np.where(part < _NEGLIGIBLE, 0.0, part) for part in parts]


def _pair(data: Summary) -> constrained_fit.Pair:
    part_x, part_y = _parts(data)
    scale_x, scale_y = part_x * np.sqrt(data.size_x - 1), part_y * np.sqrt(data.size_y - 1)
    return constrained_fit.Pair(data.size_x, scale_x, data.size_y, scale_y)


METHODS = {
    "im": (_hsu_scheffe, "conservative"),
    "profile_im": (_profile_im, "conservative"),
    "welch": (_welch, "approximate"),
    "r": (_r, "approximate"),
    "rstar": (_rstar, "approximate"),
}
