import numpy as np
import pytest
from scipy import stats

import imlib
from imlib.studies import normal_means


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_table1_matches_print_but_for_one_row(seed):
    table = imlib.studies.table1(rng=seed)
    assert " ".join(table.columns) == "method psi n printed recomputed standard_error exact"
    zero_row = (table["method"] == "im") & (table["psi"] == 0)
    errors = normal_means.errors_from_print(table, 10_000)
    assert errors.size == 40 and (errors[~zero_row] < 3).all() and errors[zero_row].mean() > 4
    exact = table["exact"]
    assert (abs(table["recomputed"] - exact) <= 4 * np.sqrt(exact * (1 - exact) / 1e4) + 2e-4).all()


def test_exact_coverage_of_the_posterior():
    expected = [
        [0, 0, 0, 0],
        [0.90634, 0.02097, 0, 0],
        [0.95008, 0.89571, 0.62995, 0],
        [0.95000, 0.93630, 0.86765, 0.00105],
        [0.95000, 0.94945, 0.94670, 0.83840],
    ]
    found = normal_means.exact_coverage("bayes", [[0], [1], [5], [10], [50]], [2, 5, 10, 50])
    np.testing.assert_allclose(found, expected, atol=6e-6)


def test_no_reading_gives_the_printed_zero_row():
    table = normal_means.zero_row_readings()
    assert table["coverage"] == pytest.approx([0.975, 0.975, 0.95 / 0.975, 0.95, 0.95])
    assert (abs(table["errors from print"]) > 10).all()


@pytest.mark.parametrize("n", [1, 10, 100])
def test_posterior_density_is_the_slope_of_the_significance_function(n):
    x, psi = normal_means.typical_data(2, n), np.linspace(0, 20, 4001)
    posterior = imlib.norm_of_means(x, method="bayes").significance_function(psi)
    slope = -np.gradient(posterior, psi)
    found = normal_means.scaled_posterior_density(x, psi)
    np.testing.assert_allclose(found, slope / slope.max(), atol=1e-4)


def test_unrotated_im_is_valid_and_wide():
    x = normal_means.typical_data(30, 20)
    expected = np.linalg.norm(x) + stats.chi.ppf(0.95, 20) * np.array([-1, 1])
    assert tuple(normal_means.unrotated_im(x).interval()) == pytest.approx(tuple(expected))
    for psi in (0, 5):
        study = normal_means.association_study(psi, [1, 4, 50], 2_000, rng=1)
        assert (study["unrotated IM"].two_sided > 0.95 - 4 * 0.005).all()
        assert study["unrotated IM"].mean_length[-1] > 2 * study["im"].mean_length[-1]


def test_figure1_data_follow_the_seed():
    first, again = normal_means.figure1_data(1), normal_means.figure1_data(1)
    assert [x.size for x in first.values()] == [10, 100, 10, 100]
    assert all((first[panel] == again[panel]).all() for panel in "abcd")
