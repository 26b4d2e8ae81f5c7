# %% [markdown]
# # Marginal inferential models
#
# This follows §3 and Appendix A of Martin and Liu, *Marginal inferential models*.
#
# We return to [the water sample](1_inferential_models.ipynb), and its four readings of lead: 12.9,
# 9.6, 13.4 and 11.3. This time the instrument is new, and nobody knows the standard deviation
# $\sigma$ of its errors. **Is the concentration $\mu$ over the limit of 10, and what does not
# knowing $\sigma$ cost us?**
#
# We want $\mu$, the *interest parameter*. We have no use for $\sigma$, the *nuisance parameter*,
# but can't do without it. The paper's §1 recalls the two usual remedies. One puts in an estimate of
# $\sigma$, and so forgets that it is uncertain. The other integrates $\sigma$ out, and so needs a
# prior. The paper's own remedy is to find the part of the *noise* that matters for $\mu$, and
# predict only that.

# %% tags=["parameters"]
seed = 1
n_sets = 20_000  # simulated random sets
n_resamples = 5_000  # simulated data sets in each experiment

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.im import random_sets
from imlib.studies import marginalisation

plot.use_style()
rng = np.random.default_rng(seed)
wine = plot.SPARE[0]  # the colour of the rival that predicts both auxiliary variables

x, limit = np.array([12.9, 9.6, 13.4, 11.3]), 10
n, mean, s = len(x), x.mean(), x.std(ddof=1)
over = (limit, np.inf)  # the assertion that μ exceeds the limit
print(f"sample mean {mean:.1f}, sample standard deviation {s:.2f}")

# %% [markdown]
# ## Two unknowns, two auxiliary variables
#
# The sample mean and standard deviation hold all the information. We could simulate them from
#
# $$
# \bar X = \mu + \sigma n^{-1/2}\, U_1, \qquad S = \sigma U_2, \tag{3.1}
# $$
#
# where $U_1$ is standard normal and, independently, $(n - 1)U_2^2$ is $\chi^2_{n-1}$. This is the
# *baseline association*. As before, anyone who knew the auxiliary variables could solve for the
# parameters.


# %%
def solve(u1, u2):
    sigma = s / u2
    return mean - sigma * u1 / np.sqrt(n), sigma


for u1, u2 in [(0.5, 0.5), (1.0, 1.0), (1.5, 1.5), (1.5, 0.5)]:
    mu, sigma = solve(u1, u2)
    print(f"if (u1, u2) was ({u1}, {u2}), then μ = {mu:5.2f} and σ = {sigma:.2f}")

# %% [markdown]
# The first three lines give different values of $\sigma$, but the same $\mu$. Only the *ratio*
# $u_1/u_2$ matters for $\mu$. We can see why by putting the second equation into the first:
#
# $$
# \bar X = \mu + S n^{-1/2}\, \frac{U_1}{U_2}, \qquad S = \sigma U_2.
# $$
#
# Now $\sigma$ appears in the second equation alone. Whatever $u_2$ was, some $\sigma$ solves that
# equation, so it can never rule out a value of $\mu$. We drop it. The ratio $U_1/U_2$ has Student's
# $t_{n-1}$ distribution, with distribution function $F$, and so we are left with the **marginal
# association**
#
# $$
# \bar X = \mu + S n^{-1/2}\, F^{-1}(W), \qquad W \sim \mathsf{Unif}(0, 1). \tag{3.2}
# $$
#
# That has one unknown and one auxiliary variable, and we know what to do: predict $W$ with the
# default random set, and combine. The result is the **marginal IM**. (The paper writes its belief
# and plausibility as $\mathsf{mbel}$ and $\mathsf{mpl}$.)


# %%
def solve_marginal(w):
    return mean - s / np.sqrt(n) * stats.t.ppf(w, n - 1)


draws = rng.random(n_sets)
candidates = random_sets.DEFAULT.at(draws).combine(solve_marginal)
result = imlib.normal_mean(x)
print(f"belief that μ > {limit}, by simulation: {candidates.belief_in(over):.3f}")
print(f"belief that μ > {limit}, by formula:    {result.belief_in(over):.3f}")

slack, mus = 2.5 / np.sqrt(n_sets), np.linspace(4, 20, 33)
assert np.allclose(candidates.plausibility(mus), result.plausibility(mus), atol=slack)
assert np.allclose(list(result.interval()), stats.ttest_1samp(x, 0).confidence_interval())
result

