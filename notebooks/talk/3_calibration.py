# %% [markdown]
# # Calibration: how wrong is "95%"?
#
# Follows the slides on calibration in Davison's *Marginalise or Profile?*
#
# A workshop runs pumps from two suppliers until they fail. Three from supplier 1 last 1.5 years in
# all, and twelve from supplier 2 last 12 years in all. (We made these numbers up.) That is 2
# failures a year against 1. How much worse could supplier 1 really be?
#
# Three standard methods will give three different "95% upper limits". They can't all be right 95%
# of the time. This notebook finds out how far off each one is, and how fast more data repair it.

# %% tags=["parameters"]
seed = 1
n_resamples = 100_000  # simulated experiments, to check the exact calculation
ns = [4, 8, 16, 32, 64, 128, 256]  # sizes of the first sample; the second is four times as large

# %%
import matplotlib.pyplot as plt
import numpy as np

import imlib
from imlib import plot
from imlib.studies import accuracy, discreteness, normal_regression
from imlib.studies.exponential_rates import rate_difference
from imlib.studies.quadrature import slope

plot.use_style()
leeway = 0.02 + 1.2 / np.sqrt(ns[-1])  # a slope reaches its limit only as n grows

# %% [markdown]
# ## Three answers
#
# Take the lifetimes to be exponential, with failure rates $\lambda + \psi$ and $\lambda$. The
# difference $\psi$ is the interest parameter, and $\lambda$ is a nuisance. Unlike the accidents of
# the last notebook, these data are continuous: the numbers of failures are fixed, and the times are
# random. Each method turns the data and a trial value of $\psi$ into a number that it treats as
# standard normal:
#
# - **Wald's statistic**, the estimate minus $\psi$, over its standard error;
# - the **likelihood root** $r$, the signed square root of the likelihood ratio statistic;
# - the **modified root** $r^*$, which is $r$ plus a small correction.
#
# The [next notebook](4_profiling.ipynb) builds $r$ and $r^*$. Here they are three contestants.

# %%
sums, sizes = (1.5, 12), (3, 12)
names = {"wald": "Wald", "r": "r", "rstar": "r*"}
for method, name in names.items():
    limit = rate_difference(sums, sizes, method=method).interval(0.95, "less").high
    print(f"{name:>4}: supplier 1 has at most {limit:.2f} more failures a year")

# %% [markdown]
# ## The test of a limit
#
# An upper limit $\psi_\alpha$ of level $\alpha$ is computed from the data, so it is random. (As on
# the slide, $\alpha$ is now the coverage, such as 0.95, and not the error rate.) It is
# **calibrated** if it reaches the truth exactly as often as it claims to:
#
# $$P(\psi \le \psi_\alpha) = \alpha \quad \text{for every } 0 < \alpha < 1.$$
#
# We can check that by repeating the experiment with known rates, 2 and 1. We can also do without
# simulation: the data reduce to two gamma variables, so the probability is a double integral.
# `accuracy.limit_coverage` evaluates it. The two routes should agree.

# %%
study = imlib.coverage(
    lambda rng, size: (rng.gamma(3, 1 / 2, size), rng.gamma(12, 1, size)),
    {name: lambda sums, m=m: rate_difference(sums, sizes, method=m) for m, name in names.items()},
    truth=1,
    levels=0.95,
    n_resamples=n_resamples,
    rng=seed,
)
exact = np.array([accuracy.limit_coverage(method, sizes, 0.95) for method in names])
assert np.all(abs(study.upper - exact) < 4.5 * study.standard_error("upper"))
assert exact[0] < 0.94 and exact[1] > 0.955 and abs(exact[2] - 0.95) < 0.0005
imlib.Table(
    [
        {"method": name, "simulated": simulated, "exact": integral}
        for name, simulated, integral in zip(names.values(), study.upper, exact, strict=True)
    ],
    formats=".4f",
    caption="How often the 95% upper limit reaches the truth",
)

