# %% [markdown]
# # The mean of a gamma sample
#
# This follows §5.2.2 and §6 of Martin and Liu, *Marginal inferential models*.
#
# Twenty rats were exposed to radiation, and their survival times recorded (Gross and Clark,
# *Survival Distributions*). **What is the mean survival time?**
#
# The times are positive, so we model them as a gamma sample with mean $\psi$ and shape $\alpha$
# (the paper's letter, which here is not a level). A large shape makes the gamma nearly normal; a
# small one makes most observations tiny and a few enormous. We don't know the shape, and we want an
# interval for $\psi$ that is right whatever it is.
#
# The plan is that of [the last notebook](6_behrens_fisher.ipynb): find a quantity whose
# distribution depends only a little on the nuisance parameter, then find one distribution with
# fatter tails than any that it can have. There, Hsu had proved the bound. Here the paper offers a
# picture, which we redraw and then examine more closely.

# %% tags=["parameters"]
seed = 1
n_resamples = 10_000  # simulated samples in each experiment
shapes = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100, 1000]  # the thin curves of Figure 2
output_dir = None  # a folder in which to save Figure 2

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, special, stats

import imlib
from imlib import plot
from imlib.studies import gamma, rats

plot.use_style()
rng = np.random.default_rng(seed)

times = imlib.datasets.rats()
print(np.sort(times).astype(int))

# %% [markdown]
# ## Two statistics, and the shape is in both
#
# The data enter the likelihood through $T_1$, the log of their mean, and $T_2$, the mean of their
# logs. (The paper's first sentence calls the mean $\mu$; from then on it is $\psi$.) Changing $\psi$
# only rescales the data, so an association is
#
# $$
# T_1 - \log\psi = V_1, \qquad T_1 - T_2 = V_2,
# $$
#
# where the auxiliary variables $V_1$ and $V_2$ are independent, and their distributions depend on
# $\alpha$ alone. $V_1$ is the error of the sample mean on a log scale. $V_2$ is the log of the ratio of
# the arithmetic to the geometric mean. It is positive, it grows with the spread of the data, and we
# observe it.
#
# If we knew $\alpha$ we would be done, because $n\alpha e^{V_1}$ has the gamma distribution $F_{n\alpha}$
# with shape $n\alpha$. But that distribution changes with $\alpha$, so we cannot just ignore the second
# equation: the model is not regular. We must use $V_2$ to learn about $\alpha$, and then allow for
# having learnt it imperfectly.

# %%
n, mean = times.size, times.mean()
v2 = np.log(mean) - np.log(times).mean()
print(f"n = {n}, mean = {mean:.2f}, V2 = {v2:.4f}")

# %% [markdown]
# ## What $V_2$ says about the shape
#
# $V_2$ is roughly proportional to $1/\alpha$. Jensen (1986) made this precise at the two extremes:
# $2n\alpha V_2$ tends to $\chi^2_{n-1}$ as $\alpha \to \infty$, and to $\chi^2_{2n-2}$ as $\alpha \to 0$. The first
# is the familiar law of a normal sample's variance. Below, look for simulated curves that cross
# from one limit to the other as the shape falls, and never leave the strip between them.

# %%
x, limits = np.linspace(0, 20, 201), {"$\\chi^2_4$": 4, "$\\chi^2_8$": 8}
fig, ax = plt.subplots()
scaled = {a: 2 * 5 * a * gamma.draw(rng, n_resamples, 5, a)[1] for a in (1e4, 1, 0.1, 1e-4)}
curves = {a: (values[:, None] <= x).mean(axis=0) for a, values in scaled.items()}
for label, df in limits.items():
    ax.plot(x, stats.chi2.cdf(x, df), color="0.85", linewidth=6)
    ax.text(df + (-1.4 if df == 4 else 1.6), 0.58, label, ha="center", fontsize="large")
for (a, curve), colour in zip(curves.items(), plt.cm.viridis([0.8, 0.55, 0.3, 0]), strict=True):
    ax.plot(x, curve, color=colour, label=f"shape {a:g}")
ax.set(xlabel=r"$2n\alpha V_2$, for $n = 5$", ylabel="Distribution function")
ax.legend()
plt.show()

slack = 2.5 / np.sqrt(n_resamples)  # a simulated curve strays this far once in 100,000 runs
left, right = stats.chi2.cdf(x, 4), stats.chi2.cdf(x, 8)
assert np.abs(curves[1e4] - left).max() < slack and np.abs(curves[1e-4] - right).max() < slack
assert all(((right - slack < c) & (c < left + slack)).all() for c in curves.values())

