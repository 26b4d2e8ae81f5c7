# %% [markdown]
# # Inferential models
#
# This follows §1 and §2 of Martin and Liu, *Marginal inferential models*.
#
# Drinking water may hold at most 10 µg of lead per litre. A laboratory measures one sample four
# times, and reads 12.9, 9.6, 13.4 and 11.3. (We made the numbers up.) Long use has shown that the
# instrument's errors are normal, with a standard deviation of 2. **How strongly do the readings
# support the claim that this water is over the limit?**
#
# A Bayesian answers with a probability, but needs a prior. A confidence interval needs no prior,
# but its 95% describes the procedure and not this claim. An *inferential model* (IM) tries for the
# best of both: a degree of support for any claim, with no prior, that is rarely high when the claim
# is false.
#
# The paper is about nuisance parameters, and they arrive in the next notebook. Here there is one
# unknown, so that we can build an IM by hand and see every part of it.

# %% tags=["parameters"]
seed = 1
n_sets = 40_000  # simulated random sets
n_resamples = 20_000  # simulated data sets in each experiment

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.im import random_sets
from imlib.studies import validity

plot.use_style()
rng = np.random.default_rng(seed)

x, sigma, limit = np.array([12.9, 9.6, 13.4, 11.3]), 2, 10
mean, error = x.mean(), sigma / np.sqrt(len(x))
print(f"sample mean {mean:.1f}, standard error {error:.1f}")

# %% [markdown]
# ## Step A: associate
#
# Start by writing down how you would *simulate* the data. With $\theta$ the true concentration,
# each reading is $X_i = \theta + \sigma U_i$, where the $U_i$ are standard normal. An equation like
# this is an **association**, the paper's (2.1). It ties the data to the parameter and to an
# **auxiliary variable**: something that we never see, but whose distribution we know completely.
#
# Four auxiliary variables are more than we need. The residuals
# $X_i - \bar X = \sigma(U_i - \bar U)$ have no $\theta$ in them, so that part of the noise is
# *observed*. We condition on it, which changes nothing here because it is independent of $\bar U$.
# That is (2.8). One equation is left, and we write its noise through the normal distribution
# function $\Phi$, as a uniform variable:
#
# $$
# \bar X = \theta + \sigma n^{-1/2}\, \Phi^{-1}(U), \qquad U \sim \mathsf{Unif}(0, 1).
# $$
#
# When our readings were taken, $U$ took some value $u^\star$. If we were told that value, we could
# solve for $\theta$ exactly. Each $u$ that it might have been gives a *candidate*:
#
# $$
# \Theta_x(u) = \{\bar x - \sigma n^{-1/2}\, \Phi^{-1}(u)\}.
# $$
#
# (The preprint's §2.3 leaves the factor $n^{-1/2}$ out of this one formula. It is a misprint.)


# %%
def solve(u, mean=mean):
    return mean - error * stats.norm.ppf(u)


for u in (0.1, 0.5, 0.9, 0.99):
    print(f"if u* was {u:.2f}, then θ is {solve(u):.1f}")

# %% [markdown]
# So all our ignorance of $\theta$ is ignorance of $u^\star$. That is progress. We know nothing
# about where $\theta$ came from, but we know just where $u^\star$ came from.
#
# ## Step P: predict
#
# We must guess $u^\star$. One fresh uniform draw would be a hopeless guess, since it is certain to
# be wrong. So we guess with a whole set, and let its size be random: sometimes bold, sometimes
# cautious. This is a **predictive random set**. The paper's default takes a fresh draw $U$, and
# keeps every value that is at least as near to ½:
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
# If $u^\star$ is in $\mathcal S$, then $\theta$ is among the candidates that $\mathcal S$ gives.
# Call that set of candidates $\Theta_x(\mathcal S)$. Here it is an interval, and we only need to
# solve at its ends.

# %%
lowest, highest = solve(high), solve(low)  # more noise means a smaller θ

# %% [markdown]
# The figure shows all three steps for one draw. The curve is the association. Follow the set
# $\mathcal S$ up from the horizontal axis to the curve, and then across to the candidates.


# %%
def show_steps(draw=0.85, sample_mean=mean, random_set="default"):
    guess = random_sets.EXAMPLES[random_set].at(draw)
    u = stats.norm.cdf(np.linspace(-8, 8, 400))
    inside = np.linspace(max(guess.low[0], u[0]), guess.high[0], 400)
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


