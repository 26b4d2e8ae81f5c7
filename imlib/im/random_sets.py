"""Predictive random sets that can be simulated: the three steps of Martin and Liu's §2.

The problems in imlib use closed forms. This is the long way round, which shows what they mean.
Here is the normal mean of §2.3, from a sample mean of 11.8 with standard error 1:

>>> from scipy.special import ndtri
>>> guesses = DEFAULT.draw(100_000, rng=1)
>>> candidates = guesses.combine(lambda u: 11.8 - ndtri(u))
>>> round(candidates.plausibility(11), 1), round(candidates.belief_in((10, np.inf)), 2)
(0.4, 0.93)
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.display import plain

MAX_DRAWS = 10**7
RULES = ("dempster", "elastic")


@dataclass(frozen=True, eq=False)
class Intervals:
    """Draws of a random closed interval: of the set S, or of the candidates Θₓ(S).

    Belief and plausibility are shares of the draws, so each has a binomial standard error.
    Assertions are ``(low, high)`` pairs, read as in `Inference`, and may hold arrays.
    """

    low: Array
    high: Array

    def __len__(self) -> int:
        return self.low.size

    def combine(self, solve: Callable[[Array], ArrayLike]) -> "Intervals":
        """The C-step: every ``solve(u)`` for u in each interval. `solve` must be monotone."""
        first, second = (
            checks.values("solve(u)", solve(u), "number") for u in (self.low, self.high)
        )
        if first.shape != self.low.shape:
            raise ValueError(f"solve must give one value for each u, but gave shape {first.shape}")
        if (first < second).any() and (first > second).any():
            raise ValueError("solve must only rise or only fall with u, but it does both")
        return Intervals(np.minimum(first, second), np.maximum(first, second))

    def plausibility(self, value: ArrayLike) -> Any:
        """The share of intervals that hold `value`."""
        value = checks.values("value", value, "number")
        return self.plausibility_of((value, value))

    def plausibility_of(self, assertion: tuple[ArrayLike, ArrayLike]) -> Any:
        """The share of intervals that touch a closed assertion: (2.3)."""
        low, high = checks.ends("assertion", assertion)
        begun = np.searchsorted(np.sort(self.low), high, side="right")
        finished = np.searchsorted(np.sort(self.high), low, side="left")
        return plain((begun - finished) / len(self))

    def belief_in(self, assertion: tuple[ArrayLike, ArrayLike]) -> Any:
        """The share of intervals that lie inside an open assertion: (2.2)."""
        # An interval that runs to infinity still lies inside a ray that does.
        lows, highs = np.nan_to_num(self.low), np.nan_to_num(self.high)
        share = np.vectorize(lambda low, high: np.mean((lows > low) & (highs < high)), "d")
        return plain(share(*checks.ends("assertion", assertion)))

    def restrict(self, bounds: tuple[float, float], rule: str) -> "Intervals":
        """Keep to the possible values of the parameter, by one of the two rules of §2.1.

        An interval wholly outside `bounds` is a conflict. The rule "dempster" discards it. The
        rule "elastic" stretches it just far enough to reach the nearer bound, which is then its
        only possible value.
        """
        low, high = checks.ends("bounds", bounds)
        if low.ndim:
            raise ValueError(f"bounds must be two numbers, but it is {bounds!r}")
        kept = (self.high >= low) & (self.low <= high)
        kept |= checks.choice("rule", rule, RULES) == "elastic"
        if not kept.any():
            raise ValueError(
                f"all {len(self):,} intervals miss bounds {bounds}, so Dempster's rule leaves "
                "none: draw more, or use rule='elastic'"
            )
        return Intervals(self.low[kept].clip(low, high), self.high[kept].clip(low, high))


@dataclass(frozen=True)
class RandomSet:
    """A random interval with which to predict a uniform auxiliary variable: the P-step.

    Parameters
    ----------
    ends : callable
        The interval ``(low, high)`` that a fresh uniform draw gives.
    chance : callable
        The chance that the interval holds u, in closed form.
    """

    ends: Callable[[Array], tuple[Array, Array]]
    chance: Callable[[Array], Array]

    def at(self, draws: ArrayLike) -> Intervals:
        """The intervals that these uniform draws give."""
        draws = _uniform("draws", draws).ravel()
        if not draws.size:
            raise ValueError("draws must hold at least one value, but it is empty")
        return Intervals(*self.ends(draws))

    def draw(self, size: int, rng: Seed = None) -> Intervals:
        """Simulate `size` intervals, up to 10⁷."""
        return self.at(checks.generator(rng).random(checks.whole("size", size, 1, MAX_DRAWS)))

    def containment(self, u: ArrayLike) -> Any:
        """The chance that the set holds `u`, which is 1 − Q(u) in Definition 1.

        The set is valid if, for a uniform u, this is at most α with probability at most α.

        >>> DEFAULT.containment([0.1, 0.5, 0.75]).round(2).tolist()
        [0.2, 1.0, 0.5]
        """
        return plain(self.chance(_uniform("u", u)))


def centred(width: float = 1.0) -> RandomSet:
    """The default set (2.5), shrunk about ½ to `width` times its size. Only 1 is valid.

    >>> centred(0.5).containment([0.2, 0.375]).tolist()
    [0.0, 0.5]
    """
    scale = checks.values("width", width, "positive")
    if scale.ndim or scale > 1:
        raise ValueError(f"width must be one number above 0 and at most 1, but it is {width!r}")
    return RandomSet(
        lambda draw: (0.5 - scale * np.abs(draw - 0.5), 0.5 + scale * np.abs(draw - 0.5)),
        lambda u: np.maximum(2 * np.minimum(u, 1 - u) - (1 - scale), 0) / scale,
    )


DEFAULT = centred()
"""Every value at least as near to ½ as a fresh draw: (2.5). Valid."""

ONE_SIDED = RandomSet(lambda draw: (np.zeros_like(draw), draw), lambda u: 1 - u)
"""Every value up to a fresh draw. Valid."""

POINT = RandomSet(lambda draw: (draw, draw), np.zeros_like)
"""The fresh draw alone, which is Fisher's fiducial argument. Not valid."""

EXAMPLES = {"default": DEFAULT, "one-sided": ONE_SIDED, "half-width": centred(0.5), "point": POINT}
"""Two valid random sets, and two that are not."""


def _uniform(name: str, value: ArrayLike) -> Array:
    u = checks.values(name, value)
    checks.require_values((u >= 0) & (u <= 1), name, u, "from 0 to 1")
    return u
