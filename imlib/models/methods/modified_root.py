"""r* and the Bayesian r*, and the range of ψ over which their formula can be trusted."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array, Mask
from imlib.core.search import Rows
from imlib.likelihood import roots
from imlib.models.evaluation.batching import Quantity
from imlib.models.evaluation.derivatives import either_side, step_size
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.profile import Profile
from imlib.models.fitting.walk import UNDERFLOW
from imlib.models.likelihood import Likelihood, Phi
from imlib.models.methods.first_order import LogQ, Root
from imlib.models.methods.method import USUAL

ADVICE = ". The default, method='auto', gives an answer"
TURNING = "the interest function turns at the estimate"
POLE = (
    "the interest parameter passes through infinity at parameters that fit the data well, as a "
    "ratio does when its denominator may be 0, so that its region is two rays or the whole line"
)
NO_Q = "at some value of the interest parameter there is no regular maximum over the others"
TURNS = "r* is not monotone for these data, which are too few or too extreme for its expansion"

_SHARES = np.linspace(0, 1, 7)[1:]  # Where r* is inspected between two stations.
_WIGGLE = 0.02  # r* counts as turning back once it has lost this much.


@dataclass
class _Inspection:
    """How far along one walk r* has been seen to behave, and what stopped it there."""

    psi: float
    size: float
    correction: float
    station: int = 0
    cause: str = ""
    over: bool = False


class ModifiedRoot(Root):
    """r + log(q/r)/r.

    Attributes
    ----------
    hold : bool
        Beyond the last ψ at which the formula behaves, keep its last correction instead of
        refusing. "auto" sets this once the 95% region has been found to be clear.
    """

    log_q: LogQ

    def __init__(self, profile: Profile, log_q: LogQ, name: str = "rstar") -> None:
        super().__init__(profile)
        self.log_q, self.name, self.hold = log_q, name, False
        # Derivatives by differences are less exact than formulas, so 0/0 is given a wide berth.
        self._window = min(max(0.1, 2 * float(step_size(profile.top.noise)[0]) ** 0.5), 0.5)
        self._inspections: dict[tuple[int, int], _Inspection] = {}
        self.causes = np.where(profile.regular, "", TURNING).astype(object)

    def applies(self, aims: Rows) -> Mask:
        """Whether r* is defined and monotone throughout the 95% region. If not, see `causes`."""
        sound = aims[self.causes[aims] == ""]
        low, high = self.solve(np.repeat([USUAL, -USUAL], sound.size), np.tile(sound, 2)).reshape(
            2, -1
        )
        for aim in sound[~(low < high) | np.isinf(high - low)]:
            if self.profile.has_pole(aim, USUAL + 1):
                self.causes[aim] = POLE
        for aim in sound[np.isnan(low) | np.isnan(high)]:
            self.causes[aim] = self.causes[aim] or self._cause(aim)
        return np.asarray(self.causes[aims] == "")

    def require(self, aims: Rows) -> None:
        # "auto" has already asked.
        if not self.hold and not (sound := self.applies(aims)).all():
            checks.require(False, self.failure(aims[sound.argmin()]))

    def failure(self, aim: int) -> str:
        if self.hold:
            return super().failure(aim)
        return f"{self.causes[aim] or self._cause(aim)}, so r* doesn't apply{ADVICE}"

    def held_beyond(self, aim: int) -> list[float]:
        """The values of ψ past which the correction is held, in tails of more than 10⁻⁷."""
        found = [self._inspect(aim, side, side * math.inf, depth=5.2) for side in (-1, 1)]
        return [seen.psi for seen in found if seen.cause and seen.size < 5.2]

    def about_top(self, psi: Array, aims: Rows) -> Array:
        root, correction = self._formula(psi, aims)
        immense = np.abs(root) > UNDERFLOW
        correction[immense & np.isnan(correction)] = 0
        # A correction of the usual size is taken on trust. Any other is traced from the estimate.
        for row in np.flatnonzero(~(np.abs(correction) < 1 + np.abs(root) / 4) & ~immense):
            side = 1 if psi[row] > self.profile.origin[aims[row]] else -1
            seen = self._inspect(aims[row], side, psi[row])
            if side * (psi[row] - seen.psi) > 0 or np.isnan(correction[row]):
                correction[row] = np.nan if seen.cause and not self.hold else seen.correction
        return root + correction

    def _cause(self, aim: int) -> str:
        causes = (seen.cause for (own, _), seen in self._inspections.items() if own == aim)
        return next(filter(None, causes), NO_Q)

    def _walk_to(self, aim: int, target: float) -> float:
        found = super()._walk_to(aim, target)
        # With a large correction, the first crossing may not be the only one.
        large = abs(self.about_top(self.profile.origin[[aim]], np.array([aim]))[0]) > 1
        for side in (-1, 1):
            spare = self.profile.origin[aim] + side * 3 * large * self.profile.error[aim]
            mark = side * np.fmax(side * found, side * spare)
            seen = self._inspect(aim, side, mark)
            if seen.cause and side * (mark - seen.psi) > 0 and not self.hold:
                return math.nan
        return found

    def _formula(self, psi: Array, aims: Rows) -> tuple[Array, Array]:
        def root_and_log_q(psi: Array, aims: Rows) -> tuple[Array, Array]:
            root, fits, own = self.profile(psi, aims)
            log_q = np.full(psi.size, np.nan)
            if own.any():
                log_q[own] = self.log_q(fits[own])
            return root, np.where(np.isfinite(log_q), log_q, np.nan)

        fit: Any = self.profile.centre[aims], self.profile.error[aims], (aims,)
        return roots.root_and_correction(root_and_log_q, psi, *fit, window=self._window)  # type: ignore[misc]

    def _inspect(self, aim: int, side: int, mark: float, depth: float = UNDERFLOW) -> _Inspection:
        """Follow r* along a walk as far as `mark`, or until r is as large as `depth`."""
        walk = self.profile.walk(aim, side)
        if (aim, side) not in self._inspections:
            (correction,) = self._formula(np.array(walk.psi[:1]), np.array([aim]))[1]
            self._inspections[aim, side] = _Inspection(walk.psi[0], -side * correction, correction)
        seen = self._inspections[aim, side]
        for index in walk:
            if seen.over or side * (seen.psi - mark) >= 0 or walk.depths[seen.station] > depth:
                break
            if index == walk.pole:
                seen.over = True
            elif index > seen.station:
                seen.station, psi = index, walk.between(index, _SHARES)
                for here, root, correction in zip(
                    psi, *self._formula(psi, np.full(psi.size, aim)), strict=True
                ):
                    if not (size := -side * (root + correction)) > seen.size - _WIGGLE:
                        # Once r has all but reached its limit, no more is asked of the formula.
                        idle = not any(walk.depths[i] > abs(root) + _WIGGLE for i in walk)
                        seen.cause = "" if idle else NO_Q if np.isnan(size) else TURNS
                        seen.over = True
                        break
                    seen.psi, seen.size, seen.correction = here, max(size, seen.size), correction
        return seen


def tangent_model(likelihood: Likelihood, top: Fits) -> tuple[Phi, Array, Array]:
    """φ, with its value and its derivatives at the maximum."""
    steps = step_size(top.noise)
    phi = likelihood.phi(either_side(top.point, steps * top.frame)[0], float(steps[0]))
    (centre,), (slopes,) = likelihood.phi_slopes(phi, top.point, top.frame, steps, top.refined)
    return phi, centre, slopes


def frequentist_q(profile: Profile) -> LogQ:
    """log|q| at constrained fits. Their frames and the top's make both informations 1."""
    likelihood = profile.likelihood
    phi, centre, slopes = tangent_model(likelihood, profile.top)

    def log_q(fits: Fits) -> Array:
        directions, steps = fits.frame[:, :, 1:], step_size(fits.noise)
        here, tangents = likelihood.phi_slopes(phi, fits.point, directions, steps, fits.refined)
        return log_volume(np.concatenate([(centre - here)[..., None], tangents], axis=2)) - volume

    volume = log_volume(slopes)
    return log_q


def bayesian_q(profile: Profile, log_prior: Quantity) -> LogQ:
    """log|q_B|, with the prior carried into each fit's frame, where the information is 1."""

    def log_mass(fits: Fits) -> Array:
        jacobian = profile.likelihood.parameters.log_jacobian(fits.point)
        return log_prior.total(fits.point) + jacobian + log_volume(fits.frame)

    at_top = log_mass(profile.top)
    checks.require(np.isfinite(at_top[0]), "log_prior must be finite at the maximum")
    return lambda fits: np.log(np.abs(fits.slope)) + at_top - log_mass(fits)


def log_volume(columns: Array) -> Array:
    """The log of the volume that some columns span: the determinant's, if they are square."""
    if columns.shape[-1] < columns.shape[-2]:
        columns = np.asarray(np.linalg.qr(columns, mode="r"))
    return np.linalg.slogdet(columns)[1]
