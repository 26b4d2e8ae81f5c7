"""Two proportions, against brute force over every table."""

import functools

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from scipy.special import expit, logit, xlogy

import imlib
from tests.cases import cases

LINKS = {
    "difference": (np.positive, np.positive),
    "ratio": (np.log, np.exp),
    "odds_ratio": (logit, expit),
}
comparisons = pytest.mark.parametrize("compare", LINKS)

# The larger sizes take minutes, so they run under `--hypothesis-profile thorough`.
SIZES = [(1, 3), (4, 7)]
if settings().max_examples > 100:
    SIZES += [(5, 5), (9, 14), (15, 15), (2, 50), (20, 50), (50, 50)]
sizes = pytest.mark.parametrize("n", SIZES, ids=str)


def tables(rng, batch, least=0):
    """Two groups, each with at least `least` successes and as many failures."""
    n1, n2 = rng.integers(1, rng.choice([4, 16]), (2, *batch))
    k1, k2 = rng.binomial([n1, n2], rng.beta(0.5, 0.5))
    return tuple(map(np.array, (k1 + least, n1 + 2 * least, k2 + least, n2 + 2 * least)))


CASES = [
    *cases(imlib.two_proportions, tables, "profile_im r", False),
    *cases(imlib.two_proportions, tables, "profile_im", False, compare="ratio"),
    *cases(
        imlib.two_proportions,
        functools.partial(tables, least=1),
        "rstar",
        False,
        compare="odds_ratio",
    ),
]


def to_theta(compare, psi):
    with np.errstate(divide="ignore"):
        return psi if compare == "difference" else np.log(psi)


def curve(compare, theta, count):
    """Pairs of chances with this θ, spaced closely in each of the two."""
    link, inverse = LINKS[compare]
    p = np.sin(np.linspace(0, np.pi / 2, count)) ** 2
    with np.errstate(divide="ignore"):
        pairs = np.hstack([[inverse(link(p) + theta), p], [p, inverse(link(p) - theta)]])
    return pairs[:, ((pairs >= 0) & (pairs <= 1)).all(axis=0)]


def chances(p, n):
    """The chance of each table (columns) at each pair of chances (rows)."""
    first, second = (stats.binom.pmf(np.arange(n[i] + 1), n[i], p[i][:, None]) for i in (0, 1))
    return (first[:, :, None] * second[:, None]).reshape(p.shape[1], -1)


def every_table(n):
    k1, k2 = np.indices((n[0] + 1, n[1] + 1)).reshape(2, -1)
    return k1, n[0], k2, n[1]


@functools.cache
def limits(compare, n, level):
    """Each table's lower and upper limit for θ, each at this one-sided level."""
    region = imlib.two_proportions(*every_table(n), compare).interval(2 * level - 1)
    return to_theta(compare, np.array([*region]))


def plain_root(compare, theta, n):
    """r for every table, from the best of many points on the curve."""
    k1, n1, k2, n2 = every_table(n)

    def loglik(p1, p2):
        return xlogy(k1, p1) + xlogy(n1 - k1, 1 - p1) + xlogy(k2, p2) + xlogy(n2 - k2, 1 - p2)

    p = curve(compare, theta, 200)
    held = np.log(np.maximum([*p, *(1 - p)], 1e-300)).T @ [k1, k2, n1 - k1, n2 - k2]
    p1, p2 = p[:, held.argmax(axis=0)]
    drop = np.maximum(loglik(k1 / n1, k2 / n2) - held.max(axis=0), 0)
    return np.sign(k1 / n1 - p1 - k2 / n2 + p2) * np.sqrt(2 * drop)


def plain_worst_case(compare, n):
    """Each table's 95% interval by the worst case of plain r, from a grid of θ."""
    grid = np.linspace(-1, 1, 401)
    grid = grid if compare == "difference" else np.sinh(3 * grid)
    accepted = []
    for theta in grid:
        root, chance = plain_root(compare, theta, n), chances(curve(compare, theta, 50), n)
        tails = []
        for signed in (root, -root):
            order = np.argsort(signed)
            last = np.searchsorted(signed[order], signed + 1e-9) - 1
            tails.append(chance[:, order].cumsum(axis=1).max(axis=0)[last])
        accepted.append(np.minimum(*tails) > 0.025)
    # Each end lies between the last value accepted and the next.
    between = np.concatenate([grid[:1], (grid[1:] + grid[:-1]) / 2, grid[-1:]])
    return between[[np.argmax(accepted, axis=0), -1 - np.argmax(accepted[::-1], axis=0)]]


