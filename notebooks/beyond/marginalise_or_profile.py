# %% [markdown]
# # Marginalise or profile?
#
# This goes beyond both documents. It puts the methods of Martin and Liu's *Marginal inferential models*
# and of Davison's talk on the same problems, and ends with a table of which to use when.
#
# Four components failed after 1, 2, 5 and 14 months. (The numbers are made up.) You model lifetimes as
# gamma, and want an upper bound on their mean. imlib offers five methods, and their 95% intervals end
# anywhere from about 20 months to over 100. **Which should you report?**

# %% tags=["parameters"]
seed = 1
n_resamples = 10_000  # for each contest; the bootstrap gets a tenth of them

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

import imlib
from imlib import plot
from imlib.studies import comparison

plot.use_style()
rng = np.random.default_rng(seed)

methods = ("im", "profile_im", "rstar", "bootstrap", "r")
results = [imlib.gamma_mean([1, 2, 5, 14], method=m, n_resamples=1999, rng=rng) for m in methods]
ax = plot.compare(*results, limits=(1, 150))
ax.set(xlabel="Mean lifetime in months")
ax.set_xticks(ticks := [1, 2, 5, 10, 20, 50, 100], map(str, ticks))
plt.show()
assert results[-1].interval().high < 21 and results[0].interval().high > 100

# %% [markdown]
# The bars under the curves are the five intervals. The shortest is the most tempting, but one data set
# can't say whether it is honest. For that we need to know the truth, and repeat the experiment.
#
# ## The contestants and the rules
#
# Every method must somehow get rid of the nuisance parameter, to leave the one that we want, $\psi$.
#
# | method | what it does with the nuisance parameter |
# | --- | --- |
# | marginal IM (`im`) | leaves out the auxiliary variables tied to it; if some dependence remains, guards against its worst value |
# | Bayes (`bayes`, `rstar_bayes`) | averages over it, with a prior |
# | likelihood root $r$ (`r`) | profiles: sets it to its best fit at each $\psi$, and takes the signed root of the likelihood ratio statistic as normal |
# | modified root $r^*$ (`rstar`) | profiles, and corrects $r$ for the bias that this causes |
# | bootstrap (`bootstrap`) | profiles, and simulates the distribution of $r$ at the best fit |
# | profile IM (`profile_im`) | profiles, and uses [a reference distribution that is safe for every value](sharper_intervals.ipynb) |
# | `fisher_z`, `welch` | the textbook approximations for a correlation and for two means; Welch's plugs in an estimate |
#
# A 95% interval should lie wholly above the truth (*too high*) 2.5% of the time, and wholly below it
# (*too low*) 2.5% of the time. We count the two apart, since errors on opposite sides can cancel, and a
# user often cares about one side only. `error` is the Monte Carlo error, and a share that is over four
# errors above 2.5% is marked. `length` is the median ratio to the first method's interval on the same
# data. A short interval is a merit only in a row with no mark.
#
# We chose small samples and awkward settings on purpose. With plenty of data and few nuisance
# parameters, the methods agree.


# %%
def excess(table, method, share=0.025):
    """How far each side's share of misses is above `share`, in Monte Carlo errors."""
    (row,) = table.where(method=method).rows
    return (np.array([row["too high"], row["too low"]]) - share) / row["error"]


def length(table, method):
    return table.where(method=method)["length"][0]


# %% [markdown]
# ## When an exact IM exists
#
# We observe ten normal means once each, and want the length $\psi$ of their vector
# ([§4.3](../paper/5_many_normal_means.ipynb)). The true length is 5. The direction is a nuisance
# parameter of nine dimensions, which is a lot for ten observations. Here $r = \lVert x\rVert - \psi$, and
# $r^*$ adds $\frac{n - 1}{2r}\log(\psi/\lVert x\rVert)$ to it.

# %%
table = comparison.many_means(n=10, psi=5).run(n_resamples, rng)
assert np.abs(excess(table, "im")).max() < 4.5 and np.abs(excess(table, "rstar")).max() < 5
assert excess(table, "bayes")[0] > excess(table, "r")[0] > 10
table

# %% [markdown]
# Noise lengthens a vector. Plain profiling ignores that, and lands too high. Averaging over a flat prior
# adds the same bias a second time, and is far worse. The IM is exact. The correction in $r^*$ removes
# nearly all of the bias, but it turns back as $\psi$ nears 0, so we give no length for it. The bootstrap
# needs no row: $r$'s distribution doesn't depend on the direction, so it would be the IM plus noise.
#
# The [correlation](../paper/3_correlation.ipynb) is another regular problem. With five pairs and a true
# value of 0.6, the usual approximation by Fisher's $z$ is lopsided, and longer too (on Fisher's scale).

