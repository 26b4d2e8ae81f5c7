# %% [markdown]
# # Marginal inferential models
#
# This follows §3 and Appendix A of Martin and Liu, *Marginal inferential models*.
#
# We return to [the water sample](1_inferential_models.ipynb), and its four readings of
# lead: 12.9, 9.6, 13.4 and 11.3. This time the instrument is new, and nobody knows the
# standard deviation $\sigma$ of its errors. **Is the concentration $\mu$ over the limit
# of 10, and what does not knowing $\sigma$ cost us?**
#
# We want $\mu$, the *interest parameter*. We have no use for $\sigma$, the *nuisance
# parameter*, but can't do without it. The paper's §1 recalls the two usual remedies.
# One puts in an estimate of $\sigma$, and so forgets that it is uncertain. The other
# integrates $\sigma$ out, and so needs a prior. The paper's own remedy is to find the
# part of the *noise* that matters for $\mu$, and predict only that. (Symbols are on the
# [notation page](../notation.ipynb).)

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval
n_study = 4  # readings in each data set of the coverage experiments
n_sets = 20_000  # simulated random sets
n_resamples = 5_000  # simulated data sets in each experiment

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.im import random_sets
from imlib.studies import claim, marginalisation

# %%
plot.use_style()
rng, wine = np.random.default_rng(seed), plot.SPARE[0]  # a colour for the IM's rival
n_study, n_sets, n_resamples = int(n_study), int(n_sets), int(n_resamples)

# %%
x, limit = np.array([12.9, 9.6, 13.4, 11.3]), 10
n, mean, s = len(x), x.mean(), x.std(ddof=1)
over = (limit, np.inf)  # the assertion that μ exceeds the limit
print(f"sample mean {mean:.1f}, sample standard deviation {s:.2f}")

# %% [markdown]
# ## Two unknowns, two auxiliary variables
#
# The sample mean and standard deviation hold all the information. We could simulate
# them from
#
# $$
# \bar X = \mu + \sigma n^{-1/2}\, U_1, \qquad S = \sigma U_2, \tag{3.1}
# $$
#
# where $U_1$ is standard normal and, independently, $(n - 1)U_2^2$ is $\chi^2_{n-1}$.
# This is the *baseline association*. As before, anyone who knew the auxiliary variables
# could solve for the parameters.


# %%
def solve(u1, u2):
    sigma = s / u2
    return mean - sigma * u1 / np.sqrt(n), sigma


# %%
for u1, u2 in [(0.5, 0.5), (1.0, 1.0), (1.5, 1.5), (1.5, 0.5)]:
    mu, sigma = solve(u1, u2)
    print(f"if (u1, u2) was ({u1}, {u2}), then μ = {mu:5.2f} and σ = {sigma:.2f}")

# %% [markdown]
# The first three lines give different values of $\sigma$, but the same $\mu$. Only the
# *ratio* $u_1/u_2$ matters for $\mu$. We can see why by putting the second equation
# into the first:
#
# $$
# \bar X = \mu + S n^{-1/2}\, \frac{U_1}{U_2}, \qquad S = \sigma U_2.
# $$
#
# Now $\sigma$ appears in the second equation alone. Whatever $u_2$ was, some $\sigma$
# solves that equation, so it can never rule out a value of $\mu$. We drop it. The ratio
# $U_1/U_2$ has Student's $t_{n-1}$ distribution, with distribution function $F$, and so
# we are left with the **marginal association**
#
# $$
# \bar X = \mu + S n^{-1/2}\, F^{-1}(W), \qquad W \sim \mathsf{Unif}(0, 1). \tag{3.2}
# $$
#
# That has one unknown and one auxiliary variable, and we know what to do: predict $W$
# with the default random set, and combine. The result is the **marginal IM**. (The
# paper writes its belief and plausibility as $\mathsf{mbel}$ and $\mathsf{mpl}$.)


# %%
def solve_marginal(w):
    return mean - s / np.sqrt(n) * stats.t.ppf(w, n - 1)


