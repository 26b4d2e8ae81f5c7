"""Simulated random sets, against closed forms and intervals counted by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import imlib
from imlib.im.random_sets import DEFAULT, EXAMPLES, ONE_SIDED, Intervals, centred

SIZE = 40_000
SLACK = 2.5 / np.sqrt(SIZE)  # five standard errors of a share near ½
FEW = Intervals(np.array([-3.0, -1, 1, 4]), np.array([-2.0, 2, 3, np.inf]))


@pytest.mark.parametrize("name", EXAMPLES)
def test_containment_is_the_share_of_sets_that_hold_u(name):
    u, random_set = np.linspace(0, 1, 41), EXAMPLES[name]
    shares = random_set.draw(SIZE, rng=1).plausibility(u)
    assert shares == pytest.approx(random_set.containment(u), abs=SLACK)


@pytest.mark.parametrize(
    ("name", "rate"), [("default", 0.1), ("one-sided", 0.1), ("half-width", 0.55), ("point", 1)]
)
def test_which_sets_are_valid(name, rate):
    u = (np.arange(1000) + 0.5) / 1000
    assert np.mean(EXAMPLES[name].containment(u) <= 0.1) == pytest.approx(rate)


def test_the_three_steps_land_on_the_closed_form():
    candidates = DEFAULT.draw(SIZE, rng=2).combine(lambda u: 3 - 2 * stats.norm.ppf(u))
    result, low = imlib.normal_mean([3], sigma=2), np.linspace(-4, 8, 13)
    for pair in [(low, low), (low, low + 5), (low, np.inf), (-np.inf, low)]:
        assert candidates.belief_in(pair) == pytest.approx(result.belief_in(pair), abs=SLACK)
        expected = result.plausibility_of(pair)
        assert candidates.plausibility_of(pair) == pytest.approx(expected, abs=SLACK)


def test_a_one_sided_set_believes_one_ray_only():
    candidates = ONE_SIDED.draw(SIZE, rng=3).combine(lambda u: 1 - stats.norm.ppf(u))
    assert candidates.belief_in((0, np.inf)) == pytest.approx(stats.norm.cdf(1), abs=SLACK)
    assert candidates.belief_in((-np.inf, 1e300)) == 0


def test_ends_count_for_plausibility_and_not_for_belief():
    assert FEW.plausibility([-2, 1, 3.5, np.inf]).tolist() == [0.25, 0.5, 0, 0.25]
    assert FEW.belief_in(([-1, -1.5, -np.inf], [3, 3.5, np.inf])).tolist() == [0, 0.5, 1]


def test_the_two_rules_for_conflict():
    dempster, elastic = (FEW.restrict((0, 3.5), rule) for rule in ("dempster", "elastic"))
    assert (dempster.low.tolist(), dempster.high.tolist()) == ([0, 1], [2, 3])
    assert (elastic.low.tolist(), elastic.high.tolist()) == ([0, 0, 1, 3.5], [0, 2, 3, 3.5])


@given(st.floats(-5, 5), st.floats(0, 5), st.sampled_from(list(EXAMPLES)))
def test_belief_is_one_minus_the_plausibility_of_the_rest(cut, width, name):
    candidates = EXAMPLES[name].draw(64, rng=4).combine(stats.norm.ppf)
    assert candidates.belief_in((cut, np.inf)) == 1 - candidates.plausibility_of((-np.inf, cut))
    pair = cut, cut + width
    assert candidates.belief_in(pair) <= candidates.plausibility_of(pair)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: centred(0), "width must be positive"),
        (lambda: centred(2), "width must be one number"),
        (lambda: DEFAULT.draw(0), "size must be a whole number"),
        (lambda: DEFAULT.draw(10**9), "size must be a whole number"),
        (lambda: DEFAULT.at([]), "draws must hold"),
        (lambda: DEFAULT.containment(1.5), "u must be from 0 to 1"),
        (lambda: FEW.plausibility(np.nan), "value must be a number"),
        (lambda: FEW.belief_in((2, 1)), "assertion must have low ≤ high"),
        (lambda: FEW.belief_in(2), "assertion must be a pair"),
        (lambda: FEW.combine(np.abs), "solve must only rise or only fall"),
        (lambda: FEW.combine(lambda u: 1), "one value for each u"),
        (lambda: FEW.combine(lambda u: u * np.nan), "must be a number"),
        (lambda: FEW.restrict((0, 1), "stretch"), "rule must be one of"),
        (lambda: FEW.restrict(([0, 1], 2), "elastic"), "bounds must be two numbers"),
        (lambda: FEW.restrict((-9, -8), "dempster"), "leaves none"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
