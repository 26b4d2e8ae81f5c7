# %% [markdown]
# # Fieller and Creasy: a ratio of means
#
# This follows §4.2 of Martin and Liu, *Marginal inferential models*.
#
# A trial finds that a new treatment costs 3 units more than the old one, and gives 1 unit more benefit.
# Each figure has a standard error of 1. **What does a unit of benefit cost?** The estimate is 3. But the
# benefit could well be zero, which makes the cost per unit infinite, or negative, which flips its sign.
# No "3 plus or minus something" can say that.
#
# In 1954 Fieller and Creasy each solved this problem by a fiducial argument, and got different answers.
# We will see which one the IM gives, and test both.

# %% tags=["parameters"]
seed = 1
n_resamples = 10_000  # data sets at each point of the coverage study

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import ratios

plot.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Remove the denominator's mean
#
# Call the ratio $\psi$ and the mean of the denominator $\xi$, the nuisance parameter. The association is
#
# $$
# X_1 = \psi\xi + U_1, \qquad X_2 = \xi + U_2,
# $$
#
# with $U_1$ and $U_2$ independent standard normals. Subtracting $\psi$ times the second equation from the
# first cancels $\xi$. Scale what is left to variance 1:
#
# $$
# T(\psi) = \frac{X_1 - \psi X_2}{\sqrt{1 + \psi^2}} = \frac{U_1 - \psi U_2}{\sqrt{1 + \psi^2}} = V.
# $$
#
# Whatever $\psi$ is, $V$ is standard normal. A function of the data and $\psi$ whose distribution
# is known, like $T$, is called a **pivot**. The remaining equation, $X_2 = \xi + U_2$, can always
# be solved for $\xi$, so it says nothing about $\psi$. The model is regular, and we drop that
# equation.
#
# - **Associate.** $T(\psi) = \Phi^{-1}(W)$, with $W$ uniform.
# - **Predict** $W$ with the default random set, an interval about ½.
# - **Combine.** $\mathsf{pl}(\psi) = 1 - \lvert 2\Phi(T(\psi)) - 1\rvert$.
#
# The 95% region is therefore where $\lvert T(\psi)\rvert < 1.96$. That is Fieller's solution.


# %%
def pivot(psi, x1, x2):
    return (x1 - psi * x2) / np.sqrt(1 + psi**2)


result = imlib.ratio_of_estimates(3, 1)

psi = np.linspace(-12, 12, 961)
by_hand = 1 - abs(2 * stats.norm.cdf(pivot(psi, 3, 1)) - 1)
assert np.allclose(by_hand, result.plausibility(psi))
assert len(result.interval().pieces) == 2
result

# %% [markdown]
# The region is not an interval. It rules out only ratios near zero: the treatment clearly costs more,
# and may bring either a small benefit or a small harm.
#
# ## Three shapes
#
# In the earlier problems the pivot fell steadily as $\psi$ rose. This one turns round, and levels off at
# $\pm x_2$. The top row shows it for three data sets. Look at where it lies inside the grey band,
# $\pm 1.96$. Those same values are marked by the bars under the plausibility curves.

# %%
examples = {"an interval": (3, 5), "two rays": (3, 1), "the whole line": (1, 1)}
q = stats.norm.ppf(0.975)

fig, axes = plt.subplots(2, 3, figsize=(9, 5), sharex=True, sharey="row")
for (top, bottom), (shape, x) in zip(axes.T, examples.items(), strict=True):
    top.axhspan(-q, q, color="0.9")
    top.plot(psi, pivot(psi, *x))
    top.set(title=f"x = {x}: {shape}", ylabel="Pivot, T(ψ)")
    imlib.ratio_of_estimates(*x).plot(bottom, limits=(-8, 8)).get_legend().remove()
    bottom.set_xlabel("Ratio, ψ")
    top.label_outer()
    bottom.label_outer()
plt.show()

regions = [imlib.ratio_of_estimates(*x).interval() for x in examples.values()]
for x, region in zip(examples.values(), regions, strict=True):
    print(f"x = {x}: {region:.3f}")
    assert np.array_equal(region.contains(psi), abs(pivot(psi, *x)) < q)

