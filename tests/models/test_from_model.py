"""from_model against the built-in problems, published values and exact distributions."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.special import expit

import imlib
from imlib import datasets

POSITIVE = (0, None)
RATS = datasets.rats()
FIVE = datasets.driving_times()[0]
DOSES = np.arange(5.0)


def fit(data, model, interest, positive="", **start):
    """Keywords that from_model knows go to it, and the rest are the start."""
    known = ("method", "log_prior", "rng", "n_resamples", "nan_policy", "bounds")
    options = {"bounds": dict.fromkeys(positive.split(), POSITIVE)}
    options |= {name: start.pop(name) for name in known if name in start}
    return imlib.from_model(data, model, start=start, interest=interest, **options)


def gamma(x=RATS, mean=100, shape=5, **options):
    def model(mean, shape):
        return stats.gamma(shape, scale=mean / shape)

    return fit(x, model, "mean", "mean shape", mean=mean, shape=shape, **options)


def normal(x, interest="mu", mu=0, sd=1, **options):
    return fit(x, lambda mu, sd: stats.norm(mu, sd), interest, "sd", mu=mu, sd=sd, **options)


def two_normals(x, y, **options):
    def model(a, b, s, t):
        return stats.norm(a, s), stats.norm(b, t)

    return fit((x, y), model, lambda a, b: a - b, "s t", a=0, b=0, s=1, t=1, **options)


def two_binomials(successes, **options):
    def model(base, psi):
        return stats.binom([24, 20], expit(base + psi * np.array([1, 0])))

    return fit(successes, model, "psi", base=0, psi=0, **options)


def ratio(estimates, se, **options):
    def model(a, b):
        return stats.norm(a, se[0]), stats.norm(b, se[1])

    return fit(estimates, model, lambda a, b: a / b, a=1, b=1, **options)


def ends(result, *args):
    return np.array(tuple(result.interval(*args)))


def assert_agree(ours, theirs):
    """To 10⁻⁴ at the estimate, close to it and in both tails; and in the ends of the interval."""
    marks = np.concatenate([ends(theirs, level) for level in (0.03, 0.5, 0.95, 0.9999)])
    psi = np.append(marks[np.isfinite(marks)], theirs.estimate)
    assert ours.zscore(psi) == pytest.approx(theirs.zscore(psi), abs=1e-4)
    assert theirs.zscore(ends(ours)) == pytest.approx([1.959964, -1.959964], abs=1e-4)


@pytest.mark.parametrize("method", ["r", "rstar"])
class TestAgreesWithBuiltIn:
    @pytest.mark.parametrize("x", [RATS, [1, 30], [0.1, 0.2, 0.5, 100, 2000, 9000, 1e5]])
    def test_gamma_mean(self, x, method):
        assert_agree(gamma(x, method=method), imlib.gamma_mean(x, method=method))

    def test_difference_of_means(self, method):
        x, y = datasets.driving_times()
        theirs = imlib.difference_of_means(x, y, method=method)
        assert_agree(two_normals(x, y, method=method), theirs)

    @pytest.mark.parametrize("counts", [(7, 3), (12.4, 40), (1e12, 1e12 + 3e6)])
    def test_poisson_ratio(self, counts, method):
        def model(psi, rate):
            return stats.poisson(psi * rate), stats.poisson(rate)

        ours = fit(counts, model, "psi", "psi rate", psi=1, rate=1, method=method)
        assert_agree(ours, imlib.poisson_ratio(*counts, method=method))

    @pytest.mark.parametrize("bounds", [{}, {"p": (0, 1)}])
    def test_binomial_proportion(self, bounds, method):
        ours = fit(3, lambda p: stats.binom(20, p), "p", p=0.5, bounds=bounds, method=method)
        assert_agree(ours, imlib.binomial_proportion(3, 20, method=method))

    def test_poisson_signal(self, method):
        counts, t, u = ([4, 9], [8, 5], [14, 20]), np.array([7, 9]), np.array([30, 40])
        theirs = imlib.poisson_signal(*counts, t=t, u=u, nonnegative=False, method=method)
        assert_agree(channels(counts, t, u, method), theirs)

    def test_on_off(self, method):
        def model(s, b):
            return stats.poisson(s + b), stats.poisson(3 * b)

        ours = fit((31, 12), model, "s", "s b", s=1, b=1, method=method)
        assert_agree(ours, imlib.on_off(31, 12, t=3, method=method))


def channels(counts, t, u, method):
    def model(psi, beta, gamma):
        return stats.poisson(gamma * psi + beta), stats.poisson(t * beta), stats.poisson(u * gamma)

    def tibshirani(psi, beta, gamma):
        m = gamma * psi + beta
        information = np.sum(gamma**2 / (m + beta / t + psi**2 * gamma / u))
        factors = (t * u * m + u * beta + t * psi**2 * gamma) / (m * beta)
        return np.log(information) / 2 + np.log(factors).sum()

    prior = tibshirani if method == "rstar_bayes" else None
    start = {"psi": 1, "beta": np.ones(len(t)), "gamma": np.ones(len(t))}
    return fit(counts, model, "psi", "beta gamma", method=method, log_prior=prior, **start)


ONE_CHANNEL = (([1], [8], [14]), np.array([27]), np.array([80]))
TEN_CHANNELS = (
    (
        [1, 1, 2, 2, 1, 1, 2, 3, 2, 1],
        [7, 5, 4, 7, 9, 3, 10, 6, 9, 13],
        [5, 12, 2, 9, 6, 5, 10, 12, 7, 13],
    ),
    np.arange(15, 34, 2),
    np.arange(50, 96, 5),
)


@pytest.mark.parametrize(
    ("method", "one", "interval", "ten"),
    [
        ("r", [0.983521, -0.778276, 1.423345], [-2.644, 33.835], [4.983421, -1.829834]),
        ("rstar", [1.139711, -0.636934, 1.538262], [-2.603, 36.518], [4.805767, -1.782421]),
        ("rstar_bayes", [1.247572, -0.666892, 1.786983], [-1.820, 35.094], [5.331709, -1.806920]),
    ],
)
def test_reference_roots_of_the_channels(method, one, interval, ten):
    result = channels(*ONE_CHANNEL, method)
    assert result.zscore([0, 10, -1]) == pytest.approx(one, abs=1e-5)
    assert ends(result, 0.98) == pytest.approx(interval, abs=6e-4)
    assert channels(*TEN_CHANNELS, method).zscore([0, 20]) == pytest.approx(ten, abs=1e-5)


def test_other_reference_values():
    assert ends(gamma()) == pytest.approx([97.1726, 134.2534], abs=1e-4)
    assert ends(gamma(method="r")) == pytest.approx([97.5556, 132.9931], abs=1e-4)
    assert gamma().zscore(RATS.mean()) == pytest.approx(0.0251, abs=1e-4)
    driving = two_normals(*datasets.driving_times())
    assert [*ends(driving), driving.zscore(0)] == pytest.approx([-0.3867, 3.274, 1.6736], abs=1e-4)
    assert two_binomials([15, 7], method="r").zscore(0) == pytest.approx(1.828675, abs=1e-5)
    assert two_binomials([15, 7]).zscore(0) == pytest.approx(1.796265, abs=1e-5)
    assert ends(two_binomials([15, 7])) == pytest.approx([-0.09838, 2.35528], abs=1e-5)


def exact_cases(n):
    """Each gives a fit, and the ψ at which the exact W is 0.05."""
    rng = np.random.default_rng(n)
    y, x = rng.normal(size=n), np.column_stack([np.ones(n), rng.normal(size=(n, 2))])
    beta, (squares,), *_ = np.linalg.lstsq(x, y)
    error = math.sqrt(squares / (n - 3) * np.linalg.inv(x.T @ x)[1, 1])
    times = rng.exponential(size=n)

    def regression(**options):
        start = {"b": np.zeros(3), "sd": 1}
        return fit(y, lambda b, sd: stats.norm(x @ b, sd), "b[1]", "sd", **start, **options)

    def rate(**options):
        return fit(times, lambda rate: stats.expon(0, 1 / rate), "rate", "rate", rate=1, **options)

    return {
        "mean": (lambda **o: normal(y, **o), y.mean() + stats.sem(y) * stats.t.isf(0.05, n - 1)),
        "variance": (
            lambda **o: normal(y, lambda sd: sd**2, **o),
            n * y.var() / stats.chi2.ppf(0.05, n - 1),
        ),
        "coefficient": (regression, beta[1] + error * stats.t.isf(0.05, n - 3)),
        "rate": (rate, stats.gamma.isf(0.05, n) / times.sum()),
    }


@pytest.mark.parametrize(
    ("case", "first", "third"),
    # Where the pivot is symmetric the odd orders cancel, and both errors fall faster still.
    [("mean", -1, -2), ("coefficient", -1, -2), ("variance", -0.5, -1.5), ("rate", -0.5, -1.5)],
)
def test_order_of_the_one_sided_error(case, first, third):
    sizes = [20, 40, 80]
    for method, order in (("r", first), ("rstar", third)):
        cases = [exact_cases(n)[case] for n in sizes]
        errors = [abs(infer(method=method).pvalue(psi, "less") - 0.05) for infer, psi in cases]
        assert np.polyfit(np.log(sizes), np.log(errors), 1)[0] == pytest.approx(order, abs=0.2)


def test_wald_is_on_the_scale_that_the_user_wrote():
    error = RATS.mean() / math.sqrt(RATS.size * gamma().parameters["shape"])
    assert gamma(method="wald").zscore([100, -5]) == pytest.approx(
        (RATS.mean() - np.array([100, -5])) / error
    )
    share = fit(3, lambda p: stats.binom(20, p), "p", p=0.5, bounds={"p": (0, 1)}, method="wald")
    assert ends(share) == pytest.approx(ends(imlib.binomial_proportion(3, 20, method="wald")))
    below = fit(
        -RATS, lambda m: stats.norm(m, 3), "m", m=-1, bounds={"m": (None, 0)}, method="wald"
    )
    assert below.zscore(-113) == pytest.approx((113 - RATS.mean()) / 3 * math.sqrt(20), abs=1e-5)


@pytest.mark.parametrize("bounds", [{}, {"p": (0, 1)}, {"p": (None, 1)}, {"p": (0, None)}])
def test_bayesian_root_is_close_to_the_posterior_under_any_bounds(bounds):
    options = {"method": "rstar_bayes", "log_prior": lambda p: stats.beta.logpdf(p, 2, 3)}
    result = fit(14, lambda p: stats.binom(40, p), "p", p=0.5, bounds=bounds, **options)
    assert stats.beta.cdf(ends(result), 16, 29) == pytest.approx([0.025, 0.975], abs=1e-3)


def test_bayesian_root_for_a_function_of_the_parameters():
    options = {"method": "rstar_bayes", "log_prior": lambda sd: -np.log(sd)}
    result = normal(RATS, lambda mu, sd: mu + sd, **options)
    pivots = (ends(result) - RATS.mean()) / stats.sem(RATS)
    assert stats.nct.cdf(pivots, 19, math.sqrt(20)) == pytest.approx([0.025, 0.975], abs=2e-3)


class TestBootstrap:
    def test_is_exact_for_a_pivot(self):
        result = normal(FIVE, method="bootstrap", n_resamples=1999, rng=1)
        tails = imlib.normal_mean(FIVE).significance_function(ends(result, 0.8))
        assert tails == pytest.approx([0.9, 0.1], abs=4 * math.sqrt(0.09 / 2000))

    def test_counts_ties_in_both_tails(self):
        result = fit(3, lambda m: stats.poisson(m), "m", "m", m=1, method="bootstrap", rng=2)
        tails = [result.pvalue(2.5, side) for side in ("less", "greater")]
        assert tails == pytest.approx(
            [stats.poisson.cdf(3, 2.5), stats.poisson.sf(2, 2.5)], abs=0.045
        )

    def test_survives_resamples_with_no_finite_maximum(self):
        result = two_binomials([23, 12], method="bootstrap", rng=3)
        assert ends(result) == pytest.approx(ends(two_binomials([23, 12])), rel=0.3)

    def test_on_a_bound(self):
        result = fit([1.0], lambda m: stats.norm(m), "m", "m", m=1, method="bootstrap", rng=5)
        assert result.pvalue(0, "greater") == pytest.approx(stats.norm.sf(1), abs=0.033)
        assert ends(result) == pytest.approx([0, 2.96], abs=0.25)

    def test_is_repeatable_and_knows_its_resolution(self):
        first, second = (gamma(method="bootstrap", n_resamples=99, rng=4) for _ in range(2))
        assert first.pvalue(100) == second.pvalue(100) == first.pvalue([130, 100])[1]
        with pytest.raises(ValueError, match="n_resamples of at least"):
            first.interval(0.999)


def test_parameters_and_profile():
    result = normal(FIVE)
    assert isinstance(result, imlib.Inference) and result.guarantee == "approximate"
    assert result.parameters == pytest.approx({"mu": FIVE.mean(), "sd": FIVE.std()})
    psi = np.array([-50, 6, FIVE.mean(), 9])
    deviations = np.sqrt(((FIVE[:, None] - psi) ** 2).mean(axis=0))
    expected = stats.norm.logpdf(FIVE[:, None], psi, deviations).sum(axis=0)
    assert result.profile_loglik(psi) == pytest.approx(expected, abs=1e-8)
    counts = fit([2, 5], lambda m: stats.poisson(m), "m", "m", m=1)
    assert counts.profile_loglik(3) == pytest.approx(stats.poisson.logpmf([2, 5], 3).sum())
    assert counts.profile_loglik(-1) == -math.inf
    assert "95% region" in repr(result)


class TestInvariance:
    @pytest.mark.parametrize("positive", ["", "a s"])
    def test_to_the_parametrisation(self, positive):
        def model(a, s):
            return stats.gamma(a, scale=s)

        assert_agree(fit(RATS, model, lambda a, s: a * s, positive, a=1, s=1), gamma())

    @pytest.mark.parametrize(("scale", "shift"), [(1e-8, 0), (1e8, 0), (1, 1e9), (-1, 0)])
    def test_to_the_units_from_the_same_start(self, scale, shift):
        moved = np.sort((ends(normal(FIVE * scale + shift)) - shift) / scale)
        assert moved == pytest.approx(ends(normal(FIVE)), abs=1e-4)

    @pytest.mark.parametrize("mean", [0.1, 1e5])
    @pytest.mark.parametrize("shape", [0.005, 5000])
    def test_to_a_poor_start(self, mean, shape):
        assert ends(gamma(mean=mean, shape=shape)) == pytest.approx(ends(gamma()), rel=1e-6)

    def test_to_a_start_at_which_the_data_are_impossible(self):
        def levels(**start):
            def model(c, m, s):
                return stats.genextreme(c, m, s)

            return ends(fit(datasets.port_pirie(), model, "c", "s", **start))

        assert levels(c=0.5, m=0, s=1) == pytest.approx(levels(c=0.1, m=4, s=0.2), abs=1e-5)

    @given(st.integers(0, 10**6), st.integers(3, 15), st.floats(0.5, 0.999))
    def test_region_is_where_plausibility_is_high(self, seed, n, level):
        x = np.random.default_rng(seed).gumbel(3, 2, n)
        result = fit(x, lambda m, s: stats.gumbel_r(m, s), "m", "s", m=0, s=1)
        assert result.plausibility(ends(result, level)) == pytest.approx(1 - level, rel=1e-4)
        assert result.belief_in((0, 5)) <= result.plausibility_of((0, 5))

    @pytest.mark.parametrize(
        "wrap",
        [list, tuple, np.float32, pd.Series, lambda x: pd.Series(x, dtype="Int64"), np.ma.array],
    )
    def test_to_the_container(self, wrap):
        assert list(ends(gamma(wrap(RATS)))) == list(ends(gamma()))


def test_omitted_observations_take_their_covariates_with_them():
    def regression(y, x, **options):
        return fit(y, lambda a, b: stats.logistic(a + b * x), "b", a=0, b=0, **options)

    y, x = np.array([1, np.nan, 2, 7, 6, 9]), np.array([0, np.nan, 1, 2, 3, 4])
    expected = ends(regression(np.delete(y, 1), np.delete(x, 1)))
    for holed in (y, np.ma.masked_invalid(y)):
        assert ends(regression(holed, x, nan_policy="omit")) == pytest.approx(expected)
    with pytest.raises(ValueError, match="nan_policy"):
        regression(y, x)
    with pytest.raises(ValueError, match=r"data\[1\].*covariates"):
        regression(np.nan_to_num(y), x)


def test_newer_distribution_objects():
    expected = normal(FIVE)
    for model in (
        lambda mu, sd: stats.Normal(mu=mu, sigma=sd),
        lambda mu, sd: sd * stats.Normal() + mu,
    ):
        assert_agree(fit(FIVE, model, "mu", "sd", mu=0, sd=1), expected)
    if hasattr(stats, "Binomial"):
        ours = fit(3, lambda p: stats.Binomial(n=20, p=p), "p", p=0.5)
        assert_agree(ours, imlib.binomial_proportion(3, 20, method="rstar"))


@pytest.mark.parametrize("size", [1, 1000])
def test_sum_over_the_support_matches_the_exponential_family_rule(size):
    """One failure ends a negative binomial count, so it is a geometric count less 1."""
    x = np.arange(6) / 5
    counts = size * np.array([3, 1, 6, 2, 15, 9])
    general, special = (
        fit(counts, lambda a, b, family=family: family(expit(a + b * x)), "b", a=0, b=0)
        for family in (lambda p: stats.nbinom(1, p), lambda p: stats.geom(p, loc=-1))
    )
    assert_agree(general, special)


def test_samples_of_different_kinds_share_a_parameter():
    """Both have a canonical parameter, so the joint score and q can be written down."""
    times, count, psi = np.array([0.4, 1.3, 0.2]), 5, 0.9

    def model(rate):
        return stats.expon(0, 1 / rate), stats.poisson(2 * rate)

    top = (3 + count) / (times.sum() + 2)
    r = math.sqrt(2 * (8 * math.log(top / psi) - (times.sum() + 2) * (top - psi)))
    change = times.sum() / top * (top - psi) + 2 * math.log(top / psi)
    q = change / (times.sum() / top + 2 / top) * math.sqrt(8) / top
    result = fit((times, count), model, "rate", "rate", rate=1)
    assert result.zscore(psi) == pytest.approx(r + math.log(q / r) / r, abs=1e-6)


class TestHardInputs:
    def test_wide_spread(self):
        x = [0.1, 0.2, 0.5, 0.8, 100, 2000, 9000, 20000, 40000, 100000]
        assert ends(gamma(x)) == pytest.approx([5124.0, 386795], rel=1e-5)
        assert ends(gamma(x, method="r")) == pytest.approx([4652.9, 165954], rel=1e-5)

    def test_tiny_spread(self):
        x = np.array([-1, 0, 1, 0.5, -0.3])
        found = (ends(gamma(1e6 + x / 100, mean=1e6)) - 1e6) * 100
        assert found == pytest.approx(ends(normal(x)), abs=1e-3)

    def test_absurd_spread(self):
        with pytest.raises(imlib.DataError, match=r"not monotone.*'auto'"):
            gamma([1e-60, 1], method="rstar").interval()
        expected = ends(imlib.gamma_mean([1e-60, 1], method="r"))
        assert ends(gamma([1e-60, 1], method="r")) == pytest.approx(expected, rel=1e-5)

    def test_two_observations_far_out(self):
        t = (np.array([1e3, 1e6, 1e30]) - 1.5) / 0.5
        r, q = np.sqrt(2 * np.log1p(t**2)), math.sqrt(2) * t / (1 + t**2)
        result = normal([1, 2])
        assert result.zscore(1.5 + t / 2) == pytest.approx(-r - np.log(q / r) / r, abs=1e-5)
        assert result.pvalue(ends(result, 1 - 1e-7)) == pytest.approx(1e-7, rel=1e-4)

    def test_a_limit_past_the_largest_float(self):
        assert ends(gamma([1, 30]), 0.9999) == pytest.approx(
            ends(imlib.gamma_mean([1, 30], method="rstar"), 0.9999), rel=1e-4
        )
        assert gamma([1, 30]).interval(0.9999).high == math.inf

    def test_far_tails(self):
        result = fit([0.0], lambda m: stats.norm(m), "m", m=3)
        assert result.pvalue([10, 37], "less") == pytest.approx(
            stats.norm.sf([10, 37]), rel=1e-6, abs=0
        )
        assert result.zscore([40, -1e10]) == pytest.approx([-40, 1e10])

    def test_huge_signal(self):
        result = fit(
            [1e6, 3, 1], lambda m: stats.norm(m), lambda m: np.linalg.norm(m), m=np.ones(3)
        )
        assert ends(result) - 1e6 == pytest.approx([-1.96, 1.96], abs=1e-3)

    def test_smooth_and_monotone_at_the_estimate(self):
        result, offsets = gamma(), np.array([1e-9, 1e-5, 1e-2, 0.8, 0.85, 0.9, 2])
        psi = result.estimate + np.concatenate([-offsets[::-1], [0], offsets])
        slopes = np.diff(result.zscore(psi)) / np.diff(psi)
        assert slopes == pytest.approx(slopes[7], rel=0.03) and slopes[7] < 0
        r = gamma(method="r").zscore(psi)
        assert (np.diff(r) < 0).all()

    def test_an_outlier_beyond_the_reach_of_the_distribution_function(self):
        y = np.append(np.random.default_rng(0).normal(size=3000), [1e4, -1e4])
        result = fit(y, lambda m: stats.norm(m), "m", m=0)
        assert result.zscore(0.1) == pytest.approx((y.mean() - 0.1) * math.sqrt(y.size), abs=1e-3)

    def test_a_limit_on_a_bound(self):
        def signal(positive):
            def model(s, b):
                return stats.poisson(s + b), stats.poisson(b)

            return fit((5, 3), model, "s", positive, s=1, b=1)

        bounded, free = signal("s b"), signal("b")
        assert ends(bounded) == pytest.approx([0, free.interval().high], abs=1e-4)
        assert bounded.pvalue(0, "greater") == pytest.approx(free.pvalue(0, "greater"), abs=1e-5)
        assert bounded.plausibility(-1) == 0

    def test_no_upper_limit(self):
        def model(size, mean):
            return stats.nbinom(size, size / (size + mean))

        result = fit([2, 9, 4, 7, 3, 10, 5, 2], model, "size", "size mean", size=1, mean=1)
        assert 0 < result.interval().low < result.interval().high == math.inf
        assert "unbounded" in result.notes[0]

    def test_degrees_of_freedom_where_the_density_is_noisy(self):
        y = [-1.1, -0.6, -0.3, 0, 0.2, 0.5, 0.9, 1.4, -4, 5]
        result = fit(y, lambda df, m, s: stats.t(df, m, s), "df", "df s", df=2, m=0, s=1)
        assert np.ptp(result.zscore(np.geomspace(2e3, 1e6, 40))) < 0.01

    def test_values_that_a_function_cannot_take(self):
        def model(a, b):
            return stats.binom(10, expit(a + b * DOSES))

        result = fit([0, 2, 3, 7, 9], model, lambda a, b: expit(a + 4 * b), a=0, b=0)
        logit = fit([0, 2, 3, 7, 9], model, lambda a, b: a + 4 * b, a=0, b=0)
        assert ends(result) == pytest.approx(expit(ends(logit)), abs=1e-6)
        assert list(result.plausibility([-1, 0, 1, 1.5])) == [0, 0, 0, 0]
        assert result.belief_in((0.7, math.inf)) == pytest.approx(1 - result.plausibility(0.7))

    def test_denominator_near_zero(self):
        result = ratio((4.5, 5.4), (1.45, 2.9), method="r")
        assert result.interval().gap == pytest.approx((-15.691, 0.24654), rel=5e-5)
        assert "two rays" in result.notes[0]
        psi = np.array([-1e6, -30, -1, -0.3, 0, 30])
        expected = np.abs(4.5 - 5.4 * psi) / np.hypot(1.45, 2.9 * psi)
        assert np.abs(result.zscore(psi)) == pytest.approx(expected, abs=1e-4)
        assert result.plausibility_of((-math.inf, -1)) == pytest.approx(
            2 * stats.norm.sf(5.4 / 2.9)
        )
        assert ratio((1, 1), (1, 1), method="r").interval().pieces == ((-math.inf, math.inf),)
        assert ends(ratio((3, 5), (1, 1))) == pytest.approx([0.20023, 1.21764], abs=1e-5)
        with pytest.raises(imlib.DataError, match=r"two rays.*method='auto'"):
            ratio((4.5, 5.4), (1.45, 2.9), method="rstar").interval()

    @pytest.mark.parametrize("seed", range(8))
    def test_the_higher_of_two_constrained_modes(self, seed):
        rng = np.random.default_rng(seed)
        x, y = (rng.normal(0, 10 ** rng.uniform(-1, 1), rng.integers(2, 12)) for _ in range(2))
        theirs = imlib.difference_of_means(x, y, method="r")
        psi = theirs.estimate + math.hypot(stats.sem(x), stats.sem(y)) * np.array([-30, -5, 3, 12])
        assert two_normals(x, y, method="r").zscore(psi) == pytest.approx(theirs.zscore(psi))

    def test_a_profile_that_changes_mode(self):
        y = [-24.75, -21.34, -6.19, -6.12, -2.27, -1.65, -1.23, 1.5]
        result = fit(y, lambda m, s: stats.cauchy(m, s), lambda m, s: m + 3 * s, "s", m=0, s=1)
        psi, s = np.array([-3, -5, -7.3]), np.geomspace(0.01, 100, 4001)[:, None]
        best = [stats.cauchy.logpdf(y, value - 3 * s, s).sum(axis=1).max() for value in psi]
        assert result.profile_loglik(psi) == pytest.approx(best, abs=1e-3)

    def test_the_highest_of_several_modes(self):
        y = np.array([-9, 4, 4.5, 5.5, 20])
        grid = np.linspace(-10, 21, 31001)
        best = grid[stats.cauchy.logpdf(y[:, None], grid).sum(axis=0).argmax()]
        for start in (-9, 20):
            assert fit(y, lambda m: stats.cauchy(m), "m", m=start).estimate == pytest.approx(
                best, abs=1e-3
            )

    def test_a_parameter_in_the_support_with_an_interior_maximum(self):
        y = datasets.port_pirie()
        result = fit(y, lambda c, m, s: stats.genextreme(c, m, s), "c", "s", c=0.1, m=4, s=1)
        assert list(result.parameters.values()) == pytest.approx(stats.genextreme.fit(y), abs=1e-3)
        assert result.interval().low < 0 < result.interval().high


SIX = np.arange(6.0)
NO_REGULAR_MAXIMUM = {
    "empty cell": ("at infinity", lambda **o: two_binomials([15, 0], **o)),
    "separated": (
        "at infinity",
        lambda **o: fit(
            SIX > 2, lambda a, b: stats.bernoulli(expit(a + b * SIX)), "b", a=0, b=0, **o
        ),
    ),
    "no events": (
        "p tends to 0",
        lambda **o: fit(0, lambda p: stats.binom(20, p), "p", p=0.5, bounds={"p": (0, 1)}, **o),
    ),
    "no background counts": (
        "b tends to 0",
        lambda **o: fit(
            (5, 0), lambda s, b: (stats.poisson(s + b), stats.poisson(b)), "s", "b", s=1, b=1, **o
        ),
    ),
    "light tails": (
        "df tends to inf",
        lambda **o: fit(SIX, lambda df, m, s: stats.t(df, m, s), "m", "df s", df=2, m=0, s=1, **o),
    ),
    "constant": ("no spread in data", lambda **o: gamma([3, 3, 3], **o)),
    "one constant group": (
        r"no spread in data\[1\]",
        lambda **o: two_normals(FIVE, [5, 5, 5], **o),
    ),
    "sum": (
        "redundant parameter, among a, b",
        lambda **o: fit(FIVE, lambda a, b, s: stats.norm(a + b, s), "a", "s", a=0, b=1, s=1, **o),
    ),
    "product": (
        "redundant parameter, among a, b",
        lambda **o: fit(FIVE, lambda a, b, s: stats.norm(a * b, s), "s", "s", a=1, b=1, s=1, **o),
    ),
    "uniform": (
        r"edge of the support.*r\* doesn't apply",
        lambda **o: fit(FIVE, lambda end: stats.uniform(0, end), "end", "end", end=20, **o),
    ),
    "threshold": (
        "edge of the support",
        lambda **o: fit(FIVE, lambda m, s: stats.expon(m, s), "s", "s", m=0, s=1, **o),
    ),
    "kink": (
        "kink",
        lambda **o: fit(FIVE, lambda m, s: stats.laplace(m, s), "m", "s", m=0, s=1, **o),
    ),
}


@pytest.mark.parametrize("case", NO_REGULAR_MAXIMUM)
@pytest.mark.parametrize("method", ["rstar", "wald"])
def test_no_number_where_the_theory_does_not_apply(case, method):
    cause, call = NO_REGULAR_MAXIMUM[case]
    with pytest.raises(imlib.DataError, match=cause):
        call(method=method)


def test_a_constrained_maximum_at_infinity_stops_rstar_but_not_r():
    def heavy_tailed(**options):
        y = np.array([-1.1, -0.6, -0.3, 0, 0.2, 0.5, 0.9, 1.4, -4, 5])
        return y, fit(y, lambda df, m, s: stats.t(df, m, s), "s", "df s", df=2, m=0, s=1, **options)

    with pytest.raises(imlib.DataError, match="no regular maximum"):
        heavy_tailed(method="rstar")[1].zscore(4)
    y, result = heavy_tailed(method="r")
    assert result.profile_loglik(4) == pytest.approx(
        stats.norm.logpdf(y, y.mean(), 4).sum(), abs=1e-5
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data": [1, math.inf]}, r"data must be finite, but data\[1\] is inf"),
        ({"data": []}, "at least 1 observation"),
        ({"data": np.ones((3, 2))}, "one-dimensional"),
        ({"data": np.ones(10**6 + 1)}, "the limit is 1,000,000"),
        ({"data": [0, 1, 2]}, r"support of the model, but data\[0\] is 0"),
        ({"data": [2, -1], "model": lambda a, s: stats.poisson(a * s)}, r"count.*data\[1\] is -1"),
        ({"data": [2.5], "model": lambda a, s: stats.nbinom(a, 1 / s)}, "whole numbers.*nbinom"),
        ({"model": lambda a, s: a + s}, "univariate SciPy distribution"),
        ({"model": lambda a, s: stats.multivariate_normal([a, s])}, "hold the 2 values"),
        ({"data": np.ones(10**5), "start": {"a": np.ones(50), "s": 1}}, "parameters squared"),
        ({"model": lambda a, s: stats.gamma}, "the family alone"),
        ({"model": lambda a: stats.gamma(a)}, "function of the parameters a, s"),
        ({"model": stats.gamma(2)}, "model must be a function"),
        ({"model": lambda a, s: stats.gamma(a * np.ones(4))}, r"5 observations.*shape \(4,\)"),
        ({"model": lambda a, s: stats.gamma(a * np.ones((5, 1)))}, r"shape \(5, 1\)"),
        ({"model": lambda a, s: (stats.gamma(a), stats.gamma(s))}, "tuple of 2 samples"),
        ({"start": [2, 3]}, "start must be a dict"),
        ({"start": {"a": math.nan, "s": 1}}, r"start\['a'\] must be finite"),
        ({"start": {"a": 0, "s": 1}}, "strictly between its bounds, 0 and inf, but it is 0"),
        ({"start": {"a": np.ones(101), "s": 1}}, "the limit is 100"),
        ({"bounds": {"b": POSITIVE}}, "each key of bounds must be one of 'a', 's'"),
        ({"bounds": {"a": (3, 1)}}, "low < high"),
        ({"bounds": {"a": 0}}, "must be a pair"),
        ({"interest": "b"}, "must be one of 'a', 's'"),
        ({"interest": lambda b: b}, "interest must be a function of the parameters"),
        ({"interest": lambda a: "a"}, "must return numbers"),
        ({"interest": lambda a: 0 * a}, "gradient is not zero"),
        ({"method": "im"}, "method must be one of"),
        ({"method": "rstar_bayes"}, "log_prior must be given"),
        ({"log_prior": lambda a: 0}, "with no other"),
        ({"method": "rstar_bayes", "log_prior": lambda a: np.log(-a)}, "finite at the maximum"),
        ({"method": "bootstrap", "n_resamples": 0}, "n_resamples must be"),
    ],
)
def test_bad_input(change, message):
    arguments = {
        "data": FIVE,
        "model": lambda a, s: stats.gamma(a, scale=s),
        "start": {"a": 2, "s": 3},
        "bounds": {"a": POSITIVE, "s": POSITIVE},
        "interest": "a",
    }
    with pytest.raises(ValueError, match=message):
        imlib.from_model(**arguments | change)


def test_rstar_is_close_to_the_exact_conditional_answer_for_a_location():
    y = np.array([-0.8, 0.3, 1.1, 2.9, 0.6])
    result = fit(y, lambda m: stats.gumbel_r(m), "m", m=0)

    def mass(high):
        return integrate.quad(lambda m: stats.gumbel_r.pdf(y, m).prod(), -6, high)[0]

    assert [mass(end) / mass(4) for end in ends(result)] == pytest.approx([0.025, 0.975], abs=1e-4)
