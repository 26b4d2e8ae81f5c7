# %% [markdown]
# # Sharper intervals that keep their guarantee
#
# This goes beyond both documents. It takes up the open question in §6 of Martin and Liu's *Marginal
# inferential models*, with the profiling of Davison's *Marginalise or Profile?*
#
# A new process is costly to run, so you have measured its yield only twice. You have ten measurements
# of the old one. (The numbers are made up.) **Is the new process better?** Welch's interval says yes,
# but at such sizes it [misses far too often](../paper/6_behrens_fisher.ipynb). The paper's inferential
# model (IM) keeps its level, but is so long that it says nothing. We want the guarantee without
# the waste.

# %% tags=["parameters"]
seed = 1
n_resamples = 10_000  # for the experiment with a wrong model
levels = [0.8, 0.95, 0.99, 0.999]  # at which coverage is checked

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import behrens_fisher, comparison, counting, gamma

plot.use_style()
rng = np.random.default_rng(seed)

new = np.array([12.4, 12.7])
old = np.array([9.3, 10.8, 8.1, 11.5, 10.2, 9.0, 12.0, 10.6, 8.7, 9.8])
welch, paper = (imlib.difference_of_means(new, old, method=m).interval() for m in ("welch", "im"))
print(f"Welch: {welch}\npaper: {paper}")
assert 0 in paper and 0 not in welch

# %% [markdown]
# The paper fixes a statistic, and then guards against the worst value of the nuisance parameter,
# whatever the data say about it. Profiling *uses* what the data say: for each $\psi$, it lets the
# nuisance parameter take the value that fits best. `method="profile_im"` profiles first, and then
# refers the result to a distribution that is safe in any sample size. How it finds one differs between
# its three problems, and so does the strength of the evidence.
#
# ## Two normal means
#
# ### The construction
#
# Each sample on its own has an exact answer. If $\mu_k$ is its true mean, then its $t$ statistic has
# a known distribution, which we can turn into a **normal score** (no relation to the likelihood's score):
#
# $$z_k(\mu_k) = \Phi^{-1}\left\{G_k\left(\frac{\bar x_k - \mu_k}{s_k/\sqrt{n_k}}\right)\right\},$$
#
# where $\Phi$ is the normal distribution function, and $G_k$ is Student's on $n_k - 1$ degrees of freedom.
# At the true means, $(z_1, z_2)$ is exactly a pair of independent standard normals, whatever the variances
# are. These are our auxiliary variables.
#
# A value of $\psi = \mu_1 - \mu_2$ doesn't fix that pair. As the nuisance parameter $\mu_2$ varies, the
# pair traces a curve. We profile: we take the curve's **least distance from the origin**, and call
# $\psi$ plausible at the 95% level if that is under 1.96. Look for which curves enter the solid circle.


# %%
def scores(psi):
    old_mean = np.linspace(5, 15, 4001)
    return [
        stats.norm.ppf(stats.t.cdf((x.mean() - mean) / stats.sem(x), x.size - 1))
        for x, mean in [(new, old_mean + psi), (old, old_mean)]
    ]


sharper = imlib.difference_of_means(new, old, method="profile_im")
_, ax = plt.subplots(figsize=(6.4, 4))
for psi, dashes in [(2, ":"), (sharper.interval().low, "-"), (-1, "--")]:
    ax.plot(*scores(psi), dashes, color=plot.GREEN, label=f"ψ = {psi:.2f}")
for df, dashes in [(1, "-"), (2, ":")]:
    radius = stats.chi.ppf(0.95, df)
    ax.add_patch(plt.Circle((0, 0), radius, fill=False, ls=dashes, label=f"radius {radius:.2f}"))
ax.set(xlim=(-3, 3), ylim=(-4, 3), aspect="equal")
ax.set(xlabel="Score of the new sample", ylabel="Score of the old sample")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %%
by_hand = np.hypot(*scores(0)).min()
assert abs(by_hand - sharper.zscore(0)) < 1e-4
assert abs(np.hypot(*scores(sharper.interval().low)).min() - 1.96) < 1e-3
assert paper.low < 0 < sharper.interval().low < welch.low
sharper

