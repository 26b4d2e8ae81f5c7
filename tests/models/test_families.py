"""The quick routes to a log density give what SciPy's public methods give."""

import numpy as np
import pytest
from scipy import stats

from imlib.models.evaluation.families import split

COLUMN = np.array([[0.6], [1.0], [2.5]])
FROZEN = [
    stats.t(COLUMN, 1, scale=2),
    stats.t(df=4, loc=COLUMN),
    stats.gamma(COLUMN * 2e4, scale=1e-4),
    stats.genextreme(COLUMN - 1, 1, 9),
    stats.truncnorm(-COLUMN, np.inf, scale=COLUMN),
    stats.weibull_min(COLUMN, scale=3),
    stats.beta(COLUMN, 2, scale=10),
    stats.binom(7, COLUMN / 3),
    stats.nbinom(COLUMN, 0.3, loc=1),
    stats.nbinom(COLUMN * 2e4, 0.9999),
    stats.poisson(COLUMN),
    stats.norm(0, COLUMN - 1),
]


@pytest.mark.parametrize("frozen", FROZEN, ids=lambda frozen: frozen.dist.name)
def test_log_density(frozen):
    (_, (distribution,)), arguments = split(frozen)
    public = frozen.logpmf if distribution.discrete else frozen.logpdf
    # The quick route is taken from the third call on, and left again outside the support.
    with np.errstate(all="ignore"):
        for y in np.array([[1, 2, 3], [1, 2, 3], [2, 4, 5], [-4, 0, 30]], float):
            found = distribution.log_density(arguments, y) + distribution.omitted(np.abs(y))
            assert found == pytest.approx(public(y), rel=1e-9, nan_ok=True)
