# %% [markdown]
# # Many normal means
#
# This follows §4.3 of Martin and Liu, *Marginal inferential models*, with its Figure 1 and Table 1.
#
# An instrument has $n$ channels. Each reads its own signal $\theta_i$ plus standard normal noise, so
# that $X \sim \mathsf N_n(\theta, I)$. We don't care which channels carry the signal. **How strong is
# it overall?** That is, what is the length $\psi = \lVert\theta\rVert$?
#
# The direction $\xi = \theta/\psi$ is a nuisance parameter with $n - 1$ dimensions. A flat prior on
# $\theta$ gives perfect intervals for every single $\theta_i$, and we will see it give intervals for
# $\psi$ that almost never hold the truth. The marginal IM starts from the same equation and is exact.

# %% tags=["parameters"]
seed = 1
n_resamples = 10_000  # data sets in each cell of Table 1, as in the paper
output_dir = None  # a folder in which to save Figure 1 and Table 1

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import normal_means

plot.use_style()
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Noise makes the data long
#
# The expected value of $\lVert X\rVert^2$ is $\psi^2 + n$: every channel adds its noise to the length.
# To fix ideas, take 100 channels, a true length of 5, and data of exactly that expected size.

# %%
n, truth = 100, 5
x = normal_means.typical_data(truth, n)
print(f"true length {truth}, length of the data {np.linalg.norm(x):.2f}")

# %% [markdown]
# A sensible method has to take that excess away. The obvious association doesn't. From
# $X = \theta + U$, with $U \sim \mathsf N_n(0, I)$, we get
#
# $$
# \lVert X - U\rVert^2 = \psi^2. \tag{4.2}
# $$
#
# The fiducial argument fixes $X = x$ here and goes on treating $U$ as standard normal. The flat-prior
# posterior is the same thing, since it says $\theta = x - U$. Let us draw from it.

# %%
draws = np.linalg.norm(x - rng.standard_normal((10_000, n)), axis=1)
posterior = imlib.norm_of_means(x, method="bayes")
print("central 95% of the draws:", np.quantile(draws, [0.025, 0.975]).round(1))

assert abs(np.mean(posterior.interval().contains(draws)) - 0.95) < 0.01
assert posterior.interval().low > np.linalg.norm(x) > truth
posterior

# %% [markdown]
# The whole interval lies *above* the length of the data, which was already too long. The real noise
# is part of $x$, so subtracting it shortens $x$. A fresh draw of $U$ is nearly at right angles to $x$,
# so subtracting that lengthens it. The posterior expects $\psi^2$ to be $\lVert x\rVert^2 + n$: it
# adds the noise a second time.
#
# ## Rotate, then marginalise
#
# Turn the axes so that the first one points along $\theta$. The noise in the new axes, $V$, is still
# standard normal, and the association splits in two:
#
# $$
# \lVert X\rVert^2 = (\psi + V_1)^2 + V_2^2 + \dots + V_n^2,
# \qquad \text{and an equation for the direction } \xi.
# $$
#
# Some direction always solves the second part, so the model is regular and we drop that part. The
# first has no $\xi$ in it. Its right side is a noncentral $\chi^2_n(\psi^2)$ variable, with
# distribution function $F_{n,\psi}$, and the three steps are as before.
#
# - **Associate.** $\lVert X\rVert^2 = F_{n,\psi}^{-1}(W)$, with one uniform $W$ in place of $n$ normals.
#   (The paper's formula for the candidates, $\Psi_x(w)$, lacks this inverse.)
# - **Predict** $W$ with the default random set, an interval about ½.
# - **Combine.** $\mathsf{pl}(\psi) = 1 - \lvert 2F_{n,\psi}(\lVert x\rVert^2) - 1\rvert$.

# %%
result = imlib.norm_of_means(x)

psi = np.linspace(0.5, 10, 20)
by_hand = 1 - abs(2 * stats.ncx2.cdf(x @ x, n, psi**2) - 1)
assert np.allclose(by_hand, result.plausibility(psi))
assert truth in result.interval()
result