# %% [markdown]
# The region is the classical **t-interval**. Our belief that the water is over the limit is 0.87.
# With $\sigma$ known to be 2 it was 0.93, although these readings scatter by a little less than 2.
#
# ## Regular models
#
# Call the interest parameter $\psi$ and the nuisance parameter $\xi$. What we did works whenever
# the association can be rearranged into two parts, with new auxiliary variables
# $V_1 = \varphi_1(U)$ and $V_2 = \varphi_2(U)$:
#
# $$
# \bar p(X, \psi) = \bar a(V_1, \psi), \qquad c(X, V_2, \xi) = 0. \tag{3.4}
# $$
#
# Here $\bar p$, $\bar a$ and $c$ stand for any known functions. The model is **regular**
# (Definition 3) if the first part is free of $\xi$, and the second can always be solved for $\xi$.
# The first part is then the marginal association, (3.5). For us $V_1 = U_1/U_2$ and $V_2 = U_2$.
#
# Dropping an equation may feel like throwing information away. The paper's three theorems say that
# it isn't.
#
# | theorem | in a regular model |
# | --- | --- |
# | 2 | whatever you can conclude about $\psi$ by predicting all of $U$, you can conclude by predicting $V_1$ |
# | 3 | the marginal IM is valid, whatever $\xi$ is |
# | 4 | so the search for the best random set can be confined to $V_1$ |
#
# To test them we need the rival: an IM that keeps both equations.
#
# ## Predicting both
#
# The natural random set for $(U_1, U_2)$ is a box. Draw a uniform number $C$, and give each
# variable its central interval of probability $\sqrt C$. The box then has probability $C$, which
# makes it valid with nothing to spare, just like the default set. For a claim about $\mu$ we look
# at the candidate pairs $(\mu, \sigma)$, and ignore their $\sigma$.
#
# The figure shows the plane of the auxiliary variables. Each ray from the origin has one ratio
# $u_1/u_2$, and so one value of $\mu$. The box and the blue wedge both have probability 0.8. Look
# at how many rays each of them touches.


# %%
def show_box(content=0.8, n=n):
    edge, bottom, top = marginalisation.box(content, n)
    t, height = stats.t.ppf((1 + content) / 2, n - 1), np.array([0, 2.4])
    fixed = np.random.default_rng(seed)
    u1, u2 = fixed.standard_normal(500), np.sqrt(fixed.chisquare(n - 1, 500) / (n - 1))
    _, ax = plt.subplots(figsize=(7.4, 3.8))
    ax.plot(u1, u2, ".", color=plot.GREY, markersize=2, label="draws of (U₁, U₂)")
    corners = edge * np.array([-1, 1, 1, -1, -1]), [bottom, bottom, top, top, bottom]
    ax.plot(*corners, color=wine, label="the box")
    rays = np.array([-3, 0, 3]) * edge / bottom, [3, 0, 3]
    ax.plot(*rays, "--", color=wine, linewidth=1, label="its shadow")
    wedge = {"color": plot.BLUE, "alpha": 0.2, "linewidth": 0, "label": "the marginal IM's set"}
    ax.fill_betweenx(height, -t * height, t * height, **wedge)
    ax.set(xlim=(-4.5, 4.5), ylim=height)
    ax.set(xlabel="Noise in the mean, u₁", ylabel="Noise in the spread, u₂")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    plt.show()


show_box()
assert marginalisation.box_cost(n, level=0.8) > 2

# %% [markdown]
# The wedge is what the marginal IM's random set looks like in this plane: a range of ratios, with
# no restriction along the rays. The box touches far more rays, everything between the dashed lines,
# because its two lower corners stick out. We call that range of ratios its *shadow*. Few draws fall
# near those corners, yet they alone set the interval for $\mu$.
#
# Move the sample size. As $n$ grows, $U_2$ settles near 1, the box flattens, and the shadow closes
# in on the wedge.

# %% tags=["nbval-skip"]
from ipywidgets import interact

slider = interact(show_box, content=(0.05, 0.99, 0.01), n=(2, 60))

