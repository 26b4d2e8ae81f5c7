# %% [markdown]
# # A valid IM for any model
#
# This goes beyond both documents. It joins §5.1 of Martin and Liu's *Marginal
# inferential models* to the likelihood root of Davison's *Marginalise or Profile?*
#
# Four experiments each estimated the percentage of albumin in plasma protein, with a
# standard error. Their true values may differ a little, and we want the mean that they
# vary about. **How precisely do we know it?** The usual answer estimates how much the
# experiments differ, finds "not at all", and takes that at face value. The paper has no
# IM for this model, and $r^*$ is not defined at such an estimate. We will build an
# interval that keeps its level anyway, by a recipe that suits any model.

# %% tags=["parameters"]
seed = 1
level = 0.95
n_studies = 4  # how many of the experiments to use, from 2 to 4
n_resamples = 10_000  # simulated data sets at each value of the nuisance parameter
sizes = (15, 15)  # the two groups in the zero-cell example
events = 5  # in the first group; the second has none

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats
from scipy.special import xlogy

import imlib
from imlib import plot
from imlib.im.random_sets import Intervals
from imlib.studies import claim

plot.use_style()
rng = np.random.default_rng(seed)
n_studies, n_resamples, events = int(n_studies), int(n_resamples), int(events)

# %% [markdown]
# ## The root, on a boundary
#
# This is a random-effects meta-analysis. Experiment $i$ reports
#
# $$Y_i \sim N(\psi,\ v_i + \tau^2),$$
#
# where $v_i$ is its squared standard error. The variance between experiments,
# $\tau^2 \ge 0$, is the nuisance parameter.

# %%
y, se = (column[:n_studies] for column in imlib.datasets.albumin())
v = se**2
imlib.meta_analysis(y, se, method="r")

# %% [markdown]
# The likelihood root compares two greatest values of the log likelihood $\ell$, one
# free and one with $\psi$ held fixed:
#
# $$r(y, \psi)^2 = 2\,\Big\{\max_{\mu,\,\tau^2} \ell(\mu, \tau^2)
#   - \max_{\tau^2} \ell(\psi, \tau^2)\Big\}.$$
#
# It needs no derivatives, so a maximum at $\tau^2 = 0$ is as good as any other. For a
# given $\tau^2$ the best $\mu$ is the mean with weights $1/(v_i + \tau^2)$. That leaves
# one dimension, which we search on a grid. The model is symmetric about $\psi$, so the
# size $|r|$ is all that we need.

# %%
tried = np.append(0, np.geomspace(0.01, 1e7, 150))  # the values of τ² in each fit
weights = 1 / (v[:, None] + tried)


def root(y, psi):
    held = np.log(weights).sum(axis=0) - (y - psi) ** 2 @ weights
    free = held + ((y - psi) @ weights) ** 2 / weights.sum(axis=0)
    return np.sqrt(free.max(axis=-1) - held.max(axis=-1))


# %% tags=["check"]
plain = imlib.meta_analysis(y, se, method="r")
# The grid of τ² leaves an error of under 0.01 in r.
claim(
    "The root by hand is imlib's.",
    [abs(root(y, at) - abs(plain.zscore(at))) < 0.01 for at in (55, 59, 63)],
)
claim(
    "With all four experiments, τ² is estimated as 0.",
    n_studies < 4 or "estimated as 0" in plain.notes[0],
)

# %% [markdown]
# ## The worst case, by hand
#
# The interval above takes $r$ to be standard normal. We can simulate its real
# distribution instead. That does not depend on $\psi$, which only shifts the data, but
# it does depend on $\tau^2$. So we simulate at a row of candidates, with the same
# random numbers at each, and find the *critical value* that $|r|$ stays under with
# chance `level`.

# %%
candidates = np.geomspace(0.01, 1e5, 15)
normals = rng.normal(size=(n_resamples, n_studies))
roots = np.array([root(normals * np.sqrt(v + tau2), 0) for tau2 in candidates])
critical = np.quantile(roots, level, axis=1)

# %% [markdown]
# One candidate needs no simulation. As $\tau^2 \to \infty$ the $v_i$ stop mattering,
# and the $K$ experiments become a plain normal sample. Then
# $r^2 = K \log\{1 + t^2/(K - 1)\}$, where $t$ is Student's statistic on $K - 1$ degrees
# of freedom.

