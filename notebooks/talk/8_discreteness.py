# %% [markdown]
# # Discreteness, and the talk's conclusions
#
# Follows the binomial figure and the closing slides of Davison's *Marginalise or Profile?*
#
# A treatment works for 2 patients out of 10. What is a 95% interval for its chance of working?
#
# There is no nuisance parameter here, and the distribution is known exactly. Even so, no interval
# computed from the count covers *exactly* 95% of the time whatever the truth. We have to choose
# *how* to be wrong.

# %% tags=["parameters"]
seed = 1
m = 10  # trials; the talk's figure has 10
n_resamples = 20_000  # simulated experiments, to check the exact sums
output_dir = None

# %%
import matplotlib.pyplot as plt
import numpy as np

import imlib
from imlib import plot
from imlib.studies import discreteness

plot.use_style()

# %% [markdown]
# ## Six intervals
#
# Write $k$ for the number of successes in $m$ trials, $p$ for the chance of success, and
# $\hat p = k/m$. (The talk's caption calls the count $r$.) The talk compares six ways to decide
# which values of $p$ to keep.
#
# | `method` | the talk's name | keeps $p$ if |
# | --- | --- | --- |
# | `exact` | exact | both binomial tails, $P(K \le k)$ and $P(K \ge k)$, exceed 0.025 |
# | `score` | score | $\hat p$ is within 1.96 standard errors of $p$, with the error computed at $p$ |
# | `wald` | maximum likelihood estimator | the same, with the error computed at $\hat p$ |
# | `r` | signed likelihood ratio statistic | $\lvert r(p)\rvert < 1.96$ |
# | `rstar` | modified signed likelihood ratio statistic | $\lvert r^*(p)\rvert < 1.96$ |
# | `wald_plus_two` | modified maximum likelihood (or Bayes) estimator | Wald keeps it, after one success and one failure are added |
#
# The last is called Bayes because $(k + 1)/(m + 2)$ is the posterior mean under a uniform prior.
# $r^*$ is not defined at $k = 0$ or $k = m$, and the talk doesn't say what it does there. We use $r$.

# %%
for method in discreteness.METHODS:
    two, none = (imlib.binomial_proportion(k, 10, method=method).interval() for k in (2, 0))
    print(f"{method:>13}   2 of 10: {two:.3f}   0 of 10: {none:.3f}")

# %% [markdown]
# The exact interval is the longest. Wald's is absurd after no successes: its standard error is then
# 0, so it claims to know that $p = 0$.
#
# ## Coverage by counting
#
# There are only $m + 1$ possible experiments, so coverage needs no simulation. List the counts
# whose intervals hold $p$, and add up their probabilities. For the exact method with 10 trials and
# $p = \frac12$, every count covers but 0, 1, 9 and 10, which make up $1 + 10 + 10 + 1$ of the 1024
# equally likely sequences.

# %%
covers = imlib.binomial_proportion(np.arange(11), 10).interval().contains(0.5)
print("counts that cover:", np.flatnonzero(covers))
print(f"coverage: {discreteness.coverage('exact', 10, 0.5):.4f}")
assert np.isclose(discreteness.coverage("exact", 10, 0.5), 1 - 22 / 1024)

# %% [markdown]
# That is well above 0.95. But dropping the count 2 would leave only 0.93, and dropping 8 as well,
# 0.89. As a check on the sums, a simulation at another $p$ should agree with them.

# %%
study = imlib.coverage(
    lambda rng, size: rng.binomial(m, 0.3, size),
    {
        method: lambda k, method=method: imlib.binomial_proportion(k, m, method=method)
        for method in discreteness.METHODS
    },
    truth=0.3,
    n_resamples=n_resamples,
    rng=seed,
)
summed = np.array([discreteness.coverage(method, m, 0.3) for method in discreteness.METHODS])
assert np.all(abs(study.two_sided - summed) < 4.5 * np.sqrt(summed * (1 - summed) / n_resamples))

# %% [markdown]
# ## The talk's figure
#
# Now do the sum at every $p$. The panels and line styles are those of the talk's caption. Each time
# $p$ crosses an end of one count's interval, that count joins or leaves the sum, and the curve
# jumps. Look for the one curve that never dips below the line, and the one that falls off the page.
# On the right, the curves often lie on top of each other.

