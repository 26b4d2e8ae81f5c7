"""What the two documents print and claim, beside what imlib finds. Every verdict is computed."""

import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from imlib import datasets
from imlib.core.checks import Seed
from imlib.core.table import Table
from imlib.problems.gamma_mean import gamma_mean
from imlib.problems.ratio import ratio_of_estimates
from imlib.problems.uniform_location import uniform_location
from imlib.studies import (
    accuracy,
    behrens_fisher,
    channels,
    discreteness,
    gamma,
    normal_means,
    rats,
    relevance,
)
from imlib.studies.quadrature import slope

Entry: TypeAlias = dict[str, Any]

MISPRINTS = {
    "paper §2.3": "The A-step's set lacks the factor n^(−1/2).",
    "paper (3.4b)": "It should involve ψ too, as when σ is the interest parameter.",
    "paper §4.1": "The random set is for W in (4.1), not U.",
    "paper §4.3": "The set Ψₓ(w) needs the inverse of F.",
    "paper (5.2)": "It writes p for the reduced p̄ of (5.1a).",
    "paper §5.2.1": "The weight ξ has σ₁ and σ₂ exchanged.",
    "paper §5.2.2": "The first sentence calls the mean μ; it is ψ.",
    "paper, proof of Theorem 2": "φ₁(S) × φ₂(S) can exceed S, so the last equality should be ≤.",
    "paper, proof of Theorem 4": "It introduces S*, and then writes S.",
    "paper, proof of Theorem 5": "It opens with Z₁(ψ) for Z₁(ξ).",
    "talk, factorisations": "The marginal factorisation should open with f(t, a; ψ, λ).",
    "talk, marginalising": "Cox and Wang is probably Cox and Wong.",
}

FIGURES = {
    "paper Figure 1": ("reconstruction", "Its data are not published; ours are simulated."),
    "paper Figure 2": ("reconstruction", "Its shapes are not listed; ours run from 0.01 to 1000."),
    "talk, coverage against ψ": ("reconstruction", "The talk does not give its settings."),
    "talk, binomial coverage": ("recomputed", "The caption fixes everything that it draws."),
}

_SIZES = (8, 16, 32, 64)
_TRIALS = (50, 200, 800, 3200)


def scorecard(n_resamples: int = 10_000, rng: Seed = None) -> Table:
    """Every number printed as a result, the main claims, the misprints and the figures.

    A simulated number is "reproduced" within three standard errors of its difference from print,
    and any other if it rounds to what is printed. One that is less than a unit of the last digit
    away has the verdict "last digit differs". A claim "holds" or "fails".

    Examples
    --------
    >>> scorecard(1_000, rng=1).where(source="paper §5.2.2", kind="number")["verdict"][1]
    np.str_('not reproduced')
    """
    rows = [*_table1(n_resamples, rng), *_rats(), *_uniform(), *_table3(n_resamples, rng)]
    rows += [*_claims_of_the_paper(), *_claims_of_the_talk()]
    rows += [_entry("misprint", source, text, "misprint") for source, text in MISPRINTS.items()]
    rows += [_entry("figure", source, text, kind) for source, (kind, text) in FIGURES.items()]
    return Table(rows, formats={"recomputed": ".4f", "standard_error": ".4f"})


def totals(card: Table) -> Table:
    """How many printed numbers of each source got each verdict."""
    numbers, rows = card.where(kind="number"), []
    for source in dict.fromkeys(numbers["source"].tolist()):
        verdicts = numbers.where(source=source)["verdict"].tolist()
        names = "reproduced", "last digit differs", "not reproduced"
        rows.append({"source": source, **{name: verdicts.count(name) for name in names}})
    return Table(rows)


def verdict(printed: str, value: float, error_of_difference: float = 0.0) -> str:
    """Whether `value` reproduces a number, which is given as text so that it keeps its digits.

    Examples
    --------
    >>> verdict("97.2", 97.17), verdict("134.2", 134.253), verdict("0.962", 0.975, 0.002)
    ('reproduced', 'last digit differs', 'not reproduced')
    """
    unit, gap = 10.0 ** -len(printed.partition(".")[2]), abs(value - float(printed))
    if gap <= unit / 2 + 3 * error_of_difference:
        return "reproduced"
    return "last digit differs" if gap < unit else "not reproduced"


def _entry(kind: str, source: str, what: str, outcome: str, **figures: Any) -> Entry:
    blank = dict.fromkeys(["printed", "recomputed", "standard_error"])
    return {"kind": kind, "source": source, "what": what, **blank, **figures, "verdict": outcome}


def _number(source: str, what: str, printed: str, value: float) -> Entry:
    outcome = verdict(printed, value)
    return _entry("number", source, what, outcome, printed=printed, recomputed=float(value))


def _simulated(source: str, what: str, printed: str, cell: Entry, sizes: tuple[int, int]) -> Entry:
    """A table's cell, from `sizes` data sets in the document and here."""
    value = cell["recomputed"]
    pooled = np.average([float(printed), value], weights=sizes)
    error = math.sqrt(pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1]))
    figures = {"printed": printed, "recomputed": value, "standard_error": cell["standard_error"]}
    return _entry("number", source, what, verdict(printed, value, error), **figures)


def _claim(source: str, claim: str, measure: str, value: float, holds: Any) -> Entry:
    what = f"{claim} Measured: {measure}."
    return _entry("claim", source, what, "holds" if holds else "fails", recomputed=float(value))


