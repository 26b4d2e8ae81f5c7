# %% [markdown]
# # The parametric bootstrap
#
# Follows the slide on simulation in Davison's *Marginalise or Profile?*
#
# For the pumps, the likelihood root $r$ said that a difference of 3.5 failures a year
# was just tenable, and $r^*$ said that it wasn't. The trouble with $r$ was that we took
# it to be standard normal when it is shifted.
#
# Why assume a distribution at all? We have a model and a computer. Can we simply
# *simulate* $R$, and is that as good as $r^*$?

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval and upper limit
n_pumps = 3  # from supplier 1; supplier 2 has four times as many
n_resamples = 19_999  # simulated data sets for each p-value
ns = [4, 8, 16, 32, 64, 128, 256]  # growing first samples; the second has 4n

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, stats

import imlib
from imlib import plot
from imlib.studies import accuracy, claim, curved_family
from imlib.studies.exponential_rates import fit, rate_difference, root
from imlib.studies.quadrature import slope

# %%
plot.use_style()
rng, n_resamples = np.random.default_rng(seed), int(n_resamples)
sizes = n1, n2 = n_pumps, 4 * n_pumps
sums = n1 / 2, n2 / 1  # total times that give 2 failures a year, and 1

# %% [markdown]
# ## One p-value, by hand
#
# To simulate we need values for all the parameters. The hypothesis supplies $\psi$. For
# $\lambda$ we take $\tilde\lambda$, the value that fits best *under the hypothesis*
# (the talk's $\hat\lambda_\psi$). Then:
#
# 1. Draw $S$ data sets from the model at $(\psi, \tilde\lambda)$.
# 2. Analyse each as if it were real, refitting everything, to get its root
#    $r^\dagger(\psi)$.
# 3. Count how many are at or below the observed root $r^\circ(\psi)$.
#
# $$P\{R(\psi) \le r^\circ(\psi)\} \approx \frac{\#\{r^\dagger(\psi) \le r^\circ(\psi)\}}{S}$$
#
# A sample's total time is a gamma variable divided by its rate. We draw the gamma
# variables once, and will reuse them at every $\psi$. The functions `fit` and `root`
# are those that we [wrote by hand](3_calibration.ipynb).

# %%
noise = rng.gamma(n1, size=n_resamples), rng.gamma(n2, size=n_resamples)


def simulated_roots(psi):
    rate1, rate2 = fit(psi, sum(sums), sizes)
    return root(psi, noise[0] / rate1, noise[1] / rate2, sizes)


# %%
def bootstrap(psi):
    return np.mean(simulated_roots(psi) <= root(psi, *sums, sizes))


# %% [markdown]
# Compare the simulated roots with the normal curve that $r$ assumes. The p-value is the
# area to the left of the line.

# %%
psi = 3.5
roots, observed = simulated_roots(psi), root(psi, *sums, sizes)

# %% alt="A histogram of the simulated roots, which lies a little to the right of the standard normal curve. A dashed line in the left tail marks the observed root."
z = np.linspace(-4, 4, 41)
fig, ax = plt.subplots()
ax.hist(roots, z, density=True, color=plot.SKY, label="simulated roots")
ax.plot(z, stats.norm.pdf(z), color=plot.COLOURS["r"], label="standard normal")
ax.axvline(observed, color=plot.BLACK, linestyle="--", label="observed root")
ax.set(xlabel=f"Likelihood root at ψ = {psi}", ylabel="Density")
ax.legend()
plt.show()

# %%
results = {m: rate_difference(sums, sizes, method=m) for m in ("exact", "rstar", "r")}
exact, normal = results["exact"].pvalue(psi, "less"), stats.norm.cdf(observed)
print(f"normal {normal:.4f}, bootstrap {bootstrap(psi):.4f}, exact {exact:.4f}")

