# %% [markdown]
# # The scorecard
#
# This gathers the results of Martin and Liu's *Marginal inferential models* (the paper; we follow
# the preprint, arXiv:1306.3092) and Davison's *Marginalise or Profile?* (the talk).
#
# **If you recompute everything that the two documents print, how much comes out the same?** The
# other notebooks take the results one at a time. This one recomputes them all, and lets a rule
# decide each verdict. `make` saves the whole list as `figures/scorecard.csv`.

# %% tags=["parameters"]
seed = 1
n_resamples = 10_000  # data sets behind each simulated number, as in both documents
output_dir = None  # a folder in which to save the scorecard

# %%
import matplotlib.pyplot as plt
import numpy as np

import imlib
from imlib import plot
from imlib.studies import scorecard

plot.use_style()

card = scorecard.scorecard(n_resamples, seed)
card.save("scorecard", output_dir)


def show(rows, *columns):
    return imlib.Table([{name: row[name] for name in columns} for row in rows], formats=".4f")


COLUMNS = "source", "what", "printed", "recomputed", "standard_error", "verdict"


# %% [markdown]
# ## The rule
#
# A number that needs no simulation is **reproduced** if ours rounds to it. If ours is off by
# more than rounding but less than one unit of the last printed digit, the **last digit differs**.
# Cutting digits off, rounding twice or a coarse search could each do that.
#
# A cell of Table 1 or Table 3 was simulated by its authors and again by us, so the two differ by
# chance. It is reproduced if they are within three standard errors of their difference, beyond
# rounding. Anything else is **not reproduced**.

# %%
scorecard.totals(card)

# %% [markdown]
# ## The two tables
#
# Each point below is one cell: our value less the printed one. Look for points that stand apart
# from the scatter about zero.

# %%
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8, 3.2))
for ax, source in zip(axes, ("paper Table 1", "talk Table 3"), strict=True):
    cells = card.where(source=source)
    gap = cells["recomputed"] - cells["printed"].astype(float)
    agrees, order = cells["verdict"] == "reproduced", np.arange(1, gap.size + 1)
    ax.axhline(0, color=plot.GREY, linewidth=0.8)
    ax.plot(order[agrees], gap[agrees], "o", color=plot.GREY, markersize=4, label="reproduced")
    ax.plot(order[~agrees], gap[~agrees], "x", color=plot.VERMILION, label="not reproduced")
    ax.set(title=source.capitalize().replace(" t", "'s T"), xlabel="Cell, in reading order")
axes[0].set_ylabel("Recomputed less printed")
axes[0].legend()
plt.show()

# %% [markdown]
# The first four cells of Table 1 lie well above the rest. The cells of Table 3 tend to drift
# together, because all 27 come from one set of simulated data.
#
# ## Numbers that don't come out
#
# With 67 simulated cells, chance alone will now and then add one to this list. The standard error is
# that of our own simulation.

# %%
numbers = card.where(kind="number")
different = [row for row in numbers.rows if row["verdict"] != "reproduced"]
by_chance = [
    row for row in different if "Table" in row["source"] and "im, ψ = 0" not in row["what"]
]
assert len(by_chance) <= 2
assert sum(row["source"] == "paper §5.2.2" for row in different) == 5
show(different, *COLUMNS)

# %% [markdown]
# Apart from two last digits, three findings lie behind these rows.
#
# - **Table 1, the IM at $\psi = 0$.** The method as described covers exactly 0.975 there, and the
#   paper prints about 0.962. [Many normal means](paper/5_many_normal_means.ipynb) has the proof,
#   and the other readings that we tried.
# - **The rats, the IM's upper end.** The recipe as written gives 134.9, and the paper prints 134.4.
#   [The gamma mean](paper/7_gamma_mean.ipynb) tries six variants of the recipe.
# - **The rats, second order.** The paper doesn't name this method, and none of the ten that we
#   tried gives its interval. That shows that we couldn't identify it, not that it is wrong.
#
# None of them changes a conclusion of the paper.
#
# ## Claims
#
# These are the statements that one number can test. They are computed by quadrature or by summing
# over all outcomes, so no seed affects them. A claim that holds has passed that test, which is not a
# proof. The theorems have experiments of their own, in the notebooks.
#
# An order of accuracy is measured as a [slope](talk/3_calibration.ipynb). At finite sizes a slope is a
# little off its limit, so it is allowed 0.15, where neighbouring orders are 0.5 apart.

# %%
claims = card.where(kind="claim")
assert len(claims.where(verdict="fails").rows) == 5
show(claims.rows, "source", "what", "recomputed", "verdict")

# %% [markdown]
# The paper's [bound (5.7)](paper/7_gamma_mean.ipynb), for the gamma mean's pivot $Z_1$, fails near its
# centre, but holds in the tails that the usual intervals use. Its §4.2 and §5.1 are worded too widely:
# both need a random set that spreads out from the median, as the default one does.
# See [Fieller and Creasy](paper/4_fieller_creasy.ipynb) and
# [Behrens–Fisher](paper/6_behrens_fisher.ipynb). Two of §3's remarks also need a qualification, which
# [Marginal IMs](paper/2_marginal_ims.ipynb) gives.
#
# The talk's two failures are readings that go further than it does, and that a reader could easily
# make. With counts, coverage jumps by an amount of order $n^{-1/2}$ whatever the method, so $r^*$ can
# only be accurate for the middle of the jump. For the same reason it falls below the nominal level
# as well as above it. See [Calibration](talk/3_calibration.ipynb) and
# [Discreteness](talk/8_discreteness.ipynb).
#
# ## Misprints
#
# These were found by reading. imlib follows the corrected form of each.

# %%
show(card.where(kind="misprint").rows, "source", "what")

# %% [markdown]
# ## Figures
#
# We worked from the documents' text and captions, and have not compared any figure with its
# original. A *reconstruction* also rests on data or settings that we had to choose.

# %%
show(card.where(kind="figure").rows, "source", "verdict", "what")

# %% [markdown]
# ## Every number
#
# For reference, here is the whole list.

# %%
show(numbers.rows, *COLUMNS)

# %% [markdown]
# ## What to remember
#
# - All of Table 3, the uniform example, and Table 1 apart from one row reproduce.
# - Three things in the paper don't: that row, the upper end of the rats' interval, and the bound
#   (5.7) near its centre. One more, the second-order interval, we couldn't identify.
# - Two of the paper's statements hold for its default random set, but not as widely as they are worded.
# - A gap between two simulations means nothing until it is set against their standard errors.
#
# ## Exercises
#
# **1.** If every cell were right, how often would a run still mark at least one as not reproduced?
#
# <details><summary>Solution</summary>
#
# A normal difference exceeds three standard errors with probability 0.0027. For 63 independent
# cells that gives $1 - 0.9973^{63} = 0.16$. The true rate is lower: some cells are exactly 0, the
# rule allows for rounding, and cells in one column of Table 3 share their data sets.
#
# </details>
#
# **2.** Would a million data sets of our own make the comparison ten times sharper?
#
# <details><summary>Solution</summary>
#
# No. The printed values rest on 10,000, and their error stays. The standard error of a difference
# falls from $\sqrt{2p(1 - p)/10^4}$ to about $\sqrt{p(1 - p)/10^4}$, a gain of only $\sqrt 2$.
#
# </details>
#
# That is the end of the path. Go [back to the start](start_here.ipynb) for the map, or to
# [the manual](../docs/methods.md) to choose a method for your own data.
