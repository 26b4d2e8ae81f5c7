"""The profile log likelihood of a user's model: the constrained fit at any ψ, and its roots."""

import math

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.likelihood.roots import signed_root
from imlib.models.derivatives import expand, stencil_size, step_size
from imlib.models.fits import Fits
from imlib.models.model import Interest, Model, Scalar
from imlib.models.modes import highest
from imlib.models.newton import Climber
from imlib.models.walk import Walk

_NEAR = 3.0
# If r gets this large, the tail at an infinite ψ is under 2e-12, and is taken to be 0.
_CERTAIN = 7.0


class Profile:
    """Constrained fits about the overall maximum `top`. Here ψ is on its search scale.

    Attributes
    ----------
    centre, error : float
        The estimate and its standard error.
    """

    def __init__(self, model: Model, interest: Interest, top: Fits) -> None:
        self.model, self.interest, self.climber = model, interest, Climber(model, interest)
        self.top = top = aligned(interest, top)
        self.centre, self.error = float(interest(top.point)[0]), float(top.rate[0])
        checks.require(
            np.isfinite(self.centre + self.error) and self.error > 1e-14 * abs(self.centre),
            "interest must be a smooth function whose gradient is not zero at the maximum, but "
            f"there it is {self.centre:g} with standard error {self.error:g}",
        )
        interest.centre, interest.error = self.centre, self.error
        self.walks = {side: Walk(self.climber, top, side) for side in (-1, 1)}

    def fit(self, psi: Array) -> Fits:
        """The highest mode found at each ψ. A fit that failed is not `level`."""
        size = self.model.parameters.size
        step = max(2**20 // (stencil_size(size) * size), 1)
        return Fits.joined([self._fit(psi[i : i + step]) for i in range(0, psi.size, step)])

    def has_pole(self, root: float = _CERTAIN) -> bool:
        """Whether ψ passes through infinity, as a ratio can, before r reaches `root`."""
        if self.interest.index is not None:
            return False
        for walk in self.walks.values():
            walk.extend(math.inf, root)
        return any(walk.pole for walk in self.walks.values())

    def require_unchanged(self) -> None:
        """Refuse to go on if a function that is still being called now gives other values."""
        function, top = self.interest.function, self.top
        same = self.model.function.route == "replay" or (
            abs(self.model.loglik(top.point)[0] - top.value[0]) < 1e-7 + 1e3 * top.noise[0]
        )
        if function is not None and function.function.route != "replay":
            same &= abs(function(top.point)[0] - self.centre) < 1e-6 * self.error
        if not same:
            raise ValueError(
                "the model or the interest function has changed since the fit, perhaps because a "
                "variable that it uses was given a new value; call from_model again"
            )

    def guess(self, offsets: Array) -> Fits:
        """Starts at these many standard errors from the estimate, if ℓ were quadratic."""
        fits = self.top[np.zeros(offsets.size, int)]
        fits.point += offsets[:, None] * fits.frame[:, :, 0]
        fits.level[:] = fits.regular[:] = False
        return fits

    def root(self, psi: Array, fits: Fits) -> Array:
        """r; NaN where the fit failed or is higher than the supposed maximum."""
        drop = self.top.value - fits.value
        sound = fits.level & (drop > -1e-6 - 100 * self.top.noise)
        # Very near the maximum the drop is all rounding error, and r is Wald's statistic.
        wald = (self.centre - psi) / self.error
        near = np.abs(wald) < 3 * self.top.noise ** (1 / 3)
        return np.where(near, wald, np.where(sound, signed_root(wald, drop), np.nan))

    def root_anywhere(self, psi: Array) -> tuple[Array, Fits]:
        """r and its fits, with their limits where ψ is infinite or beyond the end of a walk."""
        fits, certain = self.guess(np.zeros(psi.size)), np.zeros(psi.size, bool)
        if (infinite := np.isinf(psi)).any():
            for side, walk in self.walks.items():
                walk.extend(math.inf if side * math.inf in psi else -math.inf, _CERTAIN)
            if self.has_pole():
                psi = np.where(infinite, self.centre + np.sign(psi) * 1e8 * self.error, psi)
        if (finite := np.isfinite(psi)).any():
            fits[finite] = self.fit(psi[finite])
        if not any(walk.pole for walk in self.walks.values()):
            for side, walk in self.walks.items():
                beyond = ~fits.level & (side * psi > side * walk.psi[-1])
                certain |= beyond & ~finite & (walk.roots[-1] >= _CERTAIN)
                certain |= beyond & (not walk.flat and walk.rules_out_the_rest())
                fits[beyond & (~finite | walk.has_limit())] = walk.last()
        else:
            # A walk ends where the ratio is 0/0. No fit is possible there, but r is stationary.
            for walk in self.walks.values():
                last, gap = walk.stations[-1], np.abs(psi - walk.psi[-1])
                slight = (gap < 0.01 * self.error) & (gap * np.abs(last.slope / last.rate) < 1e-3)
                fits[~fits.level & slight] = last
                if walk.pole:
                    fits[~fits.level & infinite] = walk.stations[walk.pole]
        endless = np.copysign(math.inf, self.centre - psi)
        return np.where(certain, endless, self.root(psi, fits)), fits

    def bayes_log_q(self, log_prior: Scalar, fits: Fits) -> Array:
        """log|q_B|, with the prior carried into each fit's frame, where the information is 1."""
        both = Fits.joined([self.top, fits])
        prior = log_prior(both.point) + self.model.parameters.log_jacobian(both.point)
        prior += np.linalg.slogdet(both.frame)[1]
        return np.log(np.abs(fits.slope)) + prior[0] - prior[1:]

    def _fit(self, psi: Array) -> Fits:
        offsets = (psi - self.centre) / self.error
        fits = self.guess(offsets)
        if (near := np.abs(offsets) <= _NEAR).any():
            fits[near] = self.climber.climb(fits[near], psi[near], steps=12)
        for side, walk in self.walks.items():
            if (rest := ~fits.regular & ((offsets > 0) == (side > 0))).any():
                fits[rest] = walk.fit(psi[rest])
        for walk in self.walks.values():
            if (rest := ~fits.level).any() and self.has_pole():
                fits[rest] = walk.fit_round(psi[rest])
        # A walk ends where its mode does, although another may lie beyond.
        if (rest := ~fits.level & (np.abs(offsets) < 1e3)).any():
            fits[rest] = self._afresh(psi[rest])
        if (found := fits.level.copy()).any():
            best = fits[found]
            highest(self.climber, best, psi[found], self.top.value - best.value)
            fits[found] = best
        return fits

    def _afresh(self, psi: Array) -> Fits:
        """The best regular fit from starts that reach ψ by moving one parameter alone."""
        best, index = self.guess(np.zeros(psi.size)), self.interest.index
        best.value[:], axes = -math.inf, np.diag(np.abs(self.top.frame[0]).max(axis=1))
        for moved in range(len(axes)) if index is None else [index]:
            fits = self.guess(np.zeros(psi.size))
            fits.frame[:] = np.roll(axes, -moved, axis=1)
            rate = (self.interest(self.top.point + 1e-3 * axes[moved]) - self.centre) / 1e-3
            fits.point += ((psi - self.centre) / rate)[:, None] * axes[moved]
            self.climber.climb(fits, psi)
            better = fits.regular & (fits.value > best.value)
            best[better] = fits[better]
        return best


def aligned(interest: Interest, top: Fits) -> Fits:
    """The maximum, with its frame turned so that only the first column changes ψ."""
    top = top[[0]]
    if interest.index is None:
        gradient = expand(interest, top.point, top.frame, step_size(top.noise)).gradient[0]
    else:
        gradient = top.frame[0, interest.index]
    top.rate[0], top.slope[0] = np.hypot.reduce(np.abs(gradient)), 0
    # Householder's reflection, which swaps the first axis with the gradient's direction.
    mirror, sign = gradient / top.rate[0], np.copysign(1, gradient[0])
    mirror[0] += sign
    top.frame = top.frame @ (
        sign * (np.outer(mirror, mirror) / abs(mirror[0]) - np.eye(mirror.size))
    )
    if interest.index is not None:
        top.frame[0, interest.index, 1:] = 0
    return top
