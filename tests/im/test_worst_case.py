"""The worst case over a nuisance parameter, apart from any problem."""

import numpy as np
import pytest
from scipy import stats

from imlib.core.student import student
from imlib.im.worst_case import WorstCaseInference, simulated_tail, supremum


def test_the_simulated_tail_counts_ties_failures_and_the_data():
    roots = np.array([[0.1, 2 - 1e-12, np.nan, 3.0], [0.1, 0.2, 0.3, 0.4]])
    tail, error = simulated_tail(roots, 2.0)
    np.testing.assert_allclose(tail, [4 / 5, 1 / 5])
    np.testing.assert_allclose(error, np.sqrt(4 / 125))
    np.testing.assert_allclose(simulated_tail(-roots, [-2.0, -0.2])[0], [4 / 5, 3 / 5])


def test_the_supremum_over_listed_candidates_may_be_a_limit():
    df = np.array([np.inf, 30, 4, 9])
    place, tail = supremum(lambda at: stats.t.sf([2, -2], df[at.astype(int)]), df.size)
    assert place.tolist() == [2, 0]
    np.testing.assert_allclose(tail, [stats.t.sf(2, 4), stats.norm.sf(-2)])


def test_refinement_finds_a_peak_that_the_candidates_rank_second():
    def two_peaks(x):
        return np.exp(-((x - 3) ** 2) / 4) + 1.02 * np.exp(-((x - 14.5) ** 2) / 4)

    assert supremum(two_peaks, 20)[0] == 3
    np.testing.assert_allclose(supremum(two_peaks, 20, 3), [[14.5], [1.02]])


def normal_with_a_worst_case(estimate):
    def locate(psi, estimate, error, df):
        nuisance = {"scale": error, "beta": np.stack([psi, estimate], axis=-1)}
        return nuisance, stats.norm.sf(np.abs(psi - estimate)), np.full(psi.shape, 0.001)

    significance = student(np.asarray(estimate), np.asarray(1.0))
    return WorstCaseInference(
        significance, locate=locate, target="Mean", method="profile_im", guarantee="none"
    )


def test_the_result_says_where_the_worst_case_lay():
    result = normal_with_a_worst_case(5.0)
    assert result.worst_case(4).tail == pytest.approx(result.pvalue(4, "greater"))
    assert result.notes[0] == (
        "At 3.04 the worst case is scale = 1, beta = [3.04 5]: a tail of 0.025, "
        "with a Monte Carlo error of 0.001."
    )
    with pytest.raises(ValueError, match="psi must be finite"):
        result.worst_case(np.nan)


def test_worst_cases_broadcast_against_a_batch():
    result = normal_with_a_worst_case([5.0, 6.0, 7.0])
    worst = result.worst_case([[1], [2]])
    np.testing.assert_allclose(worst.tail, result.pvalue([[1], [2]], "greater"))
    assert worst.nuisance["beta"][1, 2].tolist() == [2, 7]
    assert not result.notes
