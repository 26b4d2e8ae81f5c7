"""The ratio of two Poisson rates."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference, labelled
from imlib.core.significance import Significance
from imlib.core.space import Space
from imlib.likelihood.roots import modified
from imlib.problems import binomial_tails as binomial

_RATIOS = Space(0.0, closed=True)


@labelled
def poisson_ratio(
    y1: ArrayLike,
    y2: ArrayLike,
    *,
    exposure: tuple[ArrayLike, ArrayLike] = (1, 1),
    method: str = "exact",
) -> Inference:
    """Infer the first Poisson rate over the second.

    This is the cut of Davison's talk: given the total, `y1` is binomial with odds
    ψ × exposure[0] / exposure[1], and the total says nothing about ψ.

    Parameters
    ----------
    y1, y2 : array_like
        The counts, up to 10¹⁵. Arrays are a batch. Only "exact" needs whole numbers.
    exposure : pair of array_like
        The time or size behind each count, in the same units.
    method : {"exact", "r", "rstar"}
        "exact" uses the binomial tails, and is conservative by proof. The likelihood roots are
        approximate; r* is r when a count is 0.

    Examples
    --------
    >>> import imlib
    >>> round(imlib.poisson_ratio(7, 3, method="rstar").zscore(1), 4)
    1.2487
    """
    exact = checks.choice("method", method, ("exact", "r", "rstar")) == "exact"
    kind: checks.Kind = "whole" if exact else "count"
    first, second = checks.pair("exposure", exposure, "(first, second)")
    exposures = {"exposure[0]": first, "exposure[1]": second}
    y1, y2, first, second = checks.broadcast(
        y1=checks.values("y1", y1, kind),
        y2=checks.values("y2", y2, kind),
        **{name: checks.values(name, value, "positive") for name, value in exposures.items()},
    )
    empty = y1 + y2 == 0
    with np.errstate(all="ignore"):
        balance = first / second
        estimate = np.where(empty, 1.0, y1 / y2 / balance)
    comparable = abs(np.log10(first) - np.log10(second)) <= 100 + 1e-9
    checks.require_values(comparable, "exposure[0] / exposure[1]", balance, "from 1e-100 to 1e100")
    significance = Significance(
        _given_total(binomial.exact if exact else binomial.root),
        (y1.copy(), y2.copy(), balance),
        estimate,
        binomial.log_odds_error(y1, y2),
        _RATIOS,
        start=(y1 + 0.5) / (y2 + 0.5) / balance,
        cheap=True,
    )
    notes = [(empty, "With no counts, every ratio is as plausible as the estimate of 1.")]
    if method == "rstar":
        significance = modified(significance, _given_total(binomial.roots))
    if not exact:
        remark = binomial.BOUNDARY_NOTE if method == "rstar" else binomial.ROOT_NOTE
        notes.append((((y1 == 0) | (y2 == 0)) & ~empty, remark))
    return Inference(
        significance,
        target="Ratio of Poisson rates",
        method=method,
        guarantee="conservative" if exact else "approximate",
        notes=notes,
    )


def _given_total(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of binomial chances, as one of the ratio."""

    def of_ratio(psi: Array, y1: Array, y2: Array, balance: Array) -> Any:
        odds = psi * balance
        return function(
            np.where(odds < 1, odds / (1 + odds), 1 / (1 + 1 / odds)), 1 / (1 + odds), y1, y2
        )

    return of_ratio
