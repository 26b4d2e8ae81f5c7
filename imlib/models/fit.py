"""The two ways in: `fit`, and `from_model` for a single question."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Seed
from imlib.models.answers import ModelInference
from imlib.models.evaluation.batching import Batched
from imlib.models.evaluation.families import JOINT_NORMAL, split
from imlib.models.evaluation.parameters import Parameters
from imlib.models.fitted import METHODS, Fit
from imlib.models.kinds.censored import Censored
from imlib.models.kinds.custom import Custom
from imlib.models.kinds.from_statsmodels import from_statsmodels, is_statsmodels
from imlib.models.kinds.independent import Independent
from imlib.models.kinds.joint_normal import JointNormal
from imlib.models.kinds.samples import samples
from imlib.models.likelihood import require_size


@np.errstate(all="ignore")
def fit(
    data: Any,
    model: Callable[..., Any] | None = None,
    *,
    start: Mapping[str, ArrayLike] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    nan_policy: str = "raise",
    right_censored: Any = None,
    left_censored: Any = None,
    upper: Any = None,
    weights: Any = None,
    loglik: Callable[..., Any] | None = None,
    simulate: Callable[..., Any] | None = None,
) -> Fit:
    """Fit a model by maximum likelihood, ready for small-sample inference on any part of it.

    Parameters
    ----------
    data : array_like, tuple of them, CensoredData, or a statsmodels model or its results
        One data set: a 1-D sample, or a tuple of several. A statsmodels model needs no other
        argument. There may be 10⁶ observations, and 10⁸ over the number of parameters squared.
    model : callable
        Takes the parameters by name, and returns the SciPy distribution of the observations, a
        tuple with one for each sample, or a `stats.multivariate_normal` for them all. Covariates
        come in by closure.
    start : dict
        A rough value of each parameter: a number or an array. At most 100 numbers in all.
    bounds : dict, optional
        ``(low, high)`` for any parameter, with None for no bound. The maximum may lie on one.
    nan_policy : {"raise", "omit"}
        What to do with an observation that is missing, or whose covariate is.
    right_censored, left_censored : array_like of bool, optional
        Which observations are known only to be above their value, or to be at most that.
    upper : array_like, optional
        For censoring by interval: each observation is above its value, and at most this. Where
        the two are equal, it is exact.
    weights : array_like, optional
        How many times each observation was seen. For several samples, this and the three before
        it are tuples.
    loglik : callable, optional
        Instead of `model`: ``loglik(data, **parameters)`` is the log likelihood, or its terms.
    simulate : callable, optional
        With `loglik`: ``simulate(rng, **parameters)`` is one data set. r*, the bootstrap and
        "profile_im" need it.

    Returns
    -------
    Fit
        It has `parameters`, `infer`, `table` and `test`.

    Raises
    ------
    DataError
        If a parameter is redundant, or the maximum is at a kink or at the edge of the support.

    Examples
    --------
    >>> import imlib
    >>> from scipy import stats
    >>> fit = imlib.fit(
    ...     imlib.datasets.rats(),
    ...     lambda mean, shape: stats.gamma(shape, scale=mean / shape),
    ...     start={"mean": 100, "shape": 5},
    ...     bounds={"mean": (0, None), "shape": (0, None)},
    ... )
    >>> fit.infer("mean").interval(0.95)
    [97.173, 134.25]
    >>> fit.infer(lambda shape: shape**-0.5, name="Coefficient of variation").interval(0.95)
    [0.26379, 0.49863]
    """
    checks.choice("nan_policy", nan_policy, ("raise", "omit"))
    columns = _given(
        right_censored=right_censored, left_censored=left_censored, upper=upper, weights=weights
    )
    own = _given(loglik=loglik, simulate=simulate)
    if is_statsmodels(data):
        _refuse(
            "a statsmodels model", columns | own | _given(model=model, start=start, bounds=bounds)
        )
        return Fit(from_statsmodels(data), by_label=True)
    if isinstance(data, str):
        raise ValueError("data is text; for a formula, give statsmodels' model, as smf.ols(...)")
    parameters = Parameters(start, bounds)
    require_size(0, parameters.size)
    if loglik is not None:
        _refuse("loglik", columns | _given(model=model))
        return Fit(Custom(parameters, data, loglik, simulate, nan_policy))
    _refuse("model", own)
    function = Batched("model", model, parameters, split)
    if function.form == JOINT_NORMAL:
        _refuse("a multivariate_normal", columns)
        return Fit(JointNormal(function, data, nan_policy))
    found = samples(data, function.form, function.arrays, nan_policy, columns)
    require_size(sum(sample.low.size for sample in found), parameters.size)
    censored = any((sample.low < sample.high).any() for sample in found)
    return Fit((Censored if censored else Independent)(function, found, nan_policy))


def from_model(
    data: Any,
    model: Callable[..., Any],
    *,
    start: Mapping[str, ArrayLike],
    interest: str | Callable[..., Any],
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    method: str = "auto",
    log_prior: Callable[..., Any] | None = None,
    n_resamples: int | None = None,
    rng: Seed = None,
    nan_policy: str = "raise",
) -> ModelInference:
    """Infer one parameter of a model: ``fit(...).infer(...)`` in one call.

    `data`, `model`, `start`, `bounds` and `nan_policy` go to `fit`, and the rest to `Fit.infer`.

    Examples
    --------
    >>> import imlib
    >>> from scipy import stats
    >>> result = imlib.from_model(
    ...     imlib.datasets.rats(),
    ...     lambda mean, shape: stats.gamma(shape, scale=mean / shape),
    ...     start={"mean": 100, "shape": 5},
    ...     bounds={"mean": (0, None), "shape": (0, None)},
    ...     interest="mean",
    ... )
    >>> result.method, result.interval(0.95)
    ('rstar', [97.173, 134.25])
    >>> round(result.parameters["shape"], 3)
    8.799
    """
    checks.choice("method", method, METHODS)
    fitted = fit(data, model, start=start, bounds=bounds, nan_policy=nan_policy)
    return fitted.infer(interest, method, log_prior=log_prior, n_resamples=n_resamples, rng=rng)


def _given(**arguments: Any) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def _refuse(kind: str, arguments: dict[str, Any]) -> None:
    if arguments:
        raise ValueError(f"{' and '.join(arguments)} can't be given with {kind}")