# %% [markdown]
# The outer curves lie on the two limits. Eight orders of magnitude in the shape change the degrees
# of freedom by only a factor of two, so $V_2$ gives a usable estimate of $\alpha$ at every shape. The
# paper's estimate $\kappa$ is the shape at which the expected $V_2$ equals the observed one. With $g$ the
# digamma function, it solves $g(n\kappa) - g(\kappa) - \log n = V_2$.

# %%
kappa = optimize.brentq(
    lambda a: special.digamma(n * a) - special.digamma(a) - np.log(n) - v2, 0.01, 100
)
print(f"kappa = {kappa:.4f}")

# %% [markdown]
# ## An approximate pivot, and why Student's t doesn't bound it
#
# Now treat $\kappa$ as if it were the shape, and put the result on a normal scale:
#
# $$
# Z_1 = \Phi^{-1}\bigl(F_{n\kappa}(n\kappa\, e^{V_1})\bigr).
# $$
#
# With the true shape in place of $\kappa$ this would be exactly standard normal. With an estimate it
# has heavier tails, just as a $t$ statistic does. Indeed, as $\alpha \to \infty$ the data become normal
# and $Z_1$ *becomes* the $t$ statistic.
#
# We need no simulation to see this. Given $V_2$, the event $Z_1 \le z$ is a bound on $V_1$, whose
# probability is a gamma distribution function. One numerical integral over $V_2$ finishes the job,
# and `gamma.distribution` does it. Here is the greatest distance from $t_4$ when $n = 5$.

# %%
z, growing = np.linspace(-6, 6, 49), [1, 100, 10_000, 1_000_000]
gaps = np.abs(gamma.distribution("plain_pivot", z, 5, growing) - stats.t.cdf(z, 4)).max(axis=1)
assert (gaps[1:] < gaps[:-1] / 5).all() and gaps[-1] < 1e-4
rows = [{"shape": a, "distance from t": gap} for a, gap in zip(growing, gaps, strict=True)]
imlib.Table(rows, formats=".5f")

# %% [markdown]
# It is tempting to stop here and use $t_{n-1}$ as the bound: large shapes give $V_2$ its fewest
# degrees of freedom, so surely they give $Z_1$ its fattest tails. To test that, count the misses on
# each side. A very negative $Z_1$ means that the sample mean fell far short of $\psi$, and then the
# *upper* limit misses. If $t_{n-1}$ is a bound, each limit of a 95% interval misses at most 2.5% of
# the time, and no curve below rises above the dotted line.

# %%
grid = np.geomspace(0.01, 1000, 31)
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.2))
plain = {size: gamma.misses("plain_im", [0.025], size, grid) for size in (2, 5)}
for ax, (size, (upper, lower)) in zip(axes, plain.items(), strict=True):
    ax.semilogx(grid, upper, color=plot.VERMILION, label="upper limit too low")
    ax.semilogx(grid, lower, "--", color=plot.GREY, label="lower limit too high")
    ax.axhline(0.025, color=plot.BLACK, linestyle=":", linewidth=0.8)
    ax.set(title=f"Plain $\\kappa$ with a $t$ bound, $n = {size}$", xlabel="Shape")
    assert upper.max() > 0.026 and lower.max() < 0.025 and (upper + lower).max() < 0.05
axes[0].set(ylabel="Probability of a miss", ylim=(0, 0.033))
axes[1].legend(loc="lower right")
plt.show()

print(f"worst for the upper limit at n = 2: {plain[2][0].max():.4f}")
print(f"P(V1 < 0) at n = 2 and shape 0.5:   {special.gammainc(1, 1):.2f}")

# %% [markdown]
# The upper limit misses too often over a wide range of shapes, so $t_{n-1}$ is no bound. The cause
# is skewness. Extreme values of $Z_1$ come from samples whose observations happen to lie close
# together. Then $\kappa$ is far too large, and $Z_1$ is huge with the sign of $V_1$. For normal data that
# sign is a fair coin. But a gamma sample's mean falls short of $\psi$ more often than not, so more
# than half of these accidents land in the left tail. The lower limit gains more than the upper
# one loses, so a count of two-sided misses would have hidden the fault. The paper's Definition 5 asks
# for a bound on each side.
#
# ## The paper's repair
#
# The repair has two parts. First, shrink the estimate of the shape. Jensen's limits suggest that
# $2n\alpha V_2$ is about $\chi^2_\nu$, for some $\nu$ from $n - 1$ to $2n - 2$. Estimate that by
# $\hat\nu = 2n\kappa V_2$, kept within this range, and match the *median* $m(\hat\nu)$ of the $\chi^2$ where
# $\kappa$ matched its mean. Second, widen the bound's left half by a factor $c_n$:
#
# $$
# \kappa^\star = \frac{m(\hat\nu)}{2nV_2}, \qquad
# Z_1^\star \sim \tfrac12\, t_{n-1}^+ + \tfrac12\, (c_n t_{n-1})^-, \qquad
# c_n = \sqrt{\frac{2n - 2}{m(2n - 2)}}. \tag{5.7}
# $$
#
# That is, $Z_1^\star$ is a $t_{n-1}$ variable, multiplied by $c_n$ whenever it is negative. From
# here on $Z_1$ uses $\kappa^\star$. For the rats, the 95% interval is the set of $\psi$ that keep
# $Z_1$ between the 2.5% and 97.5% points of $Z_1^\star$. We work it by hand once, and then ask
# imlib.