show_steps()
assert solve(0.85) > limit > solve(0.99)

# %% [markdown]
# For this draw, every candidate is over the limit. Move the draw to 0.99, and the candidates
# straddle it. Then lower the sample mean until they all fall short. (The other random sets in the
# menu come later.)

# %% tags=["nbval-skip"]
from ipywidgets import interact

slider = interact(
    show_steps,
    draw=(0.01, 0.99, 0.01),
    sample_mean=(8.0, 14.0, 0.1),
    random_set=list(random_sets.EXAMPLES),
)

# %% [markdown]
# ## Belief and plausibility
#
# An **assertion** $A$ is a claim about $\theta$, such as $\theta > 10$. Each set of candidates
# gives one of three verdicts on it. The set lies inside $A$, and *supports* it; or lies outside,
# and *contradicts* it; or straddles the edge, and can't say. We count the verdicts.

# %%
supports, contradicts = np.mean(lowest > limit), np.mean(highest <= limit)
print(f"supports θ > {limit}: {supports:.2f}")
print(f"contradicts it:  {contradicts:.2f}")
print(f"can't say:       {1 - supports - contradicts:.2f}")
assert contradicts == 0 and abs(supports - 0.928) < 1.2 / np.sqrt(n_sets)

# %% [markdown]
# The **belief** in $A$ is the chance of support. Its **plausibility** is the chance of anything but
# contradiction. These are (2.2) and (2.3):
#
# $$
# \mathsf{bel}_x(A) = \mathsf P_{\mathcal S}\{\Theta_x(\mathcal S) \subseteq A\},
# \qquad \mathsf{pl}_x(A) = 1 - \mathsf{bel}_x(A^c).
# $$
#
# So, up to simulation error, "over the limit" has belief 0.93 and plausibility 1. The opposite
# claim has belief 0 and plausibility 0.07. The two beliefs don't add up to 1, as probabilities
# would: an IM may leave some of its weight on "can't say". Note too what is random here. The data
# and $\theta$ are fixed, and only our guess $\mathcal S$ varies.
#
# (The paper also works this on the other axis. The values of $u$ whose candidates lie in $A$ make
# the *a-event* (2.4), and a set supports $A$ when it lies inside that.)
#
# ### The closed form
#
# Now take the assertion that $\theta$ is one particular value. No interval fits inside a point, so
# its belief is 0. But it has a plausibility: the share of the intervals that hold it. That value
# needs $u = \Phi\{(\bar x - \theta)/(\sigma n^{-1/2})\}$, and $\mathcal S$ reaches $u$ when the
# fresh draw is at least as far from ½. So
#
# $$
# \mathsf{pl}_x(\theta) = 1 - \left\lvert 2\Phi\left(\frac{\bar x - \theta}{\sigma n^{-1/2}}\right) - 1\right\rvert.
# $$
#
# imlib has both routes. `random_sets` does what we did by hand, and `normal_mean` uses the formula.

# %%
candidates = random_sets.DEFAULT.at(draws).combine(solve)
result = imlib.normal_mean(x, sigma=sigma)

assert candidates.belief_in((limit, np.inf)) == supports
print(f"belief that θ > {limit}, by simulation: {supports:.3f}")
print(f"belief that θ > {limit}, by formula:    {result.belief_in((limit, np.inf)):.3f}")

# %% [markdown]
# On the left below, we stack our simulated intervals, widest at the bottom, and draw forty of them
# at even steps. The height of the stack above any $\theta$ is then the share that hold it, so its
# outline should be the formula's curve. On the right we ask about "$\theta$ exceeds $c$" for every
# threshold $c$.

