"""Likelihood inference for a model of the user's own."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Seed
from imlib.core.display import plain
from imlib.core.inference import Inference
from imlib.core.significance import Significance
from imlib.core.student import student
from imlib.models.diagnosis import require_regular
from imlib.models.fitting import confirmed_maximum
from imlib.models.model import Interest, Model, Scalar, quietly
from imlib.models.parameters import Parameters
from imlib.models.profile import Profile
from imlib.models.resampling import simulated
from imlib.models.significance import significance
from imlib.models.tangent import Tangent
from imlib.models.zscores import Root

METHODS = ("rstar", "r", "wald", "rstar_bayes", "bootstrap")


class ModelInference(Inference):
    """An `Inference` that also holds the fitted model.

    Attributes
    ----------
    parameters : dict
        The maximum likelihood estimates, by name.
    """

    def __init__(self, significance: Significance, profile: Profile, method: str) -> None:
        target = profile.interest.label
        super().__init__(significance, target=target, method=method, guarantee="approximate")
        fitted = profile.model.parameters.named(profile.top.point[0])
        self.parameters = {name: plain(value) for name, value in fitted.items()}
        self._profile = profile

    def profile_loglik(self, psi: ArrayLike) -> Any:
        """The greatest log likelihood at each ψ; −inf at a value that ψ cannot take."""
        profile = self._profile
        root = significance(Root(profile)).zscores(checks.values("psi", psi, "number"))[0]
        return plain(profile.top.value[0] + profile.model.constant - root**2 / 2)


def from_model(
    data: Any,
    model: Callable[..., Any],
    *,
    start: Mapping[str, ArrayLike],
    interest: str | Callable[..., Any],
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    method: str = "rstar",
    log_prior: Callable[..., Any] | None = None,
    n_resamples: int = 1_999,
    rng: Seed = None,
    nan_policy: str = "raise",
) -> ModelInference:
    """Infer one parameter of any smooth model for independent observations.

    These are the methods of Davison's *Marginalise or Profile?*, with derivatives found
    numerically. All are approximate. One-sided limits err by O(n^(−1/2)) for "wald" and "r", and
    by O(n^(−3/2)) for "rstar" with continuous data. With counts, "rstar" is within O(1/n) of the
    mid-p value, but coverage still swings by O(n^(−1/2)).

    Parameters
    ----------
    data : array_like, or tuple of them
        One data set: a 1-D sample, or a tuple of several. At most 10⁶ observations, and 10⁸
        divided by the square of the number of parameters.
    model : callable
        Takes the parameters by name, and returns the SciPy distribution of the observations, or a
        tuple with one for each sample. Covariates come in by closure.
    start : dict
        A rough value of each parameter: a number or an array. At most 100 numbers in all.
    interest : str or callable
        A parameter's name, an element such as ``"beta[1]"``, or a smooth function of any of the
        parameters, by name.
    bounds : dict, optional
        ``(low, high)`` for any parameter, with None for no bound.
    method : {"rstar", "r", "wald", "rstar_bayes", "bootstrap"}
        "rstar_bayes" approximates the posterior. "bootstrap" simulates r at each constrained fit.
    log_prior : callable, optional
        For "rstar_bayes": the log prior density of the parameters, up to a constant.
    n_resamples : int
        For "bootstrap": the number of data sets simulated at each ψ.
    rng : int, Generator or None
        For "bootstrap": the seed.
    nan_policy : {"raise", "omit"}
        What to do with missing observations. An omitted one takes its covariates with it.

    Returns
    -------
    ModelInference
        An `Inference` with the fitted `parameters` and `profile_loglik`.

    Raises
    ------
    DataError
        If the likelihood has no regular maximum. The message names the cause.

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
    >>> result.interval(0.95)
    [97.173, 134.25]
    >>> round(result.parameters["shape"], 3)
    8.799
    """
    checks.choice("method", method, METHODS)
    if (method == "rstar_bayes") != (log_prior is not None):
        raise ValueError(
            f"log_prior must be given with method='rstar_bayes' and with no other, but method is "
            f"{method!r} and log_prior is {log_prior!r}"
        )
    parameters = Parameters(start, bounds)
    with quietly():
        likelihood, psi = Model(data, model, parameters, nan_policy), Interest(interest, parameters)
        prior = None if log_prior is None else Scalar("log_prior", log_prior, parameters)
        top = confirmed_maximum(likelihood, *filter(None, (psi.function, prior)))
        require_regular(likelihood, top)
        profile = Profile(likelihood, psi, top)
        if method == "wald":
            found = _wald(profile)
        elif method == "bootstrap":
            found = simulated(profile, n_resamples, rng)
        elif prior is not None:
            checks.require(
                np.isfinite(prior(top.point)[0]), "log_prior must be finite at the maximum"
            )
            found = significance(Root(profile, partial(profile.bayes_log_q, prior)))
        else:
            log_q = Tangent(likelihood, profile.top).log_q if method == "rstar" else None
            found = significance(Root(profile, log_q))
    return ModelInference(found, profile, method)


def _wald(profile: Profile) -> Significance:
    """The estimate over its standard error, on the scale in which the user wrote ψ."""
    space, centre = profile.interest.space, np.asarray(profile.centre)
    estimate = np.asarray(space.from_search(centre))
    below, above = space.warped
    stretch = (estimate - space.low if below else 1) * (space.high - estimate if above else 1)
    error = profile.error * stretch / (space.high - space.low if below and above else 1)
    return student(estimate, np.asarray(error), space=replace(space, linear=True, extends=True))
