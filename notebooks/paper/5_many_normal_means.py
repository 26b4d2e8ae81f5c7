# %% [markdown]
# # Many normal means
#
# This follows §4.3 of Martin and Liu, *Marginal inferential models*, with its Figure 1
# and Table 1.
#
# An instrument has $n$ channels. Each reads its own signal $\theta_i$ plus standard
# normal noise, so that $X \sim \mathsf N_n(\theta, I)$. We don't care which channels
# carry the signal. **How strong is it overall?** That is, what is the length
# $\psi = \lVert\theta\rVert$?
#
# The direction $\xi = \theta/\psi$ is a nuisance parameter with $n - 1$ dimensions. A
# flat prior on $\theta$ gives perfect intervals for every single $\theta_i$, and we
# will see it give intervals for $\psi$ that almost never hold the truth. The marginal
# IM starts from the same equation and is exact. (Symbols are on the
# [notation page](../notation.ipynb).)

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval, except in the comparison with the printed table
n = 100  # channels in the worked example
truth = 5  # its true length
n_resamples = 10_000  # data sets in each cell of Table 1, as in the paper
output_dir = None  # a folder in which to save Figure 1 and Table 1

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import claim, normal_means

# %%
plot.use_style()
rng, alpha = np.random.default_rng(seed), 1 - level
n, n_resamples = int(n), int(n_resamples)

# %% [markdown]
# ## Noise makes the data long
#
# The expected value of $\lVert X\rVert^2$ is $\psi^2 + n$: every channel adds its noise
# to the length. To fix ideas, take data of exactly that expected size.


# %%
def typical_data(psi, n):
    return np.full(n, np.sqrt(psi**2 / n + 1))


# %%
x = typical_data(truth, n)
print(f"{n} channels, true length {truth}, length of the data {np.linalg.norm(x):.2f}")

# %% [markdown]
# A sensible method has to take that excess away. The obvious association doesn't. From
# $X = \theta + U$, with $U \sim \mathsf N_n(0, I)$, we get
#
# $$
# \lVert X - U\rVert^2 = \psi^2. \tag{4.2}
# $$
#
# The fiducial argument fixes $X = x$ here and goes on treating $U$ as standard normal.
# The flat-prior posterior is the same thing, since it says $\theta = x - U$. Let us
# draw from it.

# %%
draws = np.linalg.norm(x - rng.standard_normal((10_000, n)), axis=1)
print("central interval of the draws:", np.quantile(draws, [alpha / 2, 1 - alpha / 2]))

# %% [markdown]
# Given $x$, then, $\psi^2$ is a sum of $n$ squared normals with means $x_i$. That is a
# *noncentral* $\chi^2$ variable on $n$ degrees of freedom, whose noncentrality is the
# sum of the squared means. We write it $\chi^2_n(\lVert x\rVert^2)$; SciPy calls it
# `ncx2`. Its quantiles give the interval without any draws.

# %%
by_hand = np.sqrt(stats.ncx2.interval(level, n, x @ x))
posterior = imlib.norm_of_means(x, method="bayes").interval(level)
print(f"by hand {by_hand}, imlib {posterior}")

# %% tags=["check"]
claim("imlib's credible interval is the one by hand.", np.allclose([*posterior], by_hand))
noise = 4.5 * np.sqrt(level * alpha / draws.size)  # 4.5 standard errors of a share
claim("It holds its share of the draws.", abs(posterior.contains(draws).mean() - level) < noise)
claim("It is centred above the data's length.", by_hand.mean() > np.linalg.norm(x) > truth)

