# %% [markdown]
# # When the nuisance parameter won't leave: the Behrens–Fisher problem
#
# This follows §5.1 and §5.2.1 of Martin and Liu's *Marginal inferential models*.
#
# A commuter timed five drives to work by one route and eleven by another (the data are
# from Lehmann's *Nonparametrics*). The first route looks slower, and also much more
# erratic. **How much slower is it on average?** We take both samples as normal, but we
# can't pretend that they share a variance. That small change turns a textbook
# t-interval into a problem with no tidy exact answer. (Symbols are on the
# [notation page](../notation.ipynb).)

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval, except in the comparison with Welch's
n1, n2 = 3, 10  # the sample sizes in the experiments
n_resamples = 20_000  # simulated data sets at each ξ

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import behrens_fisher, claim

# %%
plot.use_style()
rng, n_resamples = np.random.default_rng(seed), int(n_resamples)
sizes = n1, n2 = int(n1), int(n2)

# %%
x, y = imlib.datasets.driving_times()
print(f"first route:  mean {x.mean():.2f}, standard deviation {x.std(ddof=1):.2f}")
print(f"second route: mean {y.mean():.2f}, standard deviation {y.std(ddof=1):.2f}")

# %% [markdown]
# ## An association that is not regular
#
# The interest parameter is $\psi = \mu_1 - \mu_2$. (The paper subtracts the other way
# round; we keep SciPy's order.) Write $\bar Y$ for the difference of the sample means,
# and $f(\sigma_1, \sigma_2) = (\sigma_1^2/n_1 + \sigma_2^2/n_2)^{1/2}$ for its standard
# error. The data are tied to the parameters by (5.4):
#
# $$\bar Y = \psi + f(\sigma_1, \sigma_2)\,U_1, \qquad S_1 = \sigma_1 U_{21}, \qquad S_2 = \sigma_2 U_{22}.$$
#
# The three auxiliary variables are independent. $U_1$ is standard normal, and
# $(n_k - 1)U_{2k}^2$ is $\chi^2$ on $n_k - 1$ degrees of freedom.
#
# For [one normal mean](2_marginal_ims.ipynb) we divided by the estimated standard
# error, and $\sigma$ cancelled. What was left linked the data to $\psi$ through one
# auxiliary variable of known distribution: the model was *regular*. The same move here
# gives (5.6):
#
# $$\frac{\bar Y - \psi}{f(S_1, S_2)} = Z_1(\xi), \qquad Z_1(\xi) = \frac{U_1}{\sqrt{\xi U_{21}^2 + (1 - \xi) U_{22}^2}}.$$
#
# The overall scale has cancelled, but one nuisance parameter survives. It is the first
# sample's share of the variance of $\bar Y$:
#
# $$\xi = \frac{\sigma_1^2/n_1}{\sigma_1^2/n_1 + \sigma_2^2/n_2} = \left(1 + \frac{n_1\sigma_2^2}{n_2\sigma_1^2}\right)^{-1}.$$
#
# This is the general pattern of §5.1. The association splits in two, as it did in a
# regular model:
#
# $$
# \bar p(X; \psi) = Z_1(\xi), \qquad c(X, Z_2, \xi) = 0. \tag{5.1}
# $$
#
# The left side of the first part is free of $\xi$, and the second part can be solved
# for $\xi$. (Here it ties $\xi$ to the ratio of the sample variances.) But now the
# *distribution* of $Z_1$ depends on $\xi$, so dropping the second part doesn't rid us
# of it.


# %%
def statistic(first, second):
    error = np.hypot(stats.sem(first, axis=-1), stats.sem(second, axis=-1))
    return (first.mean(axis=-1) - second.mean(axis=-1)) / error


# %%
def draw_z1(xi, sizes, count):
    first, second = (rng.chisquare(n - 1, count) / (n - 1) for n in sizes)
    return rng.standard_normal(count) / np.sqrt(xi * first + (1 - xi) * second)


