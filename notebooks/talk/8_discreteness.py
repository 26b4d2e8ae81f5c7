# %% [markdown]
# # Discreteness, and the talk's conclusions
#
# Follows the binomial figure and the closing slides of Davison's *Marginalise or
# Profile?*
#
# A treatment works for 2 patients out of 10. What is a 95% interval for its chance of
# working?
#
# There is no nuisance parameter here, and the distribution is known exactly. Even so,
# no interval computed from the count covers *exactly* 95% of the time whatever the
# truth. We have to choose *how* to be wrong.

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval; the talk's figure has 0.95
m = 10  # trials, at least 3; the talk's figure has 10
n_resamples = 20_000  # simulated experiments, to check the exact sums
output_dir = None

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from scipy import special, stats

import imlib
from imlib import plot
from imlib.studies import claim, discreteness
from imlib.studies.quadrature import slope

plot.use_style()
m = int(m)

# %% [markdown]
# ## Six intervals
#
# Write $k$ for the number of successes in $m$ trials, $p$ for the chance of success,
# and $\hat p = k/m$. (The talk's caption calls the count $r$.) The talk compares six
# ways to decide which values of $p$ to keep. Each allows a *tail* of half the error
# rate on either side, and $z$ is the normal quantile that leaves that tail: 0.025 and
# 1.96, at 95%.
#
# | `method` | the talk's name | keeps $p$ if |
# | --- | --- | --- |
# | `exact` | exact | both $P(K \le k)$ and $P(K \ge k)$ exceed the tail |
# | `score` | score | $\hat p$ is within $z$ standard errors of $p$, with the error computed at $p$ |
# | `wald` | maximum likelihood estimator | the same, with the error computed at $\hat p$ |
# | `r` | signed likelihood ratio statistic | $\lvert r(p)\rvert < z$ |
# | `rstar` | modified signed likelihood ratio statistic | $\lvert r^*(p)\rvert < z$ |
# | `wald_plus_two` | modified maximum likelihood (or Bayes) estimator | Wald keeps it, after one success and one failure are added |
#
# The last is called Bayes because $(k + 1)/(m + 2)$ is the posterior mean under a
# uniform prior.
#
# The binomial is a linear exponential family, so [the $q$ in $r^*$](4_profiling.ipynb)
# is Wald's statistic for the natural parameter, the log odds. Here are both roots for
# two successes, at $p = 0.45$.

# %%
drop = stats.binom.logpmf(2, m, 2 / m) - stats.binom.logpmf(2, m, 0.45)
r = np.sign(2 / m - 0.45) * np.sqrt(2 * drop)
q = (special.logit(2 / m) - special.logit(0.45)) * np.sqrt(2 * (m - 2) / m)
rstar = r + np.log(q / r) / r
print(f"r = {r:.3f}, r* = {rstar:.3f}")

# %% [markdown]
# The log odds are infinite at $k = 0$ and $k = m$, so $r^*$ is not defined there. The
# talk doesn't say what it does; we use $r$.

# %%
proportion = partial(imlib.binomial_proportion, n=m)
for method in discreteness.METHODS:
    two, none = (proportion(k, method=method).interval(level) for k in (2, 0))
    print(f"{method:>13}   2 of {m}: {two:.3f}   0 of {m}: {none:.3f}")

# %% tags=["check"]
ours = [proportion(2, method=method).zscore(0.45) for method in ("r", "rstar")]
claim("imlib's roots are those by hand.", np.allclose(ours, [r, rstar]))

# %% [markdown]
# The exact interval is long. Wald's is absurd after no successes: its standard error is
# then 0, so it claims to know that $p = 0$.
#
# ## Coverage by counting
#
# There are only $m + 1$ possible experiments, so coverage needs no simulation. List the
# counts whose intervals hold $p$, and add up their probabilities. Here is the exact
# method, at $p = \frac12$.

