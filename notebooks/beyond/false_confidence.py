# %% [markdown]
# # False confidence
#
# This applies §4.3 of Martin and Liu, *Marginal inferential models*, in two dimensions.
# The example and its name come from the work of Balch, Martin and Ferson on satellite
# conjunctions; the numbers here are made up.
#
# Two satellites will pass each other tomorrow. They collide if their centres come
# within 10 metres. Tracking predicts that they will miss by 25 metres, but the
# prediction has an error. A manoeuvre costs fuel, so the operator would like to do
# nothing. **Do the data show that the pass is safe?**
#
# A natural rule is to compute the probability of a collision, and to relax if it is
# small. We will see that this rule can be satisfied by buying a worse radar.

# %% tags=["parameters"]
seed = 1
threshold = 0.99  # the support for safety at which the operator clears a pass
safe_miss = 100  # metres: the miss distance of a pass that is truly safe
n_resamples = 10_000  # simulated passes at each tracking error

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import claim

# %%
plot.use_style()
rng, n_resamples = np.random.default_rng(seed), int(n_resamples)
radius = 10  # metres: the sum of the two satellites' radii
x = np.array([20, 15])  # metres: the predicted offset at closest approach

# %% [markdown]
# ## The model
#
# Look along the direction in which the satellites approach each other. In the plane
# across it, the true offset between them is a vector $\theta$, and the prediction is
# $X \sim \mathsf N_2(\theta, \sigma^2 I)$, with a known tracking error $\sigma$. The
# miss distance is $\psi = \lVert\theta\rVert$, and "safe" is the assertion $\psi > 10$.
#
# This is the problem of [many normal means](../paper/5_many_normal_means.ipynb) with
# $n = 2$, where the flat-prior posterior did best in Table 1, failing only for $\psi$
# near 0. That posterior says $\theta \sim \mathsf N_2(x, \sigma^2 I)$, and the
# probability of a collision is its mass in a disc.
#
# Here are draws from it, for the same prediction and three tracking errors. Watch how
# many land in the black disc.

# %%
draws = {sigma: rng.normal(x, sigma, (n_resamples, 2)) for sigma in (4, 15, 100)}
chances = {
    sigma: imlib.norm_of_means(x, sigma=sigma, method="bayes").pvalue(radius, "greater")
    for sigma in draws
}

# %% alt="Posterior draws about a small disc, for three tracking errors. They miss the disc when tightly clustered, often hit it at the middle error, and are spread too thinly to hit it at the largest."
fig, axes = plt.subplots(1, 3, figsize=(9, 3.4), sharex=True, sharey=True)
for ax, (sigma, chance) in zip(axes, chances.items(), strict=True):
    ax.add_patch(plt.Circle((0, 0), radius, color="black"))
    ax.plot(*draws[sigma][:1000].T, ".", markersize=2, color=plot.COLOURS["bayes"])
    ax.set(title=f"σ = {sigma} m: P(collision) = {chance:.3%}", xlabel="Offset across (m)")
    ax.set(xlim=(-100, 100), ylim=(-100, 100), aspect="equal")
axes[0].set_ylabel("Offset up (m)")
plt.show()

# %% tags=["check"]
for sigma, chance in chances.items():
    hits, expected = np.sum(np.linalg.norm(draws[sigma], axis=1) <= radius), n_resamples * chance
    # 4.5 Poisson standard errors, and two draws for when hardly any are expected.
    claim(
        "The probability is the share of draws in the disc.",
        abs(hits - expected) < 4.5 * np.sqrt(expected) + 2,
    )

# %% [markdown]
# On the left the probability is small because we know where the satellite will be. In
# the middle it is worrying. On the right it is small again, because we have *no idea*
# where the satellite will be, and the probability is spread too thinly for any small
# disc to hold much. The number alone can't tell the left from the right.
#
# ## Noisier data, surer posterior
#
# The paper's inferential model (IM) asks something else: if the satellites were on
# course to collide, would a prediction like this be surprising? Its plausibility of a
# collision is the greatest plausibility of any $\psi \le 10$, and its belief in safety
# is 1 minus that.
#
# To compute it we need $W(\psi)$, the chance at that $\psi$ of a prediction no farther
# out than ours. Since $W$ falls with $\psi$, the belief in safety is $2W(10) - 1$, or 0
# if that is negative. The posterior uses the same noncentral $\chi^2$ distribution with
# $\psi$ and $\lVert x\rVert$ exchanged.


# %%
def belief(distance, sigma):
    w = stats.ncx2.cdf((distance / sigma) ** 2, 2, (radius / sigma) ** 2)
    return np.maximum(2 * w - 1, 0)


# %%
def probability(distance, sigma):
    return 1 - stats.ncx2.cdf((radius / sigma) ** 2, 2, (distance / sigma) ** 2)