# %%
draws = rng.random(n_sets)
candidates = random_sets.DEFAULT.at(draws).combine(solve_marginal)
result = imlib.normal_mean(x)
print(f"belief that μ > {limit}, by simulation: {candidates.belief_in(over):.3f}")
print(f"belief that μ > {limit}, by formula:    {result.belief_in(over):.3f}")

# %%
result.interval(level)

# %% tags=["check"]
slack = 2.5 / np.sqrt(n_sets)  # five standard errors of a share of the sets, at least
mus = np.linspace(4, 20, 33)
claim(
    "The sets fit the formula.",
    abs(candidates.plausibility(mus) - result.plausibility(mus)) < slack,
)
t_interval = stats.ttest_1samp(x, 0).confidence_interval(level)
claim("The region is the t-interval.", np.allclose([*result.interval(level)], t_interval))
claim("The belief is 0.87.", round(result.belief_in(over), 2) == 0.87)

# %% [markdown]
# The region is the classical **t-interval**. Our belief that the water is over the
# limit is 0.87. With $\sigma$ known to be 2 it was 0.93, although these readings
# scatter by a little less than 2.
#
# ### The same argument with a-events
#
# The paper argues on the other axis. Recall that an assertion's
# [a-event](1_inferential_models.ipynb#Belief-and-plausibility) is the set of auxiliary
# values that would prove it. An assertion about $\mu$ alone is
# $B = A \times (0, \infty)$: $\mu$ is in $A$, and $\sigma$ is anything. Its a-event is
#
# $$
# \mathbb U_x(B) = \{(u_1, u_2) : \bar x - s n^{-1/2} u_1/u_2 \in A\}.
# $$
#
# We find the a-event of "over the limit" by brute force, solving both equations at many
# points.


# %%
def draw_noise(rng, size, n):
    return rng.standard_normal(size), np.sqrt(rng.chisquare(n - 1, size) / (n - 1))


# %%
u1, u2 = draw_noise(rng, n_sets, n)
proves = solve(u1, u2)[0] > limit
t_observed = (mean - limit) / (s / np.sqrt(n))

# %% [markdown]
# Look at the shape of its edge, first in $(u_1, u_2)$, and then with the ratio
# $v_1 = u_1/u_2$ in place of $u_1$.

# %% alt="The a-event in two sets of coordinates. Against u1 its edge is a sloping ray from the origin. Against the ratio of u1 to u2 its edge is a vertical line."
fig, axes = plt.subplots(1, 2, figsize=(8.4, 3.2), sharey=True)
for ax, across, name in zip(axes, (u1, u1 / u2), ("u₁", "v₁ = u₁/u₂"), strict=True):
    for kept, colour, label in [(proves, plot.SKY, "μ > 10"), (~proves, wine, "μ ≤ 10")]:
        ax.plot(across[kept], u2[kept], ".", markersize=1.5, color=colour, label=label)
    ax.set(xlim=(-4, 5), ylim=(0, 2.4), xlabel=f"Noise in the mean, {name}")
axes[0].set_ylabel("Noise in the spread, u₂")
axes[0].legend(loc="upper right", markerscale=6)
plt.show()

# %% tags=["check"]
claim("The a-event is where v₁ is below the t statistic.", proves == (u1 / u2 < t_observed))

# %% [markdown]
# On the right the edge is vertical: the a-event restricts $v_1$, and leaves the other
# coordinate free. The paper calls such a set a *cylinder*. Every assertion about $\mu$
# has one. A random set lies inside a cylinder if its values of $v_1$ do, so nothing
# else about it can matter.
#
# ## Regular models
#
# Call the interest parameter $\psi$ and the nuisance parameter $\xi$. What we did works
# whenever the association can be rearranged into two parts, with new auxiliary
# variables $V_1 = \varphi_1(U)$ and $V_2 = \varphi_2(U)$:
#
# $$
# \bar p(X, \psi) = \bar a(V_1, \psi), \qquad c(X, V_2, \xi) = 0. \tag{3.4}
# $$
#
# Here $\bar p$, $\bar a$ and $c$ stand for any known functions. The model is
# **regular** (Definition 3) if the association splits in this way: the first part is
# free of $\xi$, and the second can always be solved for $\xi$. (Strictly, it is the
# association that is regular, and a model may have several.) The first part is then the
# marginal association, (3.5). For us $V_1 = U_1/U_2$ and $V_2 = U_2$.
#
# Dropping an equation may feel like throwing information away. The paper's three
# theorems say that it isn't.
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
# The natural random set for $(U_1, U_2)$ is a box. Draw a uniform number $C$, and give
# each variable its central interval of probability $\sqrt C$. The box then has
# probability $C$, which makes it valid with nothing to spare, just like the default
# set. For a claim about $\mu$ we look at the candidate pairs $(\mu, \sigma)$, and
# ignore their $\sigma$.


