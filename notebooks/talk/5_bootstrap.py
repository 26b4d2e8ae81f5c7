# %% [markdown]
# # The parametric bootstrap
#
# Follows the slide on simulation in Davison's *Marginalise or Profile?*
#
# For the pumps, the likelihood root $r$ said that a difference of 3.5 failures a year was just
# tenable, and $r^*$ said that it wasn't. The trouble with $r$ was that we took it to be standard
# normal when it is shifted.
#
# Why assume a distribution at all? We have a model and a computer. Can we simply *simulate* $R$, and
# is that as good as $r^*$?

# %% tags=["parameters"]
seed = 1
n_resamples = 19_999  # simulated data sets for each p-value
ns = [4, 8, 16, 32, 64, 128, 256]  # sizes of the first sample; the second is four times as large

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import accuracy, curved_family, exponential_rates
from imlib.studies.exponential_rates import matching_prior, rate_difference
from imlib.studies.quadrature import slope

plot.use_style()
leeway = 0.02 + 1.2 / np.sqrt(ns[-1])  # a slope reaches its limit only as n grows

# %% [markdown]
# ## One p-value, by hand
#
# To simulate we need values for all the parameters. The hypothesis supplies $\psi$. For $\lambda$ we
# take $\tilde\lambda$, the value that fits best *under the hypothesis* (the talk's
# $\hat\lambda_\psi$). Then:
#
# 1. Draw $S$ data sets from the model at $(\psi, \tilde\lambda)$.
# 2. Analyse each as if it were real, refitting everything, to get its root $r^\dagger(\psi)$.
# 3. Count how many are at or below the observed root $r^\circ(\psi)$.
#
# $$P\{R(\psi) \le r^\circ(\psi)\} \approx \frac{\#\{r^\dagger(\psi) \le r^\circ(\psi)\}}{S}$$

# %%
sums, sizes, psi = (1.5, 12), (3, 12), 3.5
observed = rate_difference(sums, sizes, method="r").zscore(psi)
rates = exponential_rates.fit(psi, sum(sums), sizes)

rng = np.random.default_rng(seed)
simulated = [rng.gamma(n, 1 / rate, n_resamples) for n, rate in zip(sizes, rates, strict=True)]
roots = rate_difference(simulated, sizes, method="r").zscore(psi)
by_hand = np.mean(roots <= observed)

# %% [markdown]
# Compare the simulated roots with the normal curve that $r$ assumes. The p-value is the area to the
# left of the line.

# %%
z = np.linspace(-4, 4, 41)
fig, ax = plt.subplots()
ax.hist(roots, z, density=True, color=plot.COLOURS["bootstrap"], label="simulated roots")
ax.plot(z, stats.norm.pdf(z), color=plot.COLOURS["r"], label="standard normal")
ax.axvline(observed, color=plot.BLACK, linestyle="--", label="observed root")
ax.set(xlabel=f"Likelihood root at ψ = {psi}", ylabel="Density")
ax.legend()
plt.show()

exact = rate_difference(sums, sizes, method="exact").pvalue(psi, alternative="less")
print(f"normal {stats.norm.cdf(observed):.4f}, bootstrap {by_hand:.4f}, exact {exact:.4f}")
assert abs(by_hand - exact) < 4.5 * np.sqrt(exact / n_resamples)
assert roots.mean() > 0.12 - 4.5 / np.sqrt(n_resamples)

# %% [markdown]
# The simulation has found the shift by itself. Its left tail is thinner than the normal one, and the
# p-value agrees with the exact conditional one, to within simulation error.
#
# ## From p-values to an interval
#
# An interval needs this at many values of $\psi$, each with its own $\tilde\lambda$ and its own
# simulation. `method="bootstrap"` does that, with two refinements. It reuses the same random numbers
# at every $\psi$, so that the curve doesn't jitter. And it counts the observed data as one more data
# set, giving $(k + 1)/(S + 1)$ for a count of $k$, so that a p-value is never 0.
#
# The talk also ties this bootstrap to *objective Bayes*, in which a rule chooses the prior. So we
# add the posterior under a prior that was [designed for good coverage](6_marginalising.ipynb).

