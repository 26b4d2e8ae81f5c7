"""Find the direction, centre and scale of an association's W, and check that it is monotone."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import ndtr

from imlib.core import checks
from imlib.core.checks import Array, Mask
from imlib.core.region import Region
from imlib.core.search import Rows, find_crossing, never_rises
from imlib.core.significance import Significance
from imlib.core.space import Space
from imlib.im.association import Association
from imlib.im.auxiliary import NEGLIGIBLE

_SIDES = np.array([[-1], [1]])
# Where to look for a change in the user's functions, in spreads from the estimate.
_LANDMARKS = np.array([[-2], [0.1], [2]])
# The first steps away from the user's guess, as powers of 2.
_STRIDES = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 16, 24, 32, 64, 128, 256, 512, 1023)
# Where W is checked, in spreads to each side of the estimate.
_FAR_OFFSETS = [1e5, 1e6, 1e9, 1e30, 1e100]
_OFFSETS = np.append(np.sinh(np.linspace(0.4, 10, 25)), _FAR_OFFSETS)
_FINE_OFFSETS = np.append(np.sinh(np.linspace(0.1, 11, 110)), _FAR_OFFSETS)
# The farthest check on a log scale, a factor of 1e100, at which a pivot can still square ψ.
_LOG_REACH = 230.0
# Beyond this on a log scale lie only the last floats before a bound.
_LAST_LOG = 695.0

_ADVICE = "If psi is restricted, give bounds"


@dataclass(frozen=True, eq=False)
class _Surveyed(Significance):
    """A W that calls the user's functions, and first confirms that they haven't changed."""

    confirm: Callable[[], None] = field(kw_only=True)
    horizon: Array = field(kw_only=True)  # the values of ψ that stand for ∓inf

    def zscores(self, psi: Array) -> tuple[Array, Array]:
        self.confirm()
        checks.common_shape({"psi": psi.shape, "the batch": self.shape})
        return super().zscores(np.where(np.isinf(psi), psi.clip(*self.horizon), psi))

    def region(self, alpha: float, alternative: str) -> Region:
        self.confirm()
        return super().region(alpha, alternative)

    def _blocks(self, count: int) -> list[slice]:
        # A pivot takes the whole batch at every call, so blocks would only repeat its work.
        return [slice(0, count)] if count else []


@np.errstate(all="ignore")
def significance_of(association: Association, space: Space, resolution: float) -> Significance:
    """The association's W, turned to fall with ψ."""
    shape, start = association.start.shape, space.to_search(association.start.ravel())
    scale = np.where((start == 0) | any(space.warped), 1.0, np.abs(start))
    sign, limits = _explore(association, space, start, scale)
    estimate, centre, spread = _locate(association, space, sign, start, scale, limits)
    if (np.abs(centre - start) + spread > 10 * scale).any():
        # The grid about so distant a centre would step over a turn near the user's guess.
        _scan(association, space, sign, start, scale, limits)
    if any(space.warped) and (spread < 1e-5).any():
        # So far from the bounds, a log or logit scale would only lose digits.
        centre, limits = space.from_search(centre), space.from_search(limits)
        space, scale = replace(space, linear=True), np.where(centre == 0, 1.0, np.abs(centre))
        estimate, centre, spread = _locate(association, space, sign, centre, scale, limits)
    edges, level = _edges(association, *_scan(association, space, sign, centre, spread, limits))
    checks.require((sign != 0).reshape(shape), "neither the pivot nor auxiliary depends on psi")
    held = np.where(level, edges, _SIDES * np.inf)

    def zscore(psi: Array, rows: Rows) -> tuple[Array, Array]:
        # Far out, a formula may overflow or fail, although W has long since reached its limit.
        both = association.zscores(psi.clip(*held[:, rows]), rows)
        if (lost := np.isnan(both[0])).any():
            both[:, lost] = association.zscores(psi.clip(*edges[:, rows])[lost], rows[lost])
        return tuple(np.where(sign[rows] > 0, both, -both[::-1]))

    landmarks = space.from_search(np.clip(centre + _LANDMARKS * spread, *limits))

    def at_landmarks() -> Array:
        with np.errstate(all="ignore"):
            return association.to_zscores(association.evaluate(landmarks))

    original = at_landmarks()

    def confirm() -> None:
        if not np.allclose(at_landmarks(), original, 1e-9, 1e-9, equal_nan=True):
            raise ValueError(
                "pivot or auxiliary has changed since this result was made. Give it its own copy "
                "of what it refers to, as in `lambda psi, x=x.copy(): ...`, and no random numbers"
            )

    endless = np.isinf([[space.low], [space.high]])
    return _Surveyed(
        zscore,
        (np.arange(sign.size).reshape(shape),),  # type: ignore[arg-type]
        space.from_search(estimate).reshape(shape),
        spread.reshape(shape),
        space,
        start=space.from_search(centre).reshape(shape),
        resolution=resolution,
        failure=f"the pivot or its distribution is not defined at some values of psi. {_ADVICE}",
        confirm=confirm,
        horizon=np.where(endless, space.from_search(limits), _SIDES * np.inf).reshape(2, *shape),
    )


