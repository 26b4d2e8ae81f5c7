"""Awkward input that can reach every problem and method."""

import copy
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import imlib
from tests.catalogue import each

SEED = 5  # gives every case at least five observations, or several channels
CONTAINERS = {
    "list": np.ndarray.tolist,
    "tuple": lambda x: tuple(x.tolist()),
    "float32": lambda x: x.astype(np.float32),
    "series": lambda x: pd.Series(x, index=np.arange(x.size)[::-1]),
    "nullable": lambda x: pd.Series(x).convert_dtypes(),
    "masked": np.ma.array,
}


def columns(case):
    """One-dimensional data that every container holds exactly."""
    data = case.data(SEED, () if case.has_axis else (3,))
    return [part.astype(np.float32).astype(float) for part in data]


def summary(result):
    return [result.estimate, *result.interval(0.9), result.plausibility(0.7)]


@each()
def test_containers_give_what_a_clean_array_gives(case):
    data = columns(case)
    for part in data:
        part.flags.writeable = False
    expected = summary(case(*data))
    for convert in CONTAINERS.values():
        np.testing.assert_array_equal(summary(case(*map(convert, data))), expected)


@each(where=lambda case: case.data(SEED)[0].dtype.kind == "i")
def test_small_integer_types_do_not_overflow(case):
    data = [np.minimum(part + 130, 250) for part in columns(case)]
    found = summary(case(*(part.astype(np.uint8) for part in data)))
    np.testing.assert_array_equal(found, summary(case(*data)))


@each(where=lambda case: case.has_axis)
def test_missing_values(case):
    data = columns(case)
    padded = [np.append(part, part[0]) for part in data]
    if "two_samples" in case.draw.__name__:
        padded[1] = data[1]
    padded[0][-1] = np.nan
    with pytest.raises(ValueError, match="nan_policy"):
        case(*padded)
    found, expected = (summary(r) for r in (case(*padded, nan_policy="omit"), case(*data)))
    # An omitted value shifts a simulation's random numbers, which leaves only the estimate.
    kept = 1 if case.simulated else None
    np.testing.assert_allclose(found[:kept], expected[:kept], rtol=1e-7)


@each()
@pytest.mark.parametrize("value", [np.inf, np.nan])
def test_one_bad_data_set_is_named(case, value):
    data = [part.astype(float) for part in case.data(SEED, (50,))]
    data[0][37] = value
    with pytest.raises(ValueError, match=r"\w+\[37"):
        case(*data)


@each(where=lambda case: "method" in case.options)
def test_an_unknown_method_lists_the_known_ones(case):
    with pytest.raises(ValueError, match=f"method must be .*'{case.options['method']}'.*'best'"):
        case(*case.data(SEED), method="best")


@each()
def test_any_value_of_psi_has_an_answer(case):
    result = case(*case.data(SEED))
    far = np.array([5e-324, 1e-300, 1e-20, 1, 1e20, 1e300, 1.7e308, np.inf])
    psi = np.concatenate([-far, [0], far])
    assert not np.isnan(result.zscore(psi)).any()
    assert np.all((result.plausibility(psi) >= 0) & (result.plausibility(psi) <= 1))


@each(where=lambda case: not case.simulated)
def test_extreme_levels_nest(case):
    result = case(*case.data(SEED))
    low, high = np.array([[*result.interval(p)] for p in (1e-9, 0.5, 1 - 1e-7, 1 - 1e-15)]).T
    assert np.all(low[1:] <= low[:-1])
    assert np.all(high[1:] >= high[:-1])


@each(where=lambda case: not case.simulated)
def test_an_empty_batch(case):
    result = case(*(part[:0] for part in case.data(SEED, (1,))))
    assert result.interval().low.shape == result.plausibility(1).shape == (0,)


@each()
def test_results_print_and_plot(case):
    for seed in range(4):
        result = case(*case.data(seed))
        assert str(result.interval()) in " ".join(repr(result).split())
        assert result.guarantee in result._repr_html_()
        ax = result.plot()
        assert ax.lines[0].get_ydata().max() > 0.9
        plt.close(ax.figure)


@each()
def test_a_result_outlives_its_input(case):
    data = columns(case)
    expected, result = summary(case(*map(np.copy, data))), case(*data)
    for part in data:
        part *= 2
        part += 1
    np.testing.assert_array_equal(summary(result), expected)


@pytest.mark.parametrize(
    "infer",
    [
        lambda a: imlib.normal_mean([1, 4], sigma=a),
        lambda a: imlib.norm_of_means([5, 9], sigma=a),
        lambda a: imlib.ratio_of_estimates(a, 9, se=(a, a), df=a),
        lambda a: imlib.uniform_location([0, 1], width=a),
        lambda a: imlib.poisson_ratio(3, 4, exposure=(a, 1)),
        lambda a: imlib.poisson_signal([5, 6], [1, 2], [9, 8], t=a, u=a),
        lambda a: imlib.on_off(9, background=a),
        lambda a: imlib.from_model(a, lambda m: stats.norm(m), start={"m": 0}, interest="m"),
    ],
)
def test_a_result_outlives_its_other_arguments(infer):
    setting = np.array([2.0, 3.0])
    expected, result = summary(infer(setting.copy())), infer(setting)
    setting *= 2
    np.testing.assert_array_equal(summary(result), expected)


@each()
def test_a_result_can_be_pickled_and_copied(case):
    result = case(*columns(case))
    for twin in (pickle.loads(pickle.dumps(result)), copy.copy(result), copy.deepcopy(result)):
        np.testing.assert_array_equal(summary(twin), summary(result))


def test_a_result_from_lambdas_can_be_pickled():
    x = np.array([1.0, 2, 4, 7])
    model = imlib.from_model(
        x, lambda m: stats.expon(scale=m), start={"m": 1}, bounds={"m": (0, None)}, interest="m"
    )
    for result in (model, imlib.from_association(lambda psi: 3 - psi, stats.t(3), start=0)):
        twin = pickle.loads(pickle.dumps(result))
        np.testing.assert_allclose(summary(twin), summary(result), rtol=1e-8)


@pytest.mark.parametrize("problem", [imlib.binomial_proportion, imlib.poisson_ratio])
def test_r_says_that_a_count_of_zero_makes_it_too_short(problem):
    assert problem(0, 10, method="r").interval().high < problem(0, 10).interval().high
    assert "too short" in problem(0, 10, method="r").notes[0]
    assert not problem(1, 10, method="r").notes


def test_a_limit_whose_tail_rounds_to_one_is_refused():
    with pytest.raises(ValueError, match="level must be at least 1e-16"):
        imlib.on_off(0, 3, t=2).interval(1e-17, "greater")