# %% [markdown]
# Two tests decide the shape.
#
# - If $\lvert x_2\rvert > 1.96$, the denominator differs significantly from zero. The pivot levels off
#   outside the band, and the region is **an interval**.
# - If not, huge ratios of both signs are plausible. The pivot's greatest size is $\lVert x\rVert$, and if
#   that exceeds 1.96, some ratios are still ruled out: the region is **two rays**.
# - Otherwise both means could be zero. Every ratio fits $0/0$, and the region is **the whole line**.

# %%
x1, x2 = rng.normal(0, 2, (2, 1_000))
batch = imlib.ratio_of_estimates(x1, x2).interval()
bounded, has_gap = np.isfinite(batch.high), np.less(*batch.gap)

assert np.array_equal(bounded, abs(x2) > q)
assert np.array_equal(~bounded & ~has_gap, np.hypot(x1, x2) < q)

# %% [markdown]
# ### One shape, seen from the origin
#
# Draw the data as a point, with $x_2$ across and $x_1$ up. The means that have the ratio $\psi$ form the
# line of slope $\psi$ through the origin, and $\lvert T(\psi)\rvert$ is the distance from the point to that
# line. So the region holds the slopes of all lines that meet a disc of radius 1.96 about the data.
#
# Those lines are blue below. Watch whether the vertical line is one of them.


# %%
def show_region(x1=3.0, x2=1.0, level=0.95):
    result = imlib.ratio_of_estimates(x1, x2)
    region = result.interval(level)
    angles = np.linspace(-np.pi / 2, np.pi / 2, 121)
    kept = angles[region.contains(np.tan(angles))]
    _, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.5), width_ratios=(1, 1.6))
    reach = np.array([[-12], [12]])
    left.plot(reach * np.cos(kept), reach * np.sin(kept), color=plot.BLUE, lw=0.6, alpha=0.5)
    radius = stats.norm.ppf((1 + level) / 2)
    left.add_patch(plt.Circle((x2, x1), radius, fill=False, linewidth=1.4, zorder=3))
    left.plot(x2, x1, "o", color=plot.BLACK)
    left.set(xlim=(-8, 8), ylim=(-8, 8), aspect=1, xlabel="Denominator", ylabel="Numerator")
    result.plot(right, level=level, limits=(-10, 10))
    right.set(title=f"{region:.2f}", xlabel="Ratio, ψ")
    plt.show()


show_region()

# %% tags=["nbval-skip"]
from ipywidgets import interact

slider = interact(show_region, x1=(-6.0, 6.0, 0.1), x2=(-6.0, 6.0, 0.1), level=(0.5, 0.99, 0.01))

# %% [markdown]
# The lines form a single fan. It looks like two rays only because it includes the vertical, where the
# slope jumps from $+\infty$ to $-\infty$. Slide $x_2$ past 1.96 and the disc clears the vertical, leaving
# an interval. Bring the point near the origin, and every line meets the disc.
#
# ### Values of $w$ that no ratio explains
#
# Since $\lvert T\rvert$ never exceeds $\lVert x\rVert$, a $w$ near 0 or 1 goes with no $\psi$ at all. The
# validity theorem needs the random set always to point to some $\psi$. The default set does, because it
# surrounds $w = \tfrac12$, which goes with the estimate $x_1/x_2$.
#
# The paper says that it is enough for the set to be symmetric about ½. **Read literally, that is too
# weak.** Take the two tails left over by the default set, $\{w : \lvert w - \tfrac12\rvert \ge
# \lvert W - \tfrac12\rvert\}$. This set is valid and symmetric, yet it points to nothing whenever
# $\lvert\Phi^{-1}(W)\rvert > \lVert x\rVert$.

# %%
inner_edge = abs(rng.standard_normal(10_000))  # of the two tails, on the scale of T
empty = np.mean(inner_edge > abs(pivot(psi, 1, 1)).max())
expected = 2 * stats.norm.sf(np.sqrt(2))
print(f"with x = (1, 1), it points to nothing in {empty:.2f} of draws; theory says {expected:.2f}")
assert abs(empty - expected) < 4.5 * np.sqrt(expected * (1 - expected) / inner_edge.size)