# %%
def box(content, n):
    side = np.sqrt(content)
    bottom, top = np.sqrt(np.divide(stats.chi2.interval(side, n - 1), n - 1))
    return stats.norm.ppf((1 + side) / 2), bottom, top  # U₁ runs from −edge to edge


# %% tags=["check"]
claim("Our box is imlib's.", np.allclose(box(level, n), marginalisation.box(level, n)))

# %% [markdown]
# The figure shows the plane of the auxiliary variables. Each ray from the origin has
# one ratio $u_1/u_2$, and so one value of $\mu$. The box and the blue wedge both have
# probability 0.8. Look at how many rays each of them touches.


# %%
def show_box(n=4):
    edge, bottom, top = box(0.8, n)
    t, height = stats.t.ppf(0.9, n - 1), np.array([0, 2.4])
    u1, u2 = draw_noise(np.random.default_rng(seed), 500, n)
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


# %% alt="A box among draws of the two auxiliary variables. The rays through its lower corners spread much wider than the wedge that the marginal IM uses."
show_box()

# %% tags=["check"]
claim("The box's shadow is over twice as wide.", marginalisation.box_cost(n, level=0.8) > 2)

# %% [markdown]
# The wedge is what the marginal IM's random set looks like in this plane: a range of
# ratios, with no restriction along the rays. The box touches far more rays, everything
# between the dashed lines, because its two lower corners stick out. We call that range
# of ratios its *shadow*. Few draws fall near those corners, yet they alone set the
# interval for $\mu$.
#
# Move the sample size. As $n$ grows, $U_2$ settles near 1, the box flattens, and the
# shadow closes in on the wedge.

# %% alt="The box and its shadow, which closes in on the wedge as the sample grows." tags=["nbval-skip"]
from ipywidgets import interact

slider = interact(show_box, n=(4, 52, 8))

# %% [markdown]
# ## Theorem 2: only the shadow counts
#
# **The claim.** For any valid random set for $U$, there is a valid one for $V_1$ that
# gives exactly the same belief in every assertion about $\psi$.
#
# **The idea of the proof.** Take the shadow. A value of $\psi$ is a candidate if some
# point of the set solves both equations. By regularity the second can always be solved,
# so all that matters is which values of $V_1$ the set holds. And the shadow is valid,
# because it catches $V_1$ whenever the set catches $U$.
#
# We go both ways round with the same draws. First we solve the two equations at the
# corners of each box. Then we give the box's shadow to the marginal association, which
# has never heard of $\sigma$.

# %%
edge, bottom, top = box(draws, n)
corners = [solve(u1, u2)[0] for u1 in (-edge, edge) for u2 in (bottom, top)]
from_boxes = random_sets.Intervals(np.min(corners, axis=0), np.max(corners, axis=0))

# %%
reach = stats.t.cdf(edge / bottom, n - 1)  # the greatest W in each box
shadows = random_sets.Intervals(1 - reach, reach)
from_shadows = shadows.combine(solve_marginal)

# %%
print(f"belief that μ > {limit}, from the boxes:   {from_boxes.belief_in(over):.3f}")
print(f"belief that μ > {limit}, from the shadows: {from_shadows.belief_in(over):.3f}")

# %% tags=["check"]
claim(
    "The two routes agree exactly.", from_boxes.plausibility(mus) == from_shadows.plausibility(mus)
)
claim("The belief is about ½.", abs(from_boxes.belief_in(over) - 0.5) < 0.05 + slack)

# %% [markdown]
# The two routes agree to the last digit. But the belief is only about ½, where the
# marginal IM had 0.87 from the same data. The left panel below shows the whole loss.
# The right one is the validity check of the last notebook, and shows where the loss
# comes from.

