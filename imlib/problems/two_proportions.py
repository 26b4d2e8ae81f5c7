"""Two binomial proportions, compared by their difference, ratio or odds ratio.

k₁ ~ Binomial(n₁, p₁) and k₂ ~ Binomial(n₂, p₂). Write θ for the difference, or for the log of
either ratio, so that swapping the groups negates it. The pairs (p₁, p₂) with one θ form a curve,
and the nuisance parameter is the place along it: an angle from 0 to π/2.

The profile IM is an exact unconditional test, of Barnard's kind. It adds up the chances of the
tables whose likelihood root is at least the one observed, at the worst place on the curve. Any
order of the tables that is fixed before the data are seen gives a valid test, and ours refines
that of plain r in two ways.

- Each group is first given a third of a trial that favours the hypothesis. Plain r overrates a
  zero cell, so its worst case lies among tables with zeros, and lengthens every other interval.
- The tables are put in order at the next of a fixed row of knots above θ. Between knots the tail is
  then a sum over one set of tables, and rises with θ. At a knot it can fall, as a table leaves the
  set, so it is held at its greatest value so far. That makes every region an interval.
"""

import math
from bisect import bisect
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, entr, logit, ndtri

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference, labelled
from imlib.core.search import find_crossing
from imlib.core.significance import Significance
from imlib.core.space import Space
from imlib.im.worst_case import TIE, WorstCaseInference, supremum
from imlib.likelihood.roots import modified
from imlib.problems import binomial_tails as binomial

MAX_TRIALS = 10**9

_EXTRA = 1 / 3  # of a trial, added to each group with the outcome that favours the hypothesis
_TINY = 1e-100  # stands in for a chance of 0, whose log and reciprocal are needed
# How far back, in standard errors, a greater tail is looked for. By enumeration, none lies further.
_LOOK_BACK = 0.6


class _Comparison(NamedTuple):
    """θ = link(p₁) − link(p₂)."""

    link: Callable[..., Any]
    chance: Callable[[Array, Array], Array]  # p₁, from θ and the angle; at −θ it is p₂
    powers: tuple[int, int]  # (a, b), where the log odds have slope 1/(pᵃqᵇ) in the link
    spacing: float  # of the knots, in units of √(1/n₁ + 1/n₂)
    most: int = 500  # trials in a group, for the profile IM: about 5 seconds for an interval
    far: float = 30  # beyond this |θ| a chance is lost in rounding, and W is held level
    space: Space = Space(0.0, closed=True)


_COMPARISONS = {
    "difference": _Comparison(
        np.positive,
        lambda theta, angle: np.maximum(theta, 0) + (1 - np.abs(theta)) * np.sin(angle) ** 2,
        (1, 1),
        0.06,
        2_000,
        1 - 1e-12,
        Space(-1.0, 1.0, closed=True, linear=True),
    ),
    "ratio": _Comparison(
        np.log, lambda theta, angle: np.exp(np.minimum(theta, 0)) * np.sin(angle) ** 2, (0, 1), 0.16
    ),
    "odds_ratio": _Comparison(
        logit,
        lambda theta, a: np.sin(a + np.arcsin(np.tanh(theta / 4) * np.sin(2 * a)) / 2) ** 2,
        (0, 0),
        0.32,
    ),
}