# %% [markdown]
# The claim is right for a symmetric *interval*, which is all that the paper goes on to use.
#
# ## Two rivals
#
# Creasy took the fiducial distributions of the two means, $\mathsf N(x_1, 1)$ and $\mathsf N(x_2, 1)$, and
# worked out the distribution of their ratio. This is also the posterior under a flat prior on the two
# means. Its central 95% is always a bounded interval. Let us check imlib's formula by drawing from it.

# %%
draws = rng.normal(3, 1, 10_000) / rng.normal(1, 1, 10_000)
creasy = ratios.creasy(3, 1).interval()
print(f"Creasy's interval for x = (3, 1): {creasy:.1f}")
assert abs(creasy.contains(draws).mean() - 0.95) < 0.01

# %% [markdown]
# The other rival is the everyday one. The delta method treats $\hat\psi = x_1/x_2$ as normal, with standard
# error $\sqrt{1 + \hat\psi^2}/\lvert x_2\rvert$. Here are all three, for a strong denominator and for our
# weak one. A rival's curve is twice its smaller tail probability, so it too crosses 0.05 at the
# ends of its 95% interval. Compare the bars.

# %%
names = ["Fieller (the IM)", "Creasy", "delta method"]
methods = [imlib.ratio_of_estimates, ratios.creasy, ratios.delta_method]

fig, axes = plt.subplots(1, 2, figsize=(9, 3.6), sharey=True)
for ax, x, limits in zip(axes, [(3, 5), (3, 1)], [(-0.2, 1.6), (-40, 40)], strict=True):
    plot.compare(*(method(*x) for method in methods), ax=ax, labels=names, limits=limits)
    ax.set(title=f"x = {x}", xlabel="Ratio, ψ")
    ax.label_outer()
axes[0].get_legend().remove()
plt.show()

assert np.allclose([*ratios.creasy(3, 5).interval()], [*regions[0]], atol=1e-4)
assert 0 in creasy and 0 in ratios.delta_method(3, 1).interval() and 0 not in regions[1]

# %% [markdown]
# On the left, Fieller's and Creasy's curves coincide, and the delta method misses only their skew. On
# the right, both rivals are wrong in two ways. They rule out huge ratios, although the denominator is
# just one standard error from zero. And they accept a ratio of 0, although the numerator is three
# standard errors from it.
#
# ## Who covers?
#
# Fieller's region holds the true $\psi$ exactly when $\lvert V\rvert < 1.96$, so its coverage is 95% at
# every $\psi$ and $\xi$. The paper prints no numbers for this problem, so the study below is our own. It
# takes a modest ratio and a large one, and lets the denominator's mean run from 0.01 to 10 standard
# errors. Look at the left of each panel, and note their different vertical scales.

# %%
denominators = np.geomspace(0.01, 10, 16)
studies = {truth: ratios.coverage_study(truth, denominators, n_resamples, rng) for truth in (1, 20)}

fig, axes = plt.subplots(1, 2, figsize=(9, 3.6))
for ax, (truth, study) in zip(axes, studies.items(), strict=True):
    study.plot(ax=ax, xlabel="Mean of the denominator, ξ").get_legend().remove()
    ax.set(title=f"ψ = {truth}", xscale="log")
axes[1].legend(axes[1].lines, [*names, "nominal"], loc="lower right")
plt.show()

allowed = 4.5 * np.sqrt(0.95 * 0.05 / n_resamples)
for study in studies.values():
    assert np.all(abs(study["im"].two_sided - 0.95) < allowed)
    assert np.all(abs(study.two_sided[:, -1] - 0.95) < allowed + 0.003)
_, creasy_covers, delta_covers = studies[1].two_sided[:, :10].mean(axis=1)
assert delta_covers < 0.95 < creasy_covers
assert np.all(studies[20].two_sided[1:, 0] < 0.5)

# %%
rows = [
    {"ψ": truth, **dict(zip(names, study.two_sided.min(axis=1), strict=True))}
    for truth, study in studies.items()
]
imlib.Table(rows, formats=".2f", caption="The lowest coverage of each 95% region, over ξ")