# %% [markdown]
# ### A misprint
#
# The preprint's formula for $\xi$ has $\sigma_1$ and $\sigma_2$ exchanged. We can let a
# simulation decide. Draw samples of 3 and 10 with $\sigma_1 = 3$ and $\sigma_2 = 1$,
# count how often the left side of (5.6) falls below $-2.5$, and compare that with draws
# of $Z_1(\xi)$ under each formula. (Its distribution function is also a single
# integral, which `pivot_cdf` evaluates.)

# %%
count = 20_000
share = np.mean(statistic(rng.normal(0, 3, (count, 3)), rng.normal(0, 1, (count, 10))) < -2.5)
print(f"from whole data sets: {share:.3f}")

# %%
weights = {"printed": 1 / (1 + 3 * 3**2 / 10), "corrected": 1 / (1 + 3 / (10 * 3**2))}
drawn = {name: np.mean(draw_z1(xi, (3, 10), count) < -2.5) for name, xi in weights.items()}
exact = {name: behrens_fisher.pivot_cdf(-2.5, (3, 10), xi) for name, xi in weights.items()}
for name, xi in weights.items():
    print(f"{name:>9} ξ = {xi:.3f}: {drawn[name]:.3f} by draws, {exact[name]:.3f} by integral")

# %% tags=["check"]
noise = 4.5 * np.sqrt(share * (1 - share) / count)  # 4.5 standard errors of a share
claim("The integral fits the draws.", [abs(drawn[name] - exact[name]) < noise for name in weights])
claim(
    "Only the corrected ξ fits the data.",
    abs(share - exact["corrected"]) < noise < abs(share - exact["printed"]),
)

# %% [markdown]
# The corrected formula is right. The slip does no harm to the paper's argument, which
# only needs $\xi$ to lie between 0 and 1.
#
# ## A stochastically fatter stand-in
#
# An inferential model (IM) predicts the unseen auxiliary variable with a random set.
# The set is *valid* if it is big enough for that variable's distribution. But
# $Z_1(\xi)$ has a different distribution for each $\xi$, and we don't know $\xi$.
# Definition 4 asks for the only safe thing: a random set that is valid for every $\xi$
# at once. It is called **uniformly valid**.
#
# The paper's way to get one is to find a single variable $Z_1^\star$ that is
# **stochastically fatter** than every $Z_1(\xi)$ (Definition 5). That means that it has
# median zero, and more probability beyond any point of either tail. Then we predict
# $Z_1^\star$ instead.
#
# Which variable will do? At $\xi = 1$ only the first sample's variance matters, and
# $Z_1$ is Student's $t$ on $n_1 - 1$ degrees of freedom. At $\xi = 0$ it is $t$ on
# $n_2 - 1$. In between, the denominator averages two independent errors, which steadies
# it. Hsu proved in 1938 that the worse end is the worst case of all:
#
# $$Z_1^\star \sim t_{\min(n_1, n_2) - 1}.$$
#
# If he is right, then in the first panel no thin curve rises above the heavy one to the
# left of 0, or sinks below it to the right. The second panel is one slice of the same
# picture, over every $\xi$: the chance of falling outside the bound's central interval.


# %%
def draw_bound(n1=n1, n2=n2):
    bound, z = stats.t(min(n1, n2) - 1), np.linspace(-6, 6, 61)
    _, (left, right) = plt.subplots(1, 2, figsize=(8, 3.3))
    left.plot(z, bound.cdf(z), color=plot.BLUE, linewidth=4, alpha=0.5, label="Hsu's bound")
    for xi, dashes in zip([0, 0.5, 0.8, 1], [":", "-.", "--", "-"], strict=True):
        cdf = behrens_fisher.pivot_cdf(z, (n1, n2), xi)
        left.plot(z, cdf, dashes, color=plot.BLACK, linewidth=0.9, label=f"ξ = {xi}")
    left.set(xlabel="Value of the auxiliary variable", ylabel="Distribution function")
    left.set_title(f"Sizes {n1} and {n2}")
    left.legend()
    xi = behrens_fisher.weights()
    outside = 1 - behrens_fisher.performance("im", (n1, n2), xi, level).two_sided
    right.plot(xi, outside, color=plot.BLACK)
    right.axhline(1 - level, color=plot.BLUE, linewidth=4, alpha=0.5)
    right.set(xlabel="First sample's share of the variance, ξ", ylim=(0, 1.1 * (1 - level)))
    right.set(ylabel=f"Chance outside the bound's {100 * level:g}%")
    plt.show()


