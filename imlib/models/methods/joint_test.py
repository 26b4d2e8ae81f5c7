"""Test the values of several parameters at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import chdtrc, fdtrc

from imlib.core import checks, display
from imlib.core.checks import Array, Seed
from imlib.core.search import Rows
from imlib.im.worst_case import simulated_tail
from imlib.models.evaluation.derivatives import expand, step_size
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.modes import highest
from imlib.models.fitting.newton import Climber
from imlib.models.likelihood import Likelihood
from imlib.models.methods.auto import RESAMPLES, affordable
from imlib.models.methods.modified_root import log_volume, tangent_model
from imlib.models.methods.refits import TIE, drops
from imlib.models.methods.simulation import Simulation

METHODS = ("auto", "exact", "rstar", "r", "wald", "bootstrap", "profile_im")
_NAMES = {"exact": "the F test", "rstar": "Skovgaard's W*", "r": "Wilks' χ²"}
_TINY = 1e-3
"""Below this W, its correction is 0/0, and no p-value needs one."""


@dataclass(frozen=True)
class JointTest:
    """The result of `Fit.test`.

    Attributes
    ----------
    statistic : float
        F for "exact", Skovgaard's W* for "rstar", Wald's for "wald", and otherwise the likelihood
        ratio statistic W.
    df : int
        The number of parameters tested.
    pvalue : float
    method : str
        The method that was used.
    null : dict
        The values tested, by name.
    """

    statistic: float
    df: int
    pvalue: float
    method: str
    null: dict[str, float]

    def _summary(self) -> tuple[str, list[tuple[str, str]]]:
        name = _NAMES.get(self.method, display.method_name(self.method))
        return f"Joint test, by {name}", [
            ("null", ", ".join(f"{key} = {value:g}" for key, value in self.null.items())),
            ("statistic", f"{display.number(self.statistic)}, with df = {self.df}"),
            ("p-value", display.number(self.pvalue, 4)),
        ]

    def __repr__(self) -> str:
        return display.summary_text(*self._summary())

    def _repr_html_(self) -> str:
        return display.summary_html(*self._summary())


class Restriction:
    """The fit with some parameters fixed. Its frame has no column that moves them."""

    def __init__(self, likelihood: Likelihood, top: Fits, columns: Rows, values: Array) -> None:
        self.likelihood, self.top, self.df = likelihood, top, columns.size
        self.anchor = anchor = top.restarted()
        # Turn the frame so that only its first columns move the fixed parameters.
        rotation, triangle = np.linalg.qr(anchor.frame[0, columns].T, mode="complete")
        turned, gaps = anchor.frame[0] @ rotation, values - anchor.point[0, columns]
        self.offsets = np.linalg.solve(
            triangle[: self.df].T, np.nan_to_num(gaps, posinf=0, neginf=0)
        )
        turned[columns, self.df :] = 0
        self.across = turned[:, : self.df]
        # Start where a quadratic would have its maximum, and also from the estimates as they are.
        points = anchor.point + np.array([[1], [0]]) * (self.across @ self.offsets)
        points[:, columns] = values
        fits = Climber(likelihood).climb(Fits.starting(points, turned[:, self.df :]), steps=150)
        self.fit = fits[[np.where(fits.level, fits.value, -np.inf).argmax()]]
        checks.require(
            self.fit.level[0], "the likelihood has no maximum that can be found under null"
        )
        highest(Climber(likelihood), self.fit, None, top.value - self.fit.value)
        self.w = 2 * max(float(top.value[0] - self.fit.value[0]), 0)
        self.regular = bool(top.regular[0] and self.fit.regular[0] and np.isfinite(values).all())
        self.exact = bool(likelihood.residual_df and columns.max() < likelihood.parameters.size - 1)

    def test(self, method: str, n_resamples: int | None, rng: Seed) -> tuple[Any, Any, str]:
        """The statistic, the p-value, and the method that gave them."""
        likelihood, df, w = self.likelihood, self.df, self.w
        if method in ("auto", "exact") and self.exact:
            within = likelihood.residual_df
            ratio = np.expm1(w / (within + likelihood.parameters.size - 1)) * within / df
            return ratio, fdtrc(df, within, ratio), "exact"
        checks.require(
            method != "exact", "method 'exact' is for a normal linear model's coefficients"
        )
        if method == "r" or (method == "auto" and self.regular and not likelihood.can_simulate):
            return w, chdtrc(df, w), "r"
        if method == "wald" and self.regular:
            return self.offsets @ self.offsets, chdtrc(df, self.offsets @ self.offsets), method
        if method in ("auto", "rstar") and self.regular and np.isfinite(adjusted := self._w_star()):
            return adjusted, chdtrc(df, adjusted), "rstar"
        checks.require(
            method not in ("rstar", "wald"),
            f"method {method!r} needs a regular maximum, both overall and under null. The default, "
            "method='auto', gives an answer",
        )
        size = n_resamples or (affordable(likelihood) if method == "auto" else RESAMPLES[1])
        if not (size and likelihood.can_simulate):
            # This tail is above Wilks', and above that of counts of 0, which is exp(−W/2).
            return w, chdtrc(df + 2, w), "likelihood_bound"
        simulation, start = Simulation(likelihood, size, rng), self.fit.restarted()
        if method == "bootstrap":
            found = simulation.values(self.fit.point, start, self._roots, simulation.size)
        else:
            _, found = simulation.worst(self.fit, start, np.asarray, self._roots, w**0.5)
            method = "profile_im"
        return w, simulated_tail(found, max(w - 2 * TIE, 0) ** 0.5)[0].max(), method

    def _roots(self, data: Array, starts: Fits) -> Array:
        climber = Climber(self.likelihood, None, data)
        return np.sqrt(2 * drops(climber, starts, None, self.fit.restarted(), self.anchor)[0])

    def _w_star(self) -> float:
        """Skovgaard's (2001) W(1 − log γ/W)², in the tangent exponential model; NaN if undefined.

        For one parameter γ is r/q, and this is the square of r*.
        """
        likelihood, fit, df, w = self.likelihood, self.fit, self.df, self.w
        if w < _TINY:
            return w
        phi, centre, at_top = tangent_model(likelihood, self.top)
        frame, steps = np.concatenate([self.across[None], fit.frame], axis=2), step_size(fit.noise)
        (here,), (slopes,) = likelihood.phi_slopes(phi, fit.point, frame, steps, fit.refined)
        expansion = likelihood.expand(fit.point, frame, steps, fit.refined, None)
        score = expansion.gradient[0]
        # The information of the data for which the null's fit would be the overall maximum.
        tilt = np.linalg.solve(slopes.T, score)
        bend = expand(lambda points: phi(points) @ tilt, fit.point, frame, 10 * steps).hessian[0]
        information = bend - expansion.hessian[0]
        if not (np.linalg.eigvalsh(np.nan_to_num(information)) > 0).all():
            return np.nan
        log_gamma = (
            (log_volume(information) - log_volume(information[df:, df:])) / 2
            + log_volume(at_top)
            - log_volume(slopes)
            + df / 2 * np.log(score @ np.linalg.solve(information, score) / w)
            + np.log(w / (tilt @ (centre - here)))
        )
        return float(np.maximum(w - log_gamma, 0) ** 2 / w)