# %%
normal = stats.norm.ppf((1 + level) / 2)
t = stats.t.ppf((1 + level) / 2, n_studies - 1)
limit = np.sqrt(n_studies * np.log1p(t**2 / (n_studies - 1)))

# %% [markdown]
# If $r$ were standard normal, the simulated curve would lie along the dashed line.

# %% alt="The critical value of the root rises with the variance between experiments, from below the normal value to the limit given by Student's t."
_, ax = plt.subplots()
ax.semilogx(candidates, critical, "o-", color=plot.BLUE, label="simulated")
ax.axhline(limit, color=plot.GREEN, label="the limit, from Student's t")
ax.axhline(normal, color=plot.ORANGE, linestyle="--", label="standard normal")
ax.set(xlabel="Variance between experiments, τ²", ylabel="Critical value of |r|")
ax.legend(loc="center right")
plt.show()

# %%
coverage = np.mean(roots < normal, axis=1)
print(f"Plain r covers from {coverage.min():.1%} to {coverage.max():.1%}.")

# %% tags=["check"]
# Each tolerance is four Monte Carlo standard errors of a share near `level`.
error = np.sqrt(level * (1 - level) / n_resamples)
claim("Near τ² = 0 plain r is safe.", coverage[0] > level - 4 * error)
claim("With a large τ² plain r covers too seldom.", coverage[-1] < level - 4 * error)
claim(
    "The worst case is at or near the limit.",
    abs(np.mean(roots < limit, axis=1).min() - level) < 4 * error,
)

# %% [markdown]
# Plain $r$ is safe if the experiments really agree, and too short if they don't. So few
# of them cannot tell us which holds. The [bootstrap](../talk/5_bootstrap.ipynb) would
# read this curve at the fitted $\tau^2$. We read it at its highest point, and so take
# as the $p$-value of $\psi$
#
# $$\sup_{\tau^2}\ P_{\psi,\,\tau^2}\{\,|r(Y, \psi)| \ge |r(y, \psi)|\,\}.$$
#
# The true $\tau^2$ is among those in the supremum. So this is never less than the
# $p$-value that we would use if we knew it, and that is the whole proof of validity.
#
# ## It is an IM
#
# In the paper's terms, $r(Y, \psi) = Z_1(\tau^2)$ is an association of the form (5.1a):
# its auxiliary variable still depends on the nuisance parameter. The remedy of §5.1 is
# a variable $Z_1^\star$ that is *stochastically fatter* than every $Z_1(\tau^2)$. The
# least such variable has, at each quantile, the greatest size that any $\tau^2$ gives.

# %%
fattest = np.sort(roots, axis=1).max(axis=0)  # equally likely values of |Z₁*|

# %% [markdown]
# The three steps are then the usual ones.
#
# - **Associate.** $r(y, \psi) = Z_1^\star$, as in (5.2).
# - **Predict** $Z_1^\star$ by the random set $\mathcal S = [-|Z|, |Z|]$, where $Z$ is a
#   fresh draw of it. This is the default set (2.5), on the scale of $r$.
# - **Combine.** Keep each $\psi$ whose root lies in $\mathcal S$. That is an interval
#   about the estimate, whose width is random. We find its ends on a grid, by walking in
#   from each side until the root is small enough.

# %%
psi = y.mean() + np.sinh(np.linspace(-7, 7, 2001))
observed = root(y, psi[:, None])
reach = np.maximum(fattest, observed.min())
first = np.searchsorted(-np.minimum.accumulate(observed), -reach)
last = np.searchsorted(-np.minimum.accumulate(observed[::-1]), -reach)
kept = Intervals(psi[first], psi[::-1][last])

# %% [markdown]
# The plausibility of $\psi$ is the share of these intervals that hold it. The upper
# panel shows twenty of them. The lower one compares that share with
# `imlib.meta_analysis`, whose default is this method.

# %%
result = imlib.meta_analysis(y, se)
region = result.interval(level)
shown = np.linspace(*result.interval(max(level, 0.95)), 41)
draws = rng.choice(n_resamples, 20)