# %%
fig, axes = plt.subplots(1, 2, figsize=(9, 4), sharey=True)
for ax, panel in zip(axes, discreteness.PANELS, strict=True):
    ax.axhline(0.95, color=plot.GREY, linewidth=0.8)
    for method, dashes in panel.items():
        ax.plot(*discreteness.coverage_curve(method, m), dashes, lw=1.3, **plot.style(method))
    ax.set(xlabel="Chance of success, p", xlim=(0, 1), ylim=(0.7, 1.005))
    ax.legend(loc="lower center", handlelength=3)
axes[0].set(ylabel=f"Coverage of the 95% interval, m = {m}")
plot.save(fig, "binomial_coverage", output_dir)
plt.show()

# %% [markdown]
# The talk prints no numbers with its figure, so here are ours. "Mean miss" is the average distance
# of the curve from 0.95, on either side. The means treat every $p$ alike.

# %%
summary = discreteness.summary(m)
exact, wald, plus_two = (
    summary.where(method=name).rows[0] for name in ("exact", "wald", "wald_plus_two")
)
assert list(summary["lowest"] >= 0.95) == [True] + [False] * 5
assert exact["mean length"] == summary["mean length"].max()
assert wald["lowest"] < 1e-3 and wald["mean miss"] == summary["mean miss"].max()
assert np.sum(summary["mean miss"] < exact["mean miss"]) == 4
assert plus_two["lowest"] == np.sort(summary["lowest"])[-2]
summary

# %% [markdown]
# - **Exact** means that the tails are computed exactly, not that the coverage is 0.95. To stay above
#   the line at the bottom of each jump, it has to be well above it everywhere else.
# - **Wald** is bad almost everywhere, and its coverage goes to 0 at the ends.
# - **The other four** are closer to 0.95 on average than the exact interval is, and shorter. The
#   price is that each dips below it for some $p$. Adding two observations turns Wald's interval
#   from the worst into the one with the shallowest dips, which supports the talk's good word for
#   the Bayes interval.
# - **$r^*$ gains little on $r$.** It corrects a shift, which a two-sided interval
#   [mostly cancels anyway](3_calibration.ipynb). It can do nothing about jumps. And the two share
#   their intervals at $k = 0$ and $k = m$, by our rule above, which with 10 trials is what makes
#   their deepest dips the same.
#
# ## The price of a guarantee, and what more trials do
#
# An interval that covers too often is a test that rejects too seldom, false hypotheses included. On
# the left is the chance of ruling out $p = 0.1$, by the exact and the score intervals. On the right
# we test the talk's remark that things improve with $m$.

# %%
p = np.linspace(0, 0.7, 141)
power = {name: 1 - discreteness.coverage(name, m, p, of=0.1) for name in ("exact", "score")}
ms = [10, 20, 50, 100, 200]
summaries = [discreteness.summary(trials) for trials in ms]
misses = np.array([table["mean miss"] for table in summaries])

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6))
dashes = discreteness.PANELS[0] | discreteness.PANELS[1]
for method, chance in power.items():
    left.plot(p, chance, dashes[method], **plot.style(method))
left.set(xlabel="True chance of success", ylabel=f"Chance of ruling out 0.1, m = {m}")
left.legend()
for method, miss in zip(discreteness.METHODS, misses.T, strict=True):
    right.loglog(ms, miss, dashes[method], **plot.style(method))
right.set(xlabel="Number of trials, m", ylabel="Mean miss", xticks=ms, xticklabels=ms)
right.tick_params(axis="x", which="minor", labelbottom=False)
right.legend(ncols=2, handlelength=3)
plt.show()

# %%
assert np.all(power["exact"][p > 0.1] <= power["score"][p > 0.1] + 1e-12)
assert np.all(np.diff(misses, axis=0) < 0)
assert np.sum(summaries[-1]["lowest"] < 0.85) == 4
print(f"Greatest loss of power: {np.max(power['score'] - power['exact']):.2f}")
for method in power:
    print(
        f"The {method} test rules out a true 0.1 with chance {np.interp(0.1, p, power[method]):.3f}"
    )