# %% [markdown]
# The interval is centred *above* the length of the data, which was already too long.
# The real noise is part of $x$, so subtracting it shortens $x$. A fresh draw of $U$ is
# nearly at right angles to $x$, so subtracting that lengthens it. The posterior expects
# $\psi^2$ to be $\lVert x\rVert^2 + n$: it adds the noise a second time.
#
# ## Rotate, then marginalise
#
# Turn the axes so that the first one points along $\theta$. The noise in the new axes,
# $V$, is still standard normal, and the association splits in two:
#
# $$
# \lVert X\rVert^2 = (\psi + V_1)^2 + V_2^2 + \dots + V_n^2,
# \qquad \text{and an equation for the direction } \xi.
# $$
#
# Some direction always solves the second part, so the model is regular and we drop that
# part. The first has no $\xi$ in it. Its right side is a noncentral $\chi^2_n(\psi^2)$
# variable, with distribution function $F_{n,\psi}$, and the three steps are as before.
#
# - **Associate.** $\lVert X\rVert^2 = F_{n,\psi}^{-1}(W)$, with one uniform $W$ in
#   place of $n$ normals. (In our text of the paper, the formula for the candidates
#   $\Psi_x(w)$ lacks this inverse.)
# - **Predict** $W$ with the default random set, an interval about ½.
# - **Combine.**
#   $\mathsf{pl}(\psi) = 1 - \lvert 2F_{n,\psi}(\lVert x\rVert^2) - 1\rvert$, the chance that
#   the random set reaches the $w$ that $\psi$ needs.

# %%
psi = np.linspace(0.5, 2 * truth, 20)
w = stats.ncx2.cdf(x @ x, n, psi**2)
by_hand = 1 - abs(2 * w - 1)

# %%
result = imlib.norm_of_means(x)
print(f"greatest gap between by hand and imlib: {max(abs(by_hand - result.plausibility(psi))):.6f}")
print(f"the {level:.1%} region: {result.interval(level)}")

# %% tags=["check"]
claim("imlib's plausibility is the one by hand.", np.allclose(by_hand, result.plausibility(psi)))
claim("The IM's region holds the truth.", truth in result.interval(level))

# %% [markdown]
# The region, where the plausibility exceeds $\alpha = 1 - \text{level}$, is in the
# right place. $F_{n,\psi}(\lVert x\rVert^2)$ falls as $\psi$ grows, so the region's ends
# are where it equals $1 - \alpha/2$ and $\alpha/2$. An end with no such $\psi$ is 0.
#
# ### When the data are too short
#
# One thing needs repair. $F_{n,\psi}(\lVert x\rVert^2)$ is largest at $\psi = 0$; call
# that value $w_0$. No $\psi$ goes with a $w$ above $w_0$. If $w_0 < \tfrac12$, the
# random set sometimes holds only such values, and then points to no $\psi$ at all.
#
# An *elastic* random set stretches, when that happens, just far enough to reach $w_0$.
# A larger set is still valid. The only effect is that $\mathsf{pl}(0) = 1$ whenever
# $w_0 \le \tfrac12$. With data much shorter than noise alone would make them, the
# region shrinks to the point 0, and imlib says so.

# %%
short = imlib.norm_of_means([1, -1, 0, 0, 0, 0, 0, 0, 0, 0])
short

# %% tags=["check"]
claim("The region is the point 0.", short.plausibility(0) == 1 and short.interval().high == 0)

# %% [markdown]
# ## Figure 1
#
# The paper draws both answers for four data sets: $\psi = 5$ and $\psi = 0$, each with
# $n = 10$ and $n = 100$. It spreads the signal evenly,
# $\theta = (\psi, \dots, \psi)/\sqrt n$. Its data are not published, so ours are
# simulated from the seed above, and the curves differ in detail.


# %%
def simulate(rng, size, psi, n):
    return rng.normal(psi / np.sqrt(n), 1, (size, n))  # one data set in each row


# %%
panels = {"a": (5, 10), "b": (5, 100), "c": (0, 10), "d": (0, 100)}
data = {panel: simulate(rng, 1, *point)[0] for panel, point in panels.items()}

# %% [markdown]
# The posterior density of $\psi$ is that of $\psi^2$ times $2\psi$. We scale it to a
# peak of 1.


