"""Fit a model once, and ask it many questions."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.display import first_few, plain
from imlib.core.table import Table
from imlib.models.answers import Methods, ModelInference
from imlib.models.evaluation.batching import Quantity
from imlib.models.fitting.interest import Interest
from imlib.models.fitting.maximum import around, maximise
from imlib.models.fitting.profile import Profile
from imlib.models.likelihood import Likelihood
from imlib.models.methods import auto, closed_forms, joint_test
from imlib.models.methods.auto import Choice
from imlib.models.methods.first_order import Root
from imlib.models.methods.joint_test import JointTest, Restriction
from imlib.models.methods.method import Method
from imlib.models.methods.modified_root import (
    ADVICE,
    TURNING,
    ModifiedRoot,
    bayesian_q,
    frequentist_q,
)
from imlib.models.methods.profile_im import ProfileIM
from imlib.models.methods.refits import Bootstrap

METHODS = ("auto", "exact", "rstar", "r", "wald", "rstar_bayes", "bootstrap", "profile_im")
_BOOTSTRAP_RESAMPLES = 1_999


class Fit:
    """A fitted model, as `imlib.fit` returns it. Printing it shows its `table`."""

    @np.errstate(all="ignore")
    def __init__(self, likelihood: Likelihood, by_label: bool = False) -> None:
        # The coefficients of a statsmodels model go by their own names.
        self._likelihood, self._by_label, self._maximum = likelihood, by_label, maximise(likelihood)

    @property
    def parameters(self) -> dict[str, Any]:
        """The maximum likelihood estimates, by name. One on the boundary is its bound, or ±inf."""
        parameters, estimates = self._likelihood.parameters, self._estimates
        names = parameters.labels if self._by_label else parameters.names
        return {name: plain(estimates[parameters.columns[name]]) for name in names}

    @property
    def loglik(self) -> float:
        """The log likelihood at its maximum."""
        return float(self._maximum.top.value[0] + self._likelihood.constant)

    @np.errstate(all="ignore")
    def infer(
        self,
        interest: str | Callable[..., Any],
        method: str = "auto",
        name: str | None = None,
        bounds: tuple[float | None, float | None] | None = None,
        *,
        log_prior: Callable[..., Any] | None = None,
        n_resamples: int | None = None,
        rng: Seed = None,
    ) -> ModelInference:
        """Infer one parameter, or a function of them.

        Parameters
        ----------
        interest : str or callable
            A parameter's name, an element such as ``"beta[1]"``, a term of the formula, or a
            smooth function of any of the parameters, by name. With statsmodels, a function takes
            the array `beta`. An array of up to 1,000 values gives a batch: a pointwise band.
        method : str
            "auto" is the best that applies: "exact" for a normal linear model from statsmodels,
            else "rstar", else "profile_im". The result's `method` and `notes` say which it was.
            The others are "r", "wald", "rstar_bayes" and "bootstrap". A method asked for by name
            is that method, or an error.
        name : str, optional
            What to call the quantity in summaries and plots.
        bounds : (low, high), optional
            The range of a function, with None for no bound.
        log_prior : callable, optional
            For "rstar_bayes": the log prior density of the parameters, up to a constant.
        n_resamples : int, optional
            The data sets simulated at each ψ: 1,999 for "bootstrap" and 3,999 for "profile_im".
            "auto" takes fewer for a costly model.
        rng : int, Generator or None
            The seed. Without one, only "bootstrap" changes from run to run.
        """
        likelihood, parameters = self._likelihood, self._likelihood.parameters
        n_resamples = self._require(method, METHODS, n_resamples)
        if (method == "rstar_bayes") != (log_prior is not None):
            raise ValueError(
                f"log_prior must be given with method='rstar_bayes' and with no other, but method "
                f"is {method!r} and log_prior is {log_prior!r}"
            )
        psi = Interest(interest, parameters, bounds)
        prior = None if log_prior is None else Quantity("log_prior", log_prior, parameters)
        functions = [function for function in (psi.function, prior) if function]
        for function in functions:
            function.confirm_at(around(likelihood, self._maximum.top))
        profile = Profile(likelihood, psi, self._maximum)
        result = partial(
            ModelInference,
            fit=self,
            profile=profile,
            target=psi.name if name is None else str(name),
        )
        if method in ("auto", "exact") and (exact := closed_forms.exact(profile)):
            return result(exact, method="exact", guarantee="exact")
        if method == "exact":
            raise ValueError(
                "method 'exact' is for the variance, or a linear function of the coefficients, of "
                "a normal linear model from statsmodels"
            )
        if method in ("wald", "rstar", "rstar_bayes") and not profile.regular.all():
            checks.require(
                False, f"{self._boundary or TURNING}, so {method!r} doesn't apply{ADVICE}"
            )
        if method == "wald":
            return result(closed_forms.wald(profile), method=method, guarantee="approximate")
        if method == "auto":
            choices = list(auto.choose(profile, n_resamples, rng))
        else:
            choices = [Choice(_named(profile, method, prior, n_resamples, rng), profile.aims)]
        methods = Methods(profile, choices, [*likelihood.functions, *functions])
        return methods.inference(**result.keywords)

    @np.errstate(all="ignore")
    def table(self, level: float = 0.95, method: str = "auto") -> Table:
        """Each parameter's estimate, standard error and interval, with the p-value of 0.

        The p-value is empty if 0 is not inside a parameter's bounds, and the standard error if the
        estimate is on the boundary. As in statsmodels, a regression's scale has no row.
        """
        checks.level(level)
        parameters, rows = self._likelihood.parameters, []
        for name, block in parameters.blocks.items():
            if self._by_label and name.startswith("scale"):
                continue
            result, columns = self.infer(block, method), block.ravel()  # type: ignore[arg-type]
            space, errors = result.significance.space, self._standard_errors(result)
            found = {
                "parameter": [parameters.labels[column] for column in columns],
                "estimate": result.estimate,
                "standard_error": [error if error < np.inf else None for error in errors],
                **dict(zip(("low", "high"), result.interval(level), strict=True)),
                "pvalue": result.pvalue(0) if space.low < 0 < space.high else [None] * columns.size,
                "method": result.methods,
            }
            cells = zip(*(np.ravel(column).tolist() for column in found.values()), strict=True)
            rows += [dict(zip(found, row, strict=True)) for row in cells]
        caption = f"{100 * level:.10g}% intervals, and two-sided p-values for 0"
        return Table(rows, formats={"pvalue": ".3g"}, caption=caption)

    @np.errstate(all="ignore")
    def test(
        self,
        null: Mapping[str, ArrayLike] | Sequence[str] | str,
        method: str = "auto",
        *,
        n_resamples: int | None = None,
        rng: Seed = None,
    ) -> JointTest:
        """Test several parameters at once.

        Parameters
        ----------
        null : dict, str or list
            The values to test, by name. A term of the formula, such as ``"C(group)"``, a
            parameter's name, or a list of these, tests that all their coefficients are 0.
        method : {"auto", "exact", "rstar", "r", "wald", "bootstrap", "profile_im"}
            "auto" is the F test ("exact") in a normal linear model from statsmodels, else
            Skovgaard's W* ("rstar"), else the worst case of W ("profile_im"). "r" is Wilks' χ².
        n_resamples, rng
            The size and the seed of a simulation. Without a seed, it is the same on every run.
        """
        n_resamples = self._require(method, joint_test.METHODS, n_resamples)
        for function in self._likelihood.functions:
            function.require_unchanged()
        parameters, fixed = self._likelihood.parameters, self._fixed(null)
        values = [
            parameters.spaces[column].to_search(np.array(value)) for column, value in fixed.items()
        ]
        restriction = Restriction(
            self._likelihood, self._maximum.top, np.array([*fixed]), np.array(values)
        )
        statistic, pvalue, used = restriction.test(method, n_resamples, rng)
        named = {parameters.labels[column]: value for column, value in fixed.items()}
        return JointTest(float(statistic), len(fixed), float(pvalue), used, named)

    def _fixed(self, null: Any) -> dict[int, float]:
        """The value that `null` gives each of its columns."""
        parameters, known = self._likelihood.parameters, self._likelihood.parameters.columns
        if isinstance(null, str | list | tuple):
            null = dict.fromkeys([null] if isinstance(null, str) else null, 0)
        if not isinstance(null, Mapping) or not null:
            raise ValueError(
                f"null must be a dict of values or a formula's term, but it is {null!r}"
            )
        fixed: dict[int, float] = {}
        for name, value in null.items():
            columns = known[checks.choice("each name in null", name, known)]
            label = f"null[{name!r}]"
            space, value = parameters.spaces[columns.flat[0]], checks.values(label, value)
            inside = (value >= space.low) & (value <= space.high)
            checks.require_values(inside, label, value, "within its bounds")
            if value.size > 1 and value.shape != columns.shape:
                raise ValueError(f"{label} must be one number or have shape {columns.shape}")
            values = np.resize(value, columns.size).tolist()
            fixed |= zip(columns.ravel().tolist(), values, strict=True)
        return fixed

    def _require(
        self, method: str, methods: tuple[str, ...], n_resamples: int | None
    ) -> int | None:
        checks.choice("method", method, methods)
        if method in ("rstar", "bootstrap", "profile_im") and not self._likelihood.can_simulate:
            raise ValueError(f"method {method!r} needs simulate; without it, use 'r' or 'wald'")
        return None if n_resamples is None else checks.whole("n_resamples", n_resamples, 1, 10**7)

    def _standard_errors(self, result: ModelInference) -> Array:
        """From the curvature of the profile. On the boundary, that is read from r itself."""
        profile = result._profile
        if result.method == "exact":
            return np.ravel(result.significance.spread)
        if profile.regular.all():
            return closed_forms.standard_error(profile)
        ends = [
            Root(profile).solve(np.full(profile.aims.size, r), profile.aims) for r in (0.1, -0.1)
        ]
        low, high = profile.interest.space.from_search(np.array(ends))
        return np.where(np.isfinite(profile.estimate), (high - low) / 0.2, np.nan)

    @cached_property
    def _boundary(self) -> str:
        """Which estimates are on the boundary, in words; nothing for a regular maximum."""
        parameters = self._likelihood.parameters
        if self._maximum.top.regular[0]:
            return ""
        limits = [
            f"{label} tends to {value:g}"
            for label, value, space in zip(
                parameters.labels, self._estimates, parameters.spaces, strict=True
            )
            if value in (space.low, space.high)
        ]
        return (
            f"the maximum is at infinity or on a bound, where {first_few(limits) or 'it is flat'}"
        )

    @cached_property
    @np.errstate(all="ignore")
    def _estimates(self) -> Array:
        likelihood, parameters = self._likelihood, self._likelihood.parameters
        point = self._maximum.top.point[0]
        if not self._maximum.top.regular[0]:
            profiles = (
                Profile(likelihood, Interest(block, parameters), self._maximum)
                for block in parameters.blocks.values()
            )
            point = np.concatenate([profile.estimate for profile in profiles])
        return np.array([*parameters.numbers(point).values()])

    @cached_property
    def _shown(self) -> Table:
        """The table, or the estimates and why there is no more: printing must not fail."""
        try:
            return self.table()
        except ValueError as error:
            pairs = zip(self._likelihood.parameters.labels, self._estimates, strict=True)
            return Table(
                [{"parameter": k, "estimate": v} for k, v in pairs],
                caption=f"No intervals: {error}",
            )

    def __repr__(self) -> str:
        return repr(self._shown)

    def _repr_html_(self) -> str:
        return self._shown._repr_html_()

    __getstate__, __setstate__ = ModelInference.__getstate__, ModelInference.__setstate__


def _named(
    profile: Profile, method: str, prior: Quantity | None, n_resamples: int | None, rng: Seed
) -> Method:
    if prior is not None:
        return ModifiedRoot(profile, bayesian_q(profile, prior), method)
    if method == "rstar":
        return ModifiedRoot(profile, frequentist_q(profile))
    if method == "bootstrap":
        return Bootstrap(Root(profile), n_resamples or _BOOTSTRAP_RESAMPLES, rng)
    if method == "profile_im":
        return ProfileIM(Root(profile), n_resamples or auto.RESAMPLES[1], rng)
    return Root(profile)