# %%
w, alphas = rng.random(n_resamples), np.linspace(0.001, 0.999, 100)
of_truth = {"default set": 1 - abs(2 * w - 1), "box's shadow": shadows.plausibility(w)}
rates = {name: np.mean(pl <= alphas[:, None], axis=1) for name, pl in of_truth.items()}

# %% alt="Left: predicting both variables gives a much wider plausibility curve than predicting W. Right: the default set lies on the diagonal of the validity plot, and the box's shadow far below it."
fig, (left, right) = plt.subplots(1, 2, figsize=(8.8, 3.4), width_ratios=(3, 2))
grid = np.linspace(1, 23, 441)
left.plot(grid, result.plausibility(grid), color=plot.BLUE, label="predict W")
left.plot(grid, from_boxes.plausibility(grid), "--", color=wine, label="predict both")
left.set(xlabel="Concentration μ", ylabel="Plausibility")
left.legend()
right.fill_between([0, 1], [0, 1], 1, color="0.93")
right.plot(alphas, rates["default set"], color=plot.BLUE, label="default set")
right.plot(alphas, rates["box's shadow"], "--", color=wine, label="box's shadow")
right.set(xlabel="Level α", ylabel="Chance that pl(true μ) ≤ α")
right.legend(loc="upper left", borderaxespad=1.2)
plt.show()

# %% tags=["check"]
stray = 2.5 / np.sqrt(n_resamples)  # a simulated curve strays this far once in 100,000 runs
claim("Both sets are valid.", np.array([*rates.values()]) < alphas + stray + slack)
claim("The shadow is far below the diagonal.", np.mean(of_truth["box's shadow"] <= 0.5) < 0.25)

# %% [markdown]
# The shadow is valid, as the theorem says, but it lies far below the diagonal. It is
# larger than it needs to be.
#
# (If you have Appendix A open: the last step of its chain for $Q_{\bar{\mathcal S}}$ is
# printed as an equality. That needs $\mathcal S$ to be a rectangle in $(V_1, V_2)$,
# which our box is not. In general it is "$\le$", and that is all that the proof uses.)
#
# ## Theorem 3: valid, whatever the nuisance
#
# **The claim.** With a valid random set for $V_1$, whose set of candidates is never
# empty, the marginal IM is valid at every $\xi$.
#
# **The idea of the proof.** It is Theorem 1's again. Belief in a false assertion is at
# most the chance that the set misses the real $V_1$. The distribution of $V_1$ has no
# $\xi$ in it, so one bound serves for every $\xi$. (The appendix proves this as a case
# of Theorem 5, which [comes later](6_behrens_fisher.ipynb).)
#
# We check the intervals while $\sigma$ ranges from a thousandth to a thousand. For
# contrast we add the first of the usual remedies, which plugs $s$ into the z-interval.
# All three are $\bar x$ plus or minus a multiple of $s/\sqrt n$. The box's multiple is
# the ratio at its lower corner.

# %%
edge, bottom, _ = box(level, n_study)
multiples = {"im": stats.t.ppf((1 + level) / 2, n_study - 1), "box": edge / bottom}
multiples["plug-in"] = stats.norm.ppf((1 + level) / 2)

# %%
sigmas = np.geomspace(1e-3, 1e3, 7)
data = rng.normal(0, sigmas[:, None], (n_resamples, sigmas.size, n_study))  # the true μ is 0
t = data.mean(axis=-1) / stats.sem(data, axis=-1)
covered = {name: np.mean(abs(t) < multiple, axis=0) for name, multiple in multiples.items()}

# %% [markdown]
# The right panel, for the next section, has the length of the box's interval over the
# t-interval's.

# %%
sizes = np.array([3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000])
cost = marginalisation.box_cost(sizes, level=level)

# %% alt="Left: coverage is flat in sigma, at the nominal level for the marginal IM, above it for the box and below it for the plug-in. Right: the box's relative length falls with the sample size, but stays above 1."
fig, (left, right) = plt.subplots(1, 2, figsize=(8.8, 3.4))
for name, share in covered.items():
    plot.band(left, sigmas, share, np.sqrt(share * (1 - share) / n_resamples), name)