# %%
theta = np.linspace(8.3, 15.3, 281)
above, dots = (theta, np.inf), np.s_[::10]
stack = np.argsort(lowest)[n_sets // 80 :: n_sets // 40]

fig, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.4))
heights = (np.arange(len(stack)) + 0.5) / len(stack)
left.hlines(heights, lowest[stack], highest[stack], color=plot.SKY, label="simulated sets")
left.plot(theta, result.plausibility(theta), color=plot.BLUE, label="formula")
left.set(xlabel="Concentration θ", ylabel="Plausibility of θ")
right.plot(theta, result.plausibility_of(above), color=plot.BLUE, label="plausibility")
right.plot(theta, result.belief_in(above), "--", color=plot.BLUE, label="belief")
simulated = np.array([candidates.plausibility_of(above), candidates.belief_in(above)])
right.plot(np.tile(theta[dots], 2), simulated[:, dots].ravel(), "k.", ms=4, label="simulated")
right.text(mean, 0.45, "can't\nsay", ha="center")
right.set(xlabel="Threshold c", ylabel="Support for θ > c")
left.legend()
right.legend()
plt.show()

slack = 2.5 / np.sqrt(n_sets)
assert np.allclose(candidates.plausibility(theta), result.plausibility(theta), atol=slack)
assert np.allclose(simulated, [result.plausibility_of(above), result.belief_in(above)], atol=slack)

# %% [markdown]
# The simulation lands on the formula. On the right, a low threshold is believed and a high one is
# implausible. The gap between the curves is what the data can't say. It is widest at the sample
# mean, where the belief is 0 and the plausibility 1.
#
# ### The z-interval
#
# The values with plausibility above 0.05 make the **95% plausibility region**. Here the
# plausibility is the two-sided $p$-value, so the region is the familiar
# $\bar x \pm 1.96\,\sigma n^{-1/2}$. The paper prints no numbers in these sections; this agreement
# is its claim.

# %%
assert np.allclose(list(result.interval(0.95)), stats.norm.interval(0.95, mean, error))
result

# %% [markdown]
# ## Why trust these numbers? Validity
#
# We chose the random set ourselves, and another choice gives other beliefs. What stops us from
# choosing one that makes us sure of everything? The paper asks for a guarantee. An IM is **valid**
# (Definition 2) if a false assertion rarely gets high belief:
#
# $$
# \mathsf P_{X \mid \theta}\{\mathsf{bel}_X(A) \ge 1 - \alpha\} \le \alpha
# \qquad \text{whenever } \theta \notin A, \text{ for every } A \text{ and } \alpha. \tag{2.6}
# $$
#
# Now the data are random, and we are judging the method over repeated experiments. This gives
# belief its scale. If the water were legal, a belief as high as our 0.93 would arise at most 7% of
# the time.
#
# That looks hard to check, for there are a great many assertions. But it comes down to one property
# of the random set. Write $\gamma(u) = \mathsf P_{\mathcal S}\{u \in \mathcal S\}$ for its
# *containment function*. (The paper uses $Q = 1 - \gamma$.) The **set is valid** (Definition 1) if
# it is seldom unlikely to catch the real $U$:
#
# $$
# \mathsf P_U\{\gamma(U) \le \alpha\} \le \alpha \qquad \text{for every } \alpha.
# $$
#
# **Theorem 1.** A valid random set, whose set of candidates is never empty, gives a valid IM.
#
# The proof takes three lines. Whenever $\mathcal S$ catches $u^\star$, the true $\theta$ is a
# candidate. The candidates then can't all lie inside a false assertion. So the belief in *any*
# false assertion is at most $1 - \gamma(u^\star)$, and for a valid set that reaches $1 - \alpha$
# with probability at most $\alpha$.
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
# The left panel draws $\gamma$. For the right one we simulate many experiments, and find in each
# the plausibility of the true $\theta$, which is $\gamma(u^\star)$. A valid set stays out of the
# shaded triangle.

# %%
u, alpha = np.linspace(0, 1, 201), np.linspace(0.001, 0.999, 100)
sample_means = rng.normal(limit, sigma, (n_resamples, len(x))).mean(axis=1)
u_star = stats.norm.cdf((sample_means - limit) / error)

fig, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.4))
right.fill_between([0, 1], [0, 1], 1, color="0.93")
looks = [(plot.BLUE, "-"), (plot.GREEN, "--"), (plot.ORANGE, "-."), (plot.VERMILION, ":")]
for (name, random_set), (colour, dashes) in zip(random_sets.EXAMPLES.items(), looks, strict=True):
    left.plot(u, random_set.containment(u), dashes, color=colour, linewidth=2)
    rate = np.mean(random_set.containment(u_star) <= alpha[:, None], axis=1)
    right.plot(alpha, rate, dashes, color=colour, linewidth=2, label=name)
    valid = np.all(rate < alpha + 2.5 / np.sqrt(n_resamples))
    assert valid == (name in ("default", "one-sided"))