# %% [markdown]
# The simulation has found the shift by itself. Its left tail is thinner than the normal
# one, and the p-value agrees with the exact conditional one, to within simulation
# error.
#
# `imlib.from_model` does the same for any model, with `method="bootstrap"`, as do
# `gamma_mean` and `poisson_signal`. They count the observed data as one more data set,
# giving $(k + 1)/(S + 1)$ for a count of $k$, so that a p-value is never 0.


# %%
def pumps(psi, rate):
    return stats.gamma(sizes, scale=1 / (rate + psi * np.array([1, 0])))


# %%
options = {"start": {"psi": 0, "rate": 1}, "interest": "psi", "method": "bootstrap"}
general = imlib.from_model(np.array(sums), pumps, n_resamples=1999, rng=rng, **options)
automatic = general.pvalue(psi, "less")
print(f"from_model, with 1,999 data sets: {automatic:.4f}")

# %% tags=["check"]
# Each simulation is allowed 4.5 Monte Carlo errors, and imlib's two of its steps.
claim(
    "Our p-value agrees with the exact one.",
    abs(bootstrap(psi) - exact) < 4.5 * np.sqrt(exact / n_resamples),
)
claim("So does imlib's.", abs(automatic - exact) < 4.5 * np.sqrt(exact / 1999) + 2 / 2000)
claim(
    "The simulated roots are shifted to the right, by 0.2/√n or more.",
    roots.mean() > 0.2 / np.sqrt(n1) - 4.5 / np.sqrt(n_resamples),
)

# %% [markdown]
# ## From p-values to an interval
#
# An interval needs this at many values of $\psi$, each with its own $\tilde\lambda$ and
# its own refits. Its ends are where the p-value crosses the two tails. Because we reuse
# the same random numbers, the curve doesn't jitter, and an ordinary search can find
# them.


# %%
def end(share):
    return optimize.brentq(lambda psi: bootstrap(psi) - share, -10, 30, xtol=1e-3)


tail = (1 - level) / 2
ends = {"bootstrap": [end(1 - tail), end(tail)]}

# %%
ends |= {method: [*result.interval(level)] for method, result in results.items()}
rows = [{"method": m, "low": low, "high": high} for m, (low, high) in ends.items()]
imlib.Table(rows, formats=".2f", caption=f"The difference of rates, at level {level}")

# %% tags=["check"]
tails = results["exact"].significance_function(ends["bootstrap"])
claim(
    "The bootstrap's ends leave the right exact tails, within 4.5 Monte Carlo errors.",
    abs(tails - [1 - tail, tail]) < 4.5 * np.sqrt(tail / n_resamples),
)

# %% [markdown]
# Simulation error aside, only $r$ is far from the exact interval.
#
# ## Why it works, and why the fit under the hypothesis matters
#
# We simulated with the wrong $\lambda$, so why is the answer so good? The distribution
# of $R$ depends on $\lambda$ only through its shift, which is of order $n^{-1/2}$. Our
# estimate of $\lambda$ is wrong by order $n^{-1/2}$ too. The error in the *simulated
# shift* is the product, $n^{-1}$. So any sensible bootstrap of $r$ gains one order.
#
# Using $\tilde\lambda$ gains another. Its error is nearly independent of $R$, so it is
# as likely to help as to hurt when $R$ is in the tail, and the $n^{-1}$ term averages
# out. The more obvious choice is to simulate once, from the overall estimate
# $(\hat\psi, \hat\lambda)$, and use those roots for every $\psi$. That is cheaper. But
# $\hat\psi$ is wrong precisely when $R$ is large, so its error doesn't average out.
#
# We can test this argument with no simulation noise, by computing the *ideal*
# bootstrap, with $S = \infty$, as an integral. Expect slopes of −½ for $r$, −1 for the
# bootstrap at the estimate, and −3/2 for the one at $(\psi, \tilde\lambda)$.

# %%
names = {"r": "r", "bootstrap_at_estimate": "bootstrap at the estimate"}
names |= {"rstar": "r*", "bootstrap": "bootstrap"}
errors = {name: accuracy.errors(method, ns, level) for method, name in names.items()}