left.axhline(level, color=plot.GREY, linestyle=":")
left.set(xscale="log", xlabel="True σ", ylabel=f"Coverage, with {n_study} readings")
left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
right.semilogx(sizes, cost, "o-", color=wine, markersize=3)
right.axhline(1, color=plot.BLUE)
right.text(sizes[0], 0.7, "marginal IM", color=plot.BLUE)
right.text(sizes[3], cost[3] + 0.2, "box", color=wine)
right.set(xlabel="Sample size", ylabel="Length, relative to the t-interval", ylim=(0, None))
plt.show()

# %% tags=["check"]
for name, multiple in multiples.items():
    exact = 1 - 2 * stats.t.sf(multiple, n_study - 1)
    allowed = (
        4.5 * np.sqrt(exact * (1 - exact) / n_resamples) + 2 / n_resamples
    )  # and two data sets
    claim(f"{name} has one coverage at every σ.", abs(covered[name] - exact) < allowed)
claim(
    "The box is too long, and the plug-in too short.",
    multiples["box"] > multiples["im"] > multiples["plug-in"],
)
claim("The box's cost falls with n.", np.diff(cost) < 0)
claim(
    "At 95% it falls from 3.3 to 1.14.", marginalisation.box_cost([4, 1e8]).round(2) == [3.31, 1.14]
)

# %% [markdown]
# No method's coverage depends on $\sigma$. The marginal IM is on the nominal line. The
# plug-in misses more often than it says, and the box less. That caution is not free.
#
# ## Theorem 4: what predicting both costs
#
# With four readings the box's 95% interval is over three times as long as the
# t-interval. More data don't cure it, as the right panel shows: at 95% the excess never
# falls below 14%. The box spends part of its allowance for error on being right about
# $\sigma$, which nobody asked for. With many nuisance parameters
# [it is far worse](5_many_normal_means.ipynb).
#
# Perhaps we just chose a bad box?
#
# **The claim.** The best IM for an assertion about $\psi$ can be found from the
# marginal association alone. "Best" means
# [optimal](1_inferential_models.ipynb#Admissible-and-optimal-random-sets): valid, and
# with as much belief in that assertion as validity allows.
#
# **The idea of the proof.** Extend any random set along the whole $V_2$ direction, so
# that it fills its shadow and becomes a cylinder, which in our picture of the box is a
# wedge. No belief about $\psi$ changes. So we lose nothing by considering only
# cylinders, and a cylinder is just a random set for $V_1$. The gain comes next: the
# filled-in set holds more probability than it needs, and we can shrink it until it is
# only just valid.
#
# For "over the limit" we can see the best IM. No valid set, of any shape, gives more
# belief than the probability of the a-event, which is the share of light points in our
# first figure. The one-sided set for $W$ reaches that ceiling.

# %%
one_sided = random_sets.ONE_SIDED.at(draws).combine(solve_marginal)
rivals = {"box": from_boxes, "default set for W": candidates, "one-sided set for W": one_sided}
beliefs = {name: sets.belief_in(over) for name, sets in rivals.items()}
imlib.Table([beliefs | {"ceiling": proves.mean()}], formats=".2f", caption="Belief that μ > 10")

# %% tags=["check"]
claim("Each set beats the one before.", np.diff([*beliefs.values()]) > 0)
claim("The last reaches the ceiling.", abs(one_sided.belief_in(over) - proves.mean()) < slack)

# %% [markdown]
# For intervals, let us try harder to make a box win. We give the side for $U_1$
# probability $C^a$, and the side for $U_2$ probability $C^{1-a}$. Every $a$ gives a
# valid box, and so far we have used $a = \tfrac12$.

# %%
shares, some_sizes = np.linspace(0.001, 0.999, 999), [4, 10, 100, 10_000]
costs = np.array([marginalisation.box_cost(size, shares, level) for size in some_sizes])

# %%
rows = [
    {"n": size, "a = ½": row[499], "best box": row.min(), "its a": shares[row.argmin()]}
    for size, row in zip(some_sizes, costs, strict=True)
]
imlib.Table(rows, formats=".2f", caption="Length of the interval, relative to the t-interval")

