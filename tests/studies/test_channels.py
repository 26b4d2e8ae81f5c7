"""Table 3 against print."""

from functools import partial

import numpy as np
import pytest

import imlib
from imlib.studies import channels, table3


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_all_27_cells_agree_with_print(seed):
    table = table3(rng=seed)
    assert table.columns == ["probability", "method", "printed", "recomputed", "standard_error"]
    p = table["probability"]
    assert p.size == 27
    # Four standard errors of the difference, since 81 cells are checked.
    assert (abs(table["recomputed"] - table["printed"]) < 4 * np.sqrt(2 * p * (1 - p) / 1e4)).all()


def test_the_rule_for_bold_gives_the_printed_bold_cells():
    table = table3(100, rng=1)
    for row in table.rows:
        expected = row["probability"] in channels.PRINTED_BOLD[row["method"]]
        assert table.bold(row, "printed") == expected


def test_rstar_is_calibrated_in_one_channel_where_the_bayesian_root_is_not():
    one, signals = channels.Experiment(*np.array([[3.0], [1.0], [3.3], [10.0]])), [1, 5, 20]
    methods = {method: partial(one.infer, method=method) for method in ("rstar", "rstar_bayes")}
    study = imlib.coverage(
        one.simulate, methods, grid=signals, truth=signals, levels=0.9, n_resamples=20_000, rng=1
    )
    assert not study.failures.any()
    assert abs(study["rstar"].upper - 0.9).max() < 0.015
    assert study["rstar_bayes"].upper[0] < 0.885
