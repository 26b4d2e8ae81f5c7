# %% [markdown]
# # Inferential models
#
# This follows §1 and §2 of Martin and Liu, *Marginal inferential models*.
#
# Drinking water may hold at most 10 µg of lead per litre. A laboratory measures one
# sample four times, and reads 12.9, 9.6, 13.4 and 11.3. (We made the numbers up.) Long
# use has shown that the instrument's errors are normal, with a standard deviation of 2.
# **How strongly do the readings support the claim that this water is over the limit?**
#
# A Bayesian answers with a probability, but needs a prior. A confidence interval needs
# no prior, but its 95% describes the procedure and not this claim. An *inferential
# model* (IM) tries for the best of both: a degree of support for any claim, with no
# prior, that is rarely high when the claim is false.
#
# The paper is about nuisance parameters, and they arrive in the next notebook. Here
# there is one unknown, so that we can build an IM by hand and see every part of it.
# (The [notation page](../notation.ipynb) lists the symbols, here and in every later
# notebook.)

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every region, and of "strong" belief
n_sets = 40_000  # simulated random sets
n_resamples = 20_000  # simulated data sets in each experiment

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.im import random_sets
from imlib.studies import claim, validity

# %%
plot.use_style()
rng, alpha = np.random.default_rng(seed), 1 - level
n_sets, n_resamples = int(n_sets), int(n_resamples)

# %%
x, sigma, limit = np.array([12.9, 9.6, 13.4, 11.3]), 2, 10
mean, error = x.mean(), sigma / np.sqrt(len(x))
print(f"sample mean {mean:.1f}, standard error {error:.1f}")

# %% [markdown]
# ## Step A: associate
#
# Start by writing down how you would *simulate* the data. With $\theta$ the true
# concentration, each reading is $X_i = \theta + \sigma U_i$, where the $U_i$ are
# standard normal. An equation like this is an **association**. It ties the data to the
# parameter and to an **auxiliary variable**: something that we never see, but whose
# distribution we know completely. The paper's general form allows known functions $p$
# and $a$ on the two sides:
#
# $$
# p(X, \theta) = a(U, \theta), \qquad U \sim \mathsf P_U. \tag{2.1}
# $$
#
# With $p(X, \theta) = X$ it is a recipe for making data, like ours. With
# $a(U, \theta) = U$ it says that some function of the data and the parameter has a
# known distribution, as in $(X_i - \theta)/\sigma = U_i$.
#
# Four auxiliary variables are more than we need. The residuals
# $X_i - \bar X = \sigma(U_i - \bar U)$ have no $\theta$ in them, so that part of the
# noise is *observed*. We condition on it, which changes nothing here because it is
# independent of $\bar U$. That is (2.8). One equation is left, and we write its noise
# through the normal distribution function $\Phi$, as a uniform variable:
#
# $$
# \bar X = \theta + \sigma n^{-1/2}\, \Phi^{-1}(U), \qquad U \sim \mathsf{Unif}(0, 1).
# $$
#
# When our readings were taken, $U$ took some value $u^\star$. If we were told that
# value, we could solve for $\theta$ exactly. Each $u$ that it might have been gives a
# *candidate*:
#
# $$
# \Theta_x(u) = \{\bar x - \sigma n^{-1/2}\, \Phi^{-1}(u)\}.
# $$
#
# In general, $\Theta_x(u)$ is the set of $\theta$ that solve (2.1). (Our text of §2.3
# leaves the factor $n^{-1/2}$ out of this one formula. The formulas around it have it.)


# %%
def solve(u, mean=mean):
    return mean - error * stats.norm.ppf(u)


# %%
for u in (0.1, 0.5, 0.9, 0.99):
    print(f"if u* was {u:.2f}, then θ is {solve(u):.1f}")