# %% tags=["check"]
claim("No box beats the t-interval.", costs > 1)
claim("With four readings none comes close.", costs[0] > 1.8)
claim("The best box for 10,000 readings has a near 1.", rows[-1]["its a"] > 0.9)

# %% [markdown]
# No box wins. The best one comes close only in large samples, and does it by taking $a$
# near 1, which all but gives up on predicting $U_2$. It is turning into a cylinder.
#
# So there are two ways to see marginalisation. It removes an equation, or it chooses a
# random set that says nothing about $V_2$. The second view is the one that survives in
# §5, where models are not regular.
#
# ## The four remarks
#
# ### Remark 1: where regular models come from
#
# One source is a model that factorises as $p(t \mid h, \psi)\, p(h \mid \xi)$, for two
# statistics $T$ and $H$. The first factor gives the marginal association, and the
# second is the part to drop.
#
# Take two independent Poisson counts, with $\psi$ the ratio of their means and $\xi$
# the sum. The total $H$ is Poisson with mean $\xi$. Given the total, the first count
# $T$ is binomial with odds $\psi$. `from_association` turns a marginal association into
# an IM, given the observed statistic and its distribution, each as a function of
# $\psi$. Here it is for counts of 7 and 3.

# %%
ratio = imlib.from_association(
    lambda psi: 7, lambda psi: stats.binom(7 + 3, psi / (1 + psi)), start=1, bounds=(0, None)
)
ratio.interval(level)

# %% tags=["check"]
conditional = imlib.poisson_ratio(7, 3).interval(level)
claim("It is the conditional interval.", np.allclose([*ratio.interval(level)], [*conditional]))

# %% [markdown]
# That is the classical conditional interval. The remark says that the argument carries
# through for exponential families. What always carries through is that conditioning
# removes $\xi$ from the first factor, so the answer is valid. But the second factor
# need not be free of $\psi$: the total of two binomial counts
# [says a little](../talk/2_nuisance_parameters.ipynb) about their odds ratio.
#
# The other source is symmetry. If $\xi$ only shifts or rescales the data, then a
# statistic that ignores shifts or scales has a distribution free of $\xi$. Exercise 1
# is an example, and so is the correlation in the next notebook.
#
# ### Remark 2: with a real prior, the IM is Bayes
#
# Suppose that long records tell us how $(\mu, \sigma)$ varies among samples like ours:
#
# $$
# \sigma^2 = 40/\chi^2_{10}, \qquad \mu \mid \sigma \sim \mathsf N(9, \sigma^2/4).
# $$


# %%
def draw_from_prior(size):
    sigma = np.sqrt(40 / rng.chisquare(10, size))
    return rng.normal(9, sigma / 2), sigma


# %% [markdown]
# Then the parameters are themselves draws from a known distribution. They are two more
# auxiliary variables, $(\mu, \sigma) = (U_\mu, U_\sigma)$, and (3.1) becomes
#
# $$
# \bar X = U_\mu + U_\sigma n^{-1/2}\, U_1, \qquad S = U_\sigma U_2.
# $$
#
# The right sides are now functions of auxiliary variables alone, and we have *observed*
# them. As with the residuals in the last notebook, we condition on what is observed.
# That turns the distribution of $(U_\mu, U_\sigma)$ from the prior into the posterior.
# The equation $\sigma = U_\sigma$ can always be solved, so we drop it. What is left is
# $\mu = U_\mu$, with $U_\mu$ drawn from the marginal posterior.
#
# We can do this literally: draw all four auxiliary variables many times, and keep the
# draws that nearly reproduce our $\bar x$ and $s$, to a fifth of a standard error.

# %%
u_mu, u_sigma = draw_from_prior(500_000)
u1, u2 = draw_noise(rng, u_mu.size, n)
distance = np.maximum(abs(u_mu + u_sigma * u1 / np.sqrt(n) - mean), abs(u_sigma * u2 - s))
kept = u_mu[distance < 0.2 * s / np.sqrt(n)]

# %% [markdown]
# Their $U_\mu$ should match the textbook posterior for this conjugate prior, a $t$
# distribution, which `Prior` supplies. We also check how often that posterior's
# interval covers, when $\mu$ is held fixed.