# %%
def scaled_density(x, psi):
    density = psi * stats.ncx2.pdf(psi**2, x.size, x @ x)
    return density / density.max()


# %% [markdown]
# The solid curve is the plausibility; the IM's interval is where it is above the dotted
# line. The dashed curve is the scaled density, and the parentheses mark its central
# interval. Look at which of them reach the grey line, the truth.


# %%
def draw_panel(ax, x, truth):
    im, bayes = imlib.norm_of_means(x), imlib.norm_of_means(x, method="bayes")
    psi = np.linspace(0, bayes.interval(0.9999).high, 600)
    psi = np.union1d(psi, [1e-9, im.interval(1e-9).high])  # the jump at 0, and the peak
    ax.axvline(truth, color="0.75", linewidth=3)
    ax.axhline(alpha, color=plot.GREY, linewidth=1, linestyle=":")
    ax.plot(psi, im.plausibility(psi), **plot.style("im"))
    ax.plot(psi[1:], scaled_density(x, psi[1:]), "--", **plot.style("bayes"))
    for end, mark in zip(bayes.interval(level), "()", strict=True):
        ax.text(end, 0, mark, color=plot.COLOURS["bayes"], size=15, ha="center", va="center")
    ax.set(xlabel="Length of the mean vector, ψ", ylabel="Plausibility, scaled density")
    ax.set_ylim(-0.07, 1.05)


# %% alt="Figure 1, in four panels. The plausibility stays near the true length, while the posterior density lies to its right, and far to its right with 100 channels or no signal."
fig, axes = plt.subplots(2, 2, figsize=(8, 6))
for ax, (panel, (length, size)) in zip(axes.flat, panels.items(), strict=True):
    draw_panel(ax, data[panel], length)
    ax.set_title(f"({panel}) ψ = {length}, n = {size}")
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=2)
plot.save(fig, "figure1", output_dir)
plt.show()


# %%
def describe(panel, method):
    region = imlib.norm_of_means(data[panel], method=method).interval(level)
    return f"{region:.2f} " + ("holds ψ" if panels[panel][0] in region else "misses")


# %%
rows = [{"panel": p, "IM": describe(p, "im"), "posterior": describe(p, "bayes")} for p in panels]
imlib.Table(rows, caption=f"The {level:.1%} intervals in Figure 1")

# %% tags=["check"]
claim("The posterior misses in (b), (c) and (d).", ["misses" in r["posterior"] for r in rows[1:]])

# %% [markdown]
# In (a) the two curves overlap. In (b) the posterior has moved far to the right, and
# misses. With no signal at all, in (c) and (d), it still reports a strong one. (Where
# the solid curve jumps to 1 at $\psi = 0$, that is the elastic set.)
#
# The paper describes the same pattern. In its data all four IM intervals hold the
# truth, and so does the posterior's in (a). Ours may differ there by luck: at 95% the
# IM misses up to one time in twenty, and Table 1 will show the posterior missing in (a)
# more than a third of the time.
#
# ### Move the dimension
#
# The next figure uses data of the expected size, so that nothing in it is luck. Raise
# $n$ with the slider, and watch the gap between the curves: the posterior settles near
# $\sqrt{\psi^2 + 2n}$.


# %% alt="With 30 channels, the plausibility peaks at the true length of 5 and the posterior density near 9."
def show_dimension(n=30):
    _, ax = plt.subplots()
    draw_panel(ax, typical_data(5, n), 5)
    ax.set_title(f"ψ = 5, n = {n}")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    plt.show()


show_dimension()

# %% tags=["check"]
for size in (2, 30, 200):
    im, bayes = (imlib.norm_of_means(typical_data(5, size), method=m) for m in ("im", "bayes"))
    # A tenth is small beside the width of either curve, which is 1 or more.
    claim("The IM stays on the truth.", abs(im.estimate - 5) < 0.1)
    claim("The posterior is near √(ψ² + 2n).", abs(bayes.estimate - np.sqrt(25 + 2 * size)) < 0.1)

