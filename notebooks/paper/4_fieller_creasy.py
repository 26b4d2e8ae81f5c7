# %% [markdown]
# # Fieller and Creasy: a ratio of means
#
# This follows §4.2 of Martin and Liu, *Marginal inferential models*.
#
# A trial finds that a new treatment costs 3 units more than the old one, and gives 1
# unit more benefit. Each figure has a standard error of 1. **What does a unit of
# benefit cost?** The estimate is 3. But the benefit could well be zero, which makes the
# cost per unit infinite, or negative, which flips its sign. No "3 plus or minus
# something" can say that.
#
# In 1954 Fieller and Creasy each solved this problem by a fiducial argument, and got
# different answers. We will see which one the IM gives, and test both. (Symbols are on
# the [notation page](../notation.ipynb).)

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every region
large_ratio = 20  # the second true ratio in the coverage study; the first is 1
n_resamples = 10_000  # data sets at each point of the coverage study

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import claim, ratios

# %%
plot.use_style()
rng, n_resamples = np.random.default_rng(seed), int(n_resamples)

# %% [markdown]
# ## Remove the denominator's mean
#
# Call the ratio $\psi$ and the mean of the denominator $\xi$, the nuisance parameter.
# The association is
#
# $$
# X_1 = \psi\xi + U_1, \qquad X_2 = \xi + U_2,
# $$
#
# with $U_1$ and $U_2$ independent standard normals. Subtracting $\psi$ times the second
# equation from the first cancels $\xi$. Scale what is left to variance 1:
#
# $$
# T(\psi) = \frac{X_1 - \psi X_2}{\sqrt{1 + \psi^2}} = \frac{U_1 - \psi U_2}{\sqrt{1 + \psi^2}} = V.
# $$
#
# Whatever $\psi$ is, $V$ is standard normal. A function of the data and $\psi$ whose
# distribution is known, like $T$, is called a **pivot**. The remaining equation,
# $X_2 = \xi + U_2$, can always be solved for $\xi$, so it says nothing about $\psi$.
# The model is regular, and we drop that equation.
#
# - **Associate.** $T(\psi) = \Phi^{-1}(W)$, with $W$ uniform.
# - **Predict** $W$ with the default random set, an interval about ½.
# - **Combine.** $\mathsf{pl}(\psi) = 1 - \lvert 2\Phi(T(\psi)) - 1\rvert$.
#
# The region is therefore where $\lvert T(\psi)\rvert < q$, the normal quantile for the
# level: 1.96 at 95%. That is Fieller's solution.


# %%
def pivot(psi, x1, x2):
    return (x1 - psi * x2) / np.sqrt(1 + psi**2)


# %%
q, psi = stats.norm.ppf((1 + level) / 2), np.linspace(-12, 12, 961)
by_hand = 1 - abs(2 * stats.norm.cdf(pivot(psi, 3, 1)) - 1)
ruled_out = psi[by_hand <= 1 - level]
print(f"by hand, the ratios ruled out run from {ruled_out.min():.1f} to {ruled_out.max():.1f}")

# %%
result = imlib.ratio_of_estimates(3, 1)
result.interval(level)

# %% tags=["check"]
claim("imlib's plausibility is the one by hand.", np.allclose(by_hand, result.plausibility(psi)))
claim("The region has two pieces.", len(result.interval(level).pieces) == 2)

# %% [markdown]
# The region is not an interval. It rules out only ratios near zero: the treatment
# clearly costs more, and may bring either a small benefit or a small harm.
#
# ## Three shapes
#
# In the earlier problems the pivot fell steadily as $\psi$ rose. This one turns round,
# and levels off at $\pm x_2$. The top row shows it for three data sets. Look at where
# it lies inside the grey band, $\pm q$. Those same values are marked by the bars under
# the plausibility curves.

# %%
examples = {"an interval": (3, 5), "two rays": (3, 1), "the whole line": (0.8, 0.8)}
regions = {x: imlib.ratio_of_estimates(*x).interval(level) for x in examples.values()}
for x, region in regions.items():
    print(f"x = {x}: {region:.3f}")