# %% [markdown]
# The interval ends where the curve just touches the circle. It leaves out 0, so the new process is
# better, though the evidence is weaker than Welch's interval claims.
#
# ### Why the small circle is enough
#
# Since $z_1^2 + z_2^2$ is $\chi^2_2$, the true pair lies inside the *dotted* circle 95% of the time, and that
# one is plainly safe. It is what [predicting both auxiliary variables](../paper/2_marginal_ims.ipynb)
# would give. But we only need the *curve* to meet the circle, not the true point on it. If the curve were
# a straight line, its distance from the origin would be the size of one standard normal, and 1.96 would
# be exact. The curve is not straight, and its shape depends on the data. The conclusion survives as an
# inequality.
#
# **Theorem.** For all sample sizes from 2 up, all variances and every $z \ge 0$, the interval from the
# circle of radius $z$ misses on each side with probability at most $\Phi(-z)$.
#
# <details><summary>Proof</summary>
#
# Let $t_k(\cdot)$ turn a score back into a $t$ value, and let $e_k$ be the estimated standard errors and
# $\tau_k$ the true ones. The interval's half-length is the greatest $e_1t_1(z_1) + e_2t_2(z_2)$ on the
# circle. Fix any point $(z_1, z_2) \ge 0$ of it. The estimate's error is $\tau_1N_1 + \tau_2N_2$ for
# standard normals $N_k$, so a miss on one side implies
#
# $$\tau_1A_1 + \tau_2A_2 < 0, \qquad A_k = t_k(z_k)\,e_k/\tau_k - N_k.$$
#
# Now $e_k$ is the length of a normal vector, so $A_k$ is a convex function of independent normals.
# Ehrhard's inequality for Gaussian measure then says that $H_k(a) = \Phi^{-1}\{P(A_k \le a)\}$ is
# concave. By the definition of $t_k$, $H_k(0) = -z_k$. A concave function lies below its tangent, so
#
# $$A_k \ge \frac{Z_k + z_k}{H_k'(0)}, \qquad Z_k = H_k(A_k),$$
#
# and $Z_1$ and $Z_2$ are independent standard normals. With $c_k = \tau_k/H_k'(0)$, a miss implies
# $c_1(Z_1 + z_1) + c_2(Z_2 + z_2) < 0$.
#
# We are still free to choose the point. As it goes round the quarter circle, the direction of
# $(c_1, c_2)$ moves continuously within the same quadrant, so somewhere the two are parallel. There
# the last event has probability exactly $\Phi(-z)$. ∎
#
# </details>
#
# The interval also lies inside the paper's, for any data. Its half-length is the greatest
# $e_1t_1(z_1) + e_2t_2(z_2)$ on the circle, where $e_k = s_k/\sqrt{n_k}$ and $t_k(\cdot)$ turns a score back
# into a $t$ value. A $t$ value grows faster than its score, so $t_k(z_k) \le t_k(z)\,z_k/z$. By the
# Cauchy–Schwarz inequality, the half-length is then at most $(e_1^2 + e_2^2)^{1/2}$ times the larger of
# $t_1(z)$ and $t_2(z)$, which is the paper's.
#
# ### The evidence
#
# A proof doesn't check the code. Coverage depends only on $\xi$, the first sample's share of the
# variance of $\bar x_1 - \bar x_2$, and quadrature gives it with no simulation. Here it is at sizes 3 and 10,
# beside the profile IM's mean length, divided by the paper's, for several sizes. The profile IM's coverage
# should stay above the dotted line, and the ratios below 1.

# %%
xi = behrens_fisher.weights()
_, (left, right) = plt.subplots(1, 2, figsize=(8, 3.3))
for method, dashes in [("im", "-."), ("profile_im", "-"), ("welch", "--")]:
    covered = behrens_fisher.performance(method, (3, 10), xi).two_sided
    left.plot(xi, covered, dashes, **plot.style(method))
left.axhline(0.95, color=plot.GREY, linestyle=":")
for sizes, dashes in [((5, 11), ":"), ((3, 10), "-"), ((2, 20), "--")]:
    ratio = behrens_fisher.length_ratio(sizes, xi)
    right.plot(xi, ratio, dashes, color=plot.GREEN, label=f"sizes {sizes[0]} and {sizes[1]}")
    assert np.all(ratio < 1 + 1e-9)
left.set(xlabel="First sample's share of the variance, ξ", ylabel="Coverage")
right.set(xlabel=left.get_xlabel(), ylabel="Mean length ÷ the paper's", ylim=(0, 1.03))
left.legend(loc="lower left")
right.legend(loc="lower right")
plt.show()