# %% alt="Above, twenty random intervals about the estimate. Below, the share of such intervals that hold each value follows imlib's plausibility curve, which is wider than that of plain r."
_, (top, ax) = plt.subplots(2, sharex=True, figsize=(6.4, 5), height_ratios=[1, 2])
top.hlines(range(20), kept.low[draws], kept.high[draws], color=plot.BLUE)
top.set(yticks=[], ylabel="Draws")
ax.plot(shown, kept.plausibility(shown), ".", color=plot.BLUE, label="by hand")
plot.compare(result, imlib.meta_analysis(y, se, method="r"), ax=ax, level=level)
ax.set(xlabel="Mean percentage of albumin")
plt.show()

# %%
result

# %% tags=["check"]
# Four standard errors of the two simulations, and 0.01 for the grids of ψ and τ².
tolerance = 4 * np.sqrt(0.25 / n_resamples + 0.25 / 9_999) + 0.01
claim(
    "The share of intervals is imlib's plausibility.",
    abs(kept.plausibility(shown) - result.plausibility(shown)) < tolerance,
)
low, high = plain.interval(level)
claim("The IM's interval holds plain r's.", region.low < low < high < region.high)

# %% [markdown]
# The interval is longer than plain $r$'s, which is the price of not knowing $\tau^2$.
# Theorem 5 makes the IM valid provided that $Z_1^\star$ really is fatter. We tried only
# some values of $\tau^2$, and simulated at each, so the guarantee is called *searched*.
# The notes say where the worst case lay, and give any Monte Carlo error.
#
# ## A zero cell
#
# Nothing above was special to normal data. Suppose that a side effect strikes some
# patients on a new drug, and none on the old one. (The numbers are made up.) Are the
# two chances different? The second is estimated as 0, on the boundary again.
#
# Under the hypothesis of no difference, the nuisance parameter is the common chance
# $p$. There are few enough tables to list them all, so we need no simulation.

# %%
n1, n2 = map(int, sizes)
k1, k2 = np.indices((n1 + 1, n2 + 1))


def best(k, n):
    return xlogy(k, k / n) + xlogy(n - k, 1 - k / n)


# %%
drop = best(k1, n1) + best(k2, n2) - best(k1 + k2, n1 + n2)
r = np.sign(k1 * n2 - k2 * n1) * np.sqrt(2 * abs(drop))
extreme = r >= r[events, 0] - 1e-9  # a tie counts, despite rounding

# %% [markdown]
# Now add up the chances of the tables that are at least as extreme as ours, at each
# $p$. Look at how far the curve lies from the normal approximation.

# %%
p = np.linspace(0, 1, 401)[:, None]
chances = stats.binom.pmf(k1[extreme], n1, p) * stats.binom.pmf(k2[extreme], n2, p)
tails = chances.sum(axis=1)

# %% alt="The exact tail of the root varies with the common chance. Its highest point is well above the normal approximation."
_, ax = plt.subplots()
ax.plot(p, tails, color=plot.BLUE, label="exact tail")
ax.axhline(tails.max(), color=plot.GREEN, label="its worst case")
ax.axhline(stats.norm.sf(r[events, 0]), color=plot.ORANGE, ls="--", label="normal")
ax.set(xlabel="Common chance of the side effect", ylabel="One-sided p-value", ylim=0)
ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
plt.show()

# %% [markdown]
# The normal approximation overstates the evidence. The worst case is an exact
# unconditional test, of the kind that Barnard proposed. `imlib.two_proportions` repeats
# it at every value of the difference, to give an interval.

# %%
trial = imlib.two_proportions(events, n1, 0, n2)
trial

# %% [markdown]
# Its $p$-value need not match ours. Any rule for ranking the tables gives a valid test,
# and imlib first adds a third of a trial to each group. That makes zero cells look less
# extreme, and intervals a little shorter on average.

# %%
print(f"by hand {tails.max():.4f}, imlib {trial.pvalue(0, 'greater'):.4f}")
by_r = imlib.two_proportions(events, n1, 0, n2, method="r")
print(f"profile IM {trial.interval(level):.3f}, plain r {by_r.interval(level):.3f}")

# %% tags=["check"]
claim(
    "The normal approximation overstates the evidence.",
    stats.norm.sf(r[events, 0]) < min(tails.max(), trial.pvalue(0, "greater")),
)

# %% [markdown]
# ## Any model
#
# The recipe asked only two things of a model: that we can maximise its likelihood, and
# simulate from it. A SciPy distribution gives both, so `imlib.fit` can follow the
# recipe with no formula from us. Here is the meta-analysis again, as if imlib had never
# heard of it.


# %%
def experiments(mean, tau2):
    return stats.norm(mean, np.sqrt(v + tau2))