# %% alt="The pivot and the plausibility for three data sets. The pivot lies inside the band on an interval, on two rays, and everywhere."
fig, axes = plt.subplots(2, 3, figsize=(9, 5), sharex=True, sharey="row")
for (top, bottom), (shape, x) in zip(axes.T, examples.items(), strict=True):
    top.axhspan(-q, q, color="0.9")
    top.plot(psi, pivot(psi, *x))
    top.set(title=f"x = {x}: {shape}", ylabel="Pivot, T(ψ)")
    imlib.ratio_of_estimates(*x).plot(bottom, level=level, limits=(-8, 8)).get_legend().remove()
    bottom.set_xlabel("Ratio, ψ")
    top.label_outer()
    bottom.label_outer()
plt.show()

# %% tags=["check"]
for x, region in regions.items():
    claim(
        "The region is where the pivot is in the band.",
        region.contains(psi) == (abs(pivot(psi, *x)) < q),
    )
claim("The third region is the whole line.", regions[0.8, 0.8].contains(psi))

# %% [markdown]
# Two tests decide the shape.
#
# - If $\lvert x_2\rvert > q$, the denominator differs significantly from zero. The
#   pivot levels off outside the band, and the region is **an interval**.
# - If not, huge ratios of both signs are plausible. The pivot's greatest size is
#   $\lVert x\rVert$, and if that exceeds $q$, some ratios are still ruled out: the
#   region is **two rays**.
# - Otherwise both means could be zero. Every ratio fits $0/0$, and the region is **the
#   whole line**.

# %% tags=["check"]
x1, x2 = rng.normal(0, 2, (2, 1_000))
batch = imlib.ratio_of_estimates(x1, x2).interval(level)
bounded, has_gap = np.isfinite(batch.high), np.less(*batch.gap)
claim("The first test picks out the intervals.", bounded == (abs(x2) > q))
claim("The second picks out the whole line.", (~bounded & ~has_gap) == (np.hypot(x1, x2) < q))

# %% [markdown]
# ### One shape, seen from the origin
#
# Draw the data as a point, with $x_2$ across and $x_1$ up. The means that have the
# ratio $\psi$ form the line of slope $\psi$ through the origin, and
# $\lvert T(\psi)\rvert$ is the distance from the point to that line. So the region
# holds the slopes of all lines that meet a disc of radius $q$ about the data.
#
# Those lines are blue below. Watch whether the vertical line is one of them.


# %%
def show_region(x1=3.0, x2=1.0):
    result = imlib.ratio_of_estimates(x1, x2)
    region = result.interval(level)
    angles = np.linspace(-np.pi / 2, np.pi / 2, 121)
    kept = angles[region.contains(np.tan(angles))]
    _, (left, right) = plt.subplots(1, 2, figsize=(8.6, 3.5), width_ratios=(1, 1.6))
    reach = np.array([[-12], [12]])
    left.plot(reach * np.cos(kept), reach * np.sin(kept), color=plot.BLUE, lw=0.6, alpha=0.5)
    left.add_patch(plt.Circle((x2, x1), q, fill=False, linewidth=1.4, zorder=3))
    left.plot(x2, x1, "o", color=plot.BLACK)
    left.set(xlim=(-8, 8), ylim=(-8, 8), aspect=1, xlabel="Denominator", ylabel="Numerator")
    result.plot(right, level=level, limits=(-10, 10))
    right.set(title=f"{region:.2f}", xlabel="Ratio, ψ")
    plt.show()


# %% alt="Left: a fan of lines through the origin that meet a disc about the data, the vertical line among them. Right: the plausibility curve, whose region is two rays."
show_region()

# %% alt="The fan of lines and the region, as the two observations change." tags=["nbval-skip"]
from ipywidgets import interact

slider = interact(show_region, x1=(0.0, 3.0, 3.0), x2=(1.0, 4.0, 1.0))