@comparisons
@sizes
def test_each_limit_covers_at_every_pair_of_chances(compare, n):
    for level in (0.975, 0.9)[: 1 if max(n) > 15 else 2]:
        greatest = 0
        for side, ends in zip((1, -1), limits(compare, n, level), strict=True):
            # The chance of a miss is greatest just outside some table's limit.
            for end in np.unique(ends[np.abs(ends) < (1 if compare == "difference" else 30)]):
                missed = chances(curve(compare, end, 100), n) @ (side * ends >= side * end)
                greatest = max(greatest, missed.max())
        assert greatest == pytest.approx(1 - level, rel=0.01)
        assert greatest < (1 - level) * (1 + 1e-6)


@comparisons
@pytest.mark.parametrize("n", SIZES[1:], ids=str)
def test_intervals_are_on_average_no_longer_than_by_plain_r(compare, n):
    # A ratio's interval can be infinite, so it is measured as ψ/(1 + ψ).
    scale = np.positive if compare == "difference" else expit
    ours, plain = limits(compare, n, 0.975), plain_worst_case(compare, n)
    ratio = np.diff(scale(ours), axis=0).mean() / np.diff(scale(plain), axis=0).mean()
    print(compare, n, round(ratio, 4))  # shown by pytest -s
    assert ratio <= 1


@comparisons
def test_the_pvalue_is_a_sum_over_tables(compare):
    """At the null value, where the three comparisons agree, and the fit is the pooled share."""
    n = (9, 14)
    k1, n1, k2, n2 = every_table(n)
    k2, n1, n2 = k2 + 1 / 3, n1 + 1 / 3, n2 + 1 / 3
    root = [
        np.sign(a / n1 - b / n2)
        * stats.chi2_contingency([[a, n1 - a], [b, n2 - b]], False, lambda_=0).statistic
        for a, b in zip(k1, k2, strict=True)
    ]
    chance = chances(curve(compare, 0, 2000), n)
    for first, second in [(4, 0), (7, 4), (9, 9)]:
        # The method fits each table on a grid, which can swap two whose r² differ by under 0.15.
        excess = np.array(root) - root[15 * first + second]
        least, most = (np.max(chance @ (excess >= margin)) for margin in (0.15, -0.15))
        result = imlib.two_proportions(first, 9, second, 14, compare)
        null = float(compare != "difference")
        assert least < result.pvalue(null, "greater") < most * (1 + 1e-5) < 1.5 * least


@given(st.data(), st.sampled_from(list(LINKS)))
def test_the_tail_never_falls_and_crosses_its_level_at_the_limit(data, compare):
    n1, n2 = data.draw(st.tuples(st.integers(1, 40), st.integers(1, 40)))
    k1, k2 = data.draw(st.tuples(st.integers(0, n1), st.integers(0, n2)))
    result = imlib.two_proportions(k1, n1, k2, n2, compare)
    low, space = result.interval().low, result.significance.space
    if low > space.low:
        steps = np.linspace(-1, 1, 30) * result.significance.spread + 1e-7
        psi = space.from_search(space.to_search(low) + np.sort([-1e-7, 1e-7, *steps]))
        tails = result.pvalue(psi, "greater")
        assert np.all(np.diff(tails) >= -1e-9)
        np.testing.assert_array_equal(tails > 0.025, psi >= low)


def test_a_rejected_null_value_is_outside_the_region():
    result = imlib.two_proportions(12, 12, 6, 9, "ratio")
    assert result.interval().low == pytest.approx(1)
    assert result.pvalue(1) < 0.05 and 1 not in result.interval()


def test_no_events_at_all():
    result = imlib.two_proportions(0, 9, 0, 14)
    # The worst case gives one group no chance, which leaves the other's Clopper–Pearson limit.
    np.testing.assert_allclose([*result.interval()], [0.025 ** (1 / 14) - 1, 1 - 0.025 ** (1 / 9)])
    assert "the worst case is p1 = 0.336, p2 = 0: a tail of 0.025." in result.notes[-1]
    for compare in ("ratio", "odds_ratio"):
        for method in ("profile_im", "r"):
            result = imlib.two_proportions(0, 9, 0, 14, compare, method=method)
            assert [result.estimate, *result.interval()] == [1, 0, np.inf]
            assert "convention" in result.notes[0]


@comparisons
def test_the_worst_case_lies_on_the_curve(compare):
    result = imlib.two_proportions([15, 3], 24, 7, 20, compare)
    link = LINKS[compare][0]
    for end in result.interval(0.8):
        worst = result.worst_case(end)
        np.testing.assert_allclose(worst.tail, result.pvalue(end) / 2)
        theta = link(worst.nuisance["p1"]) - link(worst.nuisance["p2"])
        np.testing.assert_allclose(theta, to_theta(compare, end), atol=1e-6)
        assert not worst.error.any()