# %%
table = comparison.bivariate(n=5, psi=0.6).run(10 * n_resamples, rng)
assert np.abs(excess(table, "im")).max() < 4.5 and excess(table, "fisher_z", 0.017)[1] < 4
assert length(table, "fisher_z") > 1.1
table

# %% [markdown]
# So when the model is [regular](../paper/2_marginal_ims.ipynb), which means that the nuisance parameter
# drops out with its own auxiliary variables, there is no trade to make. Use its IM. The same
# holds for a ratio of means, whose contest is in [Fieller and Creasy](../paper/4_fieller_creasy.ipynb).
#
# ## When it doesn't
#
# The paper's two non-regular problems are where the choice is real. First, two normal samples of sizes
# 3 and 10, with the small one carrying 85% of the variance ([§5.2.1](../paper/6_behrens_fisher.ipynb)).

# %%
table = comparison.two_samples(sizes=(3, 10), xi=0.85).run(4 * n_resamples, rng)
assert max(excess(table, "im").max(), excess(table, "profile_im").max()) < 4
assert excess(table, "r", 0.06).min() > -7 and np.abs(excess(table, "welch", 0.0345)).max() < 6
assert length(table, "rstar") < 1 < length(table, "im")
table

# %% [markdown]
# Next is the setting of our opening question: four gamma observations, here with shape 1
# ([§5.2.2](../paper/7_gamma_mean.ipynb)). Lengths are on the log scale.

# %%
table = comparison.gamma_sample(n=4, shape=1).run(n_resamples, rng)
assert np.abs(excess(table, "profile_im")).max() < 4.5 and excess(table, "im", 0.018).max() < 4
assert excess(table, "r", 0.07)[1] > -7 and np.abs(excess(table, "bootstrap")).max() < 5
assert 0.9 < length(table, "rstar") < 1 and length(table, "im") > 1.2
table

# %% [markdown]
# The pattern is the same in both. Plain $r$ is short because it is wrong. The paper's IM is safe, and
# long. $r^*$ comes close to the level, as does the gamma's bootstrap, with hundreds of fits. The profile IM
# is only a little longer than $r^*$, and has the guarantee. For the four components, report that one.
# (Its summary promises the level or more. For a gamma mean it is exactly the level.)

# %%
results[1]

# %% [markdown]
# ### The worst case, as the sample grows
#
# One setting can flatter a method, and in practice we don't know which setting we are in. Quadrature lets
# us take the *worst* chance of a miss on one side over the nuisance parameter, with no simulation. Look
# for the sample size at which each curve comes down to 2.5%.

# %%
sizes, shapes = [2, 3, 5, 10, 20], np.geomspace(0.3, 100, 6)
dashes = {"r": "--", "welch": "--", "rstar": "-.", "profile_im": "-", "im": ":"}
worst = [
    {m: [comparison.worst_two_samples(m, (n, 20)) for n in sizes] for m in dashes},
    {m: [comparison.worst_gamma(m, n, shapes) for n in sizes] for m in dashes if m != "welch"},
]
_, axes = plt.subplots(1, 2, figsize=(8, 3.5), sharey=True)
titles = ["Two means, the other sample of 20", "Gamma mean, shapes 0.3 to 100"]
for ax, curves, title in zip(axes, worst, titles, strict=True):
    for method, misses in curves.items():
        ax.loglog(sizes, misses, dashes[method], marker="o", markersize=3, **plot.style(method))
    ax.set_xticks(sizes, map(str, sizes))
    ax.set_yticks([0.015, 0.025, 0.05, 0.1, 0.2], ["1.5%", "2.5%", "5%", "10%", "20%"])
    ax.minorticks_off()
    ax.set(title=title, xlabel="Sample size")
axes[0].set(ylabel="Worst chance of a miss on one side")
axes[0].legend()
plt.show()

# %%
for curves in worst:
    assert max(curves["im"] + curves["profile_im"]) < 0.025 + 1e-6
    assert curves["rstar"][0] > 0.035 and curves["rstar"][2] < 0.028
    assert curves["r"][-1] > curves["rstar"][2]

# %% [markdown]
# Both IMs hold from two observations up (in the first panel their curves coincide). $r^*$ is within
# 0.3 of a percentage point from five observations. Plain $r$ is further off with twenty than $r^*$ is
# with five.
#
# ## Counts
#
# The talk's own example has ten Poisson channels, and so twenty nuisance parameters
# ([Table 3](../talk/7_poisson_channels.ipynb)). We know of no IM for it. Its Bayesian entry uses a prior
# that was *designed* to give good coverage. The bootstrap is slow here, so we skip its lengths, and
# give it only 79 simulations for each data set. That adds noise to each p-value, but hardly moves the
# share of misses, since 2.5% is exactly 2 ranks in 80.