# %% [markdown]
# So all our ignorance of $\theta$ is ignorance of $u^\star$. That is progress. We know
# nothing about where $\theta$ came from, but we know just where $u^\star$ came from.
#
# ## Step P: predict
#
# We must guess $u^\star$. One fresh uniform draw would be a hopeless guess, since it is
# certain to be wrong. So we guess with a whole set, and let its size be random:
# sometimes bold, sometimes cautious. This is a **predictive random set**. The paper's
# default takes a fresh draw $U$, and keeps every value that is at least as near to ½:
#
# $$
# \mathcal S = \{u : \lvert u - \tfrac12\rvert \le \lvert U - \tfrac12\rvert\}. \tag{2.5}
# $$

# %%
draws = rng.random(n_sets)
low, high = 0.5 - abs(draws - 0.5), 0.5 + abs(draws - 0.5)
for i in range(3):
    print(f"the draw {draws[i]:.2f} gives the set [{low[i]:.2f}, {high[i]:.2f}]")

# %% [markdown]
# ## Step C: combine
#
# If $u^\star$ is in $\mathcal S$, then $\theta$ is among the candidates that
# $\mathcal S$ gives. Call that set of candidates $\Theta_x(\mathcal S)$. Here it is an
# interval, and we only need to solve at its ends.

# %%
lowest, highest = solve(high), solve(low)  # more noise means a smaller θ

# %% [markdown]
# The figure shows all three steps for one draw. The curve is the association. Follow
# the set $\mathcal S$ up from the horizontal axis to the curve, and then across to the
# candidates.


# %%
def show_steps(draw=0.85, sample_mean=11.8):
    guess = random_sets.DEFAULT.at(draw)
    u = stats.norm.cdf(np.linspace(-8, 8, 400))
    inside = np.linspace(guess.low[0], guess.high[0], 400)
    theta = solve(inside, sample_mean)
    _, ax = plt.subplots()
    ax.plot(u, solve(u, sample_mean), color=plot.BLACK, label="A: the candidate for each u")
    for fill, ends in ((ax.fill_between, (inside, theta, 7)), (ax.fill_betweenx, (theta, inside))):
        fill(*ends, color=plot.GREY, alpha=0.15, linewidth=0)
    bar = {"linewidth": 6, "solid_capstyle": "butt", "marker": "s", "ms": 5, "clip_on": False}
    ax.plot(inside[[0, -1]], [7, 7], color=plot.ORANGE, label="P: the random set", **bar)
    ax.plot([0, 0], theta[[0, -1]].clip(7, 16), color=plot.BLUE, label="C: its candidates", **bar)
    ax.axhline(limit, color=plot.GREY, linestyle=":", label="the legal limit")
    ax.set(xlim=(0, 1), ylim=(7, 16), xlabel="Auxiliary variable u", ylabel="Concentration θ")
    ax.legend(loc="upper right", ncols=2)
    plt.show()


# %% alt="The association as a falling curve. An interval of u on the horizontal axis maps to an interval of candidates on the vertical axis, all above the legal limit."
show_steps()

# %% tags=["check"]
claim(
    "At 0.85 all candidates are over the limit, but not at 0.99.", solve(0.85) > limit > solve(0.99)
)
claim("With a mean of 8.8 they all fall short.", solve(1 - 0.85, mean=8.8) < limit)

# %% [markdown]
# For this draw, every candidate is over the limit. Move the draw to 0.99, and the
# candidates straddle it. Then go back to 0.85, and lower the sample mean to 8.8: they
# all fall short.

# %% alt="The three steps, as the draw and the sample mean change." tags=["nbval-skip"]
from ipywidgets import interact

slider = interact(show_steps, draw=(0.57, 0.99, 0.14), sample_mean=(8.8, 11.8, 1.5))

# %% [markdown]
# ## Belief and plausibility
#
# An **assertion** $A$ is a claim about $\theta$, such as $\theta > 10$. Each set of
# candidates gives one of three verdicts on it. The set lies inside $A$, and *supports*
# it; or lies outside, and *contradicts* it; or straddles the edge, and can't say. We
# count the verdicts.