# %% [markdown]
# The lines form a single fan. It looks like two rays only because it includes the
# vertical, where the slope jumps from $+\infty$ to $-\infty$. Slide $x_2$ past $q$ and
# the disc clears the vertical, leaving an interval. Bring the point near the origin,
# and every line meets the disc.
#
# ### Values of w that no ratio explains
#
# Since $\lvert T\rvert$ never exceeds $\lVert x\rVert$, a $w$ near 0 or 1 goes with no
# $\psi$ at all. The validity theorem needs the random set always to point to some
# $\psi$. The default set does, because it surrounds $w = \tfrac12$, which goes with the
# estimate $x_1/x_2$.
#
# The paper asks for a set that is symmetric about ½, "like the default (2.5)". That
# last phrase matters: the set must hold ½, and symmetry alone would not do. Take the
# two tails left over by the default set,
# $\{w : \lvert w - \tfrac12\rvert \ge \lvert W - \tfrac12\rvert\}$. This set is valid
# and symmetric, yet it points to nothing whenever
# $\lvert\Phi^{-1}(W)\rvert > \lVert x\rVert$.

# %%
inner_edge = abs(rng.standard_normal(10_000))  # of the two tails, on the scale of T
empty = np.mean(inner_edge > abs(pivot(psi, 1, 1)).max())
expected = 2 * stats.norm.sf(np.sqrt(2))
print(f"with x = (1, 1), it points to nothing in {empty:.2f} of draws; theory says {expected:.2f}")

# %% tags=["check"]
error = np.sqrt(expected * (1 - expected) / inner_edge.size)
claim("They agree to 4.5 standard errors.", abs(empty - expected) < 4.5 * error)

# %% [markdown]
# The claim is right for a symmetric *interval* like the default, which is all that the
# paper uses.
#
# ## Two rivals
#
# Creasy took the fiducial distributions of the two means, $\mathsf N(x_1, 1)$ and
# $\mathsf N(x_2, 1)$, and worked out the distribution of their ratio. This is also the
# posterior under a flat prior on the two means. Its central part is always a bounded
# interval. We draw from it, and then ask imlib, which has a formula.

# %%
draws = rng.normal(3, 1, 10_000) / rng.normal(1, 1, 10_000)
by_draws = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2])
creasy = ratios.creasy(3, 1).interval(level)
print(f"Creasy's interval for x = (3, 1): {by_draws.round(1)} by draws, {creasy:.1f} by formula")

# %% tags=["check"]
noise = 4.5 * np.sqrt(level * (1 - level) / draws.size)  # 4.5 standard errors of a share
claim(
    "The interval holds its share of the draws.", abs(creasy.contains(draws).mean() - level) < noise
)

# %% [markdown]
# The other rival is the everyday one. The delta method treats $\hat\psi = x_1/x_2$ as
# normal, with standard error $\sqrt{1 + \hat\psi^2}/\lvert x_2\rvert$. Here are all
# three, for a strong denominator and for our weak one. A rival's curve is twice its
# smaller tail probability, so it too crosses the dotted line at the ends of its
# interval. Compare the bars.

# %%
names = ["Fieller (the IM)", "Creasy", "delta method"]
methods = [imlib.ratio_of_estimates, ratios.creasy, ratios.delta_method]

# %% alt="Three methods for two data sets. With a strong denominator they nearly coincide. With a weak one, Fieller's region is two rays, and the rivals' are bounded intervals that hold zero."
fig, axes = plt.subplots(1, 2, figsize=(9, 3.6), sharey=True)
for ax, x, limits in zip(axes, [(3, 5), (3, 1)], [(-0.2, 1.6), (-40, 40)], strict=True):
    plot.compare(*(m(*x) for m in methods), ax=ax, labels=names, level=level, limits=limits)
    ax.set(title=f"x = {x}", xlabel="Ratio, ψ")
    ax.label_outer()
axes[0].get_legend().remove()
plt.show()