# %%
prior = marginalisation.Prior(centre=9, weight=4, scale=2, df=10)
posterior = prior.posterior(x)

# %%
fixed = imlib.coverage(
    lambda rng, size, mu: rng.normal(mu, 2, (size, n)),
    {"im": lambda x: imlib.normal_mean(x, axis=-1), "bayes": prior.posterior},
    truth=lambda mu: mu,
    grid=np.arange(3, 16),
    levels=level,
    n_resamples=n_resamples,
    rng=rng,
)

# %% alt="Left: the histogram of the kept draws follows the posterior density. Right: the marginal IM covers at its level at every mean, while the posterior's coverage collapses far from the prior's centre."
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

# %% tags=["check"]
uniform = posterior.significance_function(kept)
claim("The kept draws pass a test of fit.", stats.kstest(uniform, "uniform").pvalue > 1e-5)
noise = 4.5 * np.sqrt(level * (1 - level) / n_resamples)  # 4.5 standard errors of a share
claim("The IM covers at every μ.", abs(fixed["im"].two_sided - level) < noise)
misses = 1 - fixed["bayes"].two_sided[[0, -1]]
claim("Far from 9 the posterior misses far too often.", misses > min(0.5, 10 * (1 - level)))

# %% [markdown]
# They match. The remark adds that no random set is needed, because such a posterior is
# already valid. That is true in a particular sense: *on average over the prior*. The
# right panel holds $\mu$ fixed, as Definition 2 does, and there the prior can hurt: far
# from the prior's centre the posterior's interval misses far too often. When each data
# set draws its own parameters from the prior, it is exact, as the next cell shows.

# %%
mu, sigma = draw_from_prior(4 * n_resamples)
data = rng.normal(mu[:, None], sigma[:, None], (mu.size, n))
averaged = prior.posterior(data).interval(level).contains(mu).mean()
print(f"the posterior's coverage, averaged over the prior: {averaged:.3f}")

# %% tags=["check"]
claim("On average over the prior it is exact.", abs(averaged - level) < noise / 2)

# %% [markdown]
# So if the prior really is how the parameters arise, use it. The IM is for when you
# have no such prior.
#
# ### Remark 3: when fiducial and Bayes agree with the IM
#
# In a model with enough symmetry, the fiducial distribution and a default posterior are
# valid for *certain* assertions, and there the IM can match them. Here those are the
# one-sided assertions. We compute the support for $\mu > 10$ three ways. The default
# prior is the improper density $1/\sigma$.

# %%
default = marginalisation.Prior(centre=0, weight=0, scale=0, df=-1).posterior(x)
fiducial = random_sets.POINT.at(draws).combine(solve_marginal)
support = {"fiducial": fiducial.belief_in(over), "IM, one-sided set": one_sided.belief_in(over)}
support["posterior"] = default.significance_function(limit)
imlib.Table([support], formats=".3f")

# %% tags=["check"]
claim(
    "All three are 1 − p.",
    np.allclose([*support.values()], 1 - result.pvalue(limit, "greater"), atol=slack),
)
claim(
    "The posterior's interval is the t-interval.",
    np.allclose([*default.interval(level)], t_interval),
)
shorter = marginalisation.Prior(0, 0, 0, df=0).posterior(x).interval(level)
claim("The prior 1/σ² gives a shorter one.", shorter.high < t_interval.high)

# %% [markdown]
# All three are one minus the one-sided $p$-value, and that posterior's central interval
# is the t-interval. For other assertions they part company, as the last notebook
# showed.
#
# (§3.1 credits this match to "Jeffreys' prior". That is the usual name for $1/\sigma$,
# which treats the two parameters separately. Jeffreys' general rule gives $1/\sigma^2$,
# and a shorter interval: see Exercise 2.)
#
# The remark ends with a conjecture: a regular association "appears to be" *necessary*
# for marginal inference that is both valid and efficient. The gamma mean, one of the
# paper's two non-regular problems, may look like a counterexample, since
# [it has an exact interval](../beyond/sharper_intervals.ipynb#A-gamma-mean). In fact it
# supports the remark. That interval comes from another association for the same model,
# and that one is regular.
#
# ### Remark 4: marginalising is a union
#
# There is a way to find $V_1$ without spotting the algebra. The a-event of one pair
# $(\psi, \xi)$ is the set of $u$ that explain the data with that pair. Fix $\psi$, and
# collect these over every $\xi$:
#
# $$
# \mathbb U_x(\psi) = \bigcup_{\xi} \mathbb U_x(\psi, \xi).
# $$
#
# For $\mu = 10$ and each $\sigma$, (3.1) gives one point.