@labelled
@np.errstate(all="ignore")
def two_proportions(
    k1: ArrayLike,
    n1: ArrayLike,
    k2: ArrayLike,
    n2: ArrayLike,
    compare: str = "difference",
    *,
    method: str = "profile_im",
) -> Inference:
    """Compare `k1` successes in `n1` trials with `k2` in `n2`.

    Parameters
    ----------
    k1, n1, k2, n2 : array_like
        Whole numbers. Arrays are a batch. A count may be 0, and so may both.
    compare : {"difference", "ratio", "odds_ratio"}
        What to infer: p₁ − p₂, p₁/p₂, or the first group's odds over the second's.
    method : {"profile_im", "r", "rstar"}
        - ``"profile_im"``: the likelihood root's exact tail, at its worst case over the two
          chances. It covers at least its level. A group may have 2,000 trials for a difference,
          and 500 for a ratio. The result's `worst_case` tells where that case lay. A tail on the
          far side of the estimate counts as 1, so a one-sided limit never passes the estimate.
        - ``"r"``, ``"rstar"``: the likelihood root and its modification, for up to 10⁹ trials.
          Both are approximate, and r* needs a success and a failure in each group.

    Examples
    --------
    >>> import imlib
    >>> imlib.two_proportions(5, 15, 0, 15).interval()
    [0.065309, 0.6162]
    >>> round(imlib.two_proportions(15, 24, 7, 20, "odds_ratio", method="rstar").zscore(1), 4)
    1.7963
    """
    kind = _COMPARISONS[checks.choice("compare", compare, _COMPARISONS)]
    enumerated = checks.choice("method", method, ("profile_im", "r", "rstar")) == "profile_im"
    given = {"k1": k1, "n1": n1, "k2": k2, "n2": n2}
    table = np.array(checks.broadcast(**{k: checks.values(k, given[k], "whole") for k in given}))
    k, n = table[::2], table[1::2]
    most = kind.most if enumerated else MAX_TRIALS
    sizes = f"from 1 to {kind.most:,}, or to 10⁹ with method='rstar' or 'r'"
    for i, successes, trials in zip("12", k, n, strict=True):
        checks.require_values((trials > 0) & (trials <= most), f"n{i}", trials, sizes)
        checks.require_values(successes <= trials, f"k{i}", successes, f"at most n{i}")
    space = kind.space
    estimate, start = (np.subtract(*kind.link(p)) for p in (k / n, (k + 0.5) / (n + 1)))
    blank, zero_cell = np.isnan(estimate), ((k == 0) | (k == n)).any(axis=0)
    first_order = partial(
        Significance,
        data=tuple(table.astype(int)),
        estimate=space.from_search(np.where(blank, 0, estimate)),
        spread=_spread(kind, *table),
        space=space,
        start=space.from_search(start),
    )
    notes = [(blank, "All the trials had one outcome, so the estimate of 1 is only a convention.")]
    result: Callable[..., Inference] = partial(Inference, guarantee="approximate")
    if enumerated:
        significance = first_order(partial(_zscores, kind), limit=partial(_limit, kind))
        result = partial(WorstCaseInference, locate=partial(_locate, kind), guarantee="searched")
    else:
        significance = first_order(lambda *values: _roots(kind, *values)[0])
        notes.append((zero_cell, "With a zero cell, r is far from normal. Use 'profile_im'."))
    if method == "rstar":
        checks.require(~zero_cell, "r* is not defined with a zero cell: use method='profile_im'")
        significance = modified(significance, partial(_roots, kind))
    target = f"{compare.capitalize().replace('_', ' ')} of two proportions"
    return result(significance, target=target, method=method, notes=notes)


def _chances(kind: _Comparison, theta: Any, angle: Any) -> Array:
    """p₁ and p₂, along a new first axis."""
    theta = theta.clip(-kind.far, kind.far)
    return np.array([kind.chance(theta, angle), kind.chance(-theta, angle)])


def _slope(kind: _Comparison, p: Array, q: Array) -> Array:
    return p ** -kind.powers[0] * q ** -kind.powers[1]


def _spread(kind: _Comparison, *table: Any) -> Array:
    """A rough standard error of θ, finite with a zero cell."""
    k, n = np.array([table[::2], table[1::2]])
    p = (k + 0.5) / (n + 1)
    return np.hypot(*binomial.log_odds_error(k, n - k) / _slope(kind, p, 1 - p))


def _roots(kind: _Comparison, psi: Array, *table: Array) -> tuple[Array, Array]:
    """r, and log|q| for r*. The canonical parameter is the two log odds."""
    theta, (k, n) = kind.space.to_search(psi), np.array([table[::2], table[1::2]], float)

    def fitted(angle: Array, rows: Any) -> tuple[Array, Array, Array, Array]:
        """The chances of success and of failure, the slopes, and each group's score."""
        p = _chances(kind, theta[rows], angle)
        p, q = np.maximum([p, 1 - p], _TINY)
        slope = _slope(kind, p, q)
        return p, q, slope, (k[:, rows] * q - (n - k)[:, rows] * p) * slope

    start = np.arcsin(np.sqrt(k.sum(axis=0) / n.sum(axis=0)))
    ends = np.outer([0.01, 0, np.pi / 2], np.ones(psi.size))
    angle = find_crossing(lambda *at: np.arcsinh(fitted(*at)[3].sum(axis=0)), start, *ends)
    p, q, slope, score = fitted(angle.clip(0, np.pi / 2), slice(None))
    each = binomial.root(p, q, k, n - k)
    information = n * p * q * slope**2 - score * slope * (kind.powers[1] * p - kind.powers[0] * q)
    change = np.subtract(*(logit(k / n) - np.log(p / q)) * slope[::-1])
    square = change**2 * np.prod(k * (n - k) / n, axis=0) / information.sum(axis=0)
    return np.copysign(np.hypot(*each), each[0] - each[1]), np.log(square) / 2


def _loglik(p: Array, k: Any, n: float) -> Array:
    """The log likelihood of each chance, with the counts along a new last axis."""
    return np.log(np.stack([p, 1 - p], axis=-1) + _TINY) @ [k, n - k]