# %% tags=["check"]
strong = ratios.creasy(3, 5).interval(level)
claim(
    "With x₂ = 5, Creasy is Fieller to three places.",
    np.allclose([*strong], [*regions[3, 5]], atol=1e-3),
)
claim("With x₂ = 1, Fieller rules out 0.", 0 not in regions[3, 1])
claim("Both rivals accept it.", 0 in creasy and 0 in ratios.delta_method(3, 1).interval(level))

# %% [markdown]
# On the left, Fieller's and Creasy's curves coincide, and the delta method misses only
# their skew. On the right, both rivals are wrong in two ways. They rule out huge
# ratios, although the denominator is just one standard error from zero. And they accept
# a ratio of 0, although the numerator is three standard errors from it.
#
# ## Who covers?
#
# Fieller's region holds the true $\psi$ exactly when $\lvert V\rvert < q$, so its
# coverage is its level at every $\psi$ and $\xi$. The paper prints no numbers for this
# problem, so the study below is our own. It takes a modest ratio and a large one, and
# lets the denominator's mean run from 0.01 to 10 standard errors. Look at the left of
# each panel, and note their different vertical scales.

# %%
infer = {
    "im": lambda x: imlib.ratio_of_estimates(*x),
    "bayes": lambda x: ratios.creasy(*x),
    "wald": lambda x: ratios.delta_method(*x),
}


# %%
def experiment(psi):
    return imlib.coverage(
        lambda rng, size, xi: (rng.normal(psi * xi, 1, size), rng.normal(xi, 1, size)),
        infer,
        truth=psi,
        grid=np.geomspace(0.01, 10, 16),
        levels=level,
        n_resamples=n_resamples,
        rng=rng,
    )


# %%
studies = {truth: experiment(truth) for truth in (1, large_ratio)}

# %% alt="Coverage against the denominator's mean, for a modest ratio and a large one. Fieller's stays at its level. With a weak denominator the rivals stray, and for the large ratio both collapse."
fig, axes = plt.subplots(1, 2, figsize=(9, 3.6))
for ax, (truth, study) in zip(axes, studies.items(), strict=True):
    study.plot(ax=ax, xlabel="Mean of the denominator, ξ").get_legend().remove()
    ax.set(title=f"ψ = {truth}", xscale="log")
axes[1].legend(axes[1].lines, [*names, "nominal"], loc="lower right")
plt.show()

# %%
rows = [
    {"ψ": truth, **dict(zip(names, study.two_sided.min(axis=1), strict=True))}
    for truth, study in studies.items()
]
imlib.Table(rows, formats=".2f", caption=f"The lowest coverage over ξ, at level {level}")

# %% tags=["check"]
allowed = 4.5 * np.sqrt(level * (1 - level) / n_resamples)  # 4.5 standard errors
for study in studies.values():
    claim("Fieller's region is exact.", abs(study["im"].two_sided - level) < allowed)
    # At ξ = 10 the delta method is still off by up to 0.005.
    claim(
        "With a strong denominator, so are the rivals.",
        abs(study.two_sided[:, -1] - level) < allowed + 0.005,
    )
_, creasy_covers, delta_covers = studies[1].two_sided[:, :10].mean(axis=1)
claim("At ψ = 1, Creasy covers too often.", creasy_covers > level)
claim("At 95%, the delta method covers too seldom.", level != 0.95 or delta_covers < level)
claim(
    "At a large ψ, both miss far too often.",
    1 - studies[large_ratio].two_sided[1:, 0] > 3 * (1 - level),
)

# %% [markdown]
# Fieller's region stays on the nominal line. With a strong denominator, so do the
# others. With a weak one and a modest ratio, both stray: at 95%, Creasy's interval
# covers too often and the delta method's too seldom. With a very weak one and a large
# ratio, both miss far too often.
#
# No repair can keep the intervals bounded. As $\xi \to 0$, the data come to have the
# same distribution under *every* $\psi$. A valid 95% region must then hold each $\psi$,
# however large, 95% of the time. So it must often be unbounded, and a method that is
# always bounded has coverage as near to 0 as you like for some $\psi$ and $\xi$.
#
# So the IM takes Fieller's side in the old dispute. Creasy's argument goes on treating
# $U_1$ and $U_2$ as standard normal after the data are seen, and then integrates $\xi$
# out. The IM removes $\xi$ first, and *predicts* the one variable that is left. Its
# result is valid by theorem, so it could never be Creasy's.
#
# ## Your own data
#
# `ratio_of_estimates` takes standard errors, a correlation and degrees of freedom.
# `ratio_of_means` takes raw samples, and applies a $t$ test to $x - \psi y$ at each
# $\psi$. Suppose that five samples are each measured on two instruments, and we want
# the factor between their readings (the numbers are made up).

