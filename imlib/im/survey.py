"""Find the direction, centre and scale of an association's W, and check that it is monotone."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from imlib.core import checks
from imlib.core.checks import Array, Mask
from imlib.core.search import Rows, find_crossing
from imlib.core.significance import Significance
from imlib.core.space import Space
from imlib.im.association import NEGLIGIBLE, Association, middle_zscore

# Where W is checked, in spreads to each side of the estimate.
_FAR_OFFSETS = [1e5, 1e6, 1e9, 1e30, 1e100]
_OFFSETS = np.append(np.sinh(np.linspace(0.4, 10, 25)), _FAR_OFFSETS)
_FINE_OFFSETS = np.append(np.sinh(np.linspace(0.1, 11, 110)), _FAR_OFFSETS)
# The farthest check, a factor of 1e100, at which a pivot can still square ψ.
_LOG_REACH = 230.0
_LAST_LOG = 695.0

_ADVICE = "If psi is restricted, give bounds"


@dataclass(frozen=True, eq=False)
class _WholeBatch(Significance):
    """A pivot takes the whole batch at every call, so blocks would only repeat its work."""

    def _blocks(self, count: int) -> list[slice]:
        return [slice(0, count)] if count else []


@np.errstate(all="ignore")
def significance_of(association: Association, space: Space) -> Significance:
    """The association's W, turned to fall with ψ."""
    shape, start = association.start.shape, space.to_search(association.start.ravel())
    start = np.where(np.isfinite(start), start, 0.0)
    scale = np.where((start == 0) | any(space.warped), 1.0, np.abs(start))
    sign = _direction(association, space, start, scale)
    estimate, centre, spread = _locate(association, space, sign, start, scale)
    if any(space.warped) and (spread < 1e-5).any():
        # So far from the bounds, a log or logit scale would only lose digits.
        centre, space = space.from_search(centre), replace(space, linear=True)
        scale = np.where(centre == 0, 1.0, np.abs(centre))
        estimate, centre, spread = _locate(association, space, sign, centre, scale)
    edges, level = _check(association, space, sign, centre, spread)
    held = np.where(level, edges, [[-np.inf], [np.inf]])

    def zscore(psi: Array, rows: Rows) -> tuple[Array, Array]:
        # Far out, a formula may overflow or fail, although W has long since reached its limit.
        psi = np.minimum(np.maximum(psi, held[0, rows]), held[1, rows])
        at_most, below = association.zscores(psi, rows)
        if (lost := np.isnan(at_most)).any():
            nearer = np.clip(psi[lost], *edges[:, rows[lost]])
            at_most[lost], below[lost] = association.zscores(nearer, rows[lost])
        falls = sign[rows] > 0
        return np.where(falls, at_most, -below), np.where(falls, below, -at_most)

    return _WholeBatch(
        zscore,
        (np.arange(sign.size).reshape(shape),),  # type: ignore[arg-type]
        space.from_search(estimate).reshape(shape),
        spread.reshape(shape),
        space,
        start=space.from_search(centre).reshape(shape),
        failure=f"the pivot or its distribution is not defined at some values of psi. {_ADVICE}",
    )


def _direction(association: Association, space: Space, start: Array, scale: Array) -> Array:
    """1 where W falls with ψ and −1 where it rises, from ever wider steps about the start."""
    sign, faint = np.zeros((2, start.size))
    for power in 0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 308:
        steps = np.array([[-1], [0], [1]]) * 10.0**power * scale
        values = association.evaluate(space.from_search(np.clip(start + steps, *space.searchable)))
        if not association.fixed:
            values = middle_zscore(*values) if association.discrete else values[0]
        left, here, right = values.reshape(3, -1)
        left, right = (np.where(np.isnan(end), here, end) for end in (left, right))
        change = (left > right) * 1.0 - (left < right)
        faint = np.where(faint == 0, change, faint)
        clear = association.fixed | (np.abs(ndtr(left) - ndtr(right)) > NEGLIGIBLE)
        sign = np.where((sign == 0) & clear, change, sign)
        if sign.all():
            break
    # Only if W is always near 0, or always near 1, is a change in its far tail to be trusted.
    return np.where(sign == 0, faint, sign)


