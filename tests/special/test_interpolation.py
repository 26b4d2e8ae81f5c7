import numpy as np
import pytest

from imlib.special.interpolation import interpolate


@pytest.mark.parametrize(
    ("function", "most_points"), [(np.exp, 40), (np.abs, 1500), (np.sign, 1500)]
)
def test_is_right_whether_or_not_the_function_is_smooth(function, most_points):
    x, counts = np.random.default_rng(0).uniform(-1, 2, 20_000), []

    def counted(points):
        counts.append(points.size)
        return function(points)

    np.testing.assert_allclose(interpolate(counted, x, lambda _: 1e-13), function(x), atol=1e-12)
    assert sum(counts) <= most_points


def test_equal_points():
    assert (interpolate(np.sqrt, np.full(1000, 4.0), lambda _: 0) == 2).all()
