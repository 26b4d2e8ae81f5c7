import itertools

import mpmath as mp
import numpy as np
import pytest
from scipy import special

from imlib.special import beta_zscore
from tests.special import reference

SHAPES = [1e-3, 0.5, 3, 40, 2e3, 99_999, 1e5, 1e9, 1e15]


@pytest.mark.parametrize(("a", "b"), list(itertools.combinations_with_replacement(SHAPES, 2)))
@reference.precise
def test_against_mpmath(a, b):
    spread = np.sqrt(1 / max(a, 1) + 1 / max(b, 1))
    steps = spread * np.array([-45, -28, -4, 0, 0.5, 3.5, 6, 28, 45])
    for log_odds in [-650, 650, *(np.log(a / b) + steps)]:
        x, y = special.expit([log_odds, -log_odds])
        small = mp.mpf(min(x, y))
        expected = reference.beta_zscore(mp.log(small / (1 - small)) * (1 if x < y else -1), a, b)
        found = beta_zscore(x, a, b, y)
        # The last bit of x is worth this much of the z-score.
        rounding = 4e-16 * np.sqrt(min(a, b))
        assert reference.matches(found, expected) or abs(found - expected) < rounding, log_odds
        assert beta_zscore(y, b, a, x) == pytest.approx(-found, abs=1e-11)


def test_binomial_tails_at_the_ends():
    x = [0, 1e-300, 0.3, 0.9, 1]
    assert (beta_zscore(x, 0, 5) == np.inf).all()
    assert (beta_zscore(x, 5, 0) == -np.inf).all()
    assert beta_zscore([0, 1], [[2], [1e9]], 1e6).tolist() == [[-np.inf, np.inf]] * 2


def test_rises_through_every_route():
    log_odds = np.linspace(-700, 700, 2001) * np.geomspace(1e-4, 1, 5)[:, None, None, None]
    a = np.array(SHAPES)[:, None]
    x, y = special.expit([log_odds, -log_odds])
    zscore = beta_zscore(x, a, a[:, None], y)
    assert np.isfinite(zscore).all()
    assert (np.diff(zscore) > 0).all()