# %% [markdown]
# This interval is in the right place.
#
# ### When the data are too short
#
# One thing needs repair. $F_{n,\psi}(\lVert x\rVert^2)$ is largest at $\psi = 0$; call that value
# $w_0$. No $\psi$ goes with a $w$ above $w_0$. If $w_0 < \tfrac12$, the random set sometimes holds only
# such values, and then points to no $\psi$ at all.
#
# An *elastic* random set stretches, when that happens, just far enough to reach $w_0$. A larger set is
# still valid. The only effect is that $\mathsf{pl}(0) = 1$ whenever $w_0 \le \tfrac12$. With data much
# shorter than noise alone would make them, the region shrinks to the point 0, and imlib says so.

# %%
short = imlib.norm_of_means([1, -1, 0, 0, 0, 0, 0, 0, 0, 0])
assert short.plausibility(0) == 1 and short.interval().high == 0
short

# %% [markdown]
# ## Figure 1
#
# The paper draws both answers for four data sets: $\psi = 5$ and $\psi = 0$, each with $n = 10$ and
# $n = 100$. Its data are not published, so ours are simulated from the seed above, and the curves
# differ in detail.
#
# The solid curve is the plausibility; the 95% interval is where it is above the dotted line. The
# dashed curve is the posterior density, scaled to a peak of 1, and the parentheses mark its central
# 95% interval. Look at which of them reach the grey line, the truth.


# %%
def draw_panel(ax, x, truth):
    im, bayes = imlib.norm_of_means(x), imlib.norm_of_means(x, method="bayes")
    psi = np.linspace(0, bayes.interval(0.9999).high, 600)
    psi = np.union1d(psi, [1e-9, im.interval(1e-9).high])  # the jump at 0, and the peak
    ax.axvline(truth, color="0.75", linewidth=3)
    ax.axhline(0.05, color=plot.GREY, linewidth=1, linestyle=":")
    ax.plot(psi, im.plausibility(psi), **plot.style("im"))
    ax.plot(psi, normal_means.scaled_posterior_density(x, psi), "--", **plot.style("bayes"))
    for end, mark in zip(bayes.interval(), "()", strict=True):
        ax.text(end, 0, mark, color=plot.COLOURS["bayes"], size=15, ha="center", va="center")
    ax.set(xlabel="Length of the mean vector, ψ", ylabel="Plausibility, scaled density")
    ax.set_ylim(-0.07, 1.05)


# %%
data = normal_means.figure1_data(rng)

fig, axes = plt.subplots(2, 2, figsize=(8, 6))
for ax, (panel, (length, size)) in zip(axes.flat, normal_means.FIGURE1_PANELS.items(), strict=True):
    draw_panel(ax, data[panel], length)
    ax.set_title(f"({panel}) ψ = {length}, n = {size}")
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=2)
plot.save(fig, "figure1", output_dir)
plt.show()

# %%
rows = []
for panel, (length, _) in normal_means.FIGURE1_PANELS.items():
    row = {"panel": panel, "ψ": length}
    for method, name in (("im", "IM"), ("bayes", "posterior")):
        low, high = region = imlib.norm_of_means(data[panel], method=method).interval()
        row[name] = f"{low:.2f} to {high:.2f}, " + ("holds ψ" if length in region else "misses")
    rows.append(row)
assert all(row["posterior"].endswith("misses") for row in rows[1:])
imlib.Table(rows, caption="The 95% intervals in Figure 1")

# %% [markdown]
# In (a) the two curves overlap. In (b) the posterior has moved far to the right, and misses. With no
# signal at all, in (c) and (d), it still reports a strong one. (Where the solid curve jumps to 1 at
# $\psi = 0$, that is the elastic set.)
#
# The paper describes the same pattern. In its data all four IM intervals hold the truth, and so does the
# posterior's in (a). Ours may differ there by luck: the IM misses up to one time in twenty, and Table 1
# will show the posterior missing in (a) more than a third of the time.
#
# ### Move the dimension
#
# The next figure uses data of the expected size, so that nothing in it is luck. Raise $n$ with the
# slider, and watch the gap between the curves: the posterior settles near $\sqrt{\psi^2 + 2n}$.


