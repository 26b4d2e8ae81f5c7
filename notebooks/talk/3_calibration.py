# %% [markdown]
# # Calibration: how wrong is "95%"?
#
# Follows the slides on calibration in Davison's *Marginalise or Profile?*
#
# A workshop runs pumps from two suppliers until they fail. Three from supplier 1 last
# 1.5 years in all, and twelve from supplier 2 last 12 years in all. (We made these
# numbers up.) That is 2 failures a year against 1. How much worse could supplier 1
# really be?
#
# Two standard methods will give two different "95% upper limits". They can't both be
# right 95% of the time. This notebook finds out how far off each one is, and how fast
# more data repair it.

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every upper limit
n_pumps = 3  # from supplier 1; supplier 2 has four times as many
n_resamples = 100_000  # simulated experiments
ns = [4, 8, 16, 32, 64, 128, 256]  # growing first samples; the second has 4n

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, stats

import imlib
from imlib import plot
from imlib.studies import accuracy, claim, normal_regression
from imlib.studies.exponential_rates import rate_difference
from imlib.studies.quadrature import slope

# %%
plot.use_style()
rng, n_resamples = np.random.default_rng(seed), int(n_resamples)
sizes = n1, n2 = n_pumps, 4 * n_pumps
sums = n1 / 2, n2 / 1  # total times that give 2 failures a year, and 1

# %% [markdown]
# ## Two answers
#
# Take the lifetimes to be exponential, with failure rates $\lambda + \psi$ and
# $\lambda$. The difference $\psi$ is the interest parameter, and $\lambda$ is a
# nuisance. Unlike the accidents of the last notebook, these data are continuous: the
# numbers of failures $n_1$ and $n_2$ are fixed, and the total times $s_1$ and $s_2$ are
# random.
#
# Each method turns the data and a trial value of $\psi$ into a number that it treats as
# standard normal. **Wald's statistic** is the estimate minus $\psi$, over its standard
# error.


# %%
def wald(psi, s1, s2):
    rate1, rate2 = n1 / s1, n2 / s2
    return (rate1 - rate2 - psi) / np.sqrt(rate1**2 / n1 + rate2**2 / n2)


# %% [markdown]
# The **likelihood root** $r$ is the signed square root of the likelihood ratio
# statistic. It compares the best rates of all with the best that differ by $\psi$. The
# log likelihood is
#
# $$\ell = n_1 \log(\lambda + \psi) - (\lambda + \psi)s_1 + n_2 \log\lambda - \lambda s_2,$$
#
# and at a fixed $\psi$ its maximum solves
# $n_1/(\lambda + \psi) + n_2/\lambda = s_1 + s_2$, a quadratic in $\lambda$.


# %%
def loglik(rate1, rate2, s1, s2):
    return n1 * np.log(rate1) - rate1 * s1 + n2 * np.log(rate2) - rate2 * s2


# %%
def root(psi, s1, s2):
    b = (n1 + n2) / (s1 + s2) - psi
    rate = (b + np.sqrt(b**2 + 4 * n2 * psi / (s1 + s2))) / 2
    drop = loglik(n1 / s1, n2 / s2, s1, s2) - loglik(rate + psi, rate, s1, s2)
    return np.sign(n1 / s1 - n2 / s2 - psi) * np.sqrt(2 * drop)


# %% [markdown]
# Both fall as $\psi$ rises. The upper limit is where they reach the normal quantile
# $-z$ that leaves one minus the level below it.

# %%
z, statistics = stats.norm.ppf(level), {"wald": wald, "r": root}


def upper_limit(statistic):
    return optimize.brentq(lambda psi: statistic(psi, *sums) + z, 1.01, 50)


# %%
limits = {method: upper_limit(f) for method, f in statistics.items()}
for method, limit in limits.items():
    print(f"{method:>4}: supplier 1 has at most {limit:.2f} more failures a year")