# %% alt="The plausibility and the posterior density, which part as the dimension grows." tags=["nbval-skip"]
from ipywidgets import interact

slider = interact(show_dimension, n=(2, 170, 28))

# %% [markdown]
# The plausibility widens with $n$, since more noise hides the signal better, but it
# stays on the truth. The posterior stays narrow and walks away.
#
# ## Table 1
#
# The paper simulates 10,000 data sets for each $\psi$ in (0, 1, 5, 10, 50) and each $n$
# in (2, 5, 10, 50), and counts how often each 95% interval holds the truth.
#
# ### The experiment
#
# We needn't find any interval's ends. The IM's region holds the true $\psi$ if the
# plausibility of that one value exceeds $\alpha$. The elastic set matters only when
# that value is 0.


# %%
def im_covers(squared_length, psi, n):
    w = stats.ncx2.cdf(squared_length, n, psi**2)
    stretched = (psi == 0) & (w <= 0.5)
    return np.where(stretched, 1, 1 - abs(2 * w - 1)) > alpha


# %% [markdown]
# The central credible interval holds $\psi$ if the posterior probability below $\psi$
# is between $\alpha/2$ and $1 - \alpha/2$. It is the same distribution function, with
# $\psi^2$ and $\lVert x\rVert^2$ exchanged. No probability lies below 0, so $\psi = 0$
# is never covered.


# %%
def bayes_covers(squared_length, psi, n):
    below = stats.ncx2.cdf(psi**2, n, squared_length)
    return (alpha / 2 < below) & (below < 1 - alpha / 2)


# %% [markdown]
# A cell of the table is the share of data sets that are covered. To be quick, this
# first run uses a tenth as many data sets as the full one below.