# %%
supports, contradicts = np.mean(lowest > limit), np.mean(highest <= limit)
print(f"supports θ > {limit}: {supports:.2f}")
print(f"contradicts it:  {contradicts:.2f}")
print(f"can't say:       {1 - supports - contradicts:.2f}")

# %% tags=["check"]
slack = 2.5 / np.sqrt(n_sets)  # five standard errors of a share of the sets, at least
claim("No set contradicts the assertion.", contradicts == 0)
claim("93% of them support it.", abs(supports - 0.928) < slack / 2)

# %% [markdown]
# The **belief** in $A$ is the chance of support. Its **plausibility** is the chance of
# anything but contradiction. These are (2.2) and (2.3):
#
# $$
# \mathsf{bel}_x(A) = \mathsf P_{\mathcal S}\{\Theta_x(\mathcal S) \subseteq A\},
# \qquad \mathsf{pl}_x(A) = 1 - \mathsf{bel}_x(A^c).
# $$
#
# So, up to simulation error, "over the limit" has belief 0.93 and plausibility 1. The
# opposite claim has belief 0 and plausibility 0.07. The two beliefs don't add up to 1,
# as probabilities would: an IM may leave some of its weight on "can't say". Note too
# what is random here. The data and $\theta$ are fixed, and only our guess $\mathcal S$
# varies.
#
# ### The same thing on the other axis: a-events
#
# Instead of carrying each set across to $\theta$, we can carry the assertion back to
# $u$. The values of $u$ that would prove it make its **a-event**:
#
# $$
# \mathbb U_x(A) = \{u : \Theta_x(u) \subseteq A\}. \tag{2.4}
# $$
#
# A set supports $A$ exactly when it lies inside the a-event. For "over the limit", the
# a-event is every $u$ below the one whose candidate is the limit itself.

# %%
edge = stats.norm.cdf((mean - limit) / error)
print(f"the a-event is u < {edge:.3f}")
print(f"share of the sets that lie inside it: {np.mean(high < edge):.2f}")

# %% tags=["check"]
claim("Both axes give the same belief.", np.mean(high < edge) == supports)

# %% [markdown]
# An a-event depends on the data and the assertion, but not on our random set. That will
# make it the tool for choosing a random set, and in the next notebook for removing a
# nuisance parameter.
#
# ### The closed form
#
# Now take the assertion that $\theta$ is one particular value. No interval fits inside
# a point, so its belief is 0. But it has a plausibility: the share of the intervals
# that hold it. That value needs $u = \Phi\{(\bar x - \theta)/(\sigma n^{-1/2})\}$, and
# $\mathcal S$ reaches $u$ when the fresh draw is at least as far from ½. So
#
# $$
# \mathsf{pl}_x(\theta) = 1 - \left\lvert 2\Phi\left(\frac{\bar x - \theta}{\sigma n^{-1/2}}\right) - 1\right\rvert.
# $$
#
# imlib has both routes. `random_sets` does what we did by hand, and `normal_mean` uses
# the formula.

# %%
candidates = random_sets.DEFAULT.at(draws).combine(solve)
result = imlib.normal_mean(x, sigma=sigma)
print(f"belief that θ > {limit}, by simulation: {supports:.3f}")
print(f"belief that θ > {limit}, by formula:    {result.belief_in((limit, np.inf)):.3f}")

# %% tags=["check"]
claim("imlib's simulation is the one by hand.", candidates.belief_in((limit, np.inf)) == supports)

# %% [markdown]
# On the left below, we stack our simulated intervals, widest at the bottom, and draw
# forty of them at even steps. The height of the stack above any $\theta$ is then the
# share that hold it, so its outline should be the formula's curve. On the right we ask
# about "$\theta$ exceeds $c$" for every threshold $c$.