# %%
k = np.arange(m + 1)
covers = proportion(k, method="exact").interval(level).contains(0.5)
by_hand = stats.binom.pmf(k[covers], m, 0.5).sum()
print(f"The counts {k[covers]} cover, with probability {by_hand:.4f}.")
print(f"Without the outer two: {stats.binom.pmf(k[covers][1:-1], m, 0.5).sum():.4f}.")

# %% [markdown]
# That is above the level, but counts come whole, and the next smaller set falls below
# it. `discreteness.coverage` does this sum for any method and any $p$.

# %% tags=["check"]
claim(
    "imlib's sum is the one by hand.",
    np.isclose(discreteness.coverage("exact", m, 0.5, level), by_hand),
)
claim(
    "With 10 trials at 95%, it is 1 − 22/1024.",
    np.isclose(discreteness.coverage("exact", 10, 0.5), 1 - 22 / 1024),
)
claim(
    "Without the outer two it falls short.",
    stats.binom.pmf(k[covers][1:-1], m, 0.5).sum() < level <= by_hand,
)
study = imlib.coverage(
    lambda rng, size: rng.binomial(m, 0.3, size),
    {method: partial(proportion, method=method) for method in discreteness.METHODS},
    truth=0.3,
    levels=level,
    n_resamples=n_resamples,
    rng=seed,
)
summed = np.array([discreteness.coverage(name, m, 0.3, level) for name in discreteness.METHODS])
claim(
    "A simulation at p = 0.3 agrees with the sums, within 4.5 Monte Carlo errors.",
    abs(study.two_sided - summed) <= 4.5 * np.sqrt(summed * (1 - summed) / n_resamples),
)

# %% [markdown]
# ## The talk's figure
#
# Now do the sum at every $p$. The panels and line styles are those of the talk's
# caption.

# %%
left = {"exact": "-", "score": ":", "wald": "--"}
right = {"r": "-", "rstar": ":", "wald_plus_two": "--"}
curves = {name: discreteness.coverage_curve(name, m, level) for name in left | right}

# %% [markdown]
# Each time $p$ crosses an end of one count's interval, that count joins or leaves the
# sum, and the curve jumps. Look for the curve that never dips below the line, and the
# one that falls off the page. On the right, the curves often lie on top of each other.

# %% alt="Saw-toothed coverage curves of six binomial intervals against the chance of success. The exact one stays above the level, Wald's falls far below it at both ends, and the rest cross it repeatedly."
fig, axes = plt.subplots(1, 2, figsize=(9, 4), sharey=True)
for ax, panel in zip(axes, (left, right), strict=True):
    ax.axhline(level, color=plot.GREY, linewidth=0.8)
    for method, dashes in panel.items():
        ax.plot(*curves[method], dashes, lw=1.3, **plot.style(method))
    ax.set(xlabel="Chance of success, p", xlim=(0, 1), ylim=(level - 0.25, 1.005))
    ax.legend(loc="lower center", handlelength=3)
axes[0].set(ylabel=f"Coverage of the {100 * level:g}% interval, m = {m}")
plot.save(fig, "binomial_coverage", output_dir)
plt.show()

# %% [markdown]
# The talk prints no numbers with its figure, so here are ours. "Mean miss" is the
# average distance of the curve from the level, on either side. The means treat every
# $p$ alike.

# %%
summary = discreteness.summary(m, level)
summary

# %% tags=["check"]
exact, _, wald, *_ = summary.rows
claim(
    "Only the exact interval never falls short.",
    (summary["lowest"] >= level) == (summary["method"] == "exact"),
)
claim("It is the longest on average.", exact["mean length"] == summary["mean length"].max())
claim("Wald's coverage goes to 0.", wald["lowest"] < 1e-3)
at_ten = discreteness.summary(10)["lowest"]
mean_miss = discreteness.summary(10)["mean miss"]
claim(
    "In the talk's setting, the other four are closer on average.",
    mean_miss[[1, 3, 4, 5]] < mean_miss[0],
)
claim("Wald's is the furthest.", wald["mean miss"] == summary["mean miss"].max())
claim("In the talk's setting, adding two gives the shallowest dips.", at_ten[5] == at_ten[1:].max())
claim("There r and r* have the same deepest dip.", np.isclose(at_ten[3], at_ten[4]))