# %% [markdown]
# Wald's limit is too low too often, and that of $r$ errs the other way. With just three failures in
# one sample, $r^*$ is right to the third decimal. Its error is already too small for the simulation
# to see, so from here on we use the integral.
#
# ## Orders of accuracy
#
# As the sample size $n$ grows with the number of parameters fixed, the coverage has an expansion
#
# $$P(\psi \le \psi_\alpha) = \alpha + A_1 n^{-1/2} + A_2 n^{-1} + A_3 n^{-3/2} + \cdots$$
#
# whose coefficients depend on the method, on $\alpha$ and on the true $(\psi, \lambda)$. The
# terms are the errors of first, second and third **order**. A method is called first-order accurate
# if $A_1$ is there, second-order accurate if it starts at $A_2$, and so on.
#
# An error like $n^{-k/2}$ is a straight line of slope $-k/2$ on log-log axes, so we can read the
# order from a plot. Small samples bend the line, so we quote the slope between the two largest
# sizes. On the left is the 95% upper limit. On the right is the two-sided 90% interval, which runs
# from $\psi_{0.05}$ to $\psi_{0.95}$. Look at which lines are parallel.

# %%
top = {name: accuracy.errors(method, ns, 0.95) for method, name in names.items()}
bottom = {name: accuracy.errors(method, ns, 0.05) for method, name in names.items()}
two_sided = {name: top[name] - bottom[name] for name in top}

fig, axes = plt.subplots(1, 2, figsize=(8, 3.8), sharey=True)
for ax, curves in zip(axes, (top, two_sided), strict=True):
    for name, errors in curves.items():
        look = plot.style(name) | {"label": f"{name}: slope {slope(ns, errors):.1f}"}
        ax.loglog(ns, abs(errors), marker="o", markersize=3, **look)
    ax.set(xlabel="Size of the first sample, n")
    ax.legend(loc="lower left")
axes[0].set(title="95% upper limit", ylabel="Size of the error in coverage")
axes[1].set(title="90% two-sided interval")
plt.show()

# %%
slopes = [[slope(ns, errors) for errors in curves.values()] for curves in (top, two_sided)]
assert np.allclose(slopes, [[-0.5, -0.5, -1.5], [-1, -1, -2]], atol=leeway)
assert abs(top["r*"][0]) < abs(top["r"][-1])
accuracy.orders(ns, top)

# %% [markdown]
# For a one-sided limit, Wald and $r$ are first-order accurate: to cut the error tenfold you need a
# hundred times the data. $r^*$ is third-order accurate, and needs under five times. It does better
# on the smallest sample here than $r$ does on the largest.
#
# ## Why two-sided errors cancel
#
# Every line on the right is steeper than its partner on the left. The reason is that the first-order
# error is a *shift*. Write $R$ for the root at the true $\psi$, seen as a random variable. If it is
# normal with a small mean $b/\sqrt{n}$ in place of 0, then
#
# $$P(\psi \le \psi_\alpha) = \Phi(z_\alpha + b/\sqrt{n}) \approx \alpha + b\,\phi(z_\alpha)\,n^{-1/2},$$
#
# where $\Phi$ and $\phi$ are the standard normal distribution function and density, and
# $z_\alpha = \Phi^{-1}(\alpha)$. The density is symmetric, so $A_1$ is the same at $\alpha$ and at
# $1 - \alpha$. The coverage of an interval is the *difference* of those two probabilities, and
# $A_1$ drops out. (Skewness, which Wald's statistic also has, is symmetric in the same way. So is
# $A_3$, which is why $r^*$ gains an order too.)
#
# Here are the two ways for the 90% interval from $r$ to miss. Each should happen 5% of the time.