left.set(xlabel="Auxiliary variable u", ylabel="Chance that the set holds u")
right.set(xlabel="Level α", ylabel="Chance that pl(true θ) ≤ α")
right.legend(loc="lower right")
plt.show()

# %% [markdown]
# The default and one-sided sets lie on the diagonal: they are valid with nothing to spare. The
# half-width set never reaches a $u^\star$ below ¼ or above ¾, so in half of all experiments it
# calls the truth impossible. The point does so always.
#
# The default's sets are *nested*: of any two, one holds the other. The paper recommends that,
# because nested sets are the most efficient. But the half-width sets are nested too, so it is not
# enough. They must also be as large as the distribution of $U$ demands.
#
# ### What goes wrong without it
#
# Let the water be exactly at the limit, $\theta = 10$. Here are two false assertions, and how often
# each random set gives them a belief of 0.95 or more. Theorem 1 allows 5%. This time we use no
# formula, and simulate both the data and the sets.

# %%
opposites = {"θ > 10": (-np.inf, 0), "θ is not within 0.05 of 10": (-0.05 / error, 0.05 / error)}
rates = {
    name: {
        false: validity.false_belief_rate(random_set, true, n_resamples, rng)
        for false, true in opposites.items()
    }
    for name, random_set in random_sets.EXAMPLES.items()
}

allowed = 0.05 + 4.5 * np.sqrt(2 * 0.05 * 0.95 / n_resamples)
assert max(*rates["default"].values(), *rates["one-sided"].values()) < allowed
assert min(rates["half-width"].values()) > 0.2
assert rates["point"]["θ > 10"] < allowed and rates["point"]["θ is not within 0.05 of 10"] > 0.9
rows = [{"random set": name} | row for name, row in rates.items()]
imlib.Table(rows, formats=".1%", caption="How often a false assertion is strongly believed")

# %% [markdown]
# The two valid sets keep the promise for both assertions. The half-width set breaks it for both.
#
# The last row matters most. Guessing with a single point is Fisher's *fiducial* argument. It makes
# belief equal plausibility, and gives $\theta$ an ordinary probability distribution, here the same
# as the posterior from a flat prior. It does well on the one-sided assertion. But it strongly
# believes the second false assertion *whatever the data*, because a density has little probability
# to give to any narrow interval, even the true one. The IM's "can't say" is what protects it.
#
# ## When no candidate is possible
#
# Theorem 1 had a second condition. A concentration can't be negative, but a reading can, once the
# instrument's background is subtracted. Suppose that a clean sample gives $\bar x = -1$. A narrow
# random set now points only to negative values, and $\Theta_x(\mathcal S)$ is empty. That is a
# **conflict**, and §2.1 names two ways out.
#
# - **Dempster's rule** throws those sets away, and counts verdicts among the rest. The paper's
#   (2.2) is written this way.
# - **Stretching** keeps them, and widens each just until it reaches a possible value, which here is
#   0. This is the *elastic* random set, which the paper uses in its examples.

# %%
blank = random_sets.DEFAULT.at(draws).combine(lambda u: solve(u, mean=-1))
repaired = {rule: blank.restrict((0, np.inf), rule) for rule in ("dempster", "elastic")}

conflict = blank.belief_in((-np.inf, 0))
print(f"share of the sets in conflict: {conflict:.2f}")
assert abs(conflict - (1 - 2 * stats.norm.cdf(-1 / error))) < slack

# %% [markdown]
# On the left are the two plausibility curves for that sample, with the simulated sets as dots. The
# other panels repeat the experiment at several true concentrations, and give the 95% region's mean
# length and its *coverage*: how often it holds the truth. (Here and in later notebooks, a band
# about a coverage curve is two standard errors of the simulation.) Look for the rule that pays for
# more coverage than it promised.

