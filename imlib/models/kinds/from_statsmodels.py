"""Read a statsmodels model as a likelihood.

The design matrix and the response come ready made, with missing rows dropped. statsmodels keeps
an exposure as its log, and a two-column binomial response as proportions and `n_trials`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import numpy as np
from scipy.special import expit, ndtr

from imlib.core import checks
from imlib.core.checks import Array
from imlib.models.evaluation.batching import Batched
from imlib.models.evaluation.families import split
from imlib.models.evaluation.parameters import Parameters
from imlib.models.kinds.canonical import Canonical
from imlib.models.kinds.independent import Independent
from imlib.models.kinds.samples import samples
from imlib.models.likelihood import Likelihood, require_size

# The family and link of each model that is not a GLM.
_MODELS = {
    "OLS": ("Gaussian", "Identity"),
    "WLS": ("Gaussian", "Identity"),
    "Logit": ("Binomial", "Logit"),
    "Probit": ("Binomial", "Probit"),
    "Poisson": ("Poisson", "Log"),
    "NegativeBinomial": ("NegativeBinomial", "Log"),
}
_FAMILIES = ("Binomial", "Poisson", "NegativeBinomial", "Gamma", "Gaussian", "InverseGaussian")
_COUNTS = _FAMILIES[:3]
# Each inverse link, in operations that can be recorded and replayed.
_MEANS: dict[str, Callable[[Any, Any], Any]] = {
    "Logit": lambda _, eta: expit(eta),
    "Probit": lambda _, eta: ndtr(eta),
    "CDFLink": lambda link, eta: link.dbn.cdf(eta),
    "Cauchy": lambda _, eta: 0.5 + np.arctan(eta) / np.pi,
    "CLogLog": lambda _, eta: -np.expm1(-np.exp(eta)),
    "LogLog": lambda _, eta: np.exp(-np.exp(-eta)),
    "Log": lambda _, eta: np.exp(eta),
    "LogC": lambda _, eta: -np.expm1(eta),
    "Identity": lambda _, eta: eta,
    "Power": lambda link, eta: eta ** (1 / link.power),
    "NegativeBinomial": lambda link, eta: 1 / (link.alpha * np.expm1(-eta)),
}
# Their log likelihoods are concave in beta.
_CONCAVE = {("Gaussian", "Identity"), ("Gamma", "Log")}
_CONCAVE |= {("Binomial", link) for link in ("Probit", "CLogLog", "LogLog")}


def is_statsmodels(data: Any) -> bool:
    """Whether this is a statsmodels model or its results, or a subclass of either."""
    return any(kind.__module__.startswith("statsmodels.") for kind in type(data).__mro__)


def from_statsmodels(source: Any) -> Likelihood:
    """The likelihood of a supported model, or of its results."""
    model = getattr(source, "model", source)
    family, link = _family_and_link(source, model)
    require_size(*np.shape(model.exog))
    design, y = checks.values("exog", model.exog), np.asarray(model.endog, float)
    if y.ndim > 1:
        _refuse("a response with several columns")
    offset = np.zeros(y.size) + _column(model, "offset", 0) + _column(model, "exposure", 0)
    # The response is the mean of `size` observations, and its row stands for `repeats` rows.
    precision = _column(model, "var_weights" if hasattr(model, "family") else "weights", 1)
    size = np.ones(y.size) * precision * _column(model, "n_trials", 1)
    repeats = np.ones(y.size) * _column(model, "freq_weights", 1)
    kept = checks.values("the weights", np.minimum(size, repeats), "nonnegative") > 0
    design, y, offset, size, repeats = (a[kept] for a in (design, y, offset, size, repeats))
    checks.values("endog", y, "positive" if family in ("Gamma", "InverseGaussian") else "finite")
    mean = partial(_MEANS[_link_name(link)], link)
    start, scales = _start(design, offset, y, size, family, link, mean)
    extra = _dispersion(model, family, y, size, mean(design @ start + offset))
    parameters = _parameters(model, start, scales, extra)
    if family in ("Binomial", "Poisson"):  # Repeated rows add up to one row of the same family.
        size, repeats = size * repeats, np.ones(y.size)
    if family in _COUNTS:
        counts = checks.snap(y * size)
        allowed = "counts; for proportions or rates, give the trials or exposures as var_weights"
        checks.require_values((counts == np.floor(counts)) & (counts >= 0), "endog", y, allowed)
        y = counts
    if family == "Binomial":
        size = checks.values("the numbers of trials", size, "whole")
        checks.require_values(
            y <= size, "endog", y / size, "a proportion, or successes and failures"
        )
    kind = family, _link_name(link)
    if kind == ("Binomial", "Logit"):
        return Canonical(parameters, design, offset, y, size)
    if kind == ("Poisson", "Log"):
        return Canonical(parameters, design, offset + np.log(size), y, None)
    distribution = _distribution(model, family, size)
    function = Batched(
        "model",
        lambda beta, **extra: distribution(mean(design @ beta + offset), *extra.values()),
        parameters,
        split,
    )
    found = samples(y, function.form, function.arrays, "raise", {"weights": repeats})
    likelihood = Independent(function, found, "raise")
    likelihood.unimodal = kind in _CONCAVE
    if kind == ("Gaussian", "Identity"):
        likelihood.residual_df = repeats.sum() - design.shape[1]
    return likelihood


def _family_and_link(source: Any, model: Any) -> tuple[str, Any]:
    """The family's name and the link, once all that imlib would have to ignore is refused."""
    from statsmodels.genmod.families import links

    name = type(model).__name__
    if name not in (*_MODELS, "GLM"):
        _refuse(f"the model {name}; it takes {', '.join(_MODELS)} and GLM")
    if name == "GLM":
        family, link = type(model.family).__name__, model.family.link
    else:
        family, link = _MODELS[name][0], getattr(links, _MODELS[name][1])()
    if family not in _FAMILIES:
        _refuse(f"the family {family}; it takes {', '.join(_FAMILIES)}")
    if type(link).__module__ != links.__name__:
        _refuse(f"the link {type(link).__name__}")
    if source is model:
        return family, link
    results = type(getattr(source, "_results", source)).__name__
    if results.startswith(("L1", "Regularized")):
        _refuse(f"a regularized fit ({results})")
    if hasattr(source, "constraints"):
        _refuse("the constraints of fit_constrained")
    if source.cov_type != "nonrobust":
        _refuse(f"the covariance cov_type={source.cov_type!r}, since it trusts the likelihood")
    # A family of counts has no scale but 1, and in the others imlib estimates it.
    scale = getattr(model, "scaletype", None)
    if scale not in ((None, 1) if family in _COUNTS else (None, "x2", "X2", "dev")):
        _refuse(f"scale={scale!r} with the family {family}")
    return family, link


