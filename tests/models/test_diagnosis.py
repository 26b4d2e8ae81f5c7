import numpy as np
import pytest
from scipy import special, stats

import imlib

X, T = imlib.datasets.rats(), np.arange(20.0)


@pytest.mark.parametrize("unit", [1e-8, 1, 1e8])
def test_the_cause_does_not_depend_on_the_units(unit):
    def logistic(a, b):
        return stats.bernoulli(special.expit(a + b * T * unit))

    with pytest.raises(imlib.DataError, match="at infinity"):
        imlib.from_model(T > 9, logistic, start={"a": 0, "b": 0}, interest="b", method="rstar")
    with pytest.raises(imlib.DataError, match="edge of the support"):
        imlib.from_model(
            X * unit, lambda a, b: stats.expon(a, b), start={"a": 0, "b": 100 * unit}, interest="b"
        )


def test_a_parameter_that_cancels_is_redundant():
    start = {"a": 1, "b": 1.3, "s": 10}
    with pytest.raises(imlib.DataError, match="redundant parameter, among b"):
        imlib.from_model(X, lambda a, b, s: stats.norm(a + b - b, s), start=start, interest="a")
