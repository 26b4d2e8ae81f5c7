# %% [markdown]
# # False confidence
#
# This applies §4.3 of Martin and Liu, *Marginal inferential models*, in two dimensions. The example
# and its name come from the work of Balch, Martin and Ferson on satellite conjunctions; the numbers
# here are made up.
#
# Two satellites will pass each other tomorrow. They collide if their centres come within 10 metres.
# Tracking predicts that they will miss by 25 metres, but the prediction has an error. A manoeuvre costs
# fuel, so the operator would like to do nothing. **Do the data show that the pass is safe?**
#
# A natural rule is to compute the probability of a collision, and to relax if it is small. We will see
# that this rule can be satisfied by buying a worse radar.

# %% tags=["parameters"]
seed = 1
n_resamples = 10_000  # simulated passes at each tracking error

# %%
import matplotlib.pyplot as plt
import numpy as np

import imlib
from imlib import plot
from imlib.studies import conjunction

plot.use_style()
rng = np.random.default_rng(seed)

radius = 10  # metres: the sum of the two satellites' radii
x = np.array([20, 15])  # metres: the predicted offset at closest approach

# %% [markdown]
# ## The model
#
# Look along the direction in which the satellites approach each other. In the plane across it, the true
# offset between them is a vector $\theta$, and the prediction is $X \sim \mathsf N_2(\theta, \sigma^2 I)$,
# with a known tracking error $\sigma$. The miss distance is $\psi = \lVert\theta\rVert$, and "safe" is the
# assertion $\psi > 10$.
#
# This is the problem of [many normal means](../paper/5_many_normal_means.ipynb) with $n = 2$, where the
# flat-prior posterior did best in Table 1, failing only for $\psi$ near 0. That posterior says
# $\theta \sim \mathsf N_2(x, \sigma^2 I)$, and the probability of a collision is its mass in a disc.
#
# Here are draws from it, for the same prediction and three tracking errors. Watch how many land in the
# black disc.

# %%
fig, axes = plt.subplots(1, 3, figsize=(9, 3.4), sharex=True, sharey=True)
for ax, sigma in zip(axes, (4, 15, 100), strict=True):
    draws = rng.normal(x, sigma, (n_resamples, 2))
    chance = imlib.norm_of_means(x, sigma=sigma, method="bayes").pvalue(radius, "greater")
    ax.add_patch(plt.Circle((0, 0), radius, color="black"))
    ax.plot(*draws[:1000].T, ".", markersize=2, color=plot.COLOURS["bayes"])
    ax.set(title=f"σ = {sigma} m: P(collision) = {chance:.3%}", xlabel="Offset across (m)")
    ax.set(xlim=(-100, 100), ylim=(-100, 100), aspect="equal")
    hits = np.sum(np.linalg.norm(draws, axis=1) <= radius)
    assert abs(hits - n_resamples * chance) < 4.5 * np.sqrt(n_resamples * chance) + 2
axes[0].set_ylabel("Offset up (m)")
plt.show()

# %% [markdown]
# On the left the probability is small because we know where the satellite will be. In the middle it
# is worrying. On the right it is small again, because we have *no idea* where the satellite will be,
# and the probability is spread too thinly for any small disc to hold much. The number alone can't tell
# the left from the right.
#
# ## Noisier data, surer posterior
#
# The paper's inferential model (IM) asks something else: if the satellites were on course to collide,
# would a prediction like this be surprising? Its plausibility of a collision is the greatest plausibility
# of any $\psi \le 10$, and its belief in safety is 1 minus that.
#
# We keep the prediction fixed and let the tracking get worse. Look at the right-hand end.

# %%
sigmas = np.geomspace(2, 1000, 200)
im = imlib.norm_of_means(x, sigma=sigmas)
bayes = imlib.norm_of_means(x, sigma=sigmas, method="bayes")
belief, probability = im.belief_in((radius, np.inf)), bayes.significance_function(radius)

fig, ax = plt.subplots()
ax.semilogx(sigmas, probability, "--", color=plot.COLOURS["bayes"])
ax.semilogx(sigmas, belief, color=plot.COLOURS["im"])
ax.text(100, 0.91, "posterior probability", color=plot.COLOURS["bayes"])
ax.text(100, 0.04, "IM's belief", color=plot.COLOURS["im"])
ax.set(xlabel="Tracking error σ (m)", ylabel="Support for “the pass is safe”")
plt.show()

assert min(belief[0], probability[0]) > 0.9999 and probability.min() > 0.9
assert belief[-1] == 0 and np.all(np.diff(belief) <= 0) and probability[-1] > 0.9999

# %% [markdown]
# With precise tracking both are sure, and rightly. As the information drains away, the IM's belief
# falls to 0 and stays there: from about 20 metres on, a collision would give a prediction this far out
# at least half the time. The posterior dips a little, and then climbs back to certainty. With an error
# of a kilometre it is more than 99.99% sure that two satellites will not pass within 10 metres, on data
# that say almost nothing about it.
#
# No belief in safety is not the same as belief in a collision. A probability's two numbers must add up
# to 1, but an IM's need not, and the shortfall is what the data leave open. The table adds a prediction
# that is typical of a 100-metre error.

# %%
rows = []
for prediction, sigma in [(x, 4), (x, 15), ([120, -50], 100), (x, 100)]:
    result = imlib.norm_of_means(prediction, sigma=sigma)
    safe, collision = result.belief_in((radius, np.inf)), result.belief_in((-np.inf, radius))
    row = {"σ": sigma, "predicted miss": round(np.linalg.norm(prediction))}
    rows.append({**row, "safe": safe, "collision": collision, "open": 1 - safe - collision})