def _locate(
    association: Association, space: Space, sign: Array, centre: Array, scale: Array
) -> tuple[Array, Array, Array]:
    """Where W is ½, a finite point near that, and the spread, all on the search scale."""
    # A count can hold W at ½ over a range, of which the estimate is the middle.
    targets = np.array([1, 1e-7, -1e-7, -1] if association.discrete else [1, 0, -1.0])
    rows = np.tile(np.arange(sign.size), targets.size)
    goals, origin = np.repeat(targets, sign.size), centre[rows]
    lowest, highest = (np.full(rows.size, end) for end in space.searchable)

    def excess(u: Array, active: Rows) -> Array:
        z = middle_zscore(*association.zscores(space.from_search(u), rows[active]))
        undefined = np.where(u > origin[active], -np.inf, np.inf)
        return np.where(np.isnan(z), undefined, sign[rows[active]] * z) - goals[active]

    # The search resolves only 1e-18 of its scale, so a far smaller spread needs another pass.
    for _ in range(40):
        roots = find_crossing(excess, centre[rows], scale[rows], lowest, highest)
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


def _check(
    association: Association, space: Space, sign: Array, centre: Array, spread: Array
) -> tuple[Array, Mask]:
    """Refuse a W that is flat, turns or stops short, on a grid about the centre.

    Returns the farthest ψ on each side at which W is defined, and whether it is level there.
    """
    shape, columns = association.start.shape, np.arange(sign.size)
    cheap = association.vectorized or (association.fixed and sign.size <= 100)
    steps = (_FINE_OFFSETS if cheap else _OFFSETS)[:, None] * spread
    if any(space.warped):
        steps = np.minimum(steps, _LOG_REACH / 2)
        steps[-1] = _LOG_REACH
    grid = np.concatenate([centre - steps[::-1], centre[None], centre + steps])
    psi = space.from_search(np.clip(grid, *space.searchable, out=grid))
    values = association.evaluate(psi)
    first, ends, inner = values[0], np.array([0, -1]), np.array([1, -2])
    falling = np.where(sign == 0, np.nan, sign) * first
    if association.fixed and (falling[1:] <= falling[:-1]).all():
        return psi[ends], np.abs(first[ends] - first[inner]) < 1e-12 * np.abs(first[ends])

    z = middle_zscore(*association.to_zscores(values))
    w = ndtr(np.where(sign < 0, -z, z))
    turned = w - np.fmin.accumulate(w) > NEGLIGIBLE + 1e-7 * np.minimum(w, 1 - w)
    if association.fixed:
        # If W is level all over the grid, any turn of the pivot may hide a crossing.
        level = np.fmax.reduce(w) - np.fmin.reduce(w) < NEGLIGIBLE
        turned |= level & (falling - np.fmin.accumulate(falling) > 1e-7 * np.abs(falling))
    checks.require(
        ~turned.any(axis=0).reshape(shape),
        "the association is not monotone in psi, so its region need not be an interval. "
        f"{_ADVICE}; for a ratio of normal means, use ratio_of_estimates",
    )
    middle, defined = len(steps), ~np.isnan(z)
    counts = np.array([defined[middle::side].cumprod(axis=0).sum(axis=0) for side in (-1, 1)])
    sides = np.array([[-1], [1]])
    last, before = (middle + sides * np.maximum(counts - back, 0) for back in (1, 2))
    at_edge = z[last, columns]
    level = (np.abs(at_edge - z[before, columns]) <= 1e-12) & (counts > 1)
    complete = (counts > middle) | level | (ndtr(-np.abs(at_edge)) < NEGLIGIBLE)
    checks.require(
        complete.all(axis=0).reshape(shape),
        f"the pivot or its distribution is not defined at some plausible values of psi. {_ADVICE}",
    )
    checks.require((sign != 0).reshape(shape), "neither the pivot nor auxiliary depends on psi")
    return psi[last, columns], level
