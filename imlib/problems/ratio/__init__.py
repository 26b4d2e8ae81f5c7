"""The ratio of two normal means (Martin and Liu, §4.2), from samples or from summaries."""

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference, Note, labelled
from imlib.core.moments import centre, moments, norm
from imlib.problems.ratio.fieller import fieller


@labelled
def ratio_of_estimates(
    numerator: ArrayLike,
    denominator: ArrayLike,
    *,
    se: tuple[ArrayLike, ArrayLike] = (1, 1),
    correlation: ArrayLike = 0,
    df: ArrayLike | None = None,
) -> Inference:
    """Infer the ratio of the means of two jointly normal estimates.

    This is the marginal IM of Martin and Liu's §4.2, whose setting the defaults give. Its region
    is Fieller's, and exact by proof. It is an interval if the denominator differs significantly
    from 0, and otherwise two rays or the whole line. A one-sided limit is that end of the
    two-sided region at the same level, so it is conservative, as is a one-sided p-value.

    Parameters
    ----------
    numerator, denominator : array_like
        The estimates. All arguments broadcast, to make a batch.
    se : pair of array_like
        Their standard errors. One of the two may be 0.
    correlation : array_like
        The correlation of the two estimates.
    df : array_like, optional
        The degrees of freedom, if the standard errors are estimated together, as those of two
        regression coefficients are. By default they are known.

    Examples
    --------
    >>> import imlib
    >>> imlib.ratio_of_estimates(3, 5).interval()
    [0.20023, 1.2176]
    >>> imlib.ratio_of_estimates(4.5, 5.4, se=(1.45, 2.9))
    Ratio, by marginal IM
      estimate    0.83333
      95% region  (-inf, -15.691] ∪ [0.24654, inf)
      guarantee   exact: covers at the stated level
      note        The 95% region is two rays: only the gap between is ruled out.
    """
    errors = checks.pair("se", se, "(numerator's, denominator's)")
    rho = checks.values("correlation", correlation)
    checks.require_values(np.abs(rho) <= 1, "correlation", rho, "from -1 to 1")
    df = checks.values("df", np.inf if df is None else df, "number")
    checks.require_values(df > 0, "df", df, "positive")
    df = np.where(df > checks.MAX_COUNT, np.inf, df)  # Such a t is normal to ten digits.
    a, b, first, second, rho, _ = checks.broadcast(
        numerator=checks.values("numerator", numerator),
        denominator=checks.values("denominator", denominator),
        **{f"se[{i}]": checks.values(f"se[{i}]", errors[i], "nonnegative") for i in (0, 1)},
        correlation=rho,
        df=df,
    )
    checks.require((first > 0) | (second > 0), "se must have a positive entry, but both are 0")
    checks.require((b != 0) | (second > 0), "denominator and its se are 0, so there is no ratio")
    own = first * np.sqrt((1 - rho) * (1 + rho))
    return _infer((a, b, own, rho * first, second), df, "Ratio", "exact")


@labelled
def ratio_of_means(
    x: ArrayLike,
    y: ArrayLike,
    *,
    paired: bool = False,
    equal_var: bool = False,
    axis: int = 0,
    nan_policy: str = "raise",
) -> Inference:
    """Infer mean(x) / mean(y) from two normal samples.

    The region holds each ψ at which a t test accepts that x − ψy has mean 0 (Martin and Liu,
    §4.2). It is exact for pairs, and for equal variances. Otherwise each test is a Behrens–Fisher
    problem, and Hsu's bound (§5.2.1) makes the region conservative. All three are proved.
    `ratio_of_estimates` describes the region's shapes and the one-sided limits.

    Parameters
    ----------
    x, y : array_like
        The observations, along `axis`. Other axes are a batch of data sets.
    paired : bool
        Whether the observations are bivariate normal pairs, with any variances and correlation.
    equal_var : bool
        Whether unpaired samples have the same variance.
    axis : int
        The axis of the observations.
    nan_policy : {"raise", "omit"}
        What to do with missing values. Pairs are omitted together.

    Examples
    --------
    >>> import imlib
    >>> x, y = [4.1, 5.3, 4.8, 5.9, 5.2], [2.0, 2.9, 2.3, 3.1, 2.4]
    >>> imlib.ratio_of_means(x, y).interval()
    [1.5246, 2.6628]
    >>> imlib.ratio_of_means(x, y, paired=True).interval()
    [1.8367, 2.2103]
    """
    paired, equal_var = checks.flag("paired", paired), checks.flag("equal_var", equal_var)
    if paired and equal_var:
        raise ValueError("equal_var must be False when paired is True: pairs need no such model")
    x, y = checks.samples(
        {"x": x, "y": y}, axis=axis, nan_policy=nan_policy, least=2, paired=paired
    )
    parts, df = _paired(x, y) if paired else _unpaired(x, y, equal_var)
    _, b, own, _, error = parts
    checks.require((own > 0) | (error > 0), "x and y are both constant, so they show no spread")
    checks.require((b != 0) | (error > 0), "y is all zeros, so there is no ratio")
    return _infer(parts, df, "Ratio of means", "exact" if paired or equal_var else "conservative")


def _unpaired(x: Array, y: Array, equal_var: bool) -> tuple[tuple[Array, ...], Array]:
    (m, a, first), (n, b, second) = moments(x), moments(y)
    df = m + n - 2 if equal_var else np.minimum(m, n) - 1
    if equal_var:
        first = second = np.hypot(first * np.sqrt((m - 1) / df), second * np.sqrt((n - 1) / df))
    return (a, b, first / np.sqrt(m), np.zeros(a.shape), second / np.sqrt(n)), df


def _paired(x: Array, y: Array) -> tuple[tuple[Array, ...], Array]:
    (n, a, x), (_, b, y) = centre(x), centre(y)
    length, root = norm(y), np.sqrt(n * (n - 1))
    y /= np.where(length > 0, length, 1)[..., None]
    shared = np.vecdot(x, y)
    # The residuals of x on y keep the digits that 1 − r² would lose.
    x -= np.multiply(y, shared[..., None], out=y)
    return (a, b, norm(x) / root, shared / root, length / root), n - 1


def _infer(parts: tuple[Array, ...], df: Array, target: str, guarantee: str) -> Inference:
    a, b, own, shared, error = parts
    significance = fieller(a, b, own, shared, error, df)
    with np.errstate(all="ignore"):
        rigid = np.hypot(own, shared - significance.estimate * error) <= 1e-14 * np.abs(shared)
    notes: list[Note] = [
        ((a == 0) & (b == 0), "Both means are estimated as 0, so every ratio fits equally well."),
        (rigid, "The numerator is an exact multiple of the denominator, errors included."),
    ]
    return Inference(significance, target=target, method="im", guarantee=guarantee, notes=notes)