# %% tags=["check"]
for method, limit in limits.items():
    ours = rate_difference(sums, sizes, method=method).interval(level, "less").high
    claim(f"imlib's limit by {method} is the one by hand.", np.isclose(ours, limit))

# %% [markdown]
# ## The test of a limit
#
# An upper limit $\psi_\alpha$ of level $\alpha$ is computed from the data, so it is
# random. (As on the slide, $\alpha$ is now the coverage, such as 0.95, and not the
# error rate.) It is **calibrated** if it reaches the truth exactly as often as it
# claims to:
#
# $$P(\psi \le \psi_\alpha) = \alpha \quad \text{for every } 0 < \alpha < 1.$$
#
# We can check that by repeating the experiment with known rates, 2 and 1. We need not
# find the limits: one reaches the truth exactly when its statistic, at the true
# $\psi = 1$, is still above $-z$.

# %%
s1, s2 = rng.gamma(n1, 1 / 2, n_resamples), rng.gamma(n2, 1, n_resamples)
simulated = {method: np.mean(f(1, s1, s2) > -z) for method, f in statistics.items()}

# %% [markdown]
# We can also do without simulation. The data are two gamma variables, so the
# probability is a double integral, which `accuracy.limit_coverage` evaluates. The two
# routes should agree.

# %%
exact = {method: accuracy.limit_coverage(method, sizes, level) for method in statistics}
rows = [{"method": m, "simulated": simulated[m], "exact": exact[m]} for m in exact]
imlib.Table(rows, formats=".4f", caption=f"Coverage of upper limits, level {level}")

# %% tags=["check"]
for method, share in exact.items():
    error = np.sqrt(share * (1 - share) / n_resamples)
    claim(
        f"For {method}, the two agree within 4.5 Monte Carlo errors.",
        abs(simulated[method] - share) < 4.5 * error,
    )
at_95 = [accuracy.limit_coverage(method, sizes, 0.95) for method in statistics]
claim("At 95%, Wald's limit covers too seldom, and r's too often.", at_95[0] < 0.95 < at_95[1])

# %% [markdown]
# Neither is calibrated. At 95%, Wald's limit is too low too often, and that of $r$ errs
# the other way. These errors will soon be too small for a simulation to see, so from
# here on we use the integral.
#
# ## Orders of accuracy
#
# As the sample size $n$ grows with the number of parameters fixed, the coverage has an
# expansion
#
# $$P(\psi \le \psi_\alpha) = \alpha + A_1 n^{-1/2} + A_2 n^{-1} + A_3 n^{-3/2} + \cdots$$
#
# whose coefficients depend on the method, on $\alpha$ and on the true
# $(\psi, \lambda)$. The terms are the errors of first, second and third **order**. A
# method is called first-order accurate if $A_1$ is there, second-order accurate if it
# starts at $A_2$, and so on.
#
# `accuracy.errors` gives the coverage less the level, for samples of $n$ and $4n$. We
# take it for the upper limit, and for the two-sided interval from $\psi_{1 - \alpha}$
# to $\psi_\alpha$.

# %%
top = {method: accuracy.errors(method, ns, level) for method in statistics}
bottom = {method: accuracy.errors(method, ns, 1 - level) for method in statistics}
two_sided = {method: top[method] - bottom[method] for method in statistics}

# %% [markdown]
# An error like $n^{-k/2}$ is a straight line of slope $-k/2$ on log-log axes, so we can
# read the order from a plot. Small samples bend the line, so we quote the slope between
# the two largest sizes. Look at which lines are parallel.

# %% alt="Errors in coverage against sample size, on log scales. For an upper limit, Wald and r both have slope minus one half. For a two-sided interval both have slope minus one."
fig, axes = plt.subplots(1, 2, figsize=(8, 3.6), sharey=True)
for ax, curves in zip(axes, (top, two_sided), strict=True):
    for method, errors in curves.items():
        look = plot.style(method)
        look["label"] += f": slope {slope(ns, errors):.1f}"
        ax.loglog(ns, abs(errors), ".-", **look)
    ax.set(xlabel="Size of the first sample, n")
    ax.legend(loc="lower left")
