# %% [markdown]
# # Start here
#
# These notebooks follow two documents: Ryan Martin and Chuanhai Liu's *Marginal
# inferential models* (**the paper**; we follow an
# [early preprint](bibliography.ipynb#Martin-and-Liu-2013)), and Anthony Davison's
# *Marginalise or Profile?* (**the talk**). Both ask the same question.
#
# **How do you draw a calibrated conclusion about one parameter when others get in the
# way?**
#
# *Calibrated* means that a 95% interval holds the truth 95% of the time. The others are
# *nuisance parameters*: the model needs them, and you don't care about them. You need
# to know what a likelihood is. This page only shows what the methods do, and the
# notebooks after it build each one by hand.

# %% tags=["parameters"]
seed = 1
level = 0.95  # of the intervals that we compare
n_rats = 4  # how many of the rats to keep, in the harder example
n_resamples = 10_000  # simulated experiments at each sample size

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np

import imlib
from imlib.studies import claim

imlib.plot.use_style()

# %% [markdown]
# ## A first result
#
# Twenty rats were exposed to radiation
# ([Gross and Clark 1975](bibliography.ipynb#Gross-and-Clark-1975)). What is their mean
# survival time? We model the times as a gamma sample. The mean is what we want, and the
# shape of the distribution is the nuisance.

# %%
times = imlib.datasets.rats()
result = imlib.gamma_mean(times)
result

# %% [markdown]
# That is the paper's method, a *marginal inferential model* (IM). It gives every value
# of the mean a *plausibility* from 0 to 1, and the 95% region is where that exceeds
# 0.05. It also measures *belief*: how strongly the data support an assertion, with no
# prior.

# %%
print(f"plausibility that the mean is 120: {result.plausibility(120):.2f}")
print(f"belief that it exceeds 100:        {result.belief_in((100, np.inf)):.2f}")

# %% [markdown]
# The talk starts from the likelihood, and *profiles*: for each value of the mean, it
# uses the shape that fits best. The usual statistic is then $r$, the signed square root
# of the likelihood ratio statistic, which is treated as standard normal. The talk
# recommends adding a small correction, and calls the result $r^*$.
#
# The IM, $r$ and $r^*$ give the same kind of result, so we can draw them together; for
# the roots, the plausibility is the two-sided p-value. To make it harder we keep only
# the first few rats. Look at the bars under the curves, which are the intervals.

# %% alt="Three plausibility curves for the mean survival time. The interval from r is the shortest, that from r* is longer, and that from the marginal IM is the longest."
methods = ("im", "rstar", "r")
few = [imlib.gamma_mean(times[: int(n_rats)], method=method) for method in methods]
ax = imlib.plot.compare(*few, level=level)
ax.set_xlabel(f"Mean survival time, from {n_rats:g} rats")
plt.show()

# %% tags=["check"]
upper_ends = [result.interval(level).high for result in few]
claim("The IM's interval reaches furthest, and r's least far.", np.diff(upper_ends) < 0)

# %% [markdown]
# Plain $r$ gives the shortest interval. Is it sharper, or just wrong?
#
# ## Which is calibrated?
#
# We can find out. Simulate experiments whose true mean is 1, and count how often each
# interval holds it.


# %%
def simulate(rng, size, n):
    return rng.gamma(2, 0.5, (size, n))


# %%
infer = {m: partial(imlib.gamma_mean, method=m, axis=-1) for m in methods}
settings = {"truth": 1, "levels": level, "n_resamples": n_resamples, "rng": seed}
study = imlib.coverage(simulate, infer, grid=[2, 3, 4, 6, 10, 20], **settings)

# %% [markdown]
# A calibrated method lies on the dotted line.

# %% alt="Coverage against sample size. The marginal IM stays at or above the level, r* is just below it in the smallest samples, and r is far below it."
study.plot(xlabel="Sample size").set_xticks(study.grid)
plt.show()

# %% tags=["check"]
slack = 4 * study.standard_error()  # Monte Carlo errors, by method and sample size
im, rstar, r = study.two_sided
claim(
    "With four observations, r misses half as often again as it says, or more.",
    1 - r[2] > 1.5 * (1 - level) - slack[2, 2],
)
claim("From four observations, r* is within 0.015.", (abs(rstar - level) < 0.015 + slack[1])[2:])
claim("The IM stays at or above the line.", im > level - slack[0])