# %% alt="Errors in coverage against sample size. The slope is minus one half for r, minus one for the bootstrap at the estimate, and minus three halves for r* and the bootstrap under the hypothesis."
def draw_errors(errors, ylabel):
    ax = plt.subplots(figsize=(7.5, 3.6))[1]
    for name, curve in errors.items():
        look = plot.style(name.split()[0])
        look["label"] = f"{name}: slope {slope(ns, curve):.1f}"
        ax.loglog(ns, abs(curve), ".--" if " " in name else ".-", **look)
    ax.set(xlabel="Size of the first sample, n", ylabel=ylabel)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=3)
    plt.show()


draw_errors(errors, "Error in coverage of the upper limit")

# %% tags=["check"]
leeway = 0.02 + 1.2 / np.sqrt(ns[-1])  # the next term bends a slope by about 1/√n
for (name, curve), order in zip(errors.items(), [1, 2, 3, 3], strict=True):
    claim(f"The order of {name} is {order}.", abs(slope(ns, curve) + order / 2) < leeway)

# %% [markdown]
# The bootstrap at $(\psi, \tilde\lambda)$ is third-order accurate, like $r^*$.
#
# The results that the talk cites,
# [Lee and Young 2005](../bibliography.ipynb#Lee-and-Young-2005) and
# [DiCiccio and Young 2008](../bibliography.ipynb#DiCiccio-and-Young-2008), say two more
# things about linear exponential families such as this one. The accuracy holds
# *conditionally*, although the simulation never conditions. And the error is
# *relative*: a tiny tail is right to a small fraction of itself. To check both, fix the
# total time $A$ one standard deviation above its usual value, and go far into the tail
# with our own small samples. A perfect method would have 1 in every row.


# %%
def actual_over_claimed(method, claimed):
    return (1 - accuracy.limit_coverage(method, sizes, 1 - claimed, given=1)) / claimed


# %%
rows = [{"claimed": claimed} for claimed in (0.05, 1e-3, 1e-5)]
for row in rows:
    row |= {name: actual_over_claimed(m, row["claimed"]) for m, name in names.items()}
ratios = imlib.Table(rows, formats=dict.fromkeys(names.values(), ".3f"))
ratios

# %% tags=["check"]
conditional = accuracy.errors("bootstrap", ns[-2:], level, given=1)
claim("Given A, the bootstrap is still third order.", abs(slope(ns, conditional) + 1.5) < leeway)
claim("It is within 1% of each tail.", abs(ratios["bootstrap"] - 1) < 0.01)
claim("r is off by over a tenth.", abs(ratios["r"] - 1) > 0.1)

# %% [markdown]
# Even at one in a hundred thousand, the ideal bootstrap is right to within 1% of the
# tail.
#
# ## Beyond linear families
#
# The talk thinks it unknown whether third order survives in general, even in a curved
# exponential family, and suspects that it doesn't. There are two questions here.
#
# Over *all* data sets, it does survive in regular models
# ([DiCiccio, Martin and Stern 2001](../bibliography.ipynb#DiCiccio,-Martin-and-Stern-2001);
# [Lee and Young 2005](../bibliography.ipynb#Lee-and-Young-2005)). Our argument above
# never used the exponential family. For an example, take the curved family of the
# [last notebook](4_profiling.ipynb), with rates $\theta$ and $1/\theta$. There $R$ has
# the same distribution at every $\theta$, so the ideal bootstrap is *exact*.
#
# The *conditional* accuracy is what needs a linear family. Our curved one has an
# ancillary statistic, and the shift in $R$ depends on it. The bootstrap applies the
# average shift to everyone. Here is the error among data sets whose ancillary is one
# standard deviation above its usual value.

# %% alt="Conditional errors in the curved family. The slope is minus one half for r, minus one for the bootstrap, and minus three halves for r*."
given_ancillary = curved_family.conditional_errors(ns, level, given=1)
errors = {names[method]: curve for method, curve in given_ancillary.items()}
draw_errors(errors, "Error in coverage, given the ancillary")