# %% [markdown]
# We keep the prediction fixed and let the tracking get worse. Look at the right-hand
# end.

# %%
sigmas = np.geomspace(2, 1000, 200)
beliefs, probabilities = (f(np.linalg.norm(x), sigmas) for f in (belief, probability))

# %% alt="Support for safety against the tracking error. The IM's belief falls from 1 to 0. The posterior probability dips slightly and returns to 1."
fig, ax = plt.subplots()
ax.semilogx(sigmas, probabilities, "--", color=plot.COLOURS["bayes"])
ax.semilogx(sigmas, beliefs, color=plot.COLOURS["im"])
ax.text(100, 0.91, "posterior probability", color=plot.COLOURS["bayes"])
ax.text(100, 0.04, "IM's belief", color=plot.COLOURS["im"])
ax.set(xlabel="Tracking error σ (m)", ylabel="Support for “the pass is safe”")
plt.show()

# %% tags=["check"]
im = imlib.norm_of_means(x, sigma=sigmas)
bayes = imlib.norm_of_means(x, sigma=sigmas, method="bayes")
claim("Our belief is imlib's.", np.allclose(beliefs, im.belief_in((radius, np.inf))))
claim("So is our probability.", np.allclose(probabilities, bayes.significance_function(radius)))
claim("With precise tracking both are sure.", min(beliefs[0], probabilities[0]) > 0.9999)
claim("The belief falls to 0.", beliefs[-1] == 0 and np.all(np.diff(beliefs) <= 0))
claim("The posterior dips, and recovers.", probabilities.min() > 0.9 and probabilities[-1] > 0.9999)

# %% [markdown]
# With precise tracking both are sure, and rightly. As the information drains away, the
# IM's belief falls to 0 and stays there: from about 20 metres on, a collision would
# give a prediction this far out at least half the time. The posterior dips a little,
# and then climbs back to certainty. With an error of a kilometre it is more than 99.99%
# sure that two satellites will not pass within 10 metres, on data that say almost
# nothing about it.
#
# No belief in safety is not the same as belief in a collision. A probability's two
# numbers must add up to 1, but an IM's need not, and the shortfall is what the data
# leave open. The table adds a prediction that is typical of a 100-metre error.


# %%
def verdicts(prediction, sigma):
    result = imlib.norm_of_means(prediction, sigma=sigma)
    safe, collision = result.belief_in((radius, np.inf)), result.belief_in((-np.inf, radius))
    return {"safe": safe, "collision": collision, "open": 1 - safe - collision}


# %%
rows = [
    {"σ": sigma, "predicted miss": round(np.linalg.norm(prediction))} | verdicts(prediction, sigma)
    for prediction, sigma in [(x, 4), (x, 15), ([120, -50], 100), (x, 100)]
]
imlib.Table(rows, formats=".2f", caption="The IM's beliefs")

# %% tags=["check"]
claim("The third row leaves most of it open.", rows[2]["open"] > 0.8)
claim("The last believes in a collision.", rows[3]["collision"] > 0.9)

# %% [markdown]
# In the third row the IM commits almost nothing either way, which is what not knowing
# looks like.
#
# The last row is a warning. With a 100-metre error, a prediction as close as 25 metres
# is a fluke: it happens 3% of the time even on a head-on course, and more rarely on any
# other. The IM blames $\psi$ for the fluke, and believes in a collision, although a
# miss by 30 metres would explain these data almost as well. This is the
# [elastic random set](../paper/5_many_normal_means.ipynb) at work: when no $\psi$ fits,
# it stretches to the nearest, which is 0. Validity makes it rare for so strong a belief
# to be false. It doesn't make each one sensible.
#
# ## How often is a real collision cleared?
#
# So far we have looked at one prediction. Now suppose that the satellites really are on
# course to graze each other, $\psi = 10$, and simulate the tracking many times. The
# operator clears the pass when the support for safety reaches a threshold, such as 99%.
# Every clearance is then a disaster.
#
# The IM's validity (the paper's Theorem 3) promises that a false assertion gets belief
# of 99% or more at most 1% of the time. The posterior promises nothing. In fact its
# collision probability is greatest when $x = 0$, where it is
# $1 - \exp\{-10^2/(2\sigma^2)\}$. Once $\sigma$ passes about 71 metres, that is below
# 1%, and *no possible data* can raise the alarm.

# %%
blind = radius / np.sqrt(-2 * np.log(threshold))
print(f"at a threshold of {threshold}, every pass is cleared once σ exceeds {blind:.0f} m")

# %% [markdown]
# Caution has a price, so we also simulate a pass that is truly safe. There a clearance
# is the right decision.


# %%
def cleared(miss, sigma):
    distance = np.linalg.norm(rng.normal([miss, 0], sigma, (n_resamples, 2)), axis=1)
    return [np.mean(f(distance, sigma) >= threshold) for f in (belief, probability)]