# %% alt="Left: distribution functions of the auxiliary variable for four weights, none with heavier tails than Hsu's bound. Right: the chance of falling outside the bound, which reaches its allowance only at an end."
draw_bound()

# %% tags=["check"]
z, bound = -np.geomspace(0.05, 50, 15), stats.t(min(sizes) - 1)
tails = np.array([behrens_fisher.pivot_cdf(z, sizes, xi) for xi in behrens_fisher.weights(15)])
# The integral is accurate to 1e-8.
claim("No ξ has a heavier tail than the bound.", tails <= bound.cdf(z) + 1e-8)
claim("One has the same tail.", np.allclose(tails.max(axis=0), bound.cdf(z), atol=1e-8))

# %% [markdown]
# The bound holds, and it is reached when the smaller sample carries all the variance.
# So no thinner stand-in exists. Elsewhere there is room to spare, which we shall pay
# for in length.
#
# Move the sizes below. The curves close up when both samples are large, but not when
# only one is.

# %% alt="Hsu's bound and the distributions that it bounds, as the sample sizes change." tags=["nbval-skip"]
from ipywidgets import interact

slider = interact(draw_bound, n1=(3, 33, 15), n2=(10, 40, 30))

# %% [markdown]
# ## The three steps
#
# Put the stand-in into the first part of (5.1), to get $\bar p(X; \psi) = Z_1^\star$.
# That is (5.2), and it is regular. Let $G$ be the distribution function of $Z_1^\star$,
# and $W$ be uniform.
#
# - **Associate:** $(\bar Y - \psi)/f(S_1, S_2) = G^{-1}(W)$.
# - **Predict** $W$ with the default random set (2.5), an interval of random width about
#   ½.
# - **Combine:** a value of $\psi$ is as plausible as that set is likely to hold the $W$
#   which $\psi$ would need. That chance is $1 - \lvert 2W - 1\rvert$.
#
# Here is the plausibility that the routes are equally quick, by hand and then by imlib.

# %%
w = stats.t.cdf(statistic(x, y), min(x.size, y.size) - 1)
result = imlib.difference_of_means(x, y)
print(f"plausibility of ψ = 0, by hand:  {1 - abs(2 * w - 1):.4f}")
print(f"plausibility of ψ = 0, by imlib: {result.plausibility(0):.4f}")
print(f"the {level:.1%} region: {result.interval(level)}")

# %% tags=["check"]
claim(
    "imlib's plausibility is the one by hand.",
    np.isclose(result.plausibility(0), 1 - abs(2 * w - 1)),
)
claim("The 95% region holds both 0 and 3.", result.interval().contains([0, 3]))