# %%
too_low, too_high = 0.05 - top["r"], 0.05 + bottom["r"]
fig, ax = plt.subplots()
ax.axhline(0.05, color=plot.GREY, linestyle=":")
for misses, dashes, text in [
    (too_high, "--", "interval wholly above the truth"),
    ((too_low + too_high) / 2, "-", "average of the two"),
    (too_low, "-.", "interval wholly below the truth"),
]:
    ax.semilogx(ns, misses, dashes, color=plot.COLOURS["r"], label=text)
ax.set(xlabel="Size of the first sample, n", ylabel="Chance of a miss, for r")
ax.legend(handlelength=3)
plt.show()

assert np.all(too_low < 0.05) and np.all(too_high > 0.05)
assert np.all(abs(two_sided["r"]) < abs(bottom["r"]))

# %% [markdown]
# The interval misses too often on one side and too seldom on the other, and the total looks fine.
# That is cancellation, not accuracy. If you care about one end, as with a safety limit or a claim
# of discovery, a good two-sided coverage tells you little.
#
# ## What discreteness costs $r^*$
#
# The talk names two things that degrade calibration. One is nuisance parameters. The other is
# discreteness, for which it lowers $r^*$ from third order to second. That needs a careful reading.
#
# Take a binomial count $K$ from $m$ trials, with no nuisance parameter at all. Its limit can take
# only $m + 1$ values. As the true proportion moves past one of them, that count stops covering, and
# the coverage drops by the count's whole probability, which is of order $m^{-1/2}$. No formula for
# the limit can remove such a jump. The best that it can do is to put the target in the *middle* of
# the jump, by approximating the **mid-p value** $P(K < k) + \frac12 P(K = k)$.
#
# So there are two errors to measure at a jump: midway, and on its worse side.

# %%
ms = 10 * 2 ** np.arange(9)
fig, axes = plt.subplots(1, 2, figsize=(8, 3.6), sharey=True)
slopes = []
for method in ("r", "rstar"):
    worse_side, midway = discreteness.limit_errors(method, ms)
    for ax, errors in zip(axes, (midway, worse_side), strict=True):
        slopes.append(slope(ms, errors))
        look = plot.style(method) | {"label": f"{names[method]}: slope {slopes[-1]:.1f}"}
        ax.loglog(ms, errors, marker="o", markersize=3, **look)
        ax.set(xlabel="Number of trials, m")
        ax.legend(loc="lower left")
axes[0].set(title="Midway through a jump", ylabel="Error in coverage of a 95% limit")
axes[1].set(title="On the worse side of the jump")
plt.show()

assert np.allclose(slopes, [-0.5, -0.5, -1, -0.5], atol=0.1)

# %% [markdown]
# On the left is the talk's second order: $r^*$ tracks the mid-p value with slope −1, where $r$
# manages −½. On the right is the coverage itself, and there both are first order. **With counts,
# the claim holds for the mid-p value, but not for the coverage as defined above.** The
# [final notebook](8_discreteness.ipynb) draws these jumps. They shrink when several counts combine
# into a statistic with many possible values, as in the thirty Poisson counts of the talk's
# [Table 3](7_poisson_channels.ipynb).
#
# ## When the number of parameters grows
#
# The expansion assumed a fixed number $p$ of parameters. Modern data sets add parameters as they
# add observations. The talk's rule of thumb, after Sartori and after Tang and Reid, is that the
# classical results survive if $p$ grows more slowly than $n^{1/3}$.
#
# A case that we can solve exactly is the variance $\sigma^2$ of $n$ normal observations with $p$
# unknown means. Each fitted mean soaks up one degree of freedom, so the maximum likelihood estimate
# is too small by the fraction $p/n$. Its relative standard error is $\sqrt{2/n}$. The ratio,
#
# $$\frac{\text{bias}}{\text{standard error}} \approx -\frac{p}{\sqrt{2n}},$$
#
# is the shift in $R$, and it vanishes only if $p$ grows more slowly than $n^{1/2}$. Below, a
# one-sided 5% test asks whether the variance is smaller than its true value. Look for the curves
# that don't come down to 0.05.