# %% [markdown]
# ## Theorem 2: only the shadow counts
#
# **The claim.** For any valid random set for $U$, there is a valid one for $V_1$ that gives exactly
# the same belief in every assertion about $\psi$.
#
# **The idea of the proof.** Take the shadow. A value of $\psi$ is a candidate if some point of the
# set solves both equations. By regularity the second can always be solved, so all that matters is
# which values of $V_1$ the set holds. And the shadow is valid, because it catches $V_1$ whenever
# the set catches $U$.
#
# We go both ways round with the same draws. First we solve the two equations at the corners of each
# box. Then we give the box's shadow to the marginal association, which has never heard of $\sigma$.

# %%
edge, bottom, top = marginalisation.box(draws, n)
corners = [solve(u1, u2)[0] for u1 in (-edge, edge) for u2 in (bottom, top)]
from_boxes = random_sets.Intervals(np.min(corners, axis=0), np.max(corners, axis=0))

shadow = marginalisation.shadow(n)
from_shadows = shadow.at(draws).combine(solve_marginal)

joint = marginalisation.joint_im(x)
print(f"belief that μ > {limit}, from the boxes:   {from_boxes.belief_in(over):.3f}")
print(f"belief that μ > {limit}, from the shadows: {from_shadows.belief_in(over):.3f}")
print(f"belief that μ > {limit}, by formula:       {joint.belief_in(over):.3f}")

assert np.array_equal(from_boxes.plausibility(mus), from_shadows.plausibility(mus))
assert np.allclose(from_boxes.plausibility(mus), joint.plausibility(mus), atol=slack)

# %% [markdown]
# The two routes agree to the last digit. But the belief is only about ½, where the marginal IM
# had 0.87 from the same data. The left panel below shows the whole loss. The right one is the
# validity check of the last notebook, and shows where the loss comes from.

# %%
w, alpha = rng.random(n_resamples), np.linspace(0.001, 0.999, 100)
fig, (left, right) = plt.subplots(1, 2, figsize=(8.8, 3.4), width_ratios=(3, 2))
labels = ["predict W", "predict both"]
plot.compare(result, joint, ax=left, labels=labels, limits=(1, 23))
left.set_xlabel("Concentration μ")

right.fill_between([0, 1], [0, 1], 1, color="0.93")
sets = {"default set": (random_sets.DEFAULT, plot.BLUE, "-"), "box's shadow": (shadow, wine, "--")}
for name, (random_set, colour, dashes) in sets.items():
    rate = np.mean(random_set.containment(w) <= alpha[:, None], axis=1)
    right.plot(alpha, rate, dashes, color=colour, label=name)
    assert np.all(rate < alpha + 2.5 / np.sqrt(n_resamples))
right.set(xlabel="Level α", ylabel="Chance that pl(true μ) ≤ α")
right.legend(loc="upper left", borderaxespad=1.2)
plt.show()

assert np.mean(shadow.containment(w) <= 0.5) < 0.2
assert round(joint.belief_in(over), 1) == 0.5 and round(result.belief_in(over), 2) == 0.87

# %% [markdown]
# The shadow is valid, as the theorem says, but it lies far below the diagonal. It is larger than it
# needs to be.
#
# (If you have Appendix A open: the last step of its chain for $Q_{\bar{\mathcal S}}$ is printed as
# an equality. That needs $\mathcal S$ to be a rectangle in $(V_1, V_2)$, which our box is not. In
# general it is "$\le$", and that is all that the proof uses.)
#
# ## Theorem 3: valid, whatever the nuisance
#
# **The claim.** With a valid random set for $V_1$, whose set of candidates is never empty, the
# marginal IM is valid at every $\xi$.
#
# **The idea of the proof.** It is Theorem 1's again. Belief in a false assertion is at most the
# chance that the set misses the real $V_1$. The distribution of $V_1$ has no $\xi$ in it, so one
# bound serves for every $\xi$. (The appendix proves this as a case of Theorem 5, which
# [comes later](6_behrens_fisher.ipynb).)
#
# We check the 95% intervals while $\sigma$ ranges from a thousandth to a thousand. For contrast we
# add the first of the usual remedies, which plugs $s$ into the z-interval. The right panel, for the
# next section, has the length of the box's interval.

# %%
study = marginalisation.sigma_study(n, np.geomspace(1e-3, 1e3, 7), n_resamples, rng)
sizes = np.array([3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000])
cost = marginalisation.box_cost(sizes)