# %%
results = {name: rate_difference(sums, sizes, method=name) for name in ("exact", "rstar", "r")}
results["bootstrap"] = rate_difference(
    sums, sizes, method="bootstrap", n_resamples=n_resamples, rng=seed
)
prior = matching_prior(sizes)
results["objective Bayes"] = rate_difference(sums, sizes, method="bayes", log_prior=prior)
ends = {name: np.array([*result.interval(0.9)]) for name, result in results.items()}

tails = results["exact"].significance_function(ends["bootstrap"])
assert np.all(abs(tails - [0.95, 0.05]) < 4.5 * np.sqrt(0.05 / n_resamples))
assert np.all(abs(ends["objective Bayes"] - ends["exact"]) < abs(ends["r"] - ends["exact"]) / 3)
imlib.Table(
    [{"method": name, "low": low, "high": high} for name, (low, high) in ends.items()],
    formats=".2f",
    caption="90% intervals for the difference of failure rates",
)

# %% [markdown]
# Simulation error aside, only $r$ is far from the exact interval. `imlib.gamma_mean`,
# `imlib.poisson_signal` and `imlib.from_model` take `method="bootstrap"` in the same way.
#
# ## Why it works, and why $\tilde\lambda$ matters
#
# We simulated with the wrong $\lambda$, so why is the answer so good? The distribution of $R$ depends
# on $\lambda$ only through its shift, which is of order $n^{-1/2}$. Our estimate of $\lambda$ is wrong
# by order $n^{-1/2}$ too. The error in the *simulated shift* is the product, $n^{-1}$. So any sensible
# bootstrap of $r$ gains one order.
#
# Using $\tilde\lambda$ gains another. Its error is nearly independent of $R$, so it is as likely to
# help as to hurt when $R$ is in the tail, and the $n^{-1}$ term averages out. The more obvious choice
# is to simulate once, from the overall estimate $(\hat\psi, \hat\lambda)$, and use those roots for
# every $\psi$. That is cheaper. But $\hat\psi$ is wrong precisely when $R$ is large, so its error
# doesn't average out.
#
# We can test this argument with no simulation noise, by computing the *ideal* bootstrap, with
# $S = \infty$, as an integral. Expect slopes of −½ for $r$, −1 for the bootstrap at the estimate,
# and −3/2 for the one at $(\psi, \tilde\lambda)$.

# %%
names = {"r": "r", "bootstrap_at_estimate": "bootstrap at the estimate"}
names |= {"rstar": "r*", "bootstrap": "bootstrap"}
errors = {name: accuracy.errors(method, ns) for method, name in names.items()}


def draw_errors(errors, ylabel):
    ax = plt.subplots(figsize=(7.5, 3.6))[1]
    for name, curve in errors.items():
        look = plot.style(name.split()[0]) | {"label": f"{name}: slope {slope(ns, curve):.1f}"}
        ax.loglog(ns, abs(curve), "o--" if " " in name else "o-", markersize=3, **look)
    ax.set(xlabel="Size of the first sample, n", ylabel=ylabel)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=3)
    plt.show()


draw_errors(errors, "Error in coverage of a 95% limit")
assert np.allclose([slope(ns, e) for e in errors.values()], [-0.5, -1, -1.5, -1.5], atol=leeway)

# %% [markdown]
# The bootstrap at $(\psi, \tilde\lambda)$ is third-order accurate, like $r^*$, and in this example its
# error is smaller still.
#
# The results that the talk cites, by Lee and Young and by DiCiccio and Young, say two more things
# about linear exponential families such as this one. The accuracy holds *conditionally*, although the
# simulation never conditions. And the error is *relative*: a tiny tail is right to a small fraction of
# itself. To check both, fix the total time $A$ one standard deviation above its usual value, and go
# far into the tail with our own small samples. A perfect method would have 1 in every row.

# %%
assert abs(slope(ns, accuracy.errors("bootstrap", ns, given=1)) + 1.5) < leeway

rows = []
for tail in (0.05, 1e-3, 1e-5):
    missed = {
        name: 1 - accuracy.limit_coverage(m, sizes, 1 - tail, given=1) for m, name in names.items()
    }
    rows.append({"claimed": f"{tail:g}"} | {name: chance / tail for name, chance in missed.items()})