# %%
start, bounds = {"mean": 60, "tau2": 1}, {"tau2": (0, None)}
fit = imlib.fit(y, experiments, start=start, bounds=bounds)
general = fit.infer("mean", method="profile_im")
print(f"any model {general.interval(level):.2f}, built in {region:.2f}")

# %% tags=["check"]
# Each end leaves the right tail, within four standard errors of a simulation of 1,999.
claim(
    "The general route agrees with the built-in one, to within simulation error.",
    abs(result.plausibility(general.interval(level)) - (1 - level))
    < 4 * np.sqrt(2 * (1 - level) / 1_999),
)

# %% [markdown]
# The two agree to within simulation error. The general route refits every simulated
# data set numerically, so it is slower, and with several nuisance parameters its search
# has more ground to cover. [Your own model](your_own_model.ipynb) has more on `fit`.
#
# ## What to remember
#
# - The likelihood root needs only greatest values, so it exists on a boundary. It is
#   its normal approximation that fails there.
# - The worst case of its tail over the nuisance parameter is a valid $p$-value. It is
#   the paper's generalized marginal IM, with $r$ as the statistic.
# - The worst case can be far from the estimate, or a limit. A search for it is not a
#   proof, so read where it lay.
#
# ## Exercises
#
# **1.** Is the limit always near the worst case? Make the first experiment a hundred
# times more precise, and ask `worst_case` where the worst case lies at the interval's
# lower end. Compare the root there with `limit`.
#
# <details><summary>Solution</summary>
#
# No. With one very precise experiment, the likelihood has a spike at its estimate and
# $\tau^2 = 0$. When the others happen to lie near it, the spike wins and makes $r$
# large. That needs a modest $\tau^2$, so the worst case is far from the limit, and
# Student's critical value would be too small.
#
# </details>

# %% tags=["solution"]
sharp = np.append(se[0] / 100, se[1:])
uneven = imlib.meta_analysis(y, sharp)
end = uneven.interval(level).low
needed = imlib.meta_analysis(y, sharp, method="r").zscore(end)
print(f"τ² = {uneven.worst_case(end).nuisance['tau2']:.2g}")
print(f"critical value {needed:.2f}, against the limit's {limit:.2f}")

# %% tags=["check"]
precise = imlib.meta_analysis(y, np.append(se[0] / 100, se[1:]))
claim(
    "With one very precise experiment, the limit is not the worst case.",
    np.isfinite(precise.worst_case(precise.interval(level).low).nuisance["tau2"]),
)

# %% [markdown]
# **2.** When the two chances are equal, how often does each method's interval for the
# difference leave out 0? Find the worst common chance, by listing every table.
#
# <details><summary>Solution</summary>
#
# An interval leaves out 0 when its $p$-value is at most 1 − `level`. The profile IM
# never does so more often than that. Plain $r$ does, at its worst chance.
#
# </details>

# %% tags=["solution"]
every = stats.binom.pmf(k1.ravel(), n1, p) * stats.binom.pmf(k2.ravel(), n2, p)
for method in ("profile_im", "r"):
    pvalues = imlib.two_proportions(k1, n1, k2, n2, method=method).pvalue(0)
    print(f"{method}: {np.max(every @ (pvalues.ravel() <= 1 - level)):.1%}")


# %% tags=["check"]
def worst_miss(method):
    out = imlib.two_proportions(k1, n1, k2, n2, method=method).pvalue(0) <= 1 - level
    missed = stats.binom.pmf(k1[out], n1, p) * stats.binom.pmf(k2[out], n2, p)
    return missed.sum(axis=1).max()


claim("The profile IM keeps its level.", worst_miss("profile_im") <= 1 - level)
claim("Plain r does not.", worst_miss("r") > 1 - level)

# %% [markdown]
# ## Further reading
#
# [Martin 2023](../bibliography.ipynb#Martin-2023) proposes this IM.
# [Barnard 1947](../bibliography.ipynb#Barnard-1947) took the worst case for two
# proportions, and [Berger and Boos 1994](../bibliography.ipynb#Berger-and-Boos-1994)
# confine it to a confidence set for the nuisance parameter. The albumin data are from
# [Meier 1953](../bibliography.ipynb#Meier-1953).
#
# Next: [marginalise or profile?](marginalise_or_profile.ipynb), which sets all the
# methods side by side.