# %%
theta = np.linspace(8.3, 15.3, 281)
above, dots = (theta, np.inf), np.s_[::10]
stack = np.argsort(lowest)[n_sets // 80 :: n_sets // 40]
simulated = np.array([candidates.plausibility_of(above), candidates.belief_in(above)])

# %% alt="Left: stacked intervals whose outline is the peaked plausibility curve. Right: plausibility and belief for each threshold, with a gap between them that is widest at the sample mean."
fig, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.4))
heights = (np.arange(len(stack)) + 0.5) / len(stack)
left.hlines(heights, lowest[stack], highest[stack], color=plot.SKY, label="simulated sets")
left.plot(theta, result.plausibility(theta), color=plot.BLUE, label="formula")
left.set(xlabel="Concentration θ", ylabel="Plausibility of θ")
right.plot(theta, result.plausibility_of(above), color=plot.BLUE, label="plausibility")
right.plot(theta, result.belief_in(above), "--", color=plot.BLUE, label="belief")
right.plot(np.tile(theta[dots], 2), simulated[:, dots].ravel(), "k.", ms=4, label="simulated")
right.text(mean, 0.45, "can't\nsay", ha="center")
right.set(xlabel="Threshold c", ylabel="Support for θ > c")
left.legend()
right.legend()
plt.show()

# %% tags=["check"]
formula = [result.plausibility_of(above), result.belief_in(above)]
claim(
    "The stack fits the formula.",
    abs(candidates.plausibility(theta) - result.plausibility(theta)) < slack,
)
claim("So do belief and plausibility for each threshold.", abs(simulated - formula) < slack)

# %% [markdown]
# The simulation lands on the formula. On the right, a low threshold is believed and a
# high one is implausible. The gap between the curves is what the data can't say. It is
# widest at the sample mean, where the belief is 0 and the plausibility 1.
#
# ### The z-interval
#
# The values with plausibility above $\alpha$ make the **plausibility region** of level
# $1 - \alpha$. Here the plausibility is the two-sided $p$-value, so the region is the
# familiar z-interval: at 95%, $\bar x \pm 1.96\,\sigma n^{-1/2}$. The paper prints no
# numbers in these sections; this agreement is its claim.

# %%
print(f"plausibility region: {result.interval(level)}")
print(f"z-interval:          {np.round(stats.norm.interval(level, mean, error), 3)}")

# %% tags=["check"]
z_interval = stats.norm.interval(level, mean, error)
claim("The region is the z-interval.", np.allclose([*result.interval(level)], z_interval))

# %% [markdown]
# ## Why trust these numbers? Validity
#
# We chose the random set ourselves, and another choice gives other beliefs. What stops
# us from choosing one that makes us sure of everything? The paper asks for a guarantee.
# An IM is **valid** (Definition 2) if a false assertion rarely gets high belief:
#
# $$
# \mathsf P_{X \mid \theta}\{\mathsf{bel}_X(A) \ge 1 - \alpha\} \le \alpha
# \qquad \text{whenever } \theta \notin A, \text{ for every } A \text{ and } \alpha. \tag{2.6}
# $$
#
# Since $\mathsf{pl}(A) = 1 - \mathsf{bel}(A^c)$, it is the same to say that a true
# assertion rarely gets low plausibility:
#
# $$
# \sup_{\theta \in A} \mathsf P_{X \mid \theta}\{\mathsf{pl}_X(A) \le \alpha\} \le \alpha
# \qquad \text{for every } A \text{ and } \alpha. \tag{2.7}
# $$
#
# With $A = \{\theta\}$, that says that a plausibility region is a confidence region.
#
# In both forms the data are random, and we are judging the method over repeated
# experiments. This gives belief its scale. If the water were legal, a belief as high as
# our 0.93 would arise at most 7% of the time.
#
# That looks hard to check, for there are a great many assertions. But it comes down to
# one property of the random set. Write
# $\gamma(u) = \mathsf P_{\mathcal S}\{u \in \mathcal S\}$ for its *containment
# function*. (The paper uses $Q = 1 - \gamma$.) The **set is valid** (Definition 1) if
# it is seldom unlikely to catch the real $U$:
#
# $$
# \mathsf P_U\{\gamma(U) \le \alpha\} \le \alpha \qquad \text{for every } \alpha.
# $$
#
# **Theorem 1.** A valid random set, whose set of candidates is never empty, gives a
# valid IM.
#
# The proof takes three lines. Whenever $\mathcal S$ catches $u^\star$, the true
# $\theta$ is a candidate. The candidates then can't all lie inside a false assertion.
# So the belief in *any* false assertion is at most $1 - \gamma(u^\star)$, and for a
# valid set that reaches $1 - \alpha$ with probability at most $\alpha$.
#
# We try four random sets, each made from a fresh uniform draw $U$:
#
# | name | the set | $\gamma(u)$ |
# | --- | --- | --- |
# | default | (2.5) | $1 - \lvert 2u - 1\rvert$ |
# | one-sided | $[0, U]$ | $1 - u$ |
# | half-width | the default, shrunk to half its size | $\max(0, 1 - 2\lvert 2u - 1\rvert)$ |
# | point | $\{U\}$ | 0 |
#
# The left panel draws $\gamma$. For the right one we simulate many experiments, and
# find in each the plausibility of the true $\theta$, which is $\gamma(u^\star)$. A
# valid set stays out of the shaded triangle.