def _drop(p: Array, n: float) -> Array:
    """The fall in log likelihood, by knot, count and candidate; 0 for a count below its mean."""
    k, n = np.arange(n + 1), n + _EXTRA
    drop = -n * (entr(k / n) + entr(1 - k / n)) - _loglik(p, k, n)
    return np.ascontiguousarray((drop * (k > n * p[..., None])).transpose(1, 2, 0))


def _binomial(p: Array, n: int) -> Array:
    """The chance of each count, along a new last axis."""
    k = np.arange(n + 1)
    return np.exp(_loglik(p, k, n) - betaln(k + 1, n - k + 1)) / (n + 1)


@lru_cache(2**14)
def _tail(kind: _Comparison, theta: float, k1: int, n1: int, k2: int, n2: int) -> tuple[float, ...]:
    """The p-value against a greater θ, and the two chances at its worst case.

    Successes in the first group speak for a greater θ, and so do failures in the second. The
    second group therefore counts its failures here.
    """
    if theta >= kind.link(k1 / (n1 + _EXTRA)) - kind.link(1 - (n2 - k2) / (n2 + _EXTRA)):
        return 1, k1 / n1, k2 / n2
    step, theta = _step(kind, n1, n2), max(theta, -kind.far)
    recent = np.arange(2 + int(_LOOK_BACK * _spread(kind, k1, n1, k2, n2) / step))
    knots = step * (math.ceil(theta / step) - recent)
    values = np.minimum(knots, theta)
    angles = 21 + 2 * int(4 * math.sqrt(n1 + n2))  # less than half a standard error apart
    unit = np.pi / 2 / (angles - 1)

    # r²/2 is the least sum of the two groups' drops, over every other angle. It rises with each
    # count, so a staircase bounds the tail: `least` failures for each count of successes.
    p1, p2 = _chances(kind, knots, unit * np.arange(0, angles, 2)[:, None])
    first, second = _drop(p1, n1), _drop(1 - p2, n2)
    observed = np.min(first[:, [k1]] + second[:, [n2 - k2]], axis=-1) - TIE
    least, rows = np.zeros(first.shape[:2], int), recent[:, None]
    for power in reversed(range((n2 + 1).bit_length())):  # bisection
        trial = np.minimum(least + 2**power, n2 + 1)
        least = np.where(np.min(first + second[rows, trial - 1], axis=-1) < observed, trial, least)

    def chance(places: Array) -> Array:
        p1, p2 = _chances(kind, values, unit * places)
        at_most = _binomial(p2, n2).cumsum(axis=-1)[..., rows, n2 - least]
        return np.vecdot(_binomial(p1, n1), at_most * (least <= n2))

    places, tails = supremum(chance, angles, refinements=2)
    return min(tails.max(), 1), *_chances(kind, values, unit * places)[:, tails.argmax()]


def _step(kind: _Comparison, n1: int, n2: int) -> float:
    """The distance between knots."""
    return kind.spacing * math.sqrt(1 / n1 + 1 / n2)


@partial(np.vectorize, otypes="ddddd", excluded={0})
def _tails(kind: _Comparison, psi: Any, *table: int) -> tuple[float, ...]:
    """The p-values against a lesser and a greater θ, and the smaller one's worst case."""
    theta: Any = kind.space.to_search(psi)
    less, greater = _tail(kind, -theta, *table[2:], *table[:2]), _tail(kind, theta, *table)
    return less[0], greater[0], *min((less[0], less[2], less[1]), greater)


def _zscores(*values: Any) -> tuple[Array, Array]:
    less, greater, *_ = _tails(*values)
    return ndtri(less), -ndtri(greater)


def _locate(*values: Any) -> tuple[dict[str, Array], Array, Array]:
    *_, tail, p1, p2 = _tails(*values)
    return {"p1": p1, "p2": p2}, tail, 0 * tail


@partial(np.vectorize, otypes="d", excluded={0})
def _limit(kind: _Comparison, tail: float, side: int, *table: int) -> Array:
    """Find the first knot whose tail is too great, and solve between it and the one before."""
    table = table if side < 0 else table[2:] + table[:2]
    step = _step(kind, *table[1::2])

    def excess(theta: float) -> float:
        return ndtri(_tail(kind, theta, *table)[0]) - ndtri(tail)

    count = math.ceil(kind.far / step)
    knot = step * (bisect(range(-count, count), 0.0, key=lambda j: excess(j * step)) - count)
    # The knot before is rejected, and may be the null value, so the limit stays just above it.
    task = np.array([[knot], [step], [knot - step * (1 - 1e-9)], [knot]])
    theta: Any = find_crossing(lambda x, _: -np.array([excess(x[0])]), *task).clip(*task[2:])[0]
    return kind.space.from_search(-side * np.where(theta > -kind.far, theta, -np.inf))
