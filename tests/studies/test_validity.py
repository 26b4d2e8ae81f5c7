"""The experiments of §2, against closed forms and simulated random sets."""

import numpy as np
import pytest
from scipy import stats

from imlib.im.random_sets import DEFAULT, EXAMPLES, RULES
from imlib.studies import validity


@pytest.mark.parametrize(
    ("name", "rate"),
    [("default", 0.025), ("one-sided", 0.05), ("half-width", 0.2625), ("point", 0.05)],
)
def test_false_belief_in_a_ray(name, rate):
    found = validity.false_belief_rate(EXAMPLES[name], (-np.inf, 0), 40_000, rng=1)
    assert found == pytest.approx(rate, abs=4.5 * np.sqrt(2 * rate * (1 - rate) / 40_000))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("z", [-1.5, -0.2, 0, 1])
def test_each_rule_matches_its_simulated_sets(rule, z):
    sets = DEFAULT.draw(100_000, rng=2).combine(lambda u: z - stats.norm.ppf(u))
    sets, theta = sets.restrict((0, np.inf), rule), np.linspace(-0.25, 4, 18)
    expected = validity.nonnegative_mean(z, rule).plausibility(theta)
    assert sets.plausibility(theta) == pytest.approx(expected, abs=2.5 / np.sqrt(len(sets)))


def test_in_deep_conflict_only_dempsters_region_keeps_a_length():
    assert validity.nonnegative_mean(-3, "elastic").interval().high == 0
    for z in (-100, -1e4):
        high = validity.nonnegative_mean(z, "dempster").interval().high
        assert high == pytest.approx(np.log(20) / -z, rel=1e-3)


def test_both_rules_cover_and_stretching_is_exact():
    study = validity.conflict_study([0, 0.01, 0.5, 1, 2, 5], 10_000, rng=3)
    elastic, dempster = study["stretching"].two_sided, study["Dempster's rule"].two_sided
    assert elastic == pytest.approx([0.975] + [0.95] * 5, abs=0.01)
    assert np.all(dempster >= elastic) and dempster[2] > 0.965
    assert not study.failures.any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: validity.false_belief_rate(DEFAULT, (1, 2)), "true must be an interval"),
        (lambda: validity.nonnegative_mean(-1e9, "dempster"), "z must be at most"),
        (lambda: validity.nonnegative_mean(1, "other"), "rule must be one of"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