def _table1(n_resamples: int, rng: Seed) -> Iterator[Entry]:
    sizes = normal_means.PRINTED_DATA_SETS, n_resamples
    for cell in normal_means.table1(n_resamples, rng).rows:
        what = "{method}, ψ = {psi}, n = {n}".format(**cell)
        yield _simulated("paper Table 1", what, f"{cell['printed']:.3f}", cell, sizes)


def _table3(n_resamples: int, rng: Seed) -> Iterator[Entry]:
    sizes = channels.PRINTED_RESAMPLES, n_resamples
    for cell in channels.table3(n_resamples, rng).rows:
        what = "{method}, probability {probability}".format(**cell)
        yield _simulated("talk Table 3", what, f"{cell['printed']:.4f}", cell, sizes)


def _rats() -> Iterator[Entry]:
    nearest = min(rats.second_order().rows, key=lambda row: row["off by"])
    intervals: dict[str, tuple[str, Any]] = {
        "im": ("marginal IM", gamma_mean(datasets.rats()).interval()),
        "second order": (
            "second order (nearest of those tried)",
            (nearest["low"], nearest["high"]),
        ),
        "rstar": ("third order", gamma_mean(datasets.rats(), method="rstar").interval()),
    }
    for key, (name, ends) in intervals.items():
        for end, printed, value in zip(("lower", "upper"), rats.PRINTED[key], ends, strict=True):
            yield _number("paper §5.2.2", f"rats, {name}, {end} end", f"{printed:.1f}", value)


def _uniform() -> Iterator[Entry]:
    source, (least, most) = "talk, uniform example", relevance.SAMPLE
    yield _number(source, "midrange", "0.1", uniform_location(relevance.SAMPLE).estimate)
    yield _number(source, "range", "0.7", most - least)
    for row in relevance.uniform_example().rows:
        printed = relevance.PRINTED[row["method"]][row["quantity"]]
        yield _number(
            source, "{method} interval, {quantity}".format(**row), printed, row["recomputed"]
        )


def _claims_of_the_paper() -> Iterator[Entry]:
    # A two-tailed set misses every ψ when it lies beyond the least plausible one, here −1.
    empty = ratio_of_estimates(1, 1).plausibility(-1)
    claim = "Any random set symmetric about ½ leaves some ratio as a candidate."
    measure = "the chance that a two-tailed set leaves none, at x = (1, 1)"
    yield _claim("paper §4.2", claim, measure, empty, empty == 0)

    lowest = behrens_fisher.performance("im", (2, 20), behrens_fisher.weights()).two_sided.min()
    claim = "Hsu and Scheffé's interval is conservative."
    measure = "its lowest 95% coverage at sizes 2 and 20"
    yield _claim("paper §5.2.1", claim, measure, lowest, lowest > 0.95 - 1e-6)

    share = np.min(behrens_fisher.performance("im", (2, 20), 0.2, level=0.2).one_sided)
    claim = "Any valid random set for a fatter bound is uniformly valid."
    measure = "the coverage of a one-sided 20% limit, at sizes 2 and 20"
    yield _claim("paper §5.1", claim, measure, share, share > 0.2 - 1e-6)

    shapes = np.geomspace(1e-4, 1e6, 21)
    lowest = min(1 - np.add(*gamma.misses("im", [0.025], n, shapes)).max() for n in (2, 5, 20))
    claim = "The gamma mean's 95% interval covers at every shape."
    measure = "its lowest coverage at n = 2, 5 and 20"
    yield _claim("paper §5.2.2", claim, measure, lowest, lowest > 0.95 - 1e-6)

    positive = 1 - gamma.distribution("pivot", [0], 2, [0.3]).item()
    claim = "The bound (5.7) is fatter than Z₁ everywhere."
    measure = "P(Z₁ > 0) at n = 2 and shape 0.3, which would be ½"
    yield _claim("paper §5.2.2", claim, measure, positive, abs(positive - 0.5) < 1e-3)


def _claims_of_the_talk() -> Iterator[Entry]:
    upper, lower = (accuracy.errors("r", _SIZES, level) for level in (0.95, 0.05))
    jump, midway = discreteness.limit_errors("rstar", _TRIALS)
    orders = [
        ("One-sided limits from r are first order.", 1, _SIZES, upper),
        ("Two-sided intervals from r are second order.", 2, _SIZES, upper - lower),
        ("r* is third order for continuous data.", 3, _SIZES, accuracy.errors("rstar", _SIZES)),
        ("r* is second order for counts, read as a mid-p value.", 2, _TRIALS, midway),
        ("r* is second order for counts, read as coverage.", 2, _TRIALS, jump),
        (
            "The bootstrap is third order in a linear exponential family.",
            3,
            _SIZES,
            accuracy.errors("bootstrap", _SIZES),
        ),
        (
            "The Bayesian r* gives the posterior to second order.",
            2,
            _SIZES,
            accuracy.laplace_errors(_SIZES),
        ),
    ]
    for claim, order, sizes, errors in orders:
        found = slope(sizes, errors)
        measure = f"the error's log–log slope, which should be about −{order / 2:g} or steeper"
        # Finite sizes leave a slope a little off its limit; the orders are 0.5 apart.
        yield _claim("talk, accuracy", claim, measure, found, found < -order / 2 + 0.15)
    summary = discreteness.summary(10)
    for method, name in (("exact", "The exact binomial interval"), ("rstar", "The r* interval")):
        lowest = summary.where(method=method)["lowest"][0]
        claim = f"{name} is conservative, as discreteness tends to make it."
        yield _claim("talk, discreteness", claim, "its lowest 95% coverage", lowest, lowest >= 0.95)