# %%
nu = np.clip(2 * n * kappa * v2, n - 1, 2 * n - 2)
kappa_star = stats.chi2.median(nu) / (2 * n * v2)
c_n = np.sqrt((2 * n - 2) / stats.chi2.median(2 * n - 2))
z_ends = stats.t.ppf(0.975, n - 1) * np.array([1, -c_n])
by_hand = mean * n * kappa_star / stats.gamma.ppf(stats.norm.cdf(z_ends), n * kappa_star)
print(f"nu = {nu:.3f}, kappa* = {kappa_star:.4f}, c_n = {c_n:.5f}, interval {by_hand.round(2)}")

result = imlib.gamma_mean(times)
assert np.allclose(tuple(result.interval(0.95)), by_hand)
result

# %% [markdown]
# ## Figure 2
#
# Is $Z_1^\star$ fatter than $Z_1$ at every shape? The paper says that it has theory for this, but
# shows only a picture. The heavy line should lie above every thin one to the left of 0, and below
# every one to the right. The paper doesn't list its shapes, so ours may differ.

# %%
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8, 3.6))
colours = plt.cm.viridis(np.linspace(0, 0.85, len(shapes)))
for ax, panel, size, reach in zip(axes, "ab", (2, 5), (6, 4), strict=True):
    z = reach * np.sinh(np.linspace(-2, 2, 61)) / np.sinh(2)
    thin, heavy = gamma.distribution("pivot", z, size, shapes), gamma.bound(z, size)
    for a, curve, colour in zip(shapes, thin, colours, strict=True):
        ax.plot(z, curve, color=colour, linewidth=0.8, label=f"shape {a:g}")
    ax.plot(z, heavy, color=plot.BLACK, linewidth=2.4, label="bound (5.7)", zorder=1)
    ax.set(title=f"({panel}) $n = {size}$", xlabel="$z$", xlim=(-reach, reach), ylim=(0, 1))
    assert (thin < heavy)[:, heavy < 0.15].all() and (thin > heavy)[:, heavy > 0.85].all()
axes[0].set_ylabel(r"Distribution function, $P(Z_1 \leq z)$")
axes[1].legend(loc="lower right", labelspacing=0.25)
plot.save(fig, "figure2", output_dir)
plt.show()

# %% [markdown]
# In both tails the heavy line is outermost. At $n = 2$ it is far outside, so the intervals will be
# wider than they need be. At $n = 5$ it is already close, as the paper says.
#
# ## The bound fails near its centre
#
# Near $z = 0$ the curves are too crowded to judge by eye. Definition 5 needs every one of them to
# pass through $(0, \tfrac12)$, so that $Z_1$ is positive exactly half the time. We check one, by the
# integral and by simulation.

# %%
positive = 1 - gamma.distribution("pivot", [0], 2, [0.3]).item()
simulated = np.mean(gamma.zscore("pivot", *gamma.draw(rng, 10 * n_resamples, 2, 0.3), 2) > 0)
print(f"P(Z1 > 0) at n = 2 and shape 0.3: {positive:.3f}; simulated, {simulated:.3f}")
assert positive > 0.55 and abs(simulated - positive) < 4 * 0.5 / np.sqrt(10 * n_resamples)

# %% [markdown]
# That is well above a half. So the claim as printed, that $Z_1^\star$ is stochastically fatter than
# $Z_1$ at every shape, is false, and Theorem 5 doesn't apply as it stands.
#
# What survives? The next figure takes each one-sided
# limit, and plots its coverage at the worst shape less its stated level. A valid limit stays at or
# above zero.