summaries[-1]

# %% [markdown]
# The exact test needs at least as many successes to rule out 0.1, and each extra one that it needs
# costs a visible slice of power. It leaves part of its 5% allowance for false alarms unspent, where
# the score test is free to overspend.
#
# Every method does improve on average as $m$ grows. The worst case need not: four of the six still
# dip below 0.85 with 200 trials. Those dips lie near $p = 0$ and $p = 1$, where the expected count
# is small however large $m$ is. For rare events, a large sample is no protection.
#
# ## The talk's conclusions, and the evidence
#
# | conclusion | what we found | where |
# | --- | --- | --- |
# | Inference should be relevant, calibrated and secure. | These are three separate demands. An interval can be calibrated and include impossible values, or be relevant and calibrated and be wrecked by one bad reading. | [Relevant, calibrated, secure](1_relevant_calibrated_secure.ipynb) |
# | Relevance needs a suitable reference set, often found by conditioning. | Only the conditional interval keeps its level among samples as precise as yours. | [The uniform example](1_relevant_calibrated_secure.ipynb) |
# | In exponential families, curved or not, conditioning brings relevance and removes nuisance parameters. | It removes $\lambda$ exactly in a linear family, at little cost. In a curved one, $r^*$ conditions without being told to. | [Nuisance parameters](2_nuisance_parameters.ipynb), [profiling](4_profiling.ipynb) |
# | Calibration calls for more than first order. | A first-order error needs a hundred times the data to shrink tenfold, and may never shrink if parameters are added too. | [Calibration](3_calibration.ipynb) |
# | Profiling is first-order accurate; its modifications are second- or third-order, conditionally too. | Slopes of −½ for $r$ and −3/2 for $r^*$. **With counts, second order holds for the mid-p value only.** | [Calibration](3_calibration.ipynb), [profiling](4_profiling.ipynb), [Table 3](7_poisson_channels.ipynb) |
# | Simulation cures the error of profiling in special cases, and helps in others. | Third order in a linear exponential family. Given the ancillary of a curved one, second order, as the talk suspects. | [The bootstrap](5_bootstrap.ipynb) |
# | Marginalising is unwise unless the prior is known to be right. | A right but broad prior gains a few percent. With many nuisance parameters, a wrong one can leave a bias that more data never remove. With one, it costs accuracy at first order. | [Marginalising](6_marginalising.ipynb), [Table 3](7_poisson_channels.ipynb) |
# | Discreteness tends to make inference conservative. | **True of exact methods.** Approximate ones cover too little at some $p$ and too much at others. | The figure above |
#
# ## What to remember
#
# - With counts, coverage jumps as the parameter moves. One can guarantee the level, or hit it on
#   average, but not both.
# - Use the exact interval when the level is a promise, and the score interval or `wald_plus_two`
#   when it is a description. Don't use plain Wald.
# - The talk's answer to its title, as we read it: profile, then correct by $r^*$ or by
#   simulation. Marginalise only over a prior that you have reason to trust.
#
# ## Exercises
#
# **1.** Show that Wald's coverage tends to 0 as $p \to 0$, however large $m$ is.
#
# <details><summary>Solution</summary>
#
# The count 0 gives the single point 0, which misses every $p > 0$. So the coverage is at most
# $1 - (1 - p)^m \le mp$.
#
# </details>
#
# **2.** Find the lowest coverage of the score interval for very large $m$, by hand. Compare it with
# the last table.
#
# <details><summary>Solution</summary>
#
# For small $p$ the count is Poisson with mean $\mu = mp$. The interval from $k = 1$ starts where
# $(1 - \mu)/\sqrt{\mu} = 1.96$, at $\mu = 0.1765$. Just below that, only $k = 0$ covers, so the
# coverage is $e^{-0.1765} = 0.838$. More trials move the dip towards 0, and leave its depth alone.
#
# </details>
#
# That ends the talk. Next: [$r^*$ for a model of your own](../beyond/your_own_model.ipynb).
