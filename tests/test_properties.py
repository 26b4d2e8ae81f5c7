"""What must hold for every problem and method, whatever the data."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

import imlib
from tests.cases import QUICK, Case
from tests.catalogue import CASES, each

seeds = st.integers(0, 10**6)
levels = st.sampled_from([0.2, 0.5, 0.8, 0.95, 0.99])
alternatives = st.sampled_from(["two-sided", "less", "greater"])
units = st.sampled_from([1e-8, 0.37, 1e8, 1e-150, 1e150])


seen, refused = Counter(), Counter()


def regular(case, *data):
    """The result, unless the method says that its theory doesn't reach these data.

    A refusal must be rare, and must not leave a p-value standing where there is no region.
    """
    seen[str(case)] += 1
    result = None
    try:
        result = case(*data)
        result.interval(0.99)
    except imlib.DataError:
        refused[str(case)] += 1
        assert refused[str(case)] <= 1 + 0.05 * seen[str(case)], "too many data sets are refused"
        if result is not None:
            with pytest.raises(imlib.DataError):
                result.pvalue(result.estimate)
        assume(False)
    return result


def association(x, size, kind):
    """A result from a generated pivot, which may rise or fall, and may be bounded or steep."""
    shape = [np.positive, np.negative, np.sinh, np.cbrt, lambda t: 4 * np.arctan(t)][size % 5]
    fixed = [stats.norm(), stats.t(size), stats.logistic(), stats.Normal()][size % 4]
    count = np.floor(abs(x))
    arguments = {
        "location": {"pivot": lambda psi: shape((x - psi) / size), "auxiliary": fixed},
        "bounded": {"pivot": lambda psi: shape(x - psi), "auxiliary": fixed, "bounds": (0, 9)},
        "scale": {
            "pivot": lambda psi: np.exp(x) / psi,
            "auxiliary": stats.gamma(size / 4),
            "bounds": (0, None),
        },
        "count": {
            "pivot": lambda psi: count,
            "auxiliary": lambda psi: stats.poisson(size * psi),
            "bounds": (0, None),
        },
        "simulated": {
            "pivot": lambda psi: shape(x - psi),
            "simulate": lambda rng, draws: rng.standard_t(size, draws),
            **QUICK,
        },
    }
    return imlib.from_association(start=1, **arguments[kind])


def one_observation(rng, batch):
    return rng.normal(0, 4), int(rng.integers(1, 21))


ASSOCIATIONS = [
    Case(association, one_observation, {"kind": kind}, False, kind == "simulated")
    for kind in ("location", "bounded", "scale", "count", "simulated")
]


def probes(result, *regions):
    """Values of ψ around the estimate and each end, and on both sides of the parameter space."""
    ends = [end for region in regions for piece in region.pieces for end in piece]
    marks = np.array([mark for mark in [result.estimate, *ends] if math.isfinite(mark)] or [1.0])
    unit = np.minimum(np.ptp(marks) or 1.0, np.abs(marks) + 1e-3)
    return np.unique([-1, *(marks + unit * np.array([[-0.7], [-1e-3], [1e-3], [0.7]])).ravel()])


def ends(result, level=0.9):
    region = result.interval(level)
    return np.array([*region, *region.gap])


def close(found, expected, case, unit=1.0):
    tolerance = 1e-4 if case.simulated else 1e-6
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=1e-2 * tolerance * unit)


@each(extra=ASSOCIATIONS)
@given(seeds, levels, alternatives)
def test_a_value_is_in_the_region_exactly_when_it_is_plausible(case, seed, level, alternative):
    result = regular(case, *case.data(seed))
    region = result.interval(level, alternative)
    psi = probes(result, region)
    space = result.significance.space
    possible = (psi >= space.low) & (psi <= space.high)
    plausible = possible & (result.pvalue(psi, alternative) > 1 - level)
    # A simulated W can recross a level within one step of it.
    blur = 2 * result.significance.resolution + 1e-12
    clear = np.abs(result.pvalue(psi, alternative) - (1 - level)) > blur
    np.testing.assert_array_equal(region.contains(psi)[clear], plausible[clear])


@each(extra=ASSOCIATIONS)
@given(seeds)
def test_regions_nest_as_the_level_rises(case, seed):
    result = regular(case, *case.data(seed))
    regions = [result.interval(level) for level in (0.3, 0.8, 0.99)]
    psi = probes(result, *regions)
    inside = np.array([region.contains(psi) for region in regions], int)
    assert np.all(np.diff(inside, axis=0) >= 0)


@each(extra=ASSOCIATIONS)
@given(seeds)
def test_belief_never_exceeds_plausibility(case, seed):
    result = regular(case, *case.data(seed))
    marks = np.array([-np.inf, *probes(result, result.interval(0.8))[::2], np.inf])
    low, high = (marks[index] for index in np.triu_indices(marks.size, 1))
    belief, plausibility = result.belief_in((low, high)), result.plausibility_of((low, high))
    assert np.all((belief >= 0) & (belief <= plausibility + 1e-12) & (plausibility <= 1))
    assert result.belief_in((-np.inf, np.inf)) == 1


@each(where=lambda case: not case.simulated and "ratio_of" not in str(case), extra=ASSOCIATIONS)
@given(seeds)
def test_w_never_rises(case, seed):
    result = regular(case, *case.data(seed))
    marks = probes(result, result.interval(0.99))
    psi = np.unique(np.linspace(marks[:-1], marks[1:], 6))
    assert np.all(np.diff(result.significance_function(psi)) <= 1e-9)


@each(where=lambda case: not case.simulated)
@given(seeds)
def test_a_batch_equals_its_single_calls(case, seed):
    data = case.data(seed, (2, 2))
    batch = regular(case, *data)
    regions, plausibility = ends(batch), batch.plausibility(0.7)
    for index in np.ndindex(2, 2):
        single = case(*(part[index] for part in data))
        close(ends(single), regions[:, *index], case)
        assert single.plausibility(0.7) == pytest.approx(plausibility[index], rel=1e-6)
        assert single.estimate == pytest.approx(batch.estimate[index])


@each(where=lambda case: case.has_axis and not case.simulated)
@given(seeds)
def test_the_order_of_the_observations_is_immaterial(case, seed):
    data = case.data(seed)
    close(ends(case(*(part[::-1] for part in data))), ends(regular(case, *data)), case)


@each(
    imlib.normal_mean,
    imlib.norm_of_means,
    imlib.difference_of_means,
    imlib.gamma_mean,
    imlib.uniform_location,
)
@given(seeds, units)
def test_the_region_follows_the_units(case, seed, unit):
    data = case.data(seed)
    known = {imlib.norm_of_means: {"sigma": 1}, imlib.uniform_location: {"width": 1}}
    scales = known.get(case.function, {k: v for k, v in case.options.items() if k == "sigma"})
    expected = ends(regular(case, *data)) * unit
    scaled = case(*(part * unit for part in data), **{k: v * unit for k, v in scales.items()})
    close(ends(scaled), expected, case, unit)


@each(imlib.correlation, imlib.ratio_of_means)
@given(seeds, units)
def test_a_pure_number_ignores_the_units(case, seed, unit):
    x, y = case.data(seed)
    expected = ends(regular(case, x, y))
    close(ends(case(x * unit, y * unit)), expected, case)


@each(imlib.normal_mean, imlib.difference_of_means, imlib.uniform_location)
@given(seeds)
def test_the_region_follows_a_shift(case, seed):
    first, *rest = case.data(seed)
    first = (first + 1e9) - 1e9
    expected = ends(regular(case, first, *rest)) + 1e9
    np.testing.assert_allclose(ends(case(first + 1e9, *rest)), expected, rtol=0, atol=1e-5)


@each(imlib.normal_mean, imlib.uniform_location, imlib.correlation, imlib.ratio_of_means)
@given(seeds)
def test_the_region_follows_a_change_of_sign(case, seed):
    first, *rest = case.data(seed)
    expected = -np.flip(regular(case, first, *rest).interval(0.9).pieces)
    close(case(-first, *rest).interval(0.9).pieces, expected, case)


@each(imlib.difference_of_means, imlib.poisson_ratio, imlib.binomial_proportion)
@given(seeds)
def test_the_region_follows_a_swap_of_roles(case, seed):
    first, second = case.data(seed)
    low, high = map(np.float64, regular(case, first, second).interval(0.9))
    with np.errstate(divide="ignore"):
        swapped, expected = {
            imlib.difference_of_means: ((second, first), (-high, -low)),
            imlib.poisson_ratio: ((second, first), (1 / high, 1 / low)),
            imlib.binomial_proportion: ((first, second), (1 - high, 1 - low)),
        }[case.function]
    if case.function is imlib.binomial_proportion:
        swapped = second - first, second
    close([*case(*swapped).interval(0.9)], expected, case)


@given(st.floats(-30, 30), st.floats(-6, 6), st.integers(-100, 100), st.booleans())
def test_an_association_that_turns_is_refused_or_right(a, b, start, moving):
    assume(abs(a) + abs(b) > 0.01)
    if moving:
        parts = lambda psi: a - b * psi, lambda psi: stats.norm(0, np.hypot(1, psi))
    else:
        parts = lambda psi: (a - b * psi) / np.hypot(1, psi), stats.norm()
    try:
        result = imlib.from_association(*parts, start=start)
    except imlib.DataError as error:
        reason = error.reason
    else:
        expected = imlib.ratio_of_estimates(a, b).interval()
        np.testing.assert_allclose(result.interval().pieces, expected.pieces, 1e-6, 1e-9)
        return
    assert "not monotone" in reason


def test_every_problem_has_a_case():
    # The others take functions or summaries, and are compared with these in their own tests.
    problems = {
        name
        for name in imlib.__all__
        if getattr(getattr(imlib, name), "__module__", "").startswith("imlib.problems")
        and "from_" not in name
    }
    assert problems == {case.function.__name__ for case in CASES}