# %%
tails = np.linspace(0.01, 0.5, 50)
wide = np.concatenate([[1e-9], np.geomspace(0.003, 1000, 20), [1e9]])
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.2))
for size, dashes in ((2, "-"), (5, "--"), (20, ":")):
    for ax, missed in zip(axes, gamma.misses("im", tails, size, wide), strict=True):
        margin = tails - missed.max(axis=0)
        ax.plot(1 - tails, margin, dashes, color=plot.COLOURS["im"], label=f"$n = {size}$")
for ax, title in zip(axes, ("Upper limit", "Lower limit"), strict=True):
    ax.axhline(0, color=plot.GREY, linewidth=0.8)
    ax.set(title=title, xlabel="Stated level")
axes[0].set_ylabel("Worst coverage less the level")
axes[0].legend(loc="lower right")
plt.show()

# %% [markdown]
# The lower limit fails plainly, but only at levels that nobody uses. The upper limit dips below
# zero by almost too little to see, but does so at levels up to about 0.9. The table gives the level
# from which each kind of region covers at every shape, and the most that it falls short below that
# level.

# %%
check = gamma.bound_check([2, 5, 20, 200])
assert check["interval holds from"].max() <= 0.3 and check["lower limit holds from"].max() <= 0.75
assert 0.9 < check["upper limit holds from"].max() <= 0.92
assert check["upper limit shortfall"].max() < 0.0012
check

# %% [markdown]
# This is the guarantee that `imlib.gamma_mean` states: intervals are conservative at levels from
# 0.3, lower limits from 0.75, and upper limits from 0.92. An upper limit at a lower level, such as
# 90%, can fall short by about 0.001. All this is computed, not proved. The usual two-sided
# intervals are safe.
#
# ## The rats: printed against recomputed
#
# The paper sets its interval beside two from likelihood theory. The simplest of that family uses
# $r$, the signed root of the likelihood ratio statistic, and treats it as standard normal: that is
# *first order*, with an error in each tail that shrinks like $n^{-1/2}$. The *third-order*
# interval, whose error shrinks like $n^{-3/2}$, uses a corrected root, $r^*$, which
# [the talk's notebooks](../talk/4_profiling.ipynb) explain. The table also has `profile_im`, to
# which we return at the end.

# %%
table = rats.intervals()
im, third = (table.where(method=method) for method in ("im", "rstar"))
assert max(abs(third[end] - third[f"printed {end}"]) for end in ("low", "high")) < 0.06
assert abs(im["low"] - im["printed low"]) < 0.06 and im["high"] - im["printed high"] > 0.4
table

# %% [markdown]
# Three of the four printed ends agree with ours to about half a unit in their last digit. The IM's
# upper end does not: we get 134.9 where the paper has 134.4. The plausibility curves put that in
# proportion. Look for how little separates the methods with 20 observations.

# %%
results = [imlib.gamma_mean(times, method=method) for method in ("im", "rstar", "r")]
plot.compare(*results).set_xlabel("Mean survival time")
plt.show()

lengths = [np.ptp(tuple(each.interval(0.95))) for each in results]
assert lengths[0] > lengths[1] > lengths[2] > 0.9 * lengths[0]

# %% [markdown]
# The IM's interval is the longest and that of $r$ the shortest, by less than a tenth.
#
# Might the paper have computed something slightly different from what it describes? We tried its
# recipe with three estimates of the shape, each with and without the factor $c_n$. The third
# estimate is what $\kappa$ tends to for large shapes. The last column is the larger of the two
# ends' distances from print.

# %%
readings = rats.readings()
assert readings["off by"].min() > 0.05
readings

# %% [markdown]
# None rounds to the printed interval. The last row comes closest, and would match if its digits
# were cut off instead of rounded; but it drops both repairs, and among six tries one near miss proves
# little. The paper doesn't print the data, which we take from its source. They do reproduce its
# third-order interval, so they are unlikely to be the cause. imlib keeps the recipe as written.
#
# The paper also prints a *second-order* interval, without naming the method. Here are the usual
# candidates, which correct $r$ for its mean and variance, adjust the profile likelihood, or
# approximate a posterior. You needn't know them: look only for a last column near 0.

# %%
candidates = rats.second_order()
assert candidates["off by"].min() > 0.4
assert (readings["low"][4].round(1), readings["high"][4].round(1)) == rats.PRINTED["second order"]
candidates