# %%
new, old = np.array([4.1, 5.3, 4.8, 5.9, 5.2]), np.array([2.0, 2.9, 2.3, 3.1, 2.4])
factor = imlib.ratio_of_means(new, old, paired=True)
factor.interval(level)

# %% tags=["check"]
pvalues = [stats.ttest_1samp(new - end * old, 0).pvalue for end in factor.interval(level)]
claim("At each end the t test just rejects.", np.allclose(pvalues, 1 - level))

# %% [markdown]
# For unpaired samples with unequal variances, each of those tests is a
# [Behrens–Fisher problem](6_behrens_fisher.ipynb), and the region is conservative.
#
# One-sided limits need care, because a ratio that is too large makes $T$ negative if
# $\xi > 0$, but positive if $\xi < 0$. Neither tail of $T$ belongs to one side. So
# imlib's 95% upper limit is the upper end of the two-sided 95% region, which is
# conservative.

# %% tags=["check"]
limit = factor.interval(level, "less").high
claim("The upper limit is the region's upper end.", limit == factor.interval(level).high)

# %% [markdown]
# ## What to remember
#
# - $X_1 - \psi X_2$ is free of the nuisance parameter. The marginal IM built on it
#   gives Fieller's region, which is exact.
# - The region is an interval, two rays or the whole line. An unbounded region is the
#   right report of a denominator that could be zero.
# - Creasy's solution and the delta method are always bounded, so their coverage can be
#   arbitrarily low. With a strong denominator, all three agree.
#
# ## Exercises
#
# **1.** With $x = (3, 1)$, what is the highest level at which the region is bounded?
# What is the belief that the ratio is positive?
#
# <details><summary>Solution</summary>
#
# Far out on either side, the plausibility tends to $2\Phi(-\lvert x_2\rvert) = 0.317$,
# the $p$-value of a zero denominator. The region is bounded at levels below
# $1 - 0.317 = 0.683$. That limit is also the greatest plausibility of any negative
# ratio, so the belief in $\psi > 0$ is 0.683 too.
#
# </details>

# %% tags=["solution"]
print(f"at 0.68: {result.interval(0.68):.2f}")
print(f"at 0.69: {result.interval(0.69):.2f}")
print(f"belief that ψ > 0: {result.belief_in((0, np.inf)):.3f}")

# %% [markdown]
# **2.** A colleague reports Fieller's 95% region only when it is an interval. With
# $\psi = 20$ and $\xi = 0.1$, how often do the reported intervals hold the truth?
#
# <details><summary>Solution</summary>
#
# About 5% of the regions are reported, and only about 12% of those hold the truth. With
# so weak a denominator, a bounded region means that $U_2$ was extreme, and for a large
# $\psi$ that makes $V$ extreme too. The 95% is a promise about all the regions,
# unbounded ones included.
#
# </details>

# %% tags=["solution"]
many = imlib.ratio_of_estimates(*rng.normal([2, 0.1], 1, (100_000, 2)).T).interval()
reported = np.isfinite(many.high)
print(f"reported: {reported.mean():.1%}; of those, right: {many.contains(20)[reported].mean():.1%}")

# %% [markdown]
# ## Further reading
#
# [Fieller 1954](../bibliography.ipynb#Fieller-1954) and
# [Creasy 1954](../bibliography.ipynb#Creasy-1954) appeared side by side, in one
# symposium.
#
# Next: [many normal means](5_many_normal_means.ipynb), where the nuisance parameter has
# many dimensions.