# %% [markdown]
# They do, while Welch's coverage dips. The gain is greatest when the small sample is the quiet one, and
# vanishes when it carries all the variance, where the paper's interval is already exact.
#
# Next is the lowest coverage over six pairs of sizes and all $\xi$, its limits included, for the interval
# and for a one-sided limit. A number below its level would refute the theorem, or the code.

# %%
pairs = [(2, 2), (2, 20), (3, 3), (3, 10), (5, 11), (30, 40)]
lowest = behrens_fisher.lowest_coverage("profile_im", pairs, levels)
assert np.all(np.minimum(lowest["two_sided"], lowest["one_sided"]) > lowest["level"] - 1e-7)


def worst_by_level(table):
    rows = [
        {"level": level}
        | {s: table.where(level=level)[s].min() for s in ("two_sided", "one_sided")}
        for level in levels
    ]
    return imlib.Table(rows, formats=table.formats)


worst_by_level(lowest)

# %% [markdown]
# The level is reached, at the ends of the range of $\xi$, and never broken. So no smaller circle would
# do. With equal standard errors ($\xi = 1/2$), the savings in length are these.

# %%
ratios = {sizes: behrens_fisher.length_ratio(sizes, 0.5) for sizes in pairs}
assert ratios[2, 20] < 0.65 and ratios[3, 10] < 0.75 and ratios[5, 11] < 0.87
imlib.Table(
    ({"sizes": str(sizes), "mean length over the paper's": r} for sizes, r in ratios.items()),
    formats=".2f",
)

# %% [markdown]
# ## A gamma mean
#
# ### The construction
#
# Here $\psi$ is the mean, the nuisance parameter is the shape, and we can do better than a bound. Two
# statistics carry all the information: $u = \log(\bar x/\psi)$, and $v$, the log of the arithmetic over the
# geometric mean. If $\psi$ is known, the model is an exponential family, and one combination is sufficient
# for the shape:
#
# $$d = v + e^u - 1 - u.$$
#
# The shape that profiling fits at $\psi$ is a function of $d$ alone. So compare the data only with
# samples that would have *the same fitted shape*. By sufficiency, their distribution doesn't depend
# on the true shape at all. This is the talk's [conditioning](../talk/2_nuisance_parameters.ipynb), and
# the worst case over the shape now costs nothing.
#
# On the left are samples of size 5 from two very different shapes, with arcs of constant $d$. The shape
# decides *which* arcs a sample tends to land on. On the right are the samples close to the heavy arc.
# If the argument is right, both shapes spread *along* it in the same way.

# %%
_, (left, right) = plt.subplots(1, 2, figsize=(8, 3.3))
u, along = np.linspace(-2.5, 1.5, 400), []
for shape, colour in [(0.7, plot.VERMILION), (3, plot.SKY)]:
    us, vs = gamma.draw(rng, 100_000, 5, shape)
    left.plot(us[:400], vs[:400], ".", markersize=3, color=colour, label=f"shape {shape}")
    along.append(us[np.abs(vs + np.expm1(us) - us - 0.35) < 0.01])
    right.hist(along[-1], np.linspace(-1, 0.8, 19), density=True, histtype="step", color=colour)
for d, width in [(0.1, 0.6), (0.35, 2), (0.8, 0.6), (1.4, 0.6)]:
    left.plot(u, d - np.expm1(u) + u, color=plot.BLACK, linewidth=width)
density = gamma.conditional_density(u, 0.35, 5)
right.plot(u, density / np.trapezoid(density, u), color=plot.BLACK, label="exact, for any shape")
left.set(xlabel="u: log of the sample mean over ψ", ylabel="v: dispersion", ylim=(0, 1.8))
right.set(xlabel="u, along the heavy arc", ylabel="Density", xlim=(-1.2, 1), ylim=(0, 1.4))
left.legend(loc="upper left", markerscale=3, frameon=True, framealpha=1)
right.legend(loc="upper left")
plt.show()
assert stats.ks_2samp(*along).pvalue > 1e-5

# %% [markdown]
# They do. Along an arc the likelihood root $r$ rises with $u$, so the tail area of this curve beyond
# the observed $u$ is the exact conditional p-value of $r$. That is `gamma_mean(x, method="profile_im")`.
#
# ### The evidence
#
# The p-value is exactly uniform, so coverage should *equal* the level. The table gives the lowest
# coverage, by quadrature, for $n$ = 2, 5 and 30 and shapes from $10^{-9}$ to $10^9$.