@comparisons
@pytest.mark.parametrize("method", ["profile_im", "r", "rstar"])
def test_swapping_the_groups_negates_theta(compare, method):
    one = imlib.two_proportions(5, 8, 2, 13, compare, method=method).interval()
    other = imlib.two_proportions(2, 13, 5, 8, compare, method=method).interval()
    np.testing.assert_allclose(*to_theta(compare, np.array([[*one], [*other][::-1]])) * [[1], [-1]])


@comparisons
def test_r_is_the_profile_root_of_every_table(compare):
    for theta in (-0.6, 0, 0.3):
        psi = theta if compare == "difference" else np.exp(theta)
        found = imlib.two_proportions(*every_table((4, 6)), compare, method="r").zscore(psi)
        expected = plain_root(compare, theta, (4, 6))
        np.testing.assert_allclose(found * abs(found), expected * abs(expected), atol=2e-3)


@pytest.mark.parametrize("compare", ["difference", "ratio"])
def test_rstar_follows_its_general_formula(compare):
    k, n, theta = (15, 7), (24, 20), -0.1
    link, inverse = (mp.log, mp.exp) if compare == "ratio" else (mp.mpf, mp.mpf)

    def odds(theta, nuisance, i):
        return 1 / (1 / inverse(nuisance + theta * (1 - i)) - 1)

    def loglik(*at):
        return sum(k[i] * mp.log(odds(*at, i)) - n[i] * mp.log(1 + odds(*at, i)) for i in (0, 1))

    top = link(k[0] / n[0]) - link(k[1] / n[1]), link(k[1] / n[1])
    held = theta, mp.findroot(lambda x: mp.diff(loglik, (theta, x), (0, 1)), link(0.55))
    phi = [lambda *at, i=i: mp.log(odds(*at, i)) for i in (0, 1)]
    change = mp.det([[f(*top) - f(*held), mp.diff(f, held, (0, 1))] for f in phi])
    jacobian = mp.det([[mp.diff(f, top, (1, 0)), mp.diff(f, top, (0, 1))] for f in phi])
    hessian = mp.det([[mp.diff(loglik, top, (2 - i - j, i + j)) for i in (0, 1)] for j in (0, 1)])
    q = abs(change / jacobian) * mp.sqrt(-hessian / mp.diff(loglik, held, (0, 2)))
    r = mp.sqrt(2 * (loglik(*top) - loglik(*held)))
    result = imlib.two_proportions(15, 24, 7, 20, compare, method="rstar")
    assert result.zscore(float(inverse(theta))) == pytest.approx(float(r + mp.log(q / r) / r))


def test_reference_values_of_the_odds_ratio():
    r, rstar = (
        imlib.two_proportions(15, 24, 7, 20, "odds_ratio", method=m) for m in ("r", "rstar")
    )
    np.testing.assert_allclose([r.zscore(1), rstar.zscore(1)], [1.828675, 1.796265], atol=1e-6)
    np.testing.assert_allclose(np.log([*rstar.interval()]), [-0.09838, 2.35528], atol=1e-5)


@pytest.mark.parametrize("method", ["r", "rstar"])
def test_rare_events_in_huge_groups_are_poisson(method):
    expected = [*imlib.poisson_ratio(7, 3, exposure=(10, 4), method=method).interval()]
    for compare in ("ratio", "odds_ratio"):
        found = imlib.two_proportions(7, 10**9, 3, 4 * 10**8, compare, method=method).interval()
        np.testing.assert_allclose([*found], expected, rtol=1e-6)


def test_the_difference_of_rare_events_keeps_its_digits():
    # With no events in the second group its chance is fitted as 0, which leaves one Poisson count.
    high = optimize.brentq(
        lambda m: 2 * (m - 7 + 7 * np.log(7 / m)) - stats.chi2.isf(0.05, 1), 7, 30
    )
    found = imlib.two_proportions(7, 10**9, 0, 10**9, method="r").interval().high
    assert found * 1e9 == pytest.approx(high)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ((5, 15, 0, 15), {"method": "rstar"}, "zero cell: use method='profile_im'"),
        ((5, 15, 9, 2001), {}, "n2 must be from 1 to 2,000, or .* method='rstar'"),
        ((0, 0, 1, 2), {}, "n1 must be from 1"),
        ((1, 2, 3, 2), {}, "k2 must be at most n2"),
        ((0.5, 2, 1, 2), {}, "k1 must be a whole number"),
        ((1, 2, 1, 2), {"compare": "risk"}, "compare must be one of 'difference'"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(ValueError, match=message):
        imlib.two_proportions(*table, **options)