axes[0].set(title="Upper limit", ylabel="Size of the error in coverage")
axes[1].set(title="Two-sided interval")
plt.show()

# %% tags=["check"]
leeway = 0.02 + 1.2 / np.sqrt(ns[-1])  # the next term bends a slope by about 1/√n
for method in statistics:
    claim(f"{method}'s limit is first order.", abs(slope(ns, top[method]) + 0.5) < leeway)
    claim(f"{method}'s interval is second order.", abs(slope(ns, two_sided[method]) + 1) < leeway)

# %% [markdown]
# For a one-sided limit, Wald and $r$ are first-order accurate: to cut the error tenfold
# you need a hundred times the data. A third-order method would need under five times,
# and the [next notebook](4_profiling.ipynb) builds one.
#
# ## Why two-sided errors cancel
#
# Each line on the right is steeper than its partner on the left. The reason is that the
# first-order error is a *shift*. Write $R$ for the root at the true $\psi$, seen as a
# random variable. If it is normal with a small mean $b/\sqrt{n}$ in place of 0, then
#
# $$P(\psi \le \psi_\alpha) = \Phi(z_\alpha + b/\sqrt{n}) \approx \alpha + b\,\phi(z_\alpha)\,n^{-1/2},$$
#
# where $\Phi$ and $\phi$ are the standard normal distribution function and density, and
# $z_\alpha = \Phi^{-1}(\alpha)$. The density is symmetric, so $A_1$ is the same at
# $\alpha$ and at $1 - \alpha$. The coverage of an interval is the *difference* of those
# two probabilities, and $A_1$ drops out. (Skewness, which Wald's statistic also has, is
# symmetric in the same way.)
#
# Here are the two ways for the interval from $r$ to miss. Each should lie on the dotted
# line.

# %%
too_low, too_high = 1 - level - top["r"], 1 - level + bottom["r"]
misses = {
    "interval wholly above the truth": (too_high, "--"),
    "average of the two": ((too_low + too_high) / 2, "-"),
    "interval wholly below the truth": (too_low, "-."),
}

# %% alt="The two chances of a miss for r against sample size. One lies above the target and one below, and their average is much closer to it than either."
fig, ax = plt.subplots()
ax.axhline(1 - level, color=plot.GREY, linestyle=":")
for text, (chances, dashes) in misses.items():
    ax.semilogx(ns, chances, dashes, color=plot.COLOURS["r"], label=text)
ax.set(xlabel="Size of the first sample, n", ylabel="Chance of a miss, for r")
ax.legend(handlelength=3)
plt.show()

# %% tags=["check"]
claim(
    "r misses too seldom below, and too often above.", [too_low < 1 - level, too_high > 1 - level]
)
claim("The total is nearer its target than the worse side.", abs(two_sided["r"]) < abs(bottom["r"]))

# %% [markdown]
# The interval misses too often on one side and too seldom on the other, and the total
# looks fine. That is cancellation, not accuracy. If you care about one end, as with a
# safety limit or a claim of discovery, a good two-sided coverage tells you little.
#
# ## When the number of parameters grows
#
# The talk names two things that degrade calibration. One is discreteness, which has
# [its own notebook](8_discreteness.ipynb). The other is nuisance parameters. Our
# expansion assumed a fixed number $p$ of them, but modern data sets add parameters as
# they add observations. The talk's rule of thumb, after
# [Sartori 2003](../bibliography.ipynb#Sartori-2003) and
# [Tang and Reid 2020](../bibliography.ipynb#Tang-and-Reid-2020), is that very broadly
# the classical results survive if $p$ grows more slowly than $n^{1/3}$. Its reason is a
# bias of order $p^3/n$.
#
# ### An experiment in which p³/n decides
#
# Share $n$ normal observations, of variance 1, equally among $p$ groups. Let $\psi$ be
# the length of the vector of the $p$ group means, and let its true value be 1. Each
# mean is estimated with variance $p/n$, so $\hat\psi$ has a standard error of about
# $\sqrt{p/n}$. The best fit of length $\psi$ just rescales the estimates, which gives
# $r = (\hat\psi - \psi)\sqrt{n/p}$.
#
# Noise lengthens a vector. Each of the $p$ errors adds $p/n$ to $\hat\psi^2$ on
# average, so $\hat\psi$ is too large by about $p^2/(2n)$. What matters for calibration
# is that bias in standard errors, which is the shift in $R$:
#
# $$\left(\frac{\text{bias}}{\text{standard error}}\right)^2 \approx \frac{p^3}{4n}.$$
#
# To test this, we count how often the *lower* limit wrongly lies above the truth.