# %% [markdown]
# - **Exact** means that the tails are computed exactly, not that the coverage equals
#   the level. To stay above the line at the bottom of each jump, it has to be well
#   above it everywhere else.
# - **Wald** is bad almost everywhere, and its coverage goes to 0 at the ends.
# - **The other four** are shorter than the exact interval, and the price is that each
#   dips below the level for some $p$. In the talk's setting, 10 trials at 95%, they are
#   also closer to it on average. There, adding two observations turns Wald's interval
#   from the worst into the one with the shallowest dips, which supports the talk's good
#   word for the Bayes interval.
# - **$r^*$ gains little on $r$.** It corrects a shift, which a two-sided interval
#   [mostly cancels anyway](3_calibration.ipynb). It can do nothing about jumps. In the
#   talk's setting its deepest dip comes from the counts 0 and $m$, where we put $r$ in
#   its place, so that dip is the fault of our rule.
#
# ## What "second order" means for counts
#
# The talk says that $r^*$ is third-order accurate for continuous data, and second-order
# for discrete data. Yet we have just seen its coverage jump. How do the two fit
# together?
#
# As the true $p$ moves past a count's limit, the coverage changes by that count's whole
# probability, which is of order $m^{-1/2}$. No formula for the limit can remove such a
# jump. The best that it can do is to put the target in the *middle* of the jump, by
# approximating the **mid-p value** $P(K < k) + \frac12 P(K = k)$.
#
# So there are two errors to measure at a jump: midway, and on its worse side. We take
# the jump at the upper limit from $k = m/5$.

# %%
ms = 10 * 2 ** np.arange(9)
errors = {name: discreteness.limit_errors(name, ms, level) for name in ("r", "rstar")}

# %% alt="Errors in an upper limit's coverage against the number of trials. On the worse side of a jump both roots have slope minus one half. Midway through it, r* has slope minus one."
fig, axes = plt.subplots(1, 2, figsize=(8, 3.6), sharey=True)
for method, both in errors.items():
    for ax, curve in zip(axes, both, strict=True):
        look = plot.style(method)
        look["label"] += f": slope {slope(ms, curve):.1f}"
        ax.loglog(ms, curve, ".-", **look)
        ax.set(xlabel="Number of trials, m")
        ax.legend(loc="lower left")
axes[0].set(title="On the worse side of a jump", ylabel="Error in coverage")
axes[1].set(title="Midway through it")
plt.show()

# %% tags=["check"]
slopes = [slope(ms, curve) for both in errors.values() for curve in both]
claim(
    "Only r*, and only midway, is second order. Orders are 0.5 apart, and we allow 0.1.",
    np.allclose(slopes, [-0.5, -0.5, -0.5, -1], atol=0.1),
)

# %% [markdown]
# On the right is the talk's second order: $r^*$ tracks the mid-p value with slope −1,
# where $r$ manages −½. On the left is the coverage itself, and there both are first
# order. So the talk is right, and its claim is to be read as one about the mid-p value.
# The jumps shrink when several counts combine into a statistic with many possible
# values, as in the thirty Poisson counts of [Table 3](7_poisson_channels.ipynb).
#
# The same holds with a nuisance parameter. Say that 15 of 24 treated patients recover,
# and 7 of 20 controls. We know
# [the exact conditional distribution](2_nuisance_parameters.ipynb) for the log odds
# ratio $\psi$. The roots are given only the two binomial distributions, and nobody
# tells them to condition.


# %%
def patients(psi, base):
    return stats.binom([24, 20], special.expit(base + psi * np.array([1, 0])))