# %%
sample_means = rng.normal(limit, sigma, (n_resamples, len(x))).mean(axis=1)
u_star = stats.norm.cdf((sample_means - limit) / error)
u, alphas = np.linspace(0, 1, 201), np.linspace(0.001, 0.999, 100)

# %%
rates = {
    name: np.mean(random_set.containment(u_star) <= alphas[:, None], axis=1)
    for name, random_set in random_sets.EXAMPLES.items()
}

# %% alt="Left: the containment functions of four random sets. Right: the default and one-sided sets lie on the diagonal, while the half-width set and the point lie above it, in the forbidden triangle."
fig, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.4))
right.fill_between([0, 1], [0, 1], 1, color="0.93")
looks = [(plot.BLUE, "-"), (plot.GREEN, "--"), (plot.ORANGE, "-."), (plot.VERMILION, ":")]
for (name, random_set), (colour, dashes) in zip(random_sets.EXAMPLES.items(), looks, strict=True):
    left.plot(u, random_set.containment(u), dashes, color=colour, linewidth=2)
    right.plot(alphas, rates[name], dashes, color=colour, linewidth=2, label=name)
left.set(xlabel="Auxiliary variable u", ylabel="Chance that the set holds u")
right.set(xlabel="Level α", ylabel="Chance that pl(true θ) ≤ α")
right.legend(loc="lower right")
plt.show()

# %% tags=["check"]
stray = 2.5 / np.sqrt(n_resamples)  # a simulated curve strays this far once in 100,000 runs
for name in ("default", "one-sided"):
    claim(f"The {name} set lies on the diagonal.", abs(rates[name] - alphas) < stray)
for name in ("half-width", "point"):
    claim(f"The {name} set is not valid.", np.any(rates[name] > alphas + stray))

# %% [markdown]
# The default and one-sided sets lie on the diagonal: they are valid with nothing to
# spare. The half-width set never reaches a $u^\star$ below ¼ or above ¾, so in half of
# all experiments it calls the truth impossible. The point does so always.
#
# ### What goes wrong without it
#
# Let the water be exactly at the limit, $\theta = 10$, as in the experiments just
# simulated. We take two false assertions, "$\theta$ is over 10" and "$\theta$ is not
# very near 10", and count how often each random set gives them a belief of $1 - \alpha$
# or more. Theorem 1 allows a share of $\alpha$. This time we use no formula. A false
# assertion is strongly believed when its opposite has plausibility $\alpha$ or less.


# %%
def false_belief_rate(random_set, opposite):
    offsets = random_set.at(draws).combine(lambda u: solve(u, mean=0))
    shifted = [end - sample_means for end in opposite]  # one lot of sets serves them all
    return np.mean(offsets.plausibility_of(shifted) <= alpha)


# %%
near = alpha / 2
opposites = {
    "θ > 10": (-np.inf, limit),
    f"θ is not within {near:.2g} of 10": (limit - near, limit + near),
}