fig, (left, right) = plt.subplots(1, 2, figsize=(8.8, 3.4))
study.plot(ax=left, xlabel="True σ").set_xscale("log")
left.legend(loc=(0.05, 0.3), ncols=2)
right.semilogx(sizes, cost, "o-", color=wine, markersize=3)
right.axhline(1, color=plot.BLUE)
right.text(sizes[0], 0.7, "marginal IM", color=plot.BLUE)
right.text(sizes[3], cost[3] + 0.2, "box", color=wine)
right.set(xlabel="Sample size", ylabel="Length, relative to the t-interval", ylim=(0, None))
plt.show()

noise = 4.5 * np.sqrt(0.95 * 0.05 / n_resamples)
assert np.allclose(study["im"].two_sided, 0.95, atol=noise)
assert study["box"].two_sided.mean() > 0.99
assert np.allclose(study["plug-in"].two_sided, 1 - 2 * stats.t.sf(1.96, n - 1), atol=1.7 * noise)
assert 3 < cost[1] < 3.5 and np.all(np.diff(cost) < 0)
assert round(float(marginalisation.box_cost(10**8)), 2) == 1.14

# %% [markdown]
# No method's coverage depends on $\sigma$. The marginal IM is on the nominal line. The plug-in
# misses about three times as often as it says, and the box hardly ever misses. That caution is not
# free.
#
# ## Theorem 4: what predicting both costs
#
# With four readings the box's interval is over three times as long as the t-interval, as the right
# panel shows. More data don't cure it: the excess never falls below 14%. The box spends part of its
# 5% on being right about $\sigma$, which nobody asked for. With many nuisance parameters
# [it is far worse](5_many_normal_means.ipynb).
#
# Perhaps we just chose a bad box?
#
# **The claim.** The best IM for an assertion about $\psi$ can be found from the marginal
# association alone.
#
# **The idea of the proof.** Extend any random set along the whole $V_2$ direction, so that it fills
# its shadow. The paper calls the result a *cylinder*; in our picture it is a wedge. No belief about
# $\psi$ changes. So we lose nothing by considering only cylinders, and a cylinder is just a random
# set for $V_1$. The gain comes next: the filled-in set holds more probability than it needs, and we
# can shrink it until it is only just valid.
#
# Let us try to beat that. We give the side for $U_1$ probability $C^a$, and the side for $U_2$
# probability $C^{1-a}$. Every $a$ gives a valid box, and so far we have used $a = \tfrac12$.

# %%
shares, some_sizes = np.linspace(0.001, 0.999, 999), [4, 10, 100, 10_000]
costs = np.array([marginalisation.box_cost(size, shares) for size in some_sizes])
assert costs.min() > 1 and costs[0].min() > 2.5

rows = [
    {"n": size, "a = ½": row[499], "best box": row.min(), "its a": shares[row.argmin()]}
    for size, row in zip(some_sizes, costs, strict=True)
]
imlib.Table(rows, formats=".2f", caption="Length of the 95% interval, relative to the t-interval")

# %% [markdown]
# No box wins. The best one comes close only in large samples, and does it by taking $a$ near 1,
# which all but gives up on predicting $U_2$. It is turning into a cylinder.
#
# So there are two ways to see marginalisation. It removes an equation, or it chooses a random set
# that says nothing about $V_2$. The second view is the one that survives in §5, where models are
# not regular.
#
# ## The four remarks
#
# ### Remark 1: where regular models come from
#
# One source is a model that factorises as $p(t \mid h, \psi)\, p(h \mid \xi)$, for two statistics
# $T$ and $H$. The first factor gives the marginal association, and the second is the part to drop.
#
# Take two independent Poisson counts, with $\psi$ the ratio of their means and $\xi$ the sum. The
# total $H$ is Poisson with mean $\xi$. Given the total, the first count $T$ is binomial with odds
# $\psi$. `from_association` turns a marginal association into an IM, given the observed statistic
# and its distribution, each as a function of $\psi$. Here it is for counts of 7 and 3.

# %%
ratio = imlib.from_association(
    lambda psi: 7, lambda psi: stats.binom(7 + 3, psi / (1 + psi)), start=1, bounds=(0, None)
)
assert np.allclose(list(ratio.interval()), list(imlib.poisson_ratio(7, 3).interval()))
ratio.interval()