# %%
def false_rejections(n, p, size=2_000):
    estimates = rng.normal(1 / np.sqrt(p), np.sqrt(p / n), (size, p))
    r = (np.linalg.norm(estimates, axis=1) - 1) * np.sqrt(n / p)
    return np.mean(r > z)


# %%
ratios = np.geomspace(0.01, 100, 9)  # values of p³/n
groups = [50, 150, 400]
rejected = {p: [false_rejections(p**3 / ratio, p) for ratio in ratios] for p in groups}
predicted = stats.norm.cdf(np.sqrt(ratios) / 2 - z)

# %% [markdown]
# At any one value of $p^3/n$, these experiments differ in size by a factor of over 500.
# If that quantity is what decides, they will all fall on one curve.

# %% alt="The chance of a false rejection against p cubed over n. Simulations with 50, 150 and 400 groups all lie on one predicted curve, which rises from the nominal rate to nearly 1."
fig, ax = plt.subplots()
ax.axhline(1 - level, color=plot.GREY, linestyle=":")
ax.semilogx(ratios, predicted, color=plot.COLOURS["r"], label="predicted by the shift")
for p, marker in zip(groups, "o+x", strict=True):
    ax.plot(ratios, rejected[p], marker, c=plot.BLACK, mfc="none", label=f"p = {p}")
ax.set(xlabel="p³/n", ylabel="Chance of a false rejection, for r")
ax.legend()
plt.show()

# %% tags=["check"]
for p in groups:
    scale = p**2 / ratios  # n/p
    exact = stats.ncx2.sf((np.sqrt(scale) + z) ** 2, p, scale)
    # 4.5 Monte Carlo errors, at their largest.
    claim(
        f"At p = {p}, the noncentral χ² agrees.", abs(rejected[p] - exact) < 4.5 * 0.5 / 2_000**0.5
    )
    # The prediction drops terms of order 1/p, which matter most at high levels.
    claim(f"At p = {p}, the shift predicts the error.", abs(exact - predicted) < 8 / p)

# %% [markdown]
# They do, and more closely as $p$ grows. In this model $r$ is calibrated only if
# $p^3/n$ is small, so no general result for it can allow $p$ to grow as fast as
# $n^{1/3}$. The slide doesn't say on what scale its bias is measured. Here $p^3/n$ is
# the order of the *squared* bias, in standard errors.
#
# ### A kinder model
#
# Many models tolerate more. Take the variance $\sigma^2$ of $n$ normal observations
# with $p$ unknown means. Each fitted mean soaks up one degree of freedom, so the
# maximum likelihood estimate is too small by the fraction $p/n$. Its relative standard
# error is $\sqrt{2/n}$. So the shift in $R$ is
#
# $$\frac{\text{bias}}{\text{standard error}} \approx -\frac{p}{\sqrt{2n}},$$
#
# which vanishes if $p$ grows more slowly than $n^{1/2}$. The sum of squares is
# $\sigma^2\chi^2_{n-p}$, so we can compute exactly how often the upper limit falls
# short. Look for the curves that don't come down to the dotted line.