# %% [markdown]
# At 95%, the first route may be slower by more than 3, but these data can't rule out
# that it is no slower at all. The region is the interval of Hsu and Scheffé, reached by
# a new road.
#
# ## Theorem 5 as an experiment
#
# Theorem 5 says that a uniformly valid random set gives a valid IM. In particular,
# whatever $\xi$ is, the true $\psi$ gets a plausibility of $\alpha$ or less with
# probability at most $\alpha$.
#
# **The idea of the proof.** At the true $\psi$, the left side of (5.6) *is* the unseen
# $Z_1(\xi)$. So the truth has low plausibility only when the random set rarely reaches
# $Z_1(\xi)$. Uniform validity says that this is rare, for each $\xi$. For our set that
# takes one line: a plausibility of at most $\alpha$ means that $Z_1(\xi)$ fell in the
# outer $\alpha$ of the bound, and its thinner tails put it there less often than that.
# An assertion that contains the truth is at least as plausible as the truth, so it
# inherits the guarantee.
#
# To see that "uniformly" matters, we also try $t$ on $n_1 + n_2 - 2$ degrees of
# freedom. That is exactly right at one value, $\xi = (n_1 - 1)/(n_1 + n_2 - 2)$, so its
# random set is valid there. A valid IM stays on or below the diagonal in the next
# figure, for every $\xi$. We go from that value to the end where the smaller sample
# carries all the variance.


# %%
def simulate(xi):  # pairs of samples with ψ = 0
    first = rng.normal(0, np.sqrt(n1 * xi), (n_resamples, n1))
    return first, rng.normal(0, np.sqrt(n2 * (1 - xi)), (n_resamples, n2))


# %%
own, worst = (n1 - 1) / (n1 + n2 - 2), float(n1 <= n2)
grid = worst + (own - worst) * np.array([1, 0.3, 0.12, 0])
t = np.array([statistic(*simulate(xi)) for xi in grid])

# %%
alphas = np.array([0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3])
stand_ins = {"Hsu's bound": min(sizes) - 1, "Right at one ξ only": n1 + n2 - 2}
of_truth = {name: 2 * stats.t.sf(abs(t), df) for name, df in stand_ins.items()}
doubted = {name: np.mean(pl[..., None] <= alphas, axis=1) for name, pl in of_truth.items()}

# %% alt="Validity plots for four weights. With Hsu's bound every curve is on or below the diagonal. With the thinner stand-in most are above it."
_, axes = plt.subplots(1, 2, figsize=(8, 3.3), sharey=True)
colours = plt.cm.viridis([0.8, 0.55, 0.3, 0])
for ax, (name, rates) in zip(axes, doubted.items(), strict=True):
    ax.plot([0, 0.3], [0, 0.3], color=plot.GREY, linewidth=4, alpha=0.4, label="diagonal")
    for xi, rate, mark, colour in zip(grid, rates, "os^D", colours, strict=True):
        ax.plot(alphas, rate, marker=mark, markersize=3, color=colour, label=f"ξ = {xi:.2g}")
    ax.set(title=f"{name}, sizes {n1} and {n2}", xlabel="Threshold α")
axes[0].set(ylabel="Chance that the truth's plausibility ≤ α")
axes[0].legend()
plt.show()


# %% tags=["check"]
def noise(share):  # 4.5 standard errors, and one data set
    return 4.5 * np.sqrt(share * (1 - share) / n_resamples) + 1 / n_resamples


hsu, thinner = doubted.values()
claim("With Hsu's bound the IM is valid at each ξ.", hsu < alphas + noise(alphas))
claim("The thinner stand-in is exact at its own ξ.", abs(thinner[0] - alphas) < noise(alphas))
# At the far end the statistic is Student's, so we know how often the thinner stand-in fails.
fails = 2 * stats.t.sf(stats.t.isf(alphas / 2, n1 + n2 - 2), min(sizes) - 1)
claim("At the far end it is not valid.", fails > alphas)
claim("The simulation agrees.", abs(thinner[-1] - fails) < noise(fails))

# %% [markdown]
# With Hsu's bound, no curve rises above the diagonal by more than simulation error. The
# thinner stand-in follows the diagonal at its own $\xi$, and doubts the truth too often
# at others. The excess is large when one sample is tiny, and fades as both grow.
#
# ## What the guarantee costs
#
# Most software reports Welch's interval. It uses the same statistic, but *estimates*
# $\xi$ and picks the degrees of freedom to suit:
# $1/\{\hat\xi^2/(n_1 - 1) + (1 - \hat\xi)^2/(n_2 - 1)\}$. The danger is a small sample
# whose variance happens to come out low. The standard error is then too small, and the
# degrees of freedom too many, both at once.
#
# Coverage and mean length are single integrals too, so the curves below have no
# simulation error. They are for 95% intervals, at four pairs of sizes. Look for where
# Welch's coverage sinks below 0.95, and for how much longer the IM's interval is.