options = {"start": {"psi": 0, "base": 0}, "interest": "psi"}
fits = {x: imlib.from_model([15, 7], patients, method=x, **options) for x in errors}

# %%
rows = [{"ψ": psi} for psi in (-0.5, 0.0, 0.5)]
for row in rows:
    given_total = stats.nchypergeom_fisher(44, 24, 22, np.exp(row["ψ"]))
    row["exact mid-p"] = given_total.sf(15) + given_total.pmf(15) / 2
    row |= {name: fit.pvalue(row["ψ"], "greater") for name, fit in fits.items()}
tails = imlib.Table(rows, formats=".4f", caption="P-values against a larger ψ")
tails

# %% tags=["check"]
gaps = {name: abs(tails[name] - tails["exact mid-p"]) for name in fits}
claim("r* is the closer to the mid-p value at each ψ.", gaps["rstar"] < gaps["r"])

# %% [markdown]
# $r^*$ is the closer at each value, though not as close as it was with continuous data.
#
# ## The price of a guarantee, and what more trials do
#
# An interval that covers too often is a test that rejects too seldom, false hypotheses
# included. We compute the chance of ruling out $p = 0.1$, by the exact and the score
# intervals. We also test the talk's remark that things improve with $m$.

# %%
p = np.linspace(0, 0.7, 141)
keeps = partial(discreteness.coverage, m=m, p=p, level=level, of=0.1)
power = {method: 1 - keeps(method) for method in ("exact", "score")}
ms = [10, 20, 50, 100, 200]
summaries = [discreteness.summary(trials, level) for trials in ms]
misses = np.array([table["mean miss"] for table in summaries])

# %% alt="Left, the power of the exact test is no higher than that of the score test. Right, every method's mean miss falls as the number of trials grows."
fig, axes = plt.subplots(1, 2, figsize=(9, 3.6))
for method, chance in power.items():
    axes[0].plot(p, chance, left[method], **plot.style(method))
axes[0].set(xlabel="True chance of success", ylabel="Chance of ruling out 0.1")
axes[0].legend()
for (method, dashes), miss in zip((left | right).items(), misses.T, strict=True):
    axes[1].loglog(ms, miss, dashes, **plot.style(method))
axes[1].set(xlabel="Number of trials, m", ylabel="Mean miss", xticks=ms, xticklabels=ms)
axes[1].tick_params(axis="x", which="minor", labelbottom=False)
axes[1].legend(ncols=2, handlelength=3)
plt.show()

# %%
print(f"Greatest loss of power: {np.max(power['score'] - power['exact']):.2f}")
for method, chance in power.items():
    print(f"False alarms of the {method} test: {np.interp(0.1, p, chance):.3f}")
print(f"With {ms[-1]} trials:")
summaries[-1]

# %% tags=["check"]
claim("The exact test has no more power.", (power["exact"] <= power["score"] + 1e-12)[p > 0.15])
claim("Every method's mean miss falls as m grows.", np.diff(misses, axis=0) < 0)
claim(
    "At 95%, four of the six dip below 0.85.",
    np.sum(discreteness.summary(200)["lowest"] < 0.85) == 4,
)