# %% [markdown]
# In small samples, the interval from $r$ misses far more often than it says. It treats
# the fitted shape as if it were known. The IM stays at or above the line, at a price in
# width. And $r^*$ has no guarantee, but is very close in all but the smallest samples.
# Those are the two answers in brief: the paper's is a guarantee, and the talk's is
# accuracy.
#
# ## The map
#
# Read in order, or jump to the section that you have open. The paper and the talk can
# be read in either order. The [notation page](notation.ipynb) translates between them,
# and the [bibliography](bibliography.ipynb) has the further reading.
#
# | The paper | Notebook | What you will see |
# | --- | --- | --- |
# | §1, §2 | [Inferential models](paper/1_inferential_models.ipynb) | random sets, belief, plausibility and validity |
# | §3, Appendix A | [Marginal IMs](paper/2_marginal_ims.ipynb) | when a nuisance parameter can be dropped |
# | §4.1 | [Correlation](paper/3_correlation.ipynb) | an exact interval, against Fisher's $z$ |
# | §4.2 | [Fieller and Creasy](paper/4_fieller_creasy.ipynb) | a ratio, whose region can be two rays |
# | §4.3 | [Many normal means](paper/5_many_normal_means.ipynb) | Figure 1 and Table 1: a flat prior fails |
# | §5.1, §5.2.1 | [Behrens–Fisher](paper/6_behrens_fisher.ipynb) | a bound, where nothing can be dropped |
# | §5.2.2, §6 | [The gamma mean](paper/7_gamma_mean.ipynb) | Figure 2 and the rats |
#
# | The talk | Notebook | What you will see |
# | --- | --- | --- |
# | its aims; the uniform example | [Relevant, calibrated, secure](talk/1_relevant_calibrated_secure.ipynb) | why to condition |
# | parameters; factorisations | [Nuisance parameters](talk/2_nuisance_parameters.ipynb) | invariance, and exact ways out |
# | calibration | [Calibration](talk/3_calibration.ipynb) | orders of accuracy, and many parameters |
# | profiling | [Profiling](talk/4_profiling.ipynb) | Wilks' theorem, and $r^*$ by hand |
# | simulation | [The bootstrap](talk/5_bootstrap.ipynb) | where to simulate from |
# | marginalisation | [Marginalising](talk/6_marginalising.ipynb) | what a prior gains and costs |
# | Table 3 and its figure | [Poisson channels](talk/7_poisson_channels.ipynb) | one signal, twenty nuisance parameters |
# | the binomial figure; conclusions | [Discreteness](talk/8_discreteness.ipynb) | six intervals for a proportion |
#
# | Beyond them | What you will see |
# | --- | --- |
# | [Your own model](beyond/your_own_model.ipynb) | $r^*$ for any SciPy model, on three real data sets |
# | [Fit once, ask many questions](beyond/regression.ipynb) | a statsmodels regression: its table, odds ratios, a band and joint tests |
# | [Censored and dependent data](beyond/censored_and_dependent.ipynb) | survival times, a time series, and a likelihood of your own |
# | [Sharper intervals](beyond/sharper_intervals.ipynb) | the paper's guarantee with the talk's efficiency |
# | [A valid IM for any model](beyond/valid_for_any_model.ipynb) | the worst case over a nuisance parameter, for a meta-analysis and a zero cell |
# | [Marginalise or profile?](beyond/marginalise_or_profile.ipynb) | every method side by side, and which to use when |
# | [False confidence](beyond/false_confidence.ipynb) | worse data that make a satellite look safer |
# | [A counting experiment](beyond/counting_experiment.ipynb) | a discovery, an upper limit and their coverage |
# | [The scorecard](scorecard.ipynb) | every printed result, beside ours |
#
# ## How to use a notebook
#
# Each has a cell of parameters near the top: change them and run it again. Its folded
# cells check the claims in its text, and print a sentence for any that does not hold at
# your settings. `make lab` opens the notebooks with their sliders working, and
# [the manual](../docs/running.md) has the other commands.
#
# ## What to remember
#
# - Estimating a nuisance parameter and then treating it as known tends to make
#   intervals too short.
# - The paper removes it with a guarantee; the talk corrects for it with high accuracy.
# - Every method in imlib gives the same kind of result, and `imlib.coverage` can check
#   any of them.
#
# ## Exercises
#
# **1.** From all twenty rats, find a 95% *lower* limit for the mean by $r^*$.
#
# <details><summary>Solution</summary>
#
# It is 99.8, so the data fall just short of showing at the 5% level that the mean
# exceeds 100.
#
# </details>

# %% tags=["solution"]
imlib.gamma_mean(times, method="rstar").interval(0.95, alternative="greater")

# %% [markdown]
# **2.** Does $r$ miss equally often on each side?
#
# <details><summary>Solution</summary>
#
# No. These are the coverages of the one-sided limits. The upper one is the worse,
# because a gamma sample's mean falls short of the truth more often than not.
#
# </details>

# %% tags=["solution"]
print("upper:", study["r"].upper.round(3))
print("lower:", study["r"].lower.round(3))

# %% [markdown]
# Next: [Inferential models](paper/1_inferential_models.ipynb), or for the talk,
# [Relevant, calibrated, secure](talk/1_relevant_calibrated_secure.ipynb).