# %%
sigmas = np.array([0.5, 1, 2, 4, 8])
u1, u2 = (mean - limit) * np.sqrt(n) / sigmas, s / sigmas
rows = zip(sigmas, u1, u2, u1 / u2, strict=True)
imlib.Table([dict(zip(["σ", "u₁", "u₂", "u₁/u₂"], r, strict=True)) for r in rows], formats=".2f")

# %% tags=["check"]
claim("Each ratio is the t statistic.", np.allclose(u1 / u2, stats.ttest_1samp(x, limit).statistic))

# %% [markdown]
# Their union is one ray, the edge in our first figure, and its ratio is the $t$
# statistic. Whatever labels those unions is the variable to predict. Where a likelihood
# method *maximises* over the nuisance parameter, and Bayes *integrates* over it, an IM
# takes a *union*.
#
# ## What to remember
#
# - A model is regular if its association splits into a part with no nuisance parameter,
#   and a part that the nuisance parameter can always satisfy. Drop the second, and
#   predict what is left.
# - That loses nothing (Theorems 2 and 4), and is valid at every value of the nuisance
#   parameter (Theorem 3).
# - Predicting every auxiliary variable is valid too, but wasteful. Here it triples the
#   95% interval.
# - For a normal mean the marginal IM is the t-interval. With a real prior, the same
#   steps give the marginal posterior.
#
# ## Exercises
#
# **1.** Exchange the roles: the laboratory wants $\sigma$, and $\mu$ is the nuisance.
# Show that (3.1) is regular as it stands, and find the 95% region. Is $\sigma = 2$
# plausible?
#
# <details><summary>Solution</summary>
#
# Whatever $\sigma$ and $u_1$ are, some $\mu$ solves the first equation. (That equation
# holds $\sigma$ too, so we are using a slight generalisation of (3.4): the argument
# needs only that it can be solved.) So we keep $S = \sigma U_2$.
#
# The 95% region runs from 0.97 to 6.4, and 2 has plausibility 0.94. Four readings say
# little about a standard deviation.
#
# </details>

# %% tags=["solution"]
spread = imlib.from_association(
    lambda sigma: (n - 1) * s**2 / sigma**2, stats.chi2(n - 1), start=s, bounds=(0, None)
)
print(f"region {spread.interval():.2f}, plausibility of 2: {spread.plausibility(2):.2f}")

# %% [markdown]
# **2.** The prior $1/\sigma^2$ is `marginalisation.Prior(0, 0, 0, df=0)`. How often
# does its 95% interval cover, with four readings?
#
# <details><summary>Solution</summary>
#
# About 90% of the time. This posterior is a $t$ on $n$ degrees of freedom, not $n - 1$,
# and its scale is smaller by $\sqrt{(n - 1)/n}$. Two reasonable default priors
# disagree, and it takes a coverage calculation to choose between them.
#
# </details>

# %% tags=["solution"]
jeffreys = marginalisation.Prior(0, 0, 0, df=0)
imlib.coverage(lambda rng, size: rng.normal(0, 1, (size, 4)), jeffreys.posterior, truth=0, rng=seed)

# %% [markdown]
# ## Further reading
#
# [Martin and Liu 2013a](../bibliography.ipynb#Martin-and-Liu-2013a) reduce the
# auxiliary variable by conditioning, the step before this one.
# [Cox 2006](../bibliography.ipynb#Cox-2006) covers the classical ways to remove a
# nuisance parameter, and [Hannig 2009](../bibliography.ipynb#Hannig-2009) the modern
# fiducial one.
#
# Next: [a correlation](3_correlation.ipynb), where the same move removes four nuisance
# parameters at once.