# %%
def show_dimension(n=30, truth=5.0):
    _, ax = plt.subplots()
    draw_panel(ax, normal_means.typical_data(truth, n), truth)
    ax.set_title(f"ψ = {truth:g}, n = {n}")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    plt.show()


show_dimension()

for size in (2, 30, 200):
    typical = normal_means.typical_data(5, size)
    assert abs(imlib.norm_of_means(typical).estimate - 5) < 0.1
    assert abs(imlib.norm_of_means(typical, method="bayes").estimate - np.sqrt(25 + 2 * size)) < 0.1

# %% tags=["nbval-skip"]
from ipywidgets import interact

slider = interact(show_dimension, n=(1, 200), truth=(0.0, 20.0, 0.5))

# %% [markdown]
# The plausibility widens with $n$, since more noise hides the signal better, but it stays on the truth.
# The posterior stays narrow and walks away.
#
# ## Table 1
#
# The paper simulates 10,000 data sets for each $\psi$ and $n$, and counts how often each 95% interval
# holds the truth. We do the same, and can also do without simulation. Either interval holds $\psi$
# exactly when $\lVert x\rVert$ lies between two numbers, so its coverage is a difference of two
# noncentral $\chi^2$ probabilities.

# %%
table = imlib.studies.table1(n_resamples, seed)
table.save("table1", output_dir)
normal_means.side_by_side(table)

# %% [markdown]
# The IM covers 95% of the time at every $\psi > 0$ and every $n$. This is no surprise:
# $F_{n,\psi}(\lVert X\rVert^2)$ is exactly uniform at the true $\psi$. The posterior comes close only when
# $\psi$ is large compared with $n$, and in the upper right of its block it essentially never covers.
#
# The printed values are simulated too, so we measure each cell's distance from print in standard errors
# of the difference between two simulations.

# %%
errors = normal_means.errors_from_print(table, n_resamples)
zero_row = (table["method"] == "im") & (table["psi"] == 0)
print("the IM at ψ = 0:  ", errors[zero_row].round(1))
print(f"the other 36 cells: at most {errors[~zero_row].max():.1f}")

exact = table["exact"]
allowed = 4.5 * np.sqrt(exact * (1 - exact) / n_resamples) + 2 / n_resamples
assert np.all(abs(table["recomputed"] - exact) < allowed)
assert errors[~zero_row].max() < 4

# %% [markdown]
# ### The row that doesn't reproduce
#
# Thirty-six cells agree with print. The IM's row at $\psi = 0$ does not: **the paper prints 0.960 to
# 0.963, and the method as described covers exactly 0.975.** (It takes thousands of data sets to see
# so small a gap by simulation. The exact values show it at once.)
#
# The proof is short. When $\psi = 0$, the value $w_0$ is uniform. The region leaves out 0 if
# $w_0 > 0.975$. It would also leave out 0 if $w_0 < 0.025$, but that is the case which the elastic set
# repairs. One tail of 0.025 remains, in any dimension.
#
# Perhaps the authors treated the boundary differently. They refer to their R code for the details,
# and we have not seen it. Here are the readings that we tried. The last column is the distance, in
# standard errors, from the mean of the four printed cells, which rests on 40,000 data sets.

# %%
readings = normal_means.zero_row_readings()
assert np.allclose(exact[zero_row], readings["coverage"][0])
assert np.all(abs(readings["errors from print"]) > 10)
readings