# %%
channels = comparison.ten_channels()
quick = replace(channels, infer=lambda y, **kw: channels.infer(y, **kw | {"n_resamples": 79}))
table = quick.run(n_resamples, rng)
assert np.all(
    np.abs([table["too high"] - 0.025, table["too low"] - 0.025]) < 0.006 + 4 * table["error"]
)
assert 0.95 < length(table, "r") < 1.05 and 0.95 < length(table, "rstar_bayes") < 1.05
table

# %% [markdown]
# All four are usable: no share is far from 2.5%, because each channel has counts that measure its nuisance
# parameters. Table 3 looks more closely, and finds $r^*$ the most accurate. The Bayesian row is no better
# than plain $r$, but far better than in the first contest: what failed there was the flat prior, not
# averaging as such.
#
# With one channel and a handful of events, the trouble is discreteness. Here the signal is 2.6, over a
# background of 0.3 that is measured with twice the exposure.

# %%
table = comparison.one_channel(signal=2.6, background=0.3, t=2).run(n_resamples, rng)
assert excess(table, "profile_im").max() < 0 and excess(table, "cls").max() < 0
assert excess(table, "r", 0.055)[1] > -6 and excess(table, "rstar", 0.018).max() < 4
table

# %% [markdown]
# No method can hit 2.5% with so few possible outcomes. The profile IM always errs on the safe side, as
# does `cls`, a variant whose upper limit can't be driven to 0 by a lucky deficit of events. $r^*$ is safe at
# this signal, but [not at every one](sharper_intervals.ipynb). The talk draws the same choice for
# [a binomial proportion](../talk/8_discreteness.ipynb): right on average, or never below the level.
#
# ## What to remember
#
# - Neither marginalising nor profiling is safe by itself. A flat prior and a plain profile both failed.
# - What works is calibration: by an exact pivot, a bound, conditioning, a correction or a simulation.
# - A guarantee is free in regular problems, and cheap with the profile IM. Where there is none, $r^*$ is
#   usually close.
# - All of it assumes that the model is right.
#
# ## Exercises
#
# **1.** Does more data rescue the flat prior, or plain $r$, in the first contest? Try 100 means of the
# same typical size.
#
# <details><summary>Solution</summary>
#
# No: both get worse, because each new observation brings a new nuisance parameter. The bias of
# $\lVert x\rVert$ grows like $\sqrt n$ while its standard error stays near 1. The IM is still exact.
#
# ```python
# print(comparison.many_means(n=100, psi=5 * np.sqrt(10)).run(10_000, rng=1))
# ```
#
# </details>
#
# **2.** Rerun the two-sample contest with the small sample carrying only 20% of the variance. Welch's
# interval keeps its level there. What does each IM's guarantee cost in this easy setting?
#
# <details><summary>Solution</summary>
#
# The paper's interval is typically about twice as long as Welch's, and the profile IM's only a few
# percent longer. Nor could you rely on being in the easy setting: three observations that happen to lie
# close together look just like it, and those are the samples on which Welch misses.
#
# ```python
# print(comparison.two_samples(sizes=(3, 10), xi=0.2).run(10_000, rng=1))
# ```
#
# </details>
#
# ## Which method, when
#
# | your problem | use | what you get | avoid |
# | --- | --- | --- | --- |
# | regular: a normal mean, a correlation, a ratio of means, the length of a mean vector | the default, the paper's IM | the stated coverage, by proof (more, for a length of 0) | Fisher's $z$ with few pairs; a flat prior on many means |
# | two normal means | `method="profile_im"` | at least the level, by proof; never longer than the paper's IM | `welch` with fewer than five in a sample; `r` |
# | a gamma mean | `method="profile_im"` | exactly the level, by proof | `r`; `rstar` with two or three observations |
# | either of those, following the paper | the default, `im` | at least the usual levels: proved for two means, computed for the gamma | tiny samples, where it is long |
# | one count over a background | `on_off`'s default, `profile_im` | at least the level: proved for a discovery, computed for limits | `r` with few events |
# | the same, for an upper limit that a deficit can't shrink to 0 | `method="cls"` | a limit at least as high | |
# | several channels, or an uncertain efficiency | `poisson_signal`'s default, `rstar` | close to the level; no guarantee | `r` with zero counts |
# | a proportion, or a ratio of rates | `exact` if the level must hold; to be near it on average, `score` for a proportion and `rstar` for rates | see [discreteness](../talk/8_discreteness.ipynb) | `wald` for a proportion |
# | [your own smooth model](your_own_model.ipynb) | `from_model`, with `rstar` | third-order accuracy for continuous data; check it with `imlib.coverage` | `wald` and `r` in small samples |
# | the same, and you doubt $r^*$ | `method="bootstrap"` | a second opinion, for many more fits | far tails, which need a vast simulation |
# | you have a prior that you trust | `from_model`, with `rstar_bayes` | a posterior probability, as good as the prior | reading it as coverage |
#
# Next: [false confidence](false_confidence.ipynb), where a flat prior grows surer as the data get worse.