# %%
xi, pairs = behrens_fisher.weights(), [(2, 20), (3, 10), (5, 11), (30, 40)]
found = {(m, p): behrens_fisher.performance(m, p, xi) for m in ("im", "welch") for p in pairs}

# %% alt="Coverage and relative length for four pairs of sizes. Welch's coverage dips below 0.95 when one sample is tiny. The IM's never does, but its interval is then much longer."
fig, axes = plt.subplots(2, 4, figsize=(8.5, 4.6), sharex=True, sharey="row")
for (top, bottom), pair in zip(axes.T, pairs, strict=True):
    top.axhline(0.95, color=plot.GREY, linestyle=":")
    top.set(title=f"Sizes {pair[0]} and {pair[1]}", xticks=[0, 0.5, 1])
    for method, dashes in [("im", "-"), ("welch", "--")]:
        top.plot(xi, found[method, pair].two_sided, dashes, **plot.style(method))
        ratio = found[method, pair].length / found["welch", pair].length
        bottom.plot(xi, ratio, dashes, **plot.style(method))
axes[0, 0].set(ylabel="Coverage")
axes[1, 0].set(ylabel="Mean length over Welch's")
axes[0, -1].legend(loc="lower center")
fig.supxlabel("First sample's share of the variance, ξ", fontsize="medium")
plt.show()


# %%
def summary(im, welch):
    lowest = {"IM, lowest": im.two_sided.min(), "Welch, lowest": welch.two_sided.min()}
    return lowest | {"greatest length ratio": max(im.length / welch.length)}


# %%
rows = [{"sizes": pair} | summary(found["im", pair], found["welch", pair]) for pair in pairs]
table = imlib.Table(rows, formats=".3f", caption="Coverage and length of 95% intervals")
table

# %% tags=["check"]
welch, ratio = table["Welch, lowest"], table["greatest length ratio"]
claim("The IM's lowest coverage is 0.95.", np.allclose(table["IM, lowest"], 0.95))
claim(
    "Welch's is under 0.88 at (2, 20), and over 0.94 at (5, 11).",
    welch[0] < 0.88 and welch[2] > 0.94,
)
claim(
    "The IM can be six times as long, but under 3% longer at (30, 40).",
    ratio[0] > 6 and ratio[-1] < 1.03,
)

# %% [markdown]
# The IM never covers less than 0.95. With samples of 2 and 20, Welch's "95%" interval
# can miss more than 12% of the time; with 5 and 11, its shortfall is under one
# percentage point.
#
# The price of the guarantee is steep at just the same sizes. The IM always guards
# against the small sample carrying all the variance, even when the data plainly show
# that it doesn't, and its interval can be six times as long as Welch's. With 30 and 40
# observations the two differ by under 3%, which bears out the paper's remark that the
# bound is tight in large samples.
#
# The paper ends by asking for something less wasteful. Banerjee had a shorter interval
# with a guarantee in 1960, and `method="profile_im"` is a little shorter again. Its
# region always lies inside this one.
# [Sharper intervals](../beyond/sharper_intervals.ipynb) builds it. For the commuter it
# changes little, because the small sample does carry nearly all the variance.

# %%
regions = {
    method: imlib.difference_of_means(x, y, method=method).interval(level)
    for method in ("im", "profile_im", "welch")
}

# %%
print(f"estimated ξ: {stats.sem(x) ** 2 / (stats.sem(x) ** 2 + stats.sem(y) ** 2):.3f}")
imlib.Table(
    ({"method": m, "low": r.low, "high": r.high} for m, r in regions.items()), formats=".3f"
)