# %%
n = np.round(np.geomspace(100, 10**7, 11))
powers = {"1/3": 1 / 3, "1/2": 1 / 2, "3/4": 3 / 4}
rates = {
    text: normal_regression.rejection_rate("r", n, np.round(n**power), 1 - level)
    for text, power in powers.items()
}

# %% alt="The chance of a false rejection against n. It falls slowly to the nominal rate when p is the cube root of n, stays too high when p is the square root, and rises to 1 when p is n to the three quarters."
fig, ax = plt.subplots()
ax.axhline(1 - level, color=plot.GREY, linestyle=":")
for text, chances in rates.items():
    ax.semilogx(n, chances, color=plot.COLOURS["r"])
    ax.text(1.3 * n[-1], chances[-1], f"$p = n^{{{text}}}$", va="bottom")
ax.set(xlabel="Observations, n", ylabel="Chance of a false rejection, for r")
ax.set(xlim=(100, 1e8), ylim=(0, 1.08))
plt.show()

# %% tags=["check"]
settled = stats.norm.cdf(np.sqrt(0.5) - z)
claim(
    "At the cube root, r recovers to within 15% of its rate.", rates["1/3"][-1] < 1.15 * (1 - level)
)
claim(
    "At the square root, it settles where the shift says.", abs(rates["1/2"][-1] - settled) < 0.002
)
claim("It is never much better than that.", rates["1/2"] > settled - 0.004)
claim("At the power 3/4, it ends up wrong almost always.", rates["3/4"][-1] > 0.999)

# %% [markdown]
# At $p = n^{1/3}$, $r$ recovers, though very slowly. At $p = n^{1/2}$ it rejects a true
# hypothesis too often however large the sample, and at $n^{3/4}$ it is wrong almost
# always. So this model tolerates more than the rule of thumb, which has to cover
# general ones. It is an instance of the talk's remark that these methods can be
# accurate where the theory gives no promise.
#
# ## What to remember
#
# - A limit is calibrated if it covers as often as it says. The order of accuracy is the
#   slope at which its error falls: −½ for Wald and $r$.
# - Two-sided intervals gain an order because their two errors cancel. Check each side.
# - With many nuisance parameters, more data need not repair a first-order method. In
#   general $p^3/n$ must be small.
#
# ## Exercises
#
# **1.** In the variance example with $p = n^{1/2}$, find where the chance of a false
# rejection settles, without computing a $\chi^2$ probability.
#
# <details><summary>Solution</summary>
#
# The shift in $R$ is $-p/\sqrt{2n} = -0.707$, at every $n$. The test rejects when
# $R < -z$, which has probability $\Phi(0.707 - z)$. For a 5% test that is 17%.
#
# </details>

# %% tags=["solution"]
by_shift = stats.norm.cdf(np.sqrt(0.5) - z)
print(f"{by_shift:.3f} by the shift, {rates['1/2'][-1]:.3f} exactly")

# %% [markdown]
# **2.** Measure the order of $r$ when the two samples have the same size and the same
# rate. Why would this be a misleading example to publish?
#
# <details><summary>Solution</summary>
#
# The slope is −1. Swapping the samples changes the sign of $R$ and not its
# distribution, so $R$ is symmetric and $A_1 = 0$. That is a property of this one true
# value, not of the method.
#
# </details>

# %% tags=["solution"]
covered = [accuracy.limit_coverage("r", (n, n), level, rates=(1, 1)) for n in ns]
round(slope(ns, np.array(covered) - level), 1)

# %% [markdown]
# ## Further reading
#
# [Sartori 2003](../bibliography.ipynb#Sartori-2003) and
# [Tang and Reid 2020](../bibliography.ipynb#Tang-and-Reid-2020) are the talk's sources
# on many nuisance parameters. The length of a vector of means is the paper's
# [§4.3](../paper/5_many_normal_means.ipynb), which has an exact answer for it.
#
# Next: [profiling](4_profiling.ipynb), which finds where the shift in $R$ comes from
# and removes it.
