import numpy as np
import pytest

import imlib
from imlib.studies import normal_means


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_table1_matches_print_but_for_one_row(seed):
    table = imlib.studies.table1(rng=seed)
    assert " ".join(table.columns) == "method psi n printed recomputed standard_error exact"
    zero_row = (table["method"] == "im") & (table["psi"] == 0)
    exact = table["exact"]
    variance = exact * (1 - exact) / 10_000
    # Three standard errors, beyond the rounding of the printed values.
    agrees = abs(table["printed"] - exact) <= 3 * np.sqrt(variance) + 0.0005
    assert agrees.size == 40 and (agrees == ~zero_row).all()
    assert (abs(table["recomputed"] - exact) <= 4 * np.sqrt(variance) + 2e-4).all()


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
