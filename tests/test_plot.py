import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import imlib
from imlib import plot


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def test_the_curve_is_the_plausibility_and_the_bar_the_interval():
    result = imlib.normal_mean([1, 2, 4])
    curve, bar = result.plot(level=0.9).lines[:2]
    np.testing.assert_allclose(curve.get_ydata(), result.plausibility(curve.get_xdata()))
    assert curve.get_ydata().max() == 1
    assert tuple(bar.get_xdata()) == tuple(result.interval(0.9))


def test_labels_stay_text():
    results = [imlib.binomial_proportion(3, 9, method=method) for method in ("r", "r")]
    ax = plot.compare(*results, labels=[r"$\nonsense$", "_hidden"])
    ax.figure.canvas.draw()
    assert len(ax.get_legend().get_texts()) == 2
    assert ax.lines[0].get_color() != ax.lines[2].get_color()


def test_a_root_that_is_undefined_beyond_its_region_is_drawn_within_it():
    found = imlib.Significance(
        lambda psi: np.where(abs(psi) < 2.2, -psi, np.nan), (), np.zeros(()), np.ones(())
    )
    result = imlib.Inference(found, target="ψ", method="rstar", guarantee="none")
    assert result.interval().contains(result.plot().lines[0].get_xdata()).all()


def test_a_batch_has_a_curve_for_each_column():
    frame = pd.DataFrame({"$a$": [1, 2, 4], "b": [5, 7, 6]})
    ax = imlib.normal_mean(frame).plot()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [r"\$a\$", "b"]
    second, curve = imlib.normal_mean(frame["b"]), ax.lines[2]
    np.testing.assert_allclose(curve.get_ydata(), second.plausibility(curve.get_xdata()))
    assert (
        tuple(imlib.normal_mean(frame[["b"]]).plot().lines[1].get_xdata()) == second.interval()[:]
    )
    with pytest.raises(ValueError, match="forest"):
        imlib.binomial_proportion(np.arange(13), 20).plot()


def bars(ax):
    segments = ax.collections[0].get_segments()
    return sorted((a[1], a[0], b[0]) for a, b in segments if a[0] < b[0])


def test_a_forest_draws_intervals_rays_and_infinite_estimates():
    results = {
        "$plain": imlib.ratio_of_estimates(3, 5),
        "rays": imlib.ratio_of_estimates(3, 1),
        "infinite": imlib.poisson_ratio(9, 0),
    }
    plain, rays, infinite = (result.interval() for result in results.values())
    for source in results, imlib.summary(results):
        ax = plot.forest(source, reference=1)
        ax.figure.canvas.draw()
        left, right = ax.get_xlim()
        expected = [(1, left, rays.gap[0]), (1, rays.gap[1], right), (2, infinite.low, right)]
        assert bars(ax) == [(0, *plain), *expected]
        assert ax.get_yticklabels()[0].get_text() == r"\$plain"
        assert ax.lines[-1].get_xydata().tolist() == [[right, 2]]


def test_a_forest_of_a_fit_on_a_log_scale():
    class Fit:
        def table(self, level):
            return imlib.Table([{"parameter": "a", "estimate": 0.5, "low": 0, "high": level}])

    ax = plot.forest(Fit(), level=0.8, log=True)
    ax.figure.canvas.draw()
    assert bars(ax) == [(0, ax.get_xlim()[0], 0.8)]
    assert "0.5" in [label.get_text() for label in ax.get_xticklabels()]


def test_a_study_at_one_level_has_an_error_bar():
    study = imlib.coverage(
        lambda rng, size: rng.binomial(9, 0.3, size),
        lambda k: imlib.binomial_proportion(k, 9),
        truth=0.3,
        n_resamples=200,
        rng=1,
    )
    ((low, high),) = study.plot().collections[0].get_segments()
    assert high[1] - low[1] == pytest.approx(4 * study.standard_error())


@pytest.mark.parametrize("grid", [[1, 2, 4], [(1, "$a"), (2, "b$"), (4, "c")]])
def test_a_study_draws_each_method_with_its_band(grid):
    study = imlib.coverage(
        lambda rng, size, point: rng.binomial(9, 0.3, size),
        {m: lambda k, m=m: imlib.binomial_proportion(k, 9, method=m) for m in ("exact", "wald")},
        truth=0.3,
        grid=grid,
        levels=[0.8, 0.9],
        n_resamples=200,
        rng=1,
    )
    ax = study.plot("upper", level=0.9)
    ax.figure.canvas.draw()
    np.testing.assert_array_equal(ax.lines[1].get_ydata(), study["wald"].upper[:, 1])
    assert ax.lines[1].get_color() == plot.COLOURS["wald"]
    assert len(ax.collections) == 2


def test_saved_figures_repeat_byte_for_byte(tmp_path):
    for folder in "ab":
        plot.save(imlib.normal_mean([1, 2, 4]).plot().figure, "f", tmp_path / folder)
    for name in ("f.png", "f.pdf"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


@pytest.mark.parametrize("method", ["im", "fisher_z"])
@pytest.mark.parametrize("sign", [-1, 1])
def test_a_perfect_correlation_is_drawn_as_a_point(method, sign):
    ax = imlib.correlation([1, 2, 3, 4], sign * np.arange(4), method=method).plot()
    ax.figure.canvas.draw()
    assert sign in ax.get_xlim()
    assert tuple(ax.lines[1].get_xdata()) == (sign, sign)


@pytest.mark.parametrize("problem", [imlib.normal_mean, imlib.gamma_mean])
@pytest.mark.parametrize("unit", [1e-250, 1e250])
def test_the_axis_holds_the_region_in_any_units(problem, unit):
    result = problem(unit * np.array([1, 2, 3]))
    ax = result.plot()
    ax.figure.canvas.draw()
    assert ax.get_xlim()[0] < result.interval().low < result.interval().high < ax.get_xlim()[1]


@pytest.mark.parametrize("limits", [(1, 1), (3, 1), ([1, 2], [3, 4]), 5])
def test_bad_limits_are_refused(limits):
    with pytest.raises(ValueError, match="limits must be"):
        imlib.normal_mean([1, 2, 4]).plot(limits=limits)


def test_a_region_is_not_a_result():
    with pytest.raises(ValueError, match="Inference objects"):
        plot.compare(imlib.Region(0, 1))