# %% tags=["check"]
saved = 1 - np.ptp([*regions["profile_im"]]) / np.ptp([*regions["im"]])
claim("For the commuter, profile_im is shorter by under 2%.", 0 < saved < 0.02)

# %% [markdown]
# ## Printed against recomputed
#
# These sections print no numbers, only formulas and claims.
#
# | the paper | what we found |
# | --- | --- |
# | $\xi = (1 + n_1\sigma_1^2/n_2\sigma_2^2)^{-1}$ | a misprint: exchange $\sigma_1$ and $\sigma_2$ |
# | $t_{\min(n_1, n_2) - 1}$ is stochastically fatter than every $Z_1(\xi)$ | holds, with equality in the limit at one end |
# | the IM is valid for every $\xi$ (Theorem 5) | holds |
# | the bound is tight when both samples are large | holds |
# | a valid random set for $Z_1^\star$ is uniformly valid | holds for the default set, and so for the intervals at which the paper aims the idea; a one-sided set needs a caveat, which the second exercise finds |
#
# ## What to remember
#
# - In a non-regular model, the auxiliary variable that carries $\psi$ has a
#   distribution that depends on the nuisance parameter.
# - Predicting a stochastically fatter variable instead keeps the IM valid for every
#   value of it.
# - That is a worst-case bound, so it is conservative, and most of all when one sample
#   is tiny.
# - Estimating the nuisance parameter, as Welch does, gives shorter intervals and no
#   guarantee.
#
# ## Exercises
#
# **1.** You have 3 observations in one group, and can afford to raise the other from 10
# to 1,000. Does Welch's lowest 95% coverage improve? What happens to the IM's degrees
# of freedom?
#
# <details><summary>Solution</summary>
#
# It gets worse, from 0.928 to 0.922. When the small sample's variance comes out low,
# Welch's formula now grants even more degrees of freedom. The IM keeps 2, and its
# guarantee. The effort belongs in the small group.
#
# </details>

# %% tags=["solution"]
for pair in [(3, 10), (3, 1000), (6, 10)]:
    lowest = behrens_fisher.performance("welch", pair, behrens_fisher.weights()).two_sided.min()
    print(f"sizes {pair}: {lowest:.3f}")

# %% [markdown]
# **2.** The one-sided random set $(-\infty, Z_1^\star]$ is valid for $Z_1^\star$. Is it
# uniformly valid for $Z_1(\xi)$?
#
# <details><summary>Solution</summary>
#
# No. It misses $z$ with probability $G(z)$, so validity needs
# $P\{G(Z_1(\xi)) \ge 1 - \alpha\} \le \alpha$ for *every* $\alpha$. For
# $\alpha \le 1/2$ that is Hsu's bound. For $\alpha > 1/2$ the inequality turns round,
# because a thinner variable is *more* often above a negative number. The bound protects
# random sets that grow outwards from the median, as the default one does. In practice,
# one-sided limits are guaranteed at levels from ½ up.
#
# </details>

# %% tags=["solution"]
limit = behrens_fisher.performance("im", (2, 20), 0.2, level=0.2)
print(f"a one-sided 20% limit covers {limit.one_sided:.3f}")

# %% [markdown]
# ## Further reading
#
# [Hsu 1938](../bibliography.ipynb#Hsu-1938) proved the bound, and
# [Scheffé 1970](../bibliography.ipynb#Scheffé-1970) compares it with other solutions,
# among them [Welch 1947](../bibliography.ipynb#Welch-1947).
# [Banerjee 1960](../bibliography.ipynb#Banerjee-1960) gives the shorter conservative
# interval. The data are from [Lehmann 1975](../bibliography.ipynb#Lehmann-1975).
#
# Next: [the mean of a gamma distribution](7_gamma_mean.ipynb), where the bound has to
# be built rather than borrowed.