assert rows[2]["open"] > 0.8 and rows[3]["collision"] > 0.9
imlib.Table(rows, formats=".2f", caption="The IM's beliefs")

# %% [markdown]
# In the third row the IM commits almost nothing either way, which is what not knowing looks like.
#
# The last row is a warning. With a 100-metre error, a prediction as close as 25 metres is a fluke: it
# happens 3% of the time even on a head-on course, and more rarely on any other. The IM blames $\psi$ for
# the fluke, and believes in a collision, although a miss by 30 metres would explain these data almost as
# well. This is the [elastic random set](../paper/5_many_normal_means.ipynb) at work: when no $\psi$ fits, it
# stretches to the nearest, which is 0. Validity makes it rare for so strong a belief to be false. It
# doesn't make each one sensible.

# %% [markdown]
# ## How often is a real collision cleared?
#
# So far we have looked at one prediction. Now suppose that the satellites really are on course to
# graze each other, $\psi = 10$, and simulate the tracking many times. The operator clears the pass when
# the support for safety reaches 99%. Every clearance is then a disaster.
#
# The IM's validity (the paper's Theorem 3) promises that a false assertion gets belief of 99% or more
# at most 1% of the time. The posterior promises nothing. In fact its collision probability is greatest
# when $x = 0$, where it is $1 - \exp\{-10^2/(2\sigma^2)\}$. Once $\sigma$ passes about 71 metres, that is
# below 1%, and *no possible data* can raise the alarm.
#
# Caution has a price, so we also simulate a pass that is truly safe, by 100 metres. There a clearance is
# the right decision.

# %%
errors = np.array([2, 5, 10, 15, 20, 30, 40, 50, 60, 71, 100, 200])
doomed = conjunction.clearance_rates(10, radius, errors, n_resamples=n_resamples, rng=rng)
clear = conjunction.clearance_rates(100, radius, errors, n_resamples=n_resamples, rng=rng)

fig, axes = plt.subplots(1, 2, figsize=(8.4, 3.4), sharey=True)
titles = ("On course to collide (ψ = 10 m)", "Truly safe (ψ = 100 m)")
for ax, rates, title in zip(axes, (doomed, clear), titles, strict=True):
    for method, rate in rates.items():
        plot.band(ax, errors, rate, np.sqrt(rate * (1 - rate) / n_resamples), method)
    ax.set(xscale="log", xlabel="Tracking error σ (m)", title=title)
axes[0].set_ylabel("Share of passes cleared")
axes[0].legend()
plt.show()

assert np.all(abs(doomed["im"] - 0.005) < 4.5 * np.sqrt(0.005 / n_resamples))
assert np.all(doomed["bayes"][errors >= 71] == 1) and doomed["bayes"][errors == 30] > 0.1
assert np.all(clear["im"][errors <= 10] > 0.99) and clear["im"][-1] < 0.05

# %% [markdown]
# On the left, the IM clears one collision in 200 at every tracking error. (That is half of the 1%
# allowed, because its random set guards both tails.) The posterior goes from about one in a hundred to
# all of them. This is *false confidence*: a false assertion that gets high probability, not by bad luck,
# but nearly every time.
#
# On the right, the IM clears the safe pass when the tracking is good enough to show it, and otherwise
# declines. The posterior seems to do better, until we compare the panels: with poor tracking it clears
# everything, so its verdict carries no information. The IM's message is the useful one: get better
# data, or move.
#
# ## Is the posterior wrong?
#
# Its arithmetic is right. If offsets really were scattered evenly over a wide area, collisions would be
# rare, and among all the passes with poor tracking only a tiny share would end badly. The small
# probability reports that assumption. It is the prior speaking, and it would be the same on the day
# that the satellites collide. An operator with a trustworthy prior may want that average. One who asks
# whether *these data* rule out a collision needs a method whose errors are bounded for every $\theta$.
#
# ## What to remember
#
# - A small probability of collision can mean "we know that it will miss" or "we know nothing".
# - Past some level of noise, the posterior clears every pass, including every collision.
# - An IM can withhold belief from both an assertion and its opposite. Validity bounds how often it
#   believes something false, at any level of noise.
# - We assumed a known, circular, normal error. Real tracking errors are elongated and uncertain, so
#   this is an illustration, not an operational tool.
#
# ## Exercises
#
# **1.** A stricter operator clears a pass only if the probability of collision is below 1 in 10,000. From
# what tracking error on is every pass cleared?
#
# <details><summary>Solution</summary>
#
# Solve $1 - \exp\{-10^2/(2\sigma^2)\} = 10^{-4}$, which gives $\sigma \approx 707$ metres. A stricter
# threshold moves the problem, and doesn't remove it.
#
# ```python
# conjunction.clearance_rates(0, radius, [300, 710], level=0.9999, rng=1)
# ```
#
# </details>
#
# **2.** With the prediction of 25 metres, how good must the tracking be for the IM's belief in safety to
# reach 99%? Guess first, from the 15 metres to spare.
#
# <details><summary>Solution</summary>
#
# Belief of 99% needs a one-sided tail of 0.5%, or 2.58 standard errors, so a guess is $15/2.58 = 5.8$
# metres. The answer is a little less, about 5.5, because sideways noise also lengthens $x$.
#
# ```python
# fine = np.linspace(4, 7, 301)
# fine[imlib.norm_of_means(x, sigma=fine).belief_in((radius, np.inf)) >= 0.99].max()
# ```
#
# </details>
#
# Next: [a counting experiment](counting_experiment.ipynb), from the first counts to a checked limit.