# %%
errors = np.geomspace(2, max(3 * blind, 2 * safe_miss), 14)
doomed = np.array([cleared(radius, sigma) for sigma in errors]).T
clear = np.array([cleared(safe_miss, sigma) for sigma in errors]).T

# %% alt="The share of passes cleared against the tracking error. On a collision course the IM almost never clears, and the posterior comes to clear every pass. For a safe pass the IM clears only with good tracking."
fig, axes = plt.subplots(1, 2, figsize=(8.4, 3.4), sharey=True)
titles = ("On course to collide (ψ = 10 m)", f"Truly safe (ψ = {safe_miss:g} m)")
for ax, rates, title in zip(axes, (doomed, clear), titles, strict=True):
    for method, rate in zip(("im", "bayes"), rates, strict=True):
        plot.band(ax, errors, rate, np.sqrt(rate * (1 - rate) / n_resamples), method)
    ax.set(xscale="log", xlabel="Tracking error σ (m)", title=title)
axes[0].set_ylabel("Share of passes cleared")
axes[0].legend()
plt.show()

# %% tags=["check"]
half = (1 - threshold) / 2
noise = 4.5 * np.sqrt(half / n_resamples) + 2 / n_resamples  # 4.5 standard errors, and two passes
claim("The IM clears half as many collisions as it may.", abs(doomed[0] - half) < noise)
claim("Past that σ the posterior clears them all.", doomed[1, errors > blind] == 1)
claim("Well before it, it clears too many.", doomed[1, errors > blind / 2] > 0.1)
claim(
    "The IM clears a safe pass if the tracking is good.", clear[0, errors < safe_miss / 10] > 0.99
)
claim("It declines if the tracking is poor.", clear[0, -1] < 3 * half + noise)

# %% [markdown]
# On the left, the IM clears the same small share of collisions at every tracking error.
# (It is half of what validity allows, because its random set guards both tails.) The
# posterior goes from a few of them to all of them. This is *false confidence*: a false
# assertion that gets high probability, not by bad luck, but nearly every time.
#
# On the right, the IM clears the safe pass when the tracking is good enough to show it,
# and otherwise declines. The posterior seems to do better, until we compare the panels:
# with poor tracking it clears everything, so its verdict carries no information. The
# IM's message is the useful one: get better data, or move.
#
# ## Is the posterior wrong?
#
# Its arithmetic is right. If offsets really were scattered evenly over a wide area,
# collisions would be rare, and among all the passes with poor tracking only a tiny
# share would end badly. The small probability reports that assumption. It is the prior
# speaking, and it would be the same on the day that the satellites collide. An operator
# with a trustworthy prior may want that average. One who asks whether *these data* rule
# out a collision needs a method whose errors are bounded for every $\theta$.
#
# ## What to remember
#
# - A small probability of collision can mean "we know that it will miss" or "we know
#   nothing".
# - Past some level of noise, the posterior clears every pass, including every
#   collision.
# - An IM can withhold belief from both an assertion and its opposite. Validity bounds
#   how often it believes something false, at any level of noise.
# - We assumed a known, circular, normal error. Real tracking errors are elongated and
#   uncertain, so this is an illustration, not an operational tool.
#
# ## Exercises
#
# **1.** A stricter operator clears a pass only if the probability of collision is below
# 1 in 10,000. From what tracking error on is every pass cleared?
#
# <details><summary>Solution</summary>
#
# Solve $1 - \exp\{-10^2/(2\sigma^2)\} = 10^{-4}$, which gives $\sigma \approx 707$
# metres. A stricter threshold moves the problem, and doesn't remove it.
#
# </details>

# %% tags=["solution"]
on_target = imlib.norm_of_means([0, 0], sigma=[300, 700, 710], method="bayes")
print("the greatest probability of collision:", on_target.pvalue(radius, "greater"))

# %% [markdown]
# **2.** With the prediction of 25 metres, how good must the tracking be for the IM's
# belief in safety to reach 99%? Guess first, from the 15 metres to spare.
#
# <details><summary>Solution</summary>
#
# Belief of 99% needs a one-sided tail of 0.5%, or 2.58 standard errors, so a guess is
# $15/2.58 = 5.8$ metres. The answer is a little less, about 5.5, because sideways noise
# also lengthens $x$.
#
# </details>

# %% tags=["solution"]
fine = np.linspace(4, 7, 301)
print(f"{fine[belief(np.linalg.norm(x), fine) >= 0.99].max():.2f} metres")

# %% [markdown]
# ## Further reading
#
# [Balch, Martin and Ferson 2019](../bibliography.ipynb#Balch,-Martin-and-Ferson-2019)
# name the phenomenon. [Stein 1959](../bibliography.ipynb#Stein-1959) has its
# many-dimensional form.
#
# Next: [a counting experiment](counting_experiment.ipynb), from the first counts to a
# checked limit.