# %% [markdown]
# None comes within ten standard errors. The printed row sits halfway between no repair and full repair,
# as it would if half of the conflicting data sets had been counted as misses, but we know of no rule
# that does that. We leave it unexplained. The paper's conclusion stands either way: at the boundary
# the interval is conservative.
#
# ## Why (4.2) loses, even as an IM
#
# The posterior's mistake was to treat $U$ as random after seeing $x$. An IM could keep (4.2) and
# *predict* $U$ properly, with a random ball about the origin whose radius is distributed as
# $\lVert U\rVert$. That is valid. But $x - U$ then ranges over a ball about $x$, so the 95% interval is
# $\lVert x\rVert$ plus or minus the 95% point of $\chi_n$, which is about $\sqrt n$.
#
# We compare all three at $\psi = 20$ as the dimension grows. Look for the method that is both on
# the nominal line in the left panel and low in the right one.

# %%
dimensions = [1, 3, 10, 30, 100, 300]
study = normal_means.association_study(20, dimensions, n_resamples=1_000, rng=rng)

fig, axes = plt.subplots(1, 2, figsize=(8.4, 3.4))
for ax, what in zip(axes, ("two_sided", "mean_length"), strict=True):
    study.plot(what, ax=ax, xlabel="Dimension n")
    ax.set_xscale("log")
axes[1].set_ylim(bottom=0)
axes[1].get_legend().remove()
plt.show()

error = np.sqrt(0.95 * 0.05 / 1_000)
assert np.all(abs(study["im"].two_sided - 0.95) < 4.5 * error)
assert np.all(study["unrotated IM"].two_sided > 0.95 - 4.5 * error)
assert study["unrotated IM"].mean_length[-1] > 7 * study["im"].mean_length[-1]
assert study["bayes"].two_sided[-1] < 0.01

# %% [markdown]
# In one dimension the three agree. After that, (4.2) offers a bad choice. Used as a posterior it is
# short and wrong. Used as an IM it is right and, at $n = 300$, over seven times too long, because
# the ball guards against all of the noise lining up with $\theta$. The rotated association knows
# that only $V_1$ lies along $\theta$, and that the rest adds a predictable amount. It has one
# number to predict, not $n$.
#
# ## What to remember
#
# - A flat prior on many parameters is not flat on a function of them. Here it adds the noise twice.
# - Marginalise the *auxiliary variable* before predicting it. Rotating reduces $n$ normals to one
#   uniform, and the interval is exact.
# - At the boundary the elastic set keeps the region from being empty, and raises the coverage to 0.975.
# - Figure 1 and 36 of Table 1's 40 cells reproduce. The IM's row at $\psi = 0$ does not.
#
# ## Exercises
#
# **1.** With $n = 50$, how large must $\psi$ be before the posterior's 95% interval covers at least 90%
# of the time?
#
# <details><summary>Solution</summary>
#
# ```python
# psi = np.arange(1, 200)
# psi[normal_means.exact_coverage("bayes", psi, 50) >= 0.9][0]
# ```
#
# It takes $\psi = 75$. The posterior sits about $n/\psi$ too high and its standard deviation is about 1,
# so $\psi$ must be large compared with $n$, not with $\sqrt n$.
#
# </details>
#
# **2.** Show that the IM's belief that there is any signal, $\psi > 0$, is $\max(0, 1 - 2p)$, where $p$ is
# the $p$-value of the $\chi^2$ test of $\theta = 0$. What is the posterior probability of a signal?
#
# <details><summary>Solution</summary>
#
# The only other possibility is $\psi = 0$, so the belief is $1 - \mathsf{pl}(0)$. With $p = 1 - w_0$, that
# plausibility is $2p$ if $p < \tfrac12$, and 1 otherwise.
#
# ```python
# result.belief_in((0, np.inf)), 1 - 2 * stats.chi2.sf(x @ x, n)
# ```
#
# The posterior has a density, so it gives $\psi > 0$ probability 1 whatever the data.
# [False confidence](../beyond/false_confidence.ipynb) shows where that leads.
#
# </details>
#
# Next: [the Behrens–Fisher problem](6_behrens_fisher.ipynb), where the nuisance parameter can't be
# rotated away.