# %% [markdown]
# That is the classical conditional interval. The remark says that the argument carries over to
# exponential families, which is only partly so. Conditioning does remove $\xi$ from the first
# factor, so the answer is valid. But the second factor need not be free of $\psi$: the total of two
# binomial counts [says a little](../talk/2_nuisance_parameters.ipynb) about their odds ratio.
#
# The other source is symmetry. If $\xi$ only shifts or rescales the data, then a statistic that
# ignores shifts or scales has a distribution free of $\xi$. Exercise 1 is an example, and so is the
# correlation in the next notebook.
#
# ### Remark 2: with a real prior, the IM is Bayes
#
# Suppose that long records tell us how $(\mu, \sigma)$ varies among samples like ours:
#
# $$
# \sigma^2 = 40/\chi^2_{10}, \qquad \mu \mid \sigma \sim \mathsf N(9, \sigma^2/4).
# $$
#
# Then the parameters are themselves draws from a known distribution. They are two more auxiliary
# variables, $(\mu, \sigma) = (U_\mu, U_\sigma)$, and (3.1) becomes
#
# $$
# \bar X = U_\mu + U_\sigma n^{-1/2}\, U_1, \qquad S = U_\sigma U_2.
# $$
#
# The right sides are now functions of auxiliary variables alone, and we have *observed* them. As
# with the residuals in the last notebook, we condition on what is observed. That turns the
# distribution of $(U_\mu, U_\sigma)$ from the prior into the posterior. The equation
# $\sigma = U_\sigma$ can always be solved, so we drop it. What is left is $\mu = U_\mu$, with
# $U_\mu$ drawn from the marginal posterior.
#
# We can do this literally: draw all four auxiliary variables many times, and keep the draws that
# nearly reproduce our $\bar x$ and $s$. On the left, their $U_\mu$ should match the textbook
# posterior, a $t$ distribution. On the right we check how often its 95% interval covers.

# %%
prior = marginalisation.Prior(centre=9, weight=4, scale=2, df=10)
kept = marginalisation.conditioned_means(prior, x, 500_000, rng)
posterior = prior.posterior(x)
assert stats.kstest(posterior.significance_function(kept), "uniform").pvalue > 1e-5

fixed = marginalisation.prior_study(prior, n, np.arange(3, 16), n_resamples, rng)

fig, (left, right) = plt.subplots(1, 2, figsize=(8.8, 3.4))
grid = np.linspace(7, 14, 141)
density = -np.gradient(posterior.significance_function(grid), grid)
left.hist(kept, bins=grid[::5], density=True, color="0.8", label="draws kept")
left.plot(grid, density, color=plot.COLOURS["bayes"], label="posterior")
left.set(xlabel="Concentration μ", ylabel="Density")
left.legend()
fixed.plot(ax=right, xlabel="True μ, held fixed, with σ = 2")
right.legend(right.lines, ["marginal IM", "posterior", "nominal"])
plt.show()

# %% [markdown]
# They match. The remark adds that no random set is needed, because such a posterior is already
# valid. That is true in a particular sense: *on average over the prior*. The right panel holds
# $\mu$ fixed, as Definition 2 does, and there the prior can hurt: far from the prior's centre the
# posterior's interval usually misses. When each data set draws its own parameters from the prior,
# it is exact, as the next cell shows.

# %%
averaged = marginalisation.prior_study(prior, n, None, 4 * n_resamples, rng)
print(f"the posterior's coverage, averaged over the prior: {averaged['bayes'].two_sided:.3f}")

assert np.allclose(averaged.two_sided, 0.95, atol=noise / 2)
assert np.allclose(fixed["im"].two_sided, 0.95, atol=noise)
assert fixed["bayes"].two_sided[0] < 0.5 and fixed["bayes"].two_sided[-1] < 0.5

# %% [markdown]
# So if the prior really is how the parameters arise, use it. The IM is for when you have no such
# prior.
#
# ### Remark 3: when fiducial and Bayes agree with the IM
#
# In a model with enough symmetry, the fiducial distribution and a default posterior are valid for
# *certain* assertions, and there the IM can match them. Here those are the one-sided assertions. We
# compute the support for $\mu > 10$ three ways. The default prior is the improper density
# $1/\sigma$.

# %%
default = marginalisation.Prior(centre=0, weight=0, scale=0, df=-1).posterior(x)
sets = {"fiducial": random_sets.POINT, "IM, one-sided set": random_sets.ONE_SIDED}
support = {
    name: one.at(draws).combine(solve_marginal).belief_in(over) for name, one in sets.items()
}
support["posterior"] = default.significance_function(limit)

