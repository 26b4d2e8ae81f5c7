import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import imlib

METHODS = ["im", "bayes"]


def with_length(radius, n):
    return np.multiply.outer(np.full(n, n**-0.5), radius)


@pytest.mark.parametrize(
    ("n", "square", "expected"),
    [
        (2, 3, (0, 3.48608465)),
        (50, 2550, (48.04016430, 51.97926428)),
        (1000, 1001000, (998.04004585, 1001.96095270)),
    ],
)
def test_reference_intervals(n, square, expected):
    region = imlib.norm_of_means(with_length(square**0.5, n)).interval()
    assert tuple(region) == pytest.approx(expected, abs=6e-9)


@pytest.mark.parametrize(("n", "radius"), [(1, 0.0), (1, 2.0), (2, 1e-9), (10, 6.0), (500, 30.0)])
def test_posterior_is_a_noncentral_chi(n, radius):
    result = imlib.norm_of_means(with_length(radius, n), method="bayes")
    expected = np.sqrt(stats.ncx2.ppf([0.005, 0.995], n, radius**2))
    assert tuple(result.interval(0.99)) == pytest.approx(tuple(expected), rel=1e-8)
    assert result.plausibility(0) == 0 and result.guarantee == "none"


@pytest.mark.parametrize("radius", [0, 1e-200, 2**0.5])
def test_data_against_the_boundary(radius):
    result = imlib.norm_of_means(with_length(radius, 10))
    assert tuple(result.interval()) == (0, 0) and result.estimate == 0
    assert result.plausibility([-1, 0]).tolist() == [0, 1]
    assert "conflict" in result.notes[0]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("radius", [1e6, 1e10, 1e40])
def test_huge_signal(method, radius):
    result = imlib.norm_of_means([radius, 0, 0], method=method)
    expected = (radius - 1.959964, radius + 1.959964)
    assert tuple(result.interval()) == pytest.approx(expected, abs=2e-6, rel=3e-14)
    assert result.zscore(radius / 2) == pytest.approx(radius / 2)


def test_far_tails():
    # In one dimension W(ψ) = Φ(x − ψ) − Φ(−x − ψ).
    result = imlib.norm_of_means([40.0])
    assert result.pvalue(3, "greater") == pytest.approx(stats.norm.sf(37), 1e-9, 0)
    assert result.pvalue(77, "less") == pytest.approx(stats.norm.sf(37), 1e-9, 0)
    assert result.zscore(1000) == pytest.approx(-960)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sigma", [1e-200, 1e-8, 1e8, 1e200])
def test_regions_follow_the_units(method, sigma):
    x = np.array([3.0, -4, 1])
    scaled = imlib.norm_of_means(x * sigma, sigma=sigma, method=method).interval()
    expected = tuple(imlib.norm_of_means(x, method=method).interval())
    assert (scaled.low / sigma, scaled.high / sigma) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("n", [1, 2, 10, 400])
@pytest.mark.parametrize("level", [0.01, 0.95, 1 - 1e-12])
def test_a_large_batch_gives_what_small_ones_give(n, level):
    rng = np.random.default_rng(n)
    radii = [rng.uniform(0, 10 + n**0.5, 1200), 10 ** rng.uniform(-15, 9, 1200), np.full(600, 30)]
    for radius in radii:
        sigma = rng.uniform(1, 2, radius.size)
        x = with_length(radius * sigma, n)
        for alternative in ("two-sided", "less"):
            whole = imlib.norm_of_means(x, sigma=sigma).interval(level, alternative)
            part = imlib.norm_of_means(x[:, :300], sigma=sigma[:300]).interval(level, alternative)
            np.testing.assert_allclose(np.array([*whole])[:, :300], [*part], atol=1e-8, rtol=1e-13)


@pytest.mark.parametrize("method", METHODS)
def test_omitted_coordinates_lower_the_dimension(method):
    x = np.tile([[3, np.nan, 4, 2], [3, 1, 4, 2]], (300, 1))
    batch = imlib.norm_of_means(x, axis=1, nan_policy="omit", method=method).interval()
    singles = [imlib.norm_of_means(row[row == row], method=method).interval().high for row in x[:2]]
    assert batch.high[:2] == pytest.approx(singles)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([], {}, "at least 1"),
        ([1, np.nan], {}, "nan_policy"),
        ([1, np.inf], {}, "finite"),
        ([1, 2], {"sigma": 0}, "sigma must be positive"),
        ([1e200, 2], {"sigma": 1e-200}, "at most 1e50"),
        ([1, 2], {"method": "fiducial"}, "method must be"),
    ],
)
def test_bad_input(x, options, message):
    with pytest.raises(ValueError, match=message):
        imlib.norm_of_means(x, **options)


@given(st.sampled_from(METHODS), st.floats(0, 300), st.integers(1, 5000), st.floats(0.3, 1 - 1e-9))
def test_limits_have_the_stated_plausibility(method, radius, n, level):
    result = imlib.norm_of_means(with_length(radius, n), method=method)
    low, high = result.interval(level)
    assert low <= result.estimate <= high
    for end in (low, high):
        plausibility = result.plausibility(end)
        assert plausibility == pytest.approx(1 - level, 1e-7) if end else plausibility > 1 - level


@pytest.mark.parametrize("psi", [0, 0.3, 6])
def test_coverage_in_every_direction(psi):
    directions = [(1.0,), (0.6, -0.8), (0, 0, 1.0), (0.2,) * 25]
    study = imlib.coverage(
        lambda rng, size, unit: rng.normal(psi * np.array(unit), 1, (size, len(unit))),
        lambda x: imlib.norm_of_means(x, axis=-1),
        truth=psi,
        grid=directions,
        n_resamples=30_000,
        rng=3,
    )
    assert (abs(study.two_sided - (0.95 if psi else 0.975)) < 4 * study.standard_error()).all()