def _refuse(what: str) -> NoReturn:
    raise ValueError(f"data is a statsmodels model, but fit does not support {what}")


def _column(model: Any, name: str, default: float) -> Array | float:
    value = getattr(model, name, None)
    return default if value is None else checks.values(name, value)


def _link_name(link: Any) -> str:
    return next(kind.__name__ for kind in type(link).__mro__ if kind.__name__ in _MEANS)


def _start(
    design: Array, offset: Array, y: Array, size: Array, family: str, link: Any, mean: Any
) -> tuple[Array, Array]:
    """Least squares on the scale of the link, and rough standard errors.

    If that leaves the range of the mean, as it can under a link such as the identity, every
    observation starts from the overall mean instead.
    """
    overall = np.full(y.size, (y @ size + 0.5 * (family in _COUNTS)) / (size.sum() + 1))
    shrunk = (y * size + overall / 2) / (size + 0.5)
    lengths = np.linalg.norm(design, axis=0) + 1e-300
    working = link(np.array([shrunk, overall])) - offset
    working[~np.isfinite(working)] = 0
    own, shared = np.linalg.lstsq(design / lengths, working.T)[0].T / lengths
    fitted, most = mean(design @ own + offset), 1 if family == "Binomial" else np.inf
    possible = _link_name(link) == "Identity" and family == "Gaussian"
    possible |= bool(np.all((fitted > 0) & (fitted < most) & (shrunk > 0)))
    return own if possible else shared, (working[0].std() or 1) / np.maximum(lengths, 1e-100)


def _parameters(model: Any, start: Array, scales: Array, extra: dict[str, float]) -> Parameters:
    """The array beta, whose elements and whose formula's terms go by their own names."""
    names = model.exog_names[: start.size]
    # The dispersion's name gives way to a covariate's.
    extra = {name + "_" * (name in names): value for name, value in extra.items()}
    parameters = Parameters({"beta": start, **extra}, dict.fromkeys(extra, (0, None)))
    parameters.scales[: start.size] = scales
    formula = getattr(model.data, "model_spec", None) or getattr(model.data, "design_info", None)
    # The first is patsy's name, and the second formulaic's.
    terms = getattr(formula, "term_name_slices", None) or getattr(formula, "term_slices", {})
    parameters.columns |= {str(term): np.arange(start.size)[at] for term, at in terms.items()}
    parameters.rename("beta", names)
    return parameters


def _dispersion(model: Any, family: str, y: Array, size: Array, mean: Array) -> dict[str, float]:
    """The parameter beyond the coefficients, if there is one, with a start."""
    if getattr(model, "loglike_method", "") in ("nb1", "nb2"):
        return {"alpha": 1.0}
    if family in _COUNTS:
        return {}
    power = {"Gaussian": 0, "Gamma": 2, "InverseGaussian": 3}[family]
    pearson = float(np.mean(size * (y - mean) ** 2 / mean**power))
    return {"scale": pearson if pearson > 0 else 1.0}


def _distribution(model: Any, family: str, size: Array) -> Callable[..., Any]:
    """From the mean and any dispersion to the distribution of a row: its sum, for counts."""
    from scipy import stats

    fixed = getattr(getattr(model, "family", None), "alpha", 1.0)
    linear = getattr(model, "loglike_method", "") == "nb1"

    def negative_binomial(mean: Any, alpha: Any = fixed) -> Any:
        shape = (mean if linear else 1) / alpha
        return stats.nbinom(size * shape, shape / (shape + mean))

    distributions: dict[str, Callable[..., Any]] = {
        "Binomial": lambda mean: stats.binom(size, mean),
        "Poisson": lambda mean: stats.poisson(size * mean),
        "NegativeBinomial": negative_binomial,
        "Gamma": lambda mean, scale: stats.gamma(size / scale, scale=mean * scale / size),
        "Gaussian": lambda mean, scale: stats.norm(mean, np.sqrt(scale / size)),
        "InverseGaussian": lambda mean, scale: stats.invgauss(
            mean * scale / size, scale=size / scale
        ),
    }
    return distributions[family]
