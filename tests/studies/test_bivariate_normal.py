import numpy as np
import pytest
from scipy import special

from imlib.studies import bivariate_normal


@pytest.mark.parametrize(("r", "n"), [(-0.9, 4), (0.5, 3), (0.8, 20)])
def test_implied_prior_is_a_ratio_of_hypergeometric_functions(r, n):
    psi = np.array([0, -0.95, 0.3, 0.95])
    x = (1 + r * psi) / 2
    ratio = special.hyp2f1(1.5, -0.5, n - 0.5, x) / special.hyp2f1(0.5, 0.5, n - 0.5, x)
    assert bivariate_normal.implied_prior(r, n, psi) == pytest.approx(ratio / ratio[0], rel=1e-6)
