"""Censoring and frequency weights."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

import imlib
from tests.models.helpers import brute_root, ends, fit

RNG = np.random.default_rng(1)
X = RNG.normal(size=25)
Y = 0.5 * X + RNG.normal(size=25)
GRID = np.floor(2 * Y) / 2


def regression(y, x=X, **options):
    return fit(y, lambda b, a, s: stats.norm(a + b * x, s), "s", b=0, a=0, s=1, **options)


def sample(y, **options):
    return fit(y, lambda m, s: stats.logistic(m, s), "s", m=0, s=1, **options)


def test_the_published_leukaemia_interval():
    cells, weeks = imlib.datasets.leukaemia()
    found = fit(
        weeks.clip(max=100),
        lambda a, b, k: stats.weibull_min(k, scale=np.exp(a + b * (np.log10(cells) - 4))),
        "k",
        a=4,
        b=0,
        k=1,
        right_censored=weeks >= 100,
    )
    r, rstar = (
        ends(found.infer(lambda a, k: -((130 / np.exp(a)) ** k), m)) for m in ("r", "rstar")
    )
    assert r == pytest.approx([-2.3353, -0.5118], abs=2e-4)
    # Skovgaard's form depends on how censoring is simulated. The published interval is one end of
    # that range, and censoring everyone at 100 weeks gives the other.
    assert (rstar > [-2.207, -0.487]).all() and (rstar < [-2.063, -0.441]).all()


def test_r_with_every_kind_of_censoring():
    left, right, coarse = Y < -1, Y > 1, np.abs(Y) < 0.5
    low = np.where(coarse, GRID, Y.clip(-1, 1))
    found = regression(low, left_censored=left, right_censored=right, upper=low + coarse / 2)

    def loglik(b, a, s):
        d = stats.norm(a + b * X, s)
        chances = [d.cdf(low), d.sf(low), d.cdf(low + 0.5) - d.cdf(low)]
        return np.log(np.select([left, right, coarse], chances, d.pdf(low))).sum()

    assert found.loglik == pytest.approx(loglik(**found.parameters))
    for end in ends(found.infer("b", "r")):
        assert brute_root(loglik, [0.5, 0, 1], end) == pytest.approx(1.959964, abs=1e-4)


def test_narrow_intervals_act_as_exact_values():
    narrow = regression(Y - 0.005, upper=Y + 0.005)
    assert ends(narrow.infer("b")) == pytest.approx(ends(regression(Y).infer("b")), abs=1e-4)


def test_one_inspection_each_is_a_logistic_regression():
    failed = Y <= X
    binary = fit(failed, lambda m, s: stats.bernoulli(expit((X - m) / s)), "s", m=0, s=1)
    found = sample(X, left_censored=failed, right_censored=~failed)
    assert ends(found.infer("m")) == pytest.approx(ends(binary.infer("m")), abs=1e-4)


def test_weights_are_repeats():
    weights = RNG.integers(0, 4, 25)
    weighted = regression(Y.clip(max=1), right_censored=Y > 1, weights=weights)
    y = Y.repeat(weights)
    repeated = regression(y.clip(max=1), X.repeat(weights), right_censored=y > 1)
    assert ends(weighted.infer("b")) == pytest.approx(ends(repeated.infer("b")), abs=1e-5)
    psi = repeated.infer("b").interval(0.6).low
    simulated = weighted.infer("b", "bootstrap", n_resamples=499, rng=1).pvalue(psi, "greater")
    assert simulated == pytest.approx(0.2, abs=4 * np.sqrt(0.16 / 500))


@pytest.mark.parametrize("method", ["bootstrap", "profile_im"])
@pytest.mark.parametrize(
    "options",
    [
        {"y": Y.clip(max=0.5), "right_censored": Y > 0.5},
        {"y": np.maximum(Y, X - 1), "left_censored": Y < X - 1},
        {"y": GRID, "upper": GRID + 0.5},
    ],
)
def test_simulation_agrees_with_rstar(options, method):
    found = sample(**options)
    psi = found.infer("s").interval(0.8).high
    tail = found.infer("s", method, n_resamples=399, rng=1).pvalue(psi, "less")
    assert tail == pytest.approx(0.1, abs=4 * np.sqrt(0.09 / 400))


def test_simulated_limits_follow_kaplan_and_meier():
    found = sample([1, 2, 3, 4, 5.0], right_censored=[0, 1, 0, 1, 0])
    with np.errstate(all="ignore"):
        sets = found._likelihood.simulate(np.array([100, 0.0]), RNG, 4000)[:, 0]
    limits = np.where(sets[:, 1] == np.inf, sets[:, 0], np.inf)
    assert (limits[:, [1, 3, 4]] == [2, 4, np.inf]).all()
    shares = [(limits[:, 0] == 2).mean(), (limits[:, 0] == 4).mean(), (limits[:, 2] == 4).mean()]
    assert shares == pytest.approx([1 / 4, 3 / 8, 1 / 2], abs=0.03)


def test_scipys_censored_data():
    data = stats.CensoredData(Y[:15], left=[-1], right=[0.5, 1], interval=[[0, 1], [-2, 0]])
    assert [*sample(data).parameters.values()] == pytest.approx(stats.logistic.fit(data), abs=1e-3)
    with pytest.raises(ValueError, match="parts them from their covariates"):
        regression(stats.CensoredData.right_censored(Y, Y > 1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"right_censored": [True]}, "right_censored must have one value for each of the 25"),
        ({"left_censored": Y}, "left_censored must be True or False"),
        ({"left_censored": Y < 0, "right_censored": Y < 1}, "only one way"),
        ({"upper": Y - 1}, "upper must be at least as large"),
        ({"weights": np.abs(Y)}, "weights must be a whole number"),
        ({"weights": 0 * Y}, "weights must not all be 0"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        sample(Y, **options)