# %% [markdown]
# None of them is within 0.4 at both ends, so we cannot say which method was meant. (The fifth row
# of the table before does round to these two numbers. It is no likelihood method, and we take that
# for a coincidence.)
#
# ## Where the paper ends (§6)
#
# The paper has one idea: predict as few auxiliary variables as possible. In a regular problem the
# nuisance parameter takes its own auxiliary variables away with it, and what is left is exact. In a
# non-regular one, a stochastic bound keeps the IM valid, at a price. Here is that price, for 95%
# intervals from samples of shape 1. Lengths vary wildly in samples so small, so we give the median
# of the log of the ratio of the two ends: 2.3 means a factor of 10.

# %%
methods = ("im", "r", "rstar", "profile_im")
study = imlib.coverage(
    lambda rng, count, size: rng.gamma(1, 1, (count, size)),
    {m: lambda x, m=m: imlib.gamma_mean(x, method=m, axis=-1) for m in methods},
    truth=1,
    grid=[2, 5],
    n_resamples=n_resamples,
    rng=rng,
)
rows = [
    {"n": size, "method": m, "coverage": study[m].two_sided[i]}
    | {"median log(high/low)": gamma.median_length(m, size, 1)}
    for i, size in enumerate(study.grid)
    for m in methods
]
price = imlib.Table(rows, formats={"coverage": ".3f", "median log(high/low)": ".2f"})
price

# %%
error = np.sqrt(0.95 * 0.05 / n_resamples)
print(f"A simulated coverage near 0.95 has a standard error of {error:.3f}.")
for size, covered in zip((2, 5), study["im"].two_sided, strict=True):
    by_integral = 1 - np.sum(gamma.misses("im", [0.025], size, [1]))
    assert by_integral > 0.96 and abs(covered - by_integral) < 4 * error
assert study["r"].two_sided.mean() < 0.85 + 4 * error
assert (abs(study["profile_im"].two_sided - 0.95) < 4 * error).all()
length = dict(zip(methods, price.where(n=2)["median log(high/low)"], strict=True))
assert length["im"] > 3 * length["profile_im"]

# %% [markdown]
# The paper's IM covers more often than it promises, and pays in length. The interval from $r$ is
# short because it is wrong. The paper closes by asking for valid methods that are more efficient in
# problems like this one, and by pointing to high dimensions, where knowing which variables not to
# predict matters most.
#
# The rows for `profile_im` show that its request can be met: the stated coverage, with under a
# third of the log length at $n = 2$. That method starts from the likelihood, and so belongs after the
# talk, in [Sharper intervals](../beyond/sharper_intervals.ipynb).
#
# ## What to remember
#
# - The gamma mean is not regular. The paper estimates the shape from $V_2$, forms a $t$-like pivot
#   $Z_1$, and bounds its distribution over all shapes.
# - A limiting distribution need not be a bound. Skewness loads the left tail of $Z_1$ beyond
#   Student's, which is why the recipe has $\kappa^\star$ and $c_n$.
# - The bound (5.7) holds in the tails and fails near the centre. Intervals at the usual levels are
#   conservative, by a wide margin in the smallest samples.
# - Two printed results don't reproduce: the bound as a claim about every $z$, and the upper end of
#   the rats' interval. The second-order interval we couldn't identify.
#
# ## Exercises
#
# **1.** How strongly do the data support the assertion that the mean survival time exceeds 100?
# Find its belief, and relate that to the plausibility of $\psi = 100$.
#
# <details><summary>Solution</summary>
#
# ```python
# result.belief_in((100, np.inf)), 1 - result.plausibility(100)
# ```
#
# Both are 0.89. Belief is 1 less the plausibility of the opposite assertion, $\psi \le 100$. The curve
# is rising there, so the most plausible such value is 100 itself.
#
# </details>
#
# **2.** Does keeping $\hat\nu$ within $[n - 1, 2n - 2]$ ever change it? And what does its value say
# about the rats?
#
# <details><summary>Solution</summary>
#
# Never. By the equation for $\kappa$, $\hat\nu = 2n\kappa V_2$ is the mean of $2n\alpha V_2$ at $\alpha = \kappa$. That mean
# moves steadily between those of Jensen's two limits, so it is already in range:
#
# ```python
# a = np.geomspace(1e-4, 1e4, 200)
# nu_hat = 2 * n * a * (special.digamma(n * a) - special.digamma(a) - np.log(n))
# nu_hat.min(), nu_hat.max()  # just above 19, just below 38
# ```
#
# For the rats $\hat\nu$ is 19.4, close to $n - 1$: their times are nearly normal.
#
# </details>
#
# That completes the paper. The talk meets the same enemy, the nuisance parameter, from the side of
# likelihood, and begins by asking what we should want of any method.
#
# Next: [Relevant, calibrated, secure](../talk/1_relevant_calibrated_secure.ipynb)
