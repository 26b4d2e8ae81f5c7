"""The two rules for conflict, against simulated random sets and closed forms."""

import numpy as np
import pytest
from scipy import stats

from imlib.im.random_sets import DEFAULT, RULES
from imlib.studies import validity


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