# %%
study = validity.conflict_study([0, 0.1, 0.5, 1, 1.5, 2, 3, 4], n_resamples // 2, rng)
exact = {rule: validity.nonnegative_mean(-1, rule) for rule in repaired}

fig, axes = plt.subplots(1, 3, figsize=(9.6, 3.2))
plot.compare(*exact.values(), ax=axes[0], limits=(0, 2.5)).set_xlabel("Concentration θ")
theta = np.linspace(0, 2.4, 13)
for rule, sets in repaired.items():
    axes[0].plot(theta, sets.plausibility(theta), "k.", markersize=4, clip_on=False)
    assert np.allclose(sets.plausibility(theta), exact[rule].plausibility(theta), atol=2 * slack)
jump = exact["elastic"].plausibility([1e-9, 0])
axes[0].plot([0, 0], jump, color=axes[0].get_legend().get_lines()[1].get_color(), linewidth=3)
axes[0].set_xlim(left=-0.1)
for ax, what in zip(axes[1:], ("two_sided", "mean_length"), strict=True):
    study.plot(what, ax=ax, xlabel="True concentration").get_legend().remove()
plt.show()

dempster, elastic = study["Dempster's rule"], study["stretching"]
noise = 4.5 * np.sqrt(0.95 * 0.05 / study.n_resamples)
assert np.allclose(elastic.two_sided, [0.975] + [0.95] * 7, atol=noise)
assert np.allclose(jump, [1 - conflict, 1], atol=slack)
assert np.all(dempster.two_sided >= elastic.two_sided) and dempster.two_sided[2] > 0.975 - noise
assert np.all(dempster.mean_length[:4] > elastic.mean_length[:4])

# %% [markdown]
# Both rules are valid here, and both call 0 fully plausible. Dempster's rule shares the discarded
# weight among the other sets, which lifts the whole curve. So near the boundary its intervals are
# longer, and cover more than they need to. Stretching puts that weight on 0 alone, so its curve
# jumps to 1 there. It covers exactly 95% at every positive $\theta$. imlib always stretches.
#
# There is a price. If $\bar x$ is below $-1.96$ standard errors, the stretched region is the single
# point 0. That is a sign that the data fit the model badly, not a perfect measurement, and imlib
# adds a note to say so.
#
# ## What to remember
#
# - **Associate** the data with the parameter and an unseen auxiliary variable. **Predict** that
#   variable with a random set. **Combine** the two into a random set of candidates.
# - Belief is the chance that the candidates all agree with an assertion. Plausibility is the chance
#   that some do. The gap is what the data can't say.
# - A valid random set makes false assertions rarely believed, at any sample size. So plausibility
#   regions are confidence regions.
# - A single point is not a valid guess. That is how an IM differs from a fiducial or flat-prior
#   distribution.
#
# ## Exercises
#
# **1.** The regulator only ever asks whether water is *over* the limit. Find the belief that
# $\theta > 10$ with the one-sided random set, and compare it with the one-sided $p$-value. What has
# been given up?
#
# <details><summary>Solution</summary>
#
# ```python
# rays = random_sets.ONE_SIDED.draw(n_sets, rng).combine(solve)
# rays.belief_in((limit, np.inf)), 1 - result.pvalue(limit, "greater")
# ```
#
# It is $1 - p = 0.96$, where the default set gave $1 - 2p = 0.93$. But every set of candidates now
# runs up to infinity, so this IM can never support "$\theta$ is below $c$", however large $c$ is.
# Either set is valid, provided that you choose it before you see the data.
#
# </details>
#
# **2.** A lamp with an exponential lifetime lasts 800 hours. Write an association for the mean
# lifetime $\theta$, and find the belief that it exceeds 200 hours.
#
# <details><summary>Solution</summary>
#
# The association is $X = -\theta \log(1 - U)$, so $\Theta_x(u) = \{-x/\log(1 - u)\}$.
#
# ```python
# lamps = random_sets.DEFAULT.draw(n_sets, rng).combine(lambda u: -800 / np.log1p(-u))
# lamp = imlib.from_association(lambda theta: 800 / theta, stats.expon(), start=800, bounds=(0, None))
# lamps.belief_in((200, np.inf)), lamp.belief_in((200, np.inf))
# ```
#
# Both give $1 - 2e^{-4} = 0.96$. `from_association` does the P and C steps for any association of
# this kind.
#
# </details>
#
# Next: [marginal IMs](2_marginal_ims.ipynb), where the instrument's standard deviation is unknown
# too.