# %%
rows = [
    {"random set": name} | {a: false_belief_rate(one, ends) for a, ends in opposites.items()}
    for name, one in random_sets.EXAMPLES.items()
]
imlib.Table(rows, formats=".1%", caption=f"How often each is believed; {alpha:.1%} is allowed")

# %% tags=["check"]
default, one_sided, half_width, point = np.array([[row[a] for a in opposites] for row in rows])
# 4.5 standard errors, from simulating both the sets and the data.
allowed = alpha + 4.5 * np.sqrt(alpha * level * (1 / n_sets + 1 / n_resamples))
claim("The valid sets keep the promise.", np.array([default, one_sided]) < allowed)
claim("The half-width set breaks it for both assertions.", half_width > max(alpha, 0.2))
claim(
    "The point keeps it for the first, and not the second.", point[0] < allowed and point[1] > 0.9
)

# %% [markdown]
# The two valid sets keep the promise for both assertions. The half-width set breaks it
# for both.
#
# The last row matters most. Guessing with a single point is Fisher's *fiducial*
# argument. It makes belief equal plausibility, and gives $\theta$ an ordinary
# probability distribution, here the same as the posterior from a flat prior. It does
# well on the one-sided assertion. But it strongly believes the second false assertion
# *whatever the data*, because a density has little probability to give to any narrow
# interval, even the true one. The IM's "can't say" is what protects it.
#
# ## Admissible and optimal random sets
#
# Validity alone is cheap. The set that is always the whole of $[0, 1]$ is valid, and
# never believes anything. Among valid sets we want *efficient* ones, which give as much
# belief as they can.
#
# How much is that? Suppose that a set gives belief $b$ to $A$. It then lies inside the
# a-event with probability $b$, so $\gamma(u) \le 1 - b$ at every $u$ outside the
# a-event. Validity lets such $u$ have probability $1 - b$ at most. So **no valid set
# gives more belief than the probability of the a-event**.
#
# A set is **optimal** for $A$ if it reaches this ceiling for all data. §3.1 gives the
# recipe: let its possible values be the a-events themselves, one for each data set,
# provided that these are *nested*, so that of any two, one holds the other. For "over
# the limit" they are the intervals that start at 0. That is the one-sided set.
#
# §2.2 recommends **admissible** sets, whose key requirement is that they are nested.
# Any valid set can be replaced by an admissible one that is no less efficient. For an
# example of waste, toss a coin, and push one end of the default set out to 0 or 1. That
# is valid, but not nested.

# %%
heads = rng.random(n_sets) < 0.5
coin = random_sets.Intervals(np.where(heads, 0, low), np.where(heads, high, 1))
sets = {"coin": coin, "default": random_sets.DEFAULT.at(draws)}
sets["one-sided"] = random_sets.ONE_SIDED.at(draws)

# %%
beliefs = {name: np.mean(each.high < edge) for name, each in sets.items()}
imlib.Table([beliefs | {"ceiling": edge}], formats=".3f", caption="Belief that θ > 10")

# %% tags=["check"]
claim("Each set beats the one before.", np.diff([*beliefs.values()]) > 0)
claim("The one-sided set reaches the ceiling.", abs(beliefs["one-sided"] - edge) < slack / 2)

# %% [markdown]
# Up to simulation error, the one-sided set reaches the ceiling.
#
# Nesting is not enough by itself: the half-width sets are nested, and too small to be
# valid. And no set is best for every assertion. The one-sided set is useless for "under
# the limit" (Exercise 1). The default treats both sides alike, and the paper cites it
# as the optimal set for testing one particular value of a normal mean. That is why
# imlib uses it.
#
# ## When no candidate is possible
#
# Theorem 1 had a second condition. A concentration can't be negative, but a reading
# can, once the instrument's background is subtracted. Suppose that a clean sample gives
# $\bar x = -1$. A narrow random set now points only to negative values, and
# $\Theta_x(\mathcal S)$ is empty. That is a **conflict**, and §2.1 names two ways out.
#
# - **Dempster's rule** throws those sets away, and counts verdicts among the rest. The
#   paper's (2.2) is written this way.
# - **Stretching** keeps them, and widens each just until it reaches a possible value,
#   which here is 0. This is the *elastic* random set, which the paper uses in its
#   examples.