# %% [markdown]
# Fieller's region stays on the nominal line. With a strong denominator, so do the others. With a
# weak one and a modest ratio, Creasy's interval covers too often and the delta method's too seldom.
# With a very weak one and a large ratio, both usually miss.
#
# No repair can keep the intervals bounded. As $\xi \to 0$, the data come to have the same distribution
# under *every* $\psi$. A valid region must then hold each $\psi$, however large, 95% of the time. So it
# must often be unbounded, and a method that is always bounded has coverage as near to 0 as you like for
# some $\psi$ and $\xi$.
#
# So the IM takes Fieller's side in the old dispute. Creasy's argument goes on treating $U_1$ and
# $U_2$ as standard normal after the data are seen, and then integrates $\xi$ out. The IM removes
# $\xi$ first, and *predicts* the one variable that is left. Its result is valid by theorem, so it
# could never be Creasy's.
#
# ## Your own data
#
# `ratio_of_estimates` takes standard errors, a correlation and degrees of freedom. `ratio_of_means` takes
# raw samples, and applies a $t$ test to $x - \psi y$ at each $\psi$. Suppose that five samples are each
# measured on two instruments, and we want the factor between their readings (the numbers are made up).

# %%
new, old = np.array([4.1, 5.3, 4.8, 5.9, 5.2]), np.array([2.0, 2.9, 2.3, 3.1, 2.4])
factor = imlib.ratio_of_means(new, old, paired=True)

for end in factor.interval():
    assert np.isclose(stats.ttest_1samp(new - end * old, 0).pvalue, 0.05)
factor

# %% [markdown]
# For unpaired samples with unequal variances, each of those tests is a
# [Behrens–Fisher problem](6_behrens_fisher.ipynb), and the region is conservative.
#
# One-sided limits need care, because a ratio that is too large makes $T$ negative if $\xi > 0$, but
# positive if $\xi < 0$. Neither tail of $T$ belongs to one side. So imlib's 95% upper limit is the upper
# end of the two-sided 95% region, which is conservative.

# %%
assert factor.interval(alternative="less").high == factor.interval().high

# %% [markdown]
# ## What to remember
#
# - $X_1 - \psi X_2$ is free of the nuisance parameter. The marginal IM built on it gives Fieller's
#   region, which is exact.
# - The region is an interval, two rays or the whole line. An unbounded region is the right report of a
#   denominator that could be zero.
# - Creasy's solution and the delta method are always bounded, so their coverage can be arbitrarily low.
#   With a strong denominator, all three agree.
#
# ## Exercises
#
# **1.** With $x = (3, 1)$, what is the highest level at which the region is bounded? What is the belief
# that the ratio is positive?
#
# <details><summary>Solution</summary>
#
# Far out on either side, the plausibility tends to $2\Phi(-\lvert x_2\rvert) = 0.317$, the $p$-value of a
# zero denominator. The region is bounded at levels below $1 - 0.317 = 0.683$. That limit is also the
# greatest plausibility of any negative ratio, so the belief in $\psi > 0$ is 0.683 too.
#
# ```python
# result.interval(0.68), result.interval(0.69), result.belief_in((0, np.inf))
# ```
#
# </details>
#
# **2.** A colleague reports Fieller's region only when it is an interval. With $\psi = 20$ and
# $\xi = 0.1$, how often do the reported intervals hold the truth?
#
# <details><summary>Solution</summary>
#
# ```python
# regions = imlib.ratio_of_estimates(*rng.normal([2, 0.1], 1, (100_000, 2)).T).interval()
# reported = np.isfinite(regions.high)
# reported.mean(), regions.contains(20)[reported].mean()
# ```
#
# About 5% of the regions are reported, and only about 12% of those hold the truth. With so weak a
# denominator, a bounded region means that $U_2$ was extreme, and for a large $\psi$ that makes $V$ extreme
# too. The 95% is a promise about all the regions, unbounded ones included.
#
# </details>
#
# Next: [many normal means](5_many_normal_means.ipynb), where the nuisance parameter has many dimensions.