# %%
def cell(covers, psi, n):
    x = simulate(rng, n_resamples // 10, psi, n)
    return np.mean(covers(np.sum(x**2, axis=1), psi, n))


# %%
rows = [
    {"method": method, "ψ": psi} | {f"n = {n}": cell(covers, psi, n) for n in (2, 5, 10, 50)}
    for method, covers in {"im": im_covers, "bayes": bayes_covers}.items()
    for psi in (0, 1, 5, 10, 50)
]
imlib.Table(rows, formats=".3f", caption=f"Coverage of {level:.1%} intervals, by hand")


# %% tags=["check"]
def agree(simulated, exact, count):
    """Whether each share is likelier than one in a million, as a binomial count."""
    hits = stats.binom(count, np.clip(exact, 0, 1))
    low, high = hits.interval(1 - 1e-6)
    return (low <= np.rint(simulated * count)) & (np.rint(simulated * count) <= high)


for row in rows:
    exact = normal_means.exact_coverage(row["method"], row["ψ"], [2, 5, 10, 50], level)
    shares = np.array([*row.values()][2:])
    claim("The table by hand agrees with the exact one.", agree(shares, exact, n_resamples // 10))

# %% [markdown]
# The IM covers at its level for every $\psi > 0$ and every $n$. This is no surprise:
# $F_{n,\psi}(\lVert X\rVert^2)$ is exactly uniform at the true $\psi$. The posterior
# comes close only when $\psi$ is large compared with $n$, and in the upper right of its
# block it essentially never covers.
#
# ### Printed against recomputed
#
# `table1` runs the same experiment at the paper's 95%. It also does without simulation.
# Either interval holds $\psi$ exactly when $\lVert x\rVert$ lies between two numbers,
# so its coverage is a difference of two noncentral $\chi^2$ probabilities. They are the
# values of $\lVert x\rVert$ at which the interval's upper end, and then its lower end,
# equals $\psi$.

# %%
table = imlib.studies.table1(n_resamples, seed)
table.save("table1", output_dir)

# %%
rows = {}
for found in table.rows:
    row = rows.setdefault((found["method"], found["psi"]), {"method": found["method"]})
    row["ψ"] = found["psi"]
    row[f"n = {found['n']}"] = "{printed:.3f} {recomputed:.3f} {exact:.3f}".format(**found)
imlib.Table(rows.values(), caption="Coverage of 95% intervals: printed, recomputed, exact")

# %% [markdown]
# The printed values are simulated too. So we measure each one's distance from the exact
# value, beyond its rounding, in standard errors of a share of 10,000.

# %%
share = np.maximum(table["exact"], 0.0005)  # any less is too rare for a standard error
gap = np.maximum(abs(table["printed"] - table["exact"]) - 0.0005, 0)
errors = gap / np.sqrt(share * (1 - share) / 10_000)

# %%
zero_row = (table["method"] == "im") & (table["psi"] == 0)
print("the IM at ψ = 0:  ", errors[zero_row].round(1))
print(f"the other 36 cells: at most {errors[~zero_row].max():.1f}")

# %% tags=["check"]
claim(
    "Our simulation fits the exact values.", agree(table["recomputed"], table["exact"], n_resamples)
)
claim("36 printed cells are within three standard errors.", errors[~zero_row] < 3)
claim("The other four are more than seven away.", errors[zero_row] > 7)
claim("The IM's exact coverage at ψ = 0 is 0.975.", np.allclose(table["exact"][zero_row], 0.975))

# %% [markdown]
# ### The row that does not reproduce
#
# Thirty-six cells agree with print. The IM's row at $\psi = 0$ does not: **the paper
# prints 0.960 to 0.963, and the method as described covers exactly 0.975.** (It takes
# thousands of data sets to see so small a gap by simulation. The exact values show it
# at once.)
#
# The proof is short. When $\psi = 0$, the value $w_0$ is uniform. The region leaves out
# 0 if $w_0 > 0.975$. It would also leave out 0 if $w_0 < 0.025$, but that is the case
# which the elastic set repairs. One tail of 0.025 remains, in any dimension.
#
# The authors may have treated the boundary differently. They refer to their R code for
# the details, and we have not seen it. The scorecard has
# [the readings that we tried](../scorecard.ipynb#The-first-row-of-Table-1). The paper's
# conclusion stands either way: at the boundary the interval is conservative.
#
# ## Why (4.2) loses, even as an IM
#
# The posterior's mistake was to treat $U$ as random after seeing $x$. An IM could keep
# (4.2) and *predict* $U$ properly, with a random ball about the origin whose radius is
# distributed as $\lVert U\rVert$. That is valid. But $x - U$ then ranges over a ball
# about $x$, so the interval is $\lVert x\rVert$ plus or minus a quantile of $\chi_n$,
# which is about $\sqrt n$.


# %%
def unrotated(x):
    length, radius = np.linalg.norm(x, axis=-1), stats.chi.ppf(level, x.shape[-1])
    return np.maximum(length - radius, 0), length + radius


# %%
methods = {
    "im": lambda x: imlib.norm_of_means(x, axis=-1).interval(level),
    "bayes": lambda x: imlib.norm_of_means(x, method="bayes", axis=-1).interval(level),
    "unrotated IM": unrotated,
}

# %% [markdown]
# We compare all three at $\psi = 20$ as the dimension grows. Look for the method that
# is both on the nominal line in the left panel and low in the right one.

# %%
dimensions, count = [1, 3, 10, 30, 100, 300], 1_000
samples = [simulate(rng, count, 20, size) for size in dimensions]
ends = {name: np.array([[*method(x)] for x in samples]) for name, method in methods.items()}
covered = {name: ((e[:, 0] < 20) & (20 < e[:, 1])).mean(axis=1) for name, e in ends.items()}
length = {name: (e[:, 1] - e[:, 0]).mean(axis=1) for name, e in ends.items()}

# %% alt="Coverage and mean length against dimension. The marginal IM keeps its level and stays short, the posterior's coverage falls to zero, and the unrotated IM covers always but grows long."
fig, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.4))
for name, share in covered.items():
    plot.band(left, dimensions, share, np.sqrt(share * (1 - share) / count), name)
    plot.band(right, dimensions, length[name], 0, name)
left.axhline(level, color=plot.GREY, linestyle=":")
left.set(xscale="log", xlabel="Dimension n", ylabel="Coverage")
right.set(xscale="log", xlabel="Dimension n", ylabel="Mean length", ylim=(0, None))
left.legend()
plt.show()

# %% tags=["check"]
noise = 4.5 * np.sqrt(level * alpha / count)  # 4.5 standard errors of a share
claim("The marginal IM keeps its level.", abs(covered["im"] - level) < noise)
claim("The unrotated IM is valid.", covered["unrotated IM"] > level - noise)
claim(
    "At n = 300 it is over five times as long.", length["unrotated IM"][-1] > 5 * length["im"][-1]
)
claim("At n = 300 the posterior hardly ever covers.", covered["bayes"][-1] < 0.01)

# %% [markdown]
# In one dimension the three agree. After that, (4.2) offers a bad choice. Used as a
# posterior it is short and wrong. Used as an IM it is right and, at $n = 300$, over
# five times too long, because the ball guards against all of the noise lining up with
# $\theta$. The rotated association knows that only $V_1$ lies along $\theta$, and that
# the rest adds a predictable amount. It has one number to predict, not $n$.
#
# ## What to remember
#
# - A flat prior on many parameters is not flat on a function of them. Here it adds the
#   noise twice.
# - Marginalise the *auxiliary variable* before predicting it. Rotating reduces $n$
#   normals to one uniform, and the interval is exact.
# - At the boundary the elastic set keeps the region from being empty, and halves the
#   chance of a miss.
# - Figure 1's pattern and 36 of Table 1's 40 cells reproduce. The IM's row at
#   $\psi = 0$ does not.
#
# ## Exercises
#
# **1.** With $n = 50$, how large must $\psi$ be before the posterior's 95% interval
# covers at least 90% of the time?
#
# <details><summary>Solution</summary>
#
# It takes $\psi = 75$. The posterior sits about $n/\psi$ too high and its standard
# deviation is about 1, so $\psi$ must be large compared with $n$, not with $\sqrt n$.
#
# </details>

# %% tags=["solution"]
lengths = np.arange(1, 200)
print(lengths[normal_means.exact_coverage("bayes", lengths, 50) >= 0.9][0])

# %% [markdown]
# **2.** Show that the IM's belief that there is any signal, $\psi > 0$, is
# $\max(0, 1 - 2p)$, where $p$ is the $p$-value of the $\chi^2$ test of $\theta = 0$.
# What is the posterior probability of a signal?
#
# <details><summary>Solution</summary>
#
# The only other possibility is $\psi = 0$, so the belief is $1 - \mathsf{pl}(0)$. With
# $p = 1 - w_0$, that plausibility is $2p$ if $p < \tfrac12$, and 1 otherwise.
#
# The posterior has a density, so it gives $\psi > 0$ probability 1 whatever the data.
# [False confidence](../beyond/false_confidence.ipynb) shows where that leads.
#
# </details>

# %% tags=["solution"]
print(f"belief {result.belief_in((0, np.inf)):.4f}")
print(f"1 − 2p {1 - 2 * stats.chi2.sf(x @ x, n):.4f}")

# %% [markdown]
# ## Further reading
#
# [Stein 1959](../bibliography.ipynb#Stein-1959) posed this problem as a warning about
# fiducial intervals.
# [Ermini Leaf and Liu 2012](../bibliography.ipynb#Ermini-Leaf-and-Liu-2012) introduce
# elastic random sets.
#
# Next: [the Behrens–Fisher problem](6_behrens_fisher.ipynb), where the nuisance
# parameter can't be rotated away.