# %%
blank = random_sets.DEFAULT.at(draws).combine(lambda u: solve(u, mean=-1))
repaired = {rule: blank.restrict((0, np.inf), rule) for rule in ("dempster", "elastic")}
conflict = blank.belief_in((-np.inf, 0))
print(f"share of the sets in conflict: {conflict:.2f}")

# %% tags=["check"]
claim("32% of the sets conflict.", abs(conflict - (1 - 2 * stats.norm.cdf(-1 / error))) < slack)

# %% [markdown]
# Both rules have closed forms, which `nonnegative_mean` holds. Dempster's divides the
# plausibility of each $\theta > 0$ by the chance of no conflict. Stretching leaves it
# alone, and gives the conflict to 0.
#
# To compare them, we repeat the experiment at several true concentrations.
# `imlib.coverage` takes a simulator, the methods and the truth. It finds each region's
# mean length and its *coverage*: how often it holds the truth.

# %%
rules = {
    "Dempster's rule": lambda z: validity.nonnegative_mean(z, "dempster"),
    "stretching": lambda z: validity.nonnegative_mean(z, "elastic"),
}

# %%
study = imlib.coverage(
    lambda rng, size, theta: rng.normal(theta, 1, size),  # sample means
    rules,
    truth=lambda theta: theta,
    grid=[0, 0.1, 0.5, 1, 1.5, 2, 3, 4],
    levels=level,
    n_resamples=n_resamples // 2,
    lengths=True,
    rng=rng,
)

# %% [markdown]
# On the left are the two plausibility curves for our clean sample, with the simulated
# sets as dots. The other panels show the experiment. (Here and in later notebooks, a
# band about a coverage curve is two standard errors of the simulation.) Look for the
# rule that pays for more coverage than it promised.

# %%
exact = [rule(-1) for rule in rules.values()]
theta = np.linspace(0, 2.4, 13)
jump = exact[1].plausibility([1e-9, 0])

# %% alt="Three panels. Dempster's rule has the higher plausibility curve, and near zero covers more than its level with longer intervals. Stretching jumps to 1 at zero, and covers at its level."
fig, axes = plt.subplots(1, 3, figsize=(9.6, 3.2))
plot.compare(*exact, ax=axes[0], level=level, limits=(0, 2.5)).set_xlabel("Concentration θ")
for each in repaired.values():
    axes[0].plot(theta, each.plausibility(theta), "k.", markersize=4, clip_on=False)
axes[0].plot([0, 0], jump, color=axes[0].get_legend().get_lines()[1].get_color(), linewidth=3)
axes[0].set_xlim(left=-0.1)
for ax, what in zip(axes[1:], ("two_sided", "mean_length"), strict=True):
    study.plot(what, ax=ax, xlabel="True concentration").get_legend().remove()
plt.show()

# %% tags=["check"]
for each, curve in zip(repaired.values(), exact, strict=True):
    # Twice the slack, since Dempster's rule keeps only a third of the sets.
    gap = each.plausibility(theta) - curve.plausibility(theta)
    claim("The closed form fits the simulated sets.", abs(gap) < 2 * slack)
claim("Stretching gives the conflict to 0.", np.allclose(jump, [1 - conflict, 1], atol=slack))

dempster, elastic = study["Dempster's rule"], study["stretching"]
noise = 4.5 * np.sqrt(level * alpha / study.n_resamples)  # 4.5 standard errors
promised = np.array([1 - alpha / 2] + [level] * 7)
claim(
    "Stretching is exact above 0, and misses half as often at 0.",
    abs(elastic.two_sided - promised) < noise,
)
claim("Dempster's rule covers at least as often.", dempster.two_sided >= elastic.two_sided)
claim("Near 0 it misses half as often as it may.", dempster.two_sided[2] > 1 - alpha / 2 - noise)
claim("There its regions are longer.", dempster.mean_length[:4] > elastic.mean_length[:4])

