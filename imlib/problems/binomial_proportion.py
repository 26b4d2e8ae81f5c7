"""A binomial proportion."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainccinv, betaincinv

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference, labelled
from imlib.core.significance import Significance, ZScore
from imlib.core.space import Space
from imlib.likelihood.roots import modified
from imlib.problems import binomial_tails as binomial

_UNIT = Space(0.0, 1.0, closed=True)
# With more trials SciPy's beta quantiles lose digits; near k = 1000 they can lose them all.
_TRUSTED_TRIALS = 10**4


@labelled
def binomial_proportion(k: ArrayLike, n: ArrayLike, *, method: str = "exact") -> Inference:
    """Infer the chance of success from `k` successes in `n` trials.

    These are the six intervals of the binomial figure in Davison's talk.

    Parameters
    ----------
    k, n : array_like
        Successes and trials, up to 10¹⁵. Arrays are a batch. Only "exact" needs whole numbers.
    method : {"exact", "score", "wald", "wald_plus_two", "r", "rstar"}
        "exact" is Clopper and Pearson's interval, conservative by proof. The others are
        approximate: Wilson's, from the score test; Wald's; Wald's after adding one success and one
        failure; and the two likelihood roots. r* is r when every trial, or none, succeeds.

    Examples
    --------
    >>> import imlib
    >>> imlib.binomial_proportion(0, 20).interval()
    [0, 0.16843]
    """
    exact = checks.choice("method", method, _METHODS) == "exact"
    kind: checks.Kind = "whole" if exact else "count"
    k, n = checks.broadcast(k=checks.values("k", k, kind), n=checks.values("n", n, kind))
    checks.require_values(n > 0, "n", n, "positive")
    checks.require_values(k <= n, "k", k, "at most n")
    if method == "wald_plus_two":
        k, n = k + 1, n + 2
    failures = n - k
    zscore = _METHODS[method]
    limit = _exact_limit if exact and (n <= _TRUSTED_TRIALS).all() else None
    spread, start = binomial.log_odds_error(k, failures), (k + 0.5) / (n + 1)
    significance = Significance(
        zscore, (k.copy(), failures), k / n, spread, _UNIT, start, limit, cheap=True
    )
    if method == "rstar":
        significance = modified(significance, lambda p, *counts: binomial.roots(p, 1 - p, *counts))
    at_end = (k == 0) | (failures == 0)
    remarks = {
        "r": binomial.ROOT_NOTE,
        "rstar": binomial.BOUNDARY_NOTE,
        "wald": "Wald's standard error is 0 at this count, so its region is falsely one point.",
    }
    return Inference(
        significance,
        target="Binomial proportion",
        method=method,
        guarantee="conservative" if exact else "approximate",
        notes=[(at_end, remarks[method])] if method in remarks else [],
    )


def _exact(p: Array, successes: Array, failures: Array) -> tuple[Array, Array]:
    return binomial.exact(p, 1 - p, successes, failures)


def _exact_limit(tail: float, side: int, successes: Array, failures: Array) -> Array:
    if side < 0:
        return np.where(successes > 0, betaincinv(successes, failures + 1, tail), 0.0)
    return np.where(failures > 0, betainccinv(successes + 1, failures, tail), 1.0)


def _root(p: Array, successes: Array, failures: Array) -> Array:
    return binomial.root(p, 1 - p, successes, failures)


def _wilson(p: Array, successes: Array, failures: Array) -> Array:
    n = successes + failures
    excess = successes / n - p
    return np.where(excess == 0, 0, excess / np.sqrt(p * (1 - p)) * np.sqrt(n))


def _wald(p: Array, successes: Array, failures: Array) -> Array:
    n = successes + failures
    excess = successes / n - p
    return np.where(excess == 0, 0, excess / np.sqrt(successes * failures / n) * n)


_METHODS: dict[str, ZScore] = {
    "exact": _exact,
    "score": _wilson,
    "wald": _wald,
    "wald_plus_two": _wald,
    "r": _root,
    "rstar": _root,
}