# %%
n = np.round(np.geomspace(100, 10**7, 11))
powers = {"1/3": 1 / 3, "1/2": 1 / 2, "3/4": 3 / 4, "7/8": 7 / 8}
rates = {
    (method, text): normal_regression.rejection_rate(method, n, np.round(n**power))
    for method in ("r", "rstar")
    for text, power in powers.items()
}
fig, axes = plt.subplots(1, 4, figsize=(9, 3), sharey=True)
for ax, text in zip(axes, powers, strict=True):
    for method in ("r", "rstar"):
        ax.loglog(n, rates[method, text], **plot.style(method))
    ax.axhline(0.05, color=plot.GREY, linestyle=":")
    ax.set(title=f"$p = n^{{{text}}}$", xlabel="Observations, n", xticks=[1e2, 1e4, 1e6])
ticks = [0.05, 0.1, 0.2, 0.5, 1]
axes[0].set(ylabel="Chance of a false rejection", yticks=ticks, yticklabels=ticks)
axes[0].legend()
plt.show()

# %%
last = {key: values[-1] for key, values in rates.items()}
assert last["r", "1/3"] < 0.056 and abs(last["r", "1/2"] - 0.174) < 0.002
assert last["rstar", "1/2"] < 0.0501 and 0.06 < last["rstar", "3/4"] < 0.07
assert np.all(abs(rates["rstar", "1/3"] - 0.05) < 0.002) and np.all(rates["r", "1/2"] > 0.17)
assert last["r", "3/4"] > 0.999 and last["rstar", "7/8"] > 0.9

# %% [markdown]
# At $p = n^{1/3}$, $r^*$ is right from the start, and $r$ recovers very slowly. At $p = n^{1/2}$,
# $r$ rejects a true hypothesis at least 17% of the time however large the sample, while $r^*$ is
# untroubled. $r^*$ begins to slip at $n^{3/4}$, where $r$ is wrong almost always, and beyond that
# it fails too.
#
# So this model tolerates more than the rule of thumb, which has to cover general ones. It is an
# instance of the talk's remark that these methods often work where the theory gives no promise.
# The slide's reason for the rule, a bias of order $p^3/n$, is not the size of the bias here, which
# is $p/n$. We read it as the quantity that must be small in the worst case, and have not tested
# that.
#
# ## What to remember
#
# - A limit is calibrated if it covers as often as it says. The order of accuracy is the slope at
#   which its error falls: −½ for Wald and $r$, and −3/2 for $r^*$.
# - Two-sided intervals gain an order because their two errors cancel. Check each side.
# - With counts, $r^*$ is second-order accurate for the mid-p value. Coverage still jumps.
# - With many nuisance parameters, more data need not repair a first-order method.
#
# ## Exercises
#
# **1.** Derive the 17% without computing a $\chi^2$ probability.
#
# <details><summary>Solution</summary>
#
# With $p = n^{1/2}$ the shift in $R$ is $-p/\sqrt{2n} = -0.707$, at every $n$. The test rejects when
# $R < -1.645$, which has probability $\Phi(-1.645 + 0.707) = 0.174$.
#
# </details>
#
# **2.** Measure the order of $r$ when the two samples have the same size and the same rate. Why
# would this be a misleading example to publish?
#
# <details><summary>Solution</summary>
#
# ```python
# errors = [accuracy.limit_coverage("r", (n, n), rates=(1, 1)) - 0.95 for n in ns]
# print(round(slope(ns, errors), 1))
# ```
#
# The slope is −1. Swapping the samples changes the sign of $R$ and not its distribution, so $R$ is
# symmetric and $A_1 = 0$. That is a property of this one true value, not of the method.
#
# </details>
#
# Next: [profiling](4_profiling.ipynb), which finds where the shift in $R$ comes from and removes it.