# %%
lowest = comparison.lowest_gamma_coverage("profile_im", [2, 5, 30], levels)
for side in ("two_sided", "one_sided"):
    assert np.allclose(lowest[side], lowest["level"], atol=1e-6, rtol=0)
worst_by_level(lowest)

# %% [markdown]
# These intervals can span orders of magnitude, so we measure them by the median of log(high/low). At
# shape 1 the gain is large for two or three observations, and has nearly gone by twenty.

# %%
rows = [
    {"n": n} | {method: gamma.median_length(method, n, shape=1) for method in ("im", "profile_im")}
    for n in (2, 3, 5, 10, 20)
]
lengths = imlib.Table(
    (row | {"ratio": row["profile_im"] / row["im"]} for row in rows), formats=".2f"
)
assert np.all(lengths["ratio"] < [0.40, 0.75, 0.88, 1, 1]) and lengths["ratio"][-1] > 0.95
lengths

# %% [markdown]
# ## A signal over a measured background
#
# ### The construction
#
# A detector records $y_1 \sim \text{Poisson}(\psi + \beta)$ events where a signal $\psi$ could be. It
# measures the background $\beta$ by a second count, $y_2 \sim \text{Poisson}(\beta t)$, with $t$ known.
# This is the talk's Table 3 with one channel of known efficiency.
#
# We reuse the first construction. Each count has an exact tail probability, and so a normal score.
# The nuisance parameter $\beta$ traces a curve, and we take its least distance from the origin. Because
# counts are discrete, each tail includes the count that was observed. Here, by hand, is the evidence
# against a signal as small as 2, from 14 events with 18 in a background region four times as large.

# %%
beta = np.linspace(1, 12, 2001)
too_many_on = stats.norm.isf(stats.poisson.sf(14 - 1, 2 + beta))
too_few_off = stats.norm.isf(stats.poisson.cdf(18, 4 * beta))
by_hand = np.hypot(too_many_on, too_few_off).min()

result = imlib.on_off(14, 18, t=4)
print(f"by hand {by_hand:.3f}σ, imlib {result.zscore(2):.3f}σ")
assert abs(by_hand - result.zscore(2)) < 1e-4

# %% [markdown]
# One safeguard is added. For a discovery, which tests $\psi = 0$, there is an exact test: given the
# total, $y_1$ is binomial. `on_off` never reports more evidence for a signal than that test does.
#
# ### The evidence
#
# The proof for normal means doesn't carry over to counts. But counts can be listed, so we can add up
# the probability of every pair whose limit holds the truth. The figure shows the 95% upper limit, at
# the worst of five backgrounds from 0 to 3, with $t = 2$. Look for dips below the dotted line.

# %%
signals, backgrounds = np.linspace(0, 10, 81), [0, 0.1, 0.3, 1, 3]
exact = partial(counting.exact_coverage, signals[:, None], backgrounds, t=2, levels=[0.95, *levels])
found = {method: exact(method=method) for method in ("profile_im", "rstar", "r")}

_, ax = plt.subplots()
for (method, shares), dashes in zip(found.items(), ["-", "-.", "--"], strict=True):
    ax.plot(signals, shares.upper[..., 0].min(axis=1), dashes, **plot.style(method))
ax.axhline(0.95, color=plot.GREY, linestyle=":")
ax.set(xlabel="True signal", ylabel="Lowest coverage of the upper limit")
ax.legend(loc="lower right")
plt.show()
assert found["r"].upper[..., 0].min() < 0.8 and found["rstar"].upper[..., 0].min() < 0.94

# %% [markdown]
# The limits from $r$ and from its higher-order correction $r^*$ both dip; the profile IM's doesn't. Here
# is its lowest coverage over the same grid, at each level and on each side.

# %%
least = {
    side: shares.min(axis=(0, 1))[1:] for side, shares in found["profile_im"]._asdict().items()
}
assert all(np.all(values >= levels) for values in least.values())
imlib.Table(
    ({"level": level} | {s: v[i] for s, v in least.items()} for i, level in enumerate(levels)),
    formats=dict.fromkeys(least, ".5f"),
)