# %% [markdown]
# Both rules are valid here, and both call 0 fully plausible. Dempster's rule shares the
# discarded weight among the other sets, which lifts the whole curve. So near the
# boundary its intervals are longer, and cover more than they need to. Stretching puts
# that weight on 0 alone, so its curve jumps to 1 there. It covers at exactly its level
# for every positive $\theta$. imlib always stretches.
#
# There is a price. If $\bar x$ is below $-1.96$ standard errors, the stretched 95%
# region is the single point 0. That is a sign that the data fit the model badly, not a
# perfect measurement, and imlib adds a note to say so.
#
# ## What to remember
#
# - **Associate** the data with the parameter and an unseen auxiliary variable.
#   **Predict** that variable with a random set. **Combine** the two into a random set
#   of candidates.
# - Belief is the chance that the candidates all agree with an assertion. Plausibility
#   is the chance that some do. The gap is what the data can't say.
# - A valid random set makes false assertions rarely believed, at any sample size. So
#   plausibility regions are confidence regions.
# - A single point is not a valid guess. That is how an IM differs from a fiducial or
#   flat-prior distribution.
# - The best random set for an assertion is made of its a-events.
#
# ## Exercises
#
# **1.** The regulator only ever asks whether water is *over* the limit. Find the belief
# that $\theta > 10$ with the one-sided random set, and compare it with the one-sided
# $p$-value. What has been given up?
#
# <details><summary>Solution</summary>
#
# It is $1 - p = 0.96$, where the default set gave $1 - 2p = 0.93$. But every set of
# candidates now runs up to infinity, so this IM can never support "$\theta$ is below
# $c$", however large $c$ is. Either set is valid, provided that you choose it before
# you see the data.
#
# </details>

# %% tags=["solution"]
rays = random_sets.ONE_SIDED.at(draws).combine(solve)
print(f"belief that θ > 10:  {rays.belief_in((limit, np.inf)):.3f}")
print(f"1 − p:               {1 - result.pvalue(limit, 'greater'):.3f}")
print(f"belief that θ < 100: {rays.belief_in((-np.inf, 100)):.2f}")

# %% [markdown]
# **2.** A lamp with an exponential lifetime lasts 800 hours. Write an association for
# the mean lifetime $\theta$, and find the belief that it exceeds 200 hours.
#
# <details><summary>Solution</summary>
#
# The association is $X = -\theta \log(1 - U)$, so $\Theta_x(u) = \{-x/\log(1 - u)\}$.
#
# Both give $1 - 2e^{-4} = 0.96$. `from_association` does the P and C steps for any
# association of this kind.
#
# </details>

# %% tags=["solution"]
lamps = random_sets.DEFAULT.at(draws).combine(lambda u: -800 / np.log1p(-u))
lamp = imlib.from_association(lambda theta: 800 / theta, stats.expon(), start=800, bounds=(0, None))
print(f"by simulation {lamps.belief_in((200, np.inf)):.2f}")
print(f"by formula    {lamp.belief_in((200, np.inf)):.2f}")

# %% [markdown]
# ## Further reading
#
# [Martin and Liu 2013c](../bibliography.ipynb#Martin-and-Liu-2013c) introduce IMs, and
# are the paper's source for admissible and optimal sets.
# [Martin and Liu 2013a](../bibliography.ipynb#Martin-and-Liu-2013a) justify
# conditioning on the residuals, and
# [Martin and Liu 2013d](../bibliography.ipynb#Martin-and-Liu-2013d) tie plausibility to
# p-values. Stretching is from
# [Ermini Leaf and Liu 2012](../bibliography.ipynb#Ermini-Leaf-and-Liu-2012).
#
# Next: [marginal IMs](2_marginal_ims.ipynb), where the instrument's standard deviation
# is unknown too.