assert np.allclose(list(support.values()), 1 - result.pvalue(limit, "greater"), atol=slack)
assert np.allclose(list(default.interval()), list(result.interval()))
assert marginalisation.Prior(0, 0, 0, df=0).posterior(x).interval().high < default.interval().high
imlib.Table([support], formats=".3f")

# %% [markdown]
# All three are one minus the one-sided $p$-value, and that posterior's central interval is the
# t-interval. For other assertions they part company, as the last notebook showed.
#
# (§3.1 credits this match to "Jeffreys' prior". That must mean $1/\sigma$, which treats the two
# parameters separately. Jeffreys' general rule gives $1/\sigma^2$, and a shorter interval: see
# Exercise 2.)
#
# The remark ends with a conjecture, that regularity is *necessary* for marginal inference that is
# both valid and efficient. The paper doesn't prove it, and we would not lean on it.
# [Sharper intervals](../beyond/sharper_intervals.ipynb) finds an exact interval for the gamma mean, one of
# the paper's two non-regular problems.
#
# ### Remark 4: marginalising is a union
#
# There is a way to find $V_1$ without spotting the algebra. Fix $\psi$, and collect every $u$ that
# would explain the data for *some* $\xi$. For $\mu = 10$ and each $\sigma$, (3.1) gives one point:

# %%
sigmas = np.array([0.5, 1, 2, 4, 8])
u1, u2 = (mean - limit) * np.sqrt(n) / sigmas, s / sigmas

assert np.allclose(u1 / u2, stats.ttest_1samp(x, limit).statistic)
rows = zip(sigmas, u1, u2, u1 / u2, strict=True)
imlib.Table([dict(zip(["σ", "u₁", "u₂", "u₁/u₂"], r, strict=True)) for r in rows], formats=".2f")

# %% [markdown]
# Their union is one ray of our first figure, and its ratio is the $t$ statistic. Whatever labels
# those unions is the variable to predict. Where a likelihood method *maximises* over the nuisance
# parameter, and Bayes *integrates* over it, an IM takes a *union*.
#
# ## What to remember
#
# - A model is regular if its association splits into a part with no nuisance parameter, and a part
#   that the nuisance parameter can always satisfy. Drop the second, and predict what is left.
# - That loses nothing (Theorems 2 and 4), and is valid at every value of the nuisance parameter
#   (Theorem 3).
# - Predicting every auxiliary variable is valid too, but wasteful. Here it triples the interval.
# - For a normal mean the marginal IM is the t-interval. With a real prior, the same steps give the
#   marginal posterior.
#
# ## Exercises
#
# **1.** Exchange the roles: the laboratory wants $\sigma$, and $\mu$ is the nuisance. Show that
# (3.1) is regular as it stands, and find the 95% region. Is $\sigma = 2$ plausible?
#
# <details><summary>Solution</summary>
#
# Whatever $\sigma$ and $u_1$ are, some $\mu$ solves the first equation. (That equation holds
# $\sigma$ too, which (3.4) doesn't allow for; but the argument needs only that it can be solved.)
# So we keep $S = \sigma U_2$.
#
# ```python
# spread = imlib.from_association(
#     lambda sigma: (n - 1) * s**2 / sigma**2, stats.chi2(n - 1), start=s, bounds=(0, None)
# )
# spread.interval(), spread.plausibility(2)
# ```
#
# The region runs from 0.97 to 6.4, and 2 has plausibility 0.94. Four readings say little about a
# standard deviation.
#
# </details>
#
# **2.** The prior $1/\sigma^2$ is `marginalisation.Prior(0, 0, 0, df=0)`. How often does its 95%
# interval cover, with four readings?
#
# <details><summary>Solution</summary>
#
# ```python
# jeffreys = marginalisation.Prior(0, 0, 0, df=0)
# imlib.coverage(lambda rng, size: rng.normal(0, 1, (size, 4)), jeffreys.posterior, truth=0, rng=seed)
# ```
#
# About 90% of the time. This posterior is a $t$ on $n$ degrees of freedom, not $n - 1$, and its
# scale is smaller by $\sqrt{(n - 1)/n}$. Two reasonable default priors disagree, and it takes a
# coverage calculation to choose between them.
#
# </details>
#
# Next: [a correlation](3_correlation.ipynb), where the same move removes four nuisance parameters
# at once.