def _is_fragile(association: Association) -> bool:
    """Whether to keep ψ moderate: some of SciPy's discrete families abort Python far out."""
    return association.discrete and not association.fixed


def _explore(
    association: Association, space: Space, start: Array, scale: Array
) -> tuple[Array, Array]:
    """Step ever further from the start, to find W's direction and the range to be surveyed.

    The direction is 1 where W falls with ψ and −1 where it rises. The range is the whole space,
    except for a fragile association: then it ends on each side once W has stopped changing.
    """

    def rising_at(u: Array) -> Array:
        values = association.evaluate(space.from_search(u))
        return values[0] if association.fixed else association.middle(values)

    sign, faint = np.zeros((2, start.size))
    limits, ends = np.tile(start, (2, 1)), np.tile(rising_at(start[None]), (2, 1))
    moving = np.ones(limits.shape, bool)
    for power in _STRIDES:
        further = np.clip(start + _SIDES * 2.0**power * scale, *space.searchable)
        limits = np.where(moving, further, limits)
        before, ends = ends, rising_at(limits)
        ends = np.where(np.isnan(ends), before, ends)
        change = (ends[0] > ends[1]) * 1.0 - (ends[0] < ends[1])
        span = np.ptp(ndtr(ends), axis=0)
        faint = np.where(faint == 0, change, faint)
        sign = np.where((sign == 0) & (association.fixed | (span > NEGLIGIBLE)), change, sign)
        unsettled = np.abs(ndtr(ends) - ndtr(before)) > NEGLIGIBLE * span
        moving = (sign == 0) | (unsettled & _is_fragile(association))
        if not moving.any():
            break
    if not _is_fragile(association):
        limits[0], limits[1] = space.searchable
    # Only if W is always near 0, or always near 1, is a change in its far tail to be trusted.
    return np.where(sign == 0, faint, sign), limits