# %% [markdown]
# The exact test needs at least as many successes to rule out 0.1, and each extra one
# that it needs costs a visible slice of power. It leaves part of its allowance for
# false alarms unspent, where the score test is free to overspend.
#
# Every method does improve on average as $m$ grows. The worst case need not: with 200
# trials, four of the six 95% intervals still dip below 0.85. Those dips lie near
# $p = 0$ and $p = 1$, where the expected count is small however large $m$ is. For rare
# events, a large sample is no protection.
#
# ## The talk's conclusions, and the evidence
#
# | conclusion | what we found | where |
# | --- | --- | --- |
# | Inference should be relevant, calibrated and secure. | These are three separate demands. An interval can be calibrated and include impossible values, or be relevant and calibrated and be wrecked by one bad reading. | [Relevant, calibrated, secure](1_relevant_calibrated_secure.ipynb) |
# | Relevance needs a suitable reference set, often found by conditioning. | Only the conditional interval keeps its level among samples as precise as yours. | [The uniform example](1_relevant_calibrated_secure.ipynb) |
# | In exponential families, curved or not, conditioning brings relevance and removes nuisance parameters. | It removes $\lambda$ exactly in a linear family, at little cost. In a curved one, $r^*$ conditions without being told to. | [Nuisance parameters](2_nuisance_parameters.ipynb), [profiling](4_profiling.ipynb) |
# | Calibration calls for more than first order. | A first-order error needs a hundred times the data to shrink tenfold, and may never shrink if parameters are added too. | [Calibration](3_calibration.ipynb) |
# | Profiling is first-order accurate; its modifications are second- or third-order, conditionally too. | Slopes of −½ for $r$ and −3/2 for $r^*$. With counts, −1 for the mid-p value. | [Profiling](4_profiling.ipynb), [Table 3](7_poisson_channels.ipynb), and above |
# | Simulation reduces the error of profiling in special cases, but probably not in general. | Third order over all data sets, which is known to hold in regular models. Conditionally, third order in a linear exponential family, and second in a curved one, as the talk suspects. | [The bootstrap](5_bootstrap.ipynb) |
# | Marginalising seems unwise unless the prior is known to be right. | A right but broad prior gains a few percent. With many nuisance parameters, a wrong one can leave a bias that more data never remove. With one, it costs accuracy at first order. | [Marginalising](6_marginalising.ipynb), [Table 3](7_poisson_channels.ipynb) |
# | Discreteness tends to make inference conservative. | True of exact methods, as in the talk's own example. The approximate ones that it suggests in their place are nearer the level on average, and fall short at some $p$. | The figure above |
#
# ## What to remember
#
# - With counts, coverage jumps as the parameter moves. One can guarantee the level, or
#   hit it on average, but not both.
# - Use the exact interval when the level is a promise, and the score interval or
#   `wald_plus_two` when it is a description. Don't use plain Wald.
# - The talk's answer to its title, as we read it: profile, then correct by $r^*$ or by
#   simulation. Marginalise only over a prior that you have reason to trust.
#
# ## Exercises
#
# **1.** Show that Wald's coverage tends to 0 as $p \to 0$, however large $m$ is.
#
# <details><summary>Solution</summary>
#
# The count 0 gives the single point 0, which misses every $p > 0$. So the coverage is
# at most $1 - (1 - p)^m \le mp$. Here it is for 1,000 trials.
#
# </details>

# %% tags=["solution"]
discreteness.coverage("wald", 1_000, [1e-3, 1e-4, 1e-5], level).round(3)

# %% [markdown]
# **2.** Find the deepest dip of the 95% score interval near $p = 0$, for very large
# $m$, by hand.
#
# <details><summary>Solution</summary>
#
# For small $p$ the count is Poisson with mean $\mu = mp$. The interval from $k = 1$
# starts where $(1 - \mu)/\sqrt{\mu} = 1.96$, at $\mu = 0.1765$. Just below that, only
# $k = 0$ covers, so the coverage is $e^{-0.1765} = 0.838$. More trials move the dip
# towards 0, and leave its depth alone.
#
# </details>

# %% tags=["solution"]
for trials in (10, 100, 1_000):
    p, covered = discreteness.coverage_curve("score", trials, 0.95)
    print(f"m = {trials:4}: lowest coverage {covered.min():.3f}")

# %% [markdown]
# ## Further reading
#
# [Agresti and Coull 1998](../bibliography.ipynb#Agresti-and-Coull-1998) argue for
# approximate intervals, and
# [Brown, Cai and DasGupta 2001](../bibliography.ipynb#Brown,-Cai-and-DasGupta-2001)
# study their oscillations.
#
# That ends the talk. Next:
# [$r^*$ for a model of your own](../beyond/your_own_model.ipynb).