# %% [markdown]
# The paper has no method for this problem, so we measure length against $r^*$. The price of the guarantee
# is about one count, which fades as the counts grow.

# %%
on, off = np.outer([14, 18], [1, 10, 100, 1000])
ends = [imlib.on_off(on, off, t=4, method=m).interval() for m in ("profile_im", "rstar")]
safe, approximate = (region.high - region.low for region in ends)
assert np.all(np.abs(safe - approximate - 1) < 0.5) and safe[-1] / approximate[-1] < 1.01
rows = zip(on, off, safe / approximate, strict=True)
imlib.Table(({"on": a, "off": b, "length over r*'s": c} for a, b, c in rows), formats=".3f")

# %% [markdown]
# ## The limits
#
# **A guarantee is about a model.** Below, the two samples are skewed (exponential) rather than normal,
# and the "gamma" data are lognormal. Each one-sided limit should cover 97.5% of the time.

# %%
options = {"levels": 0.975, "n_resamples": n_resamples, "rng": rng}
skewed = imlib.coverage(
    lambda rng, size: (3 * rng.exponential(size=(size, 5)), rng.exponential(size=(size, 11))),
    lambda data: imlib.difference_of_means(*data, method="profile_im", axis=-1),
    truth=2,
    **options,
)
lognormal = imlib.coverage(
    lambda rng, size: rng.lognormal(-0.5, 1, (size, 20)),
    lambda x: imlib.gamma_mean(x, method="profile_im", axis=-1),
    truth=1,
    **options,
)
for name, study in [("two means, skewed data", skewed), ("gamma mean, lognormal data", lognormal)]:
    print(f"{name}: upper limit {study.upper:.2f}, lower limit {study.lower:.2f}")
    assert study.upper < 0.975 - 4 * study.standard_error("upper")

# %% [markdown]
# Both upper limits fall well short. Calibrating a method exactly does nothing to make it
# [secure](../talk/1_relevant_calibrated_secure.ipynb) against a wrong model.
#
# **Sharper is not short.** Two gamma observations still give an interval that spans many orders of
# magnitude. That is what two observations know. Nor do we claim that these intervals are the shortest
# valid ones: for two means and for counts, the coverage is still above the level at most values of
# the nuisance parameter.
#
# **The evidence differs.**
#
# | problem | proved | only computed |
# | --- | --- | --- |
# | two normal means | covers at least the level, for all sizes and variances: intervals at any level, one-sided limits from ½ up; lies inside the paper's interval | the savings in length |
# | gamma mean | covers exactly the level, on each side, for all sizes and shapes | the savings in length |
# | signal over a background | covers at least the level at $\psi = 0$, and for a known background | coverage at other $\psi$, on grids |
#
# ## What to remember
#
# - The paper's bounds waste length because they ignore what the data say about the nuisance parameter.
# - Profiling uses that information. Exact normal scores, or conditioning, then restore the guarantee.
# - The gain matters in samples of two to about ten. Beyond that the methods nearly agree.
# - The paper's method stays the default for its two problems. Choose `method="profile_im"` for your own
#   small samples.
#
# ## Exercises
#
# **1.** What does the profile IM for two means become when one sample has no spread at all? What does the
# paper's IM become?
#
# <details><summary>Solution</summary>
#
# Moving the constant sample's mean would cost an infinite score, so the other sample takes the whole
# difference, and the result is its one-sample t-interval. The paper's IM still uses the smaller sample's
# degrees of freedom.
#
# ```python
# x, y = np.array([4, 6, 7, 9, 10, 12]), [5, 5, 5]
# print(imlib.difference_of_means(x, y, method="profile_im").interval())
# print(imlib.normal_mean(x - 5).interval(), imlib.difference_of_means(x, y).interval())
# ```
#
# </details>
#
# **2.** How much length would the plainly safe dotted circle cost, for the yields at the top?
#
# <details><summary>Solution</summary>
#
# Its radius is 2.45, so it gives the profile IM's interval at level $2\Phi(2.45) - 1 = 0.986$. With one
# degree of freedom in the new sample, that is over three times as long, and longer even than the paper's.
#
# ```python
# print(sharper.interval(2 * stats.norm.cdf(stats.chi.ppf(0.95, 2)) - 1), paper)
# ```
#
# </details>
#
# Next: [marginalise or profile?](marginalise_or_profile.ipynb), where every method meets the others.