def _locate(
    association: Association, space: Space, sign: Array, centre: Array, scale: Array, limits: Array
) -> tuple[Array, Array, Array]:
    """Where W is ½, a finite point near that, and the spread, all on the search scale."""
    # A count can hold W at ½ over a range, of which the estimate is the middle.
    targets = np.array([1, 1e-7, -1e-7, -1] if association.discrete else [1, 0, -1.0])
    rows = np.tile(np.arange(sign.size), targets.size)
    goals, origin = np.repeat(targets, sign.size), centre[rows]

    def excess(u: Array, active: Rows) -> Array:
        z = association.middle(association.zscores(space.from_search(u), rows[active]))
        undefined = np.where(u > origin[active], -np.inf, np.inf)
        return np.where(np.isnan(z), undefined, sign[rows[active]] * z) - goals[active]

    # The search resolves only 1e-18 of its scale, so a far smaller spread needs another pass.
    for _ in range(40):
        roots = find_crossing(excess, centre[rows], scale[rows], *limits[:, rows])
        if any(space.warped):
            # A formula that fails among the last floats before a bound has not crossed there.
            roots = np.where(np.abs(roots) > _LAST_LOG, roots * np.inf, roots)
        roots = roots.reshape(targets.size, -1)
        estimate = roots[1] / 2 + roots[-2] / 2
        found = np.where(np.isfinite(roots), roots, np.nan)
        first = np.fmin.reduce(found)
        centre = np.where(np.isfinite(estimate), estimate, np.where(first == first, first, centre))
        # The nearer side sets the spread: the other may only approach its target, far away.
        gaps = np.abs(found[[0, -1]] - centre)
        width = np.nan_to_num(np.fmin.reduce(np.where(gaps > 0, gaps, np.nan)))
        floor = np.maximum(1e-15 * np.abs(centre), 1e-300)
        blurred = (width < 1e-9 * scale) & (scale > 1e3 * floor) & ~np.isnan(found).any(axis=0)
        spread = np.where(
            blurred, np.maximum(width, 1e-17 * scale), np.where(width > 0, width, scale)
        )
        scale = np.maximum(spread, floor)
        if not blurred.any() or any(space.warped):
            break
    return np.where(np.isnan(estimate), centre, estimate), centre, scale


def _scan(
    association: Association, space: Space, sign: Array, centre: Array, spread: Array, limits: Array
) -> tuple[Array, Array]:
    """Evaluate a grid of ψ about the centre, and refuse a W that turns on it."""
    cheap = association.vectorized or (association.fixed and sign.size <= 100)
    steps = (_FINE_OFFSETS if cheap else _OFFSETS)[:, None] * spread
    if any(space.warped):
        steps = np.minimum(steps, _LOG_REACH / 2)
        steps[-1] = _LOG_REACH
    grid = np.concatenate([centre - steps[::-1], centre[None], centre + steps])
    psi = space.from_search(grid.clip(*limits))
    values, sign = association.evaluate(psi), np.where(sign < 0, -1, 1)
    steady = association.fixed & never_rises(sign * values[0], 1e-12 * np.abs(values[0]))
    if not steady.all():
        w = ndtr(sign * association.middle(association.to_zscores(values)))
        # If W is level all over the grid, any turn of the pivot may hide a crossing.
        hidden = association.fixed & (np.fmax.reduce(w) - np.fmin.reduce(w) < NEGLIGIBLE)
        steady |= ~hidden & never_rises(w, NEGLIGIBLE + 1e-7 * np.minimum(w, 1 - w))
    checks.require(
        steady.reshape(association.start.shape),
        "the association is not monotone in psi, so its region need not be an interval. "
        f"{_ADVICE}; for a ratio of normal means, use ratio_of_estimates",
    )
    return psi, values


def _edges(association: Association, psi: Array, values: Array) -> tuple[Array, Mask]:
    """The farthest ψ of a scan on each side at which W is defined, and whether it is level there.

    A W that stops short, at values of ψ that are still plausible, is refused.
    """
    middle, columns, defined = len(psi) // 2, np.arange(psi.shape[1]), ~np.isnan(values[0])
    counts = np.array([defined[middle::side].cumprod(axis=0).sum(axis=0) for side in (-1, 1)])
    last, before = (middle + _SIDES * np.maximum(counts - back, 0) for back in (1, 2))
    at_edge, inside = association.middle(association.to_zscores(values[:, [last, before], columns]))
    level = (np.abs(at_edge - inside) <= 1e-12) & (counts > 1)
    in_tail = ndtr(-np.abs(at_edge)) < NEGLIGIBLE
    checks.require(
        ((counts > middle) | level | in_tail).all(axis=0).reshape(association.start.shape),
        f"the pivot or its distribution is not defined at some plausible values of psi. {_ADVICE}",
    )
    # A fragile association's grid stops early, so its tails only seem level.
    return psi[last, columns], level & ~(in_tail & _is_fragile(association))