ratios = imlib.Table(
    rows, formats=".3f", caption="True chance of a miss given A, divided by that claimed"
)
assert np.all(abs(ratios["bootstrap"] - 1) < 0.01) and np.all(ratios["r"] < 0.8)
ratios

# %% [markdown]
# Even at one in a hundred thousand, the ideal bootstrap is right to within 1% of the tail.
#
# ## Beyond linear families
#
# The talk doubts that third order survives in general, even in a curved exponential family. We can try
# the curved family of the [last notebook](4_profiling.ipynb), with rates $\theta$ and $1/\theta$.
#
# There $R$ has the same distribution at every $\theta$, so over all data sets the ideal bootstrap is
# *exact*. But this model has an ancillary statistic, and the shift in $R$ depends on it. The bootstrap
# applies the average shift to everyone. Here is the error among data sets whose ancillary is one
# standard deviation above its usual value.

# %%
given_ancillary = curved_family.conditional_errors(ns, given=1)
errors = {names[method]: curve for method, curve in given_ancillary.items()}
draw_errors(errors, "Error in coverage, given the ancillary")
assert np.allclose([slope(ns, e) for e in errors.values()], [-0.5, -1, -1.5], atol=leeway)

# %% [markdown]
# The bootstrap still beats $r$, but it has dropped to second order, while $r^*$ keeps third. It is a
# mild form of the [uniform example](1_relevant_calibrated_secure.ipynb): perfectly calibrated, over a
# reference set that isn't quite the relevant one. So the talk's doubt is justified for conditional
# accuracy. This example says nothing against unconditional accuracy.
#
# ## How large must $S$ be?
#
# A real bootstrap p-value also has a Monte Carlo error, of $\sqrt{p(1 - p)/S}$. How many data sets
# does it take, near $p = 0.05$, to bring that down to the error that each formula has anyway?

# %%
needed = {m: 0.05 * 0.95 / (accuracy.limit_coverage(m, sizes) - 0.95) ** 2 for m in ("r", "rstar")}
for method, size in needed.items():
    print(f"to match {names[method]}: about {float(f'{size:.1g}'):,.0f} data sets")
assert needed["r"] < 1_000 and needed["rstar"] > 1_000_000

# %% [markdown]
# A few hundred are enough to rival $r$, and it takes millions to rival $r^*$, each with two fits, at
# each $\psi$. That is the talk's "very large $S$". The bootstrap's merit is that it needs no theory
# beyond the ability to simulate and fit, which also makes it a good independent check on $r^*$.
#
# ## What to remember
#
# - Simulate $r$ from the fit *under the hypothesis*, $(\psi, \tilde\lambda)$, not from the estimate.
# - In a linear exponential family that is third-order accurate, conditionally too. With an ancillary
#   statistic, it can be second order where $r^*$ is third.
# - In practice the Monte Carlo error is usually the largest one left.
#
# ## Exercises
#
# **1.** Suppose that we ask about the *ratio* of the two failure rates. How accurate is the ideal
# bootstrap then?
#
# <details><summary>Solution</summary>
#
# It is exact. The root for the ratio depends on the data only through $\psi s_1/s_2$, whose
# distribution is a multiple of $F_{2n_1, 2n_2}$ whatever $\lambda$ is. Simulating with the wrong
# $\lambda$ costs nothing when $R$ is a pivot.
#
# </details>
#
# **2.** Particle physicists claim a discovery at five sigma, a tail of $2.9 \times 10^{-7}$. How many
# simulated data sets give that p-value with a standard error of 10%? What does imlib do if you ask for
# such a level with its default of 9,999?
#
# <details><summary>Solution</summary>
#
# A count of $k$ has a relative error of $1/\sqrt{k}$, so we need $k = 100$, and about 350 million data
# sets. With too few, imlib refuses rather than extrapolate. $r^*$ costs the same at any level.
#
# ```python
# try:
#     rate_difference(sums, sizes, method="bootstrap").interval(1 - 2.9e-7, "greater")
# except ValueError as error:
#     print(error)
# ```
#
# </details>
#
# Next: [marginalising](6_marginalising.ipynb), the other half of the talk's title.