# %% tags=["check"]
for order, (name, curve) in enumerate(errors.items(), start=1):
    claim(f"Given A, the order of {name} is {order}.", abs(slope(ns, curve) + order / 2) < leeway)

# %% [markdown]
# The bootstrap still beats $r$, but it has dropped to second order, while $r^*$ keeps
# third. It is a mild form of the [uniform example](1_relevant_calibrated_secure.ipynb):
# perfectly calibrated, over a reference set that isn't quite the relevant one. So for
# relevant inference, which is the talk's aim, its suspicion is borne out.
#
# ## How many data sets does it take?
#
# A real bootstrap p-value also has a Monte Carlo error, of $\sqrt{p(1 - p)/S}$. How
# large must $S$ be, at the upper limit, to bring that down to the error that each
# formula has anyway?

# %%
needed = {}
for method in ("r", "rstar"):
    error = accuracy.limit_coverage(method, sizes, level) - level
    needed[method] = level * (1 - level) / error**2
    print(f"to match {names[method]}: about {float(f'{needed[method]:.1g}'):,.0f}")

# %% tags=["check"]
claim("A few thousand at most rival r.", needed["r"] < 5_000)
claim("It takes over a thousand times as many to rival r*.", needed["rstar"] > 1_000 * needed["r"])

# %% [markdown]
# A modest simulation is enough to rival $r$. It takes over a thousand times as many
# data sets to rival $r^*$, each with two fits, at each $\psi$. That is the talk's "very
# large $S$". The bootstrap's merit is that it needs no theory beyond the ability to
# simulate and fit, which also makes it a good independent check on $r^*$.
#
# ## What to remember
#
# - Simulate $r$ from the fit *under the hypothesis*, $(\psi, \tilde\lambda)$, not from
#   the estimate.
# - In a regular model that is third-order accurate. In a linear exponential family it
#   is so conditionally too. Given an ancillary statistic, it can be second order where
#   $r^*$ is third.
# - In practice the Monte Carlo error is usually the largest one left.
#
# ## Exercises
#
# **1.** Suppose that we ask about the *ratio* of the two failure rates. How accurate is
# the ideal bootstrap then?
#
# <details><summary>Solution</summary>
#
# It is exact. The root for the ratio depends on the data only through $\psi s_1/s_2$,
# whose distribution is a multiple of $F_{2n_1, 2n_2}$ whatever $\lambda$ is. Simulating
# with the wrong $\lambda$ costs nothing when $R$ is a pivot. Below, only simulation
# error separates the two p-values for a ratio of 5.
#
# </details>

# %% tags=["solution"]
pivot = 5 * sums[0] / sums[1]
print(f"bootstrap {np.mean(noise[0] / noise[1] >= pivot):.4f}")
print(f"exact     {stats.f.sf(pivot * n2 / n1, 2 * n1, 2 * n2):.4f}")

# %% [markdown]
# **2.** Particle physicists claim a discovery at five sigma, a tail of
# $2.9 \times 10^{-7}$. How many simulated data sets give that p-value with a standard
# error of 10%? What does imlib do if you ask for such a level with too few?
#
# <details><summary>Solution</summary>
#
# A count of $k$ has a relative error of $1/\sqrt{k}$, so we need $k = 100$, and about
# 350 million data sets. With too few, imlib refuses rather than extrapolate. $r^*$
# costs the same at any level.
#
# </details>

# %% tags=["solution"]
try:
    general.interval(1 - 2.9e-7, "greater")
except ValueError as error:
    print(error)

# %% [markdown]
# ## Further reading
#
# [DiCiccio and Young 2008](../bibliography.ipynb#DiCiccio-and-Young-2008) also tie this
# bootstrap to objective Bayes, which the next notebook tries.
# [Davison and Hinkley 1997](../bibliography.ipynb#Davison-and-Hinkley-1997) is a book
# on the bootstrap.
#
# Next: [marginalising](6_marginalising.ipynb), the other half of the talk's title.
