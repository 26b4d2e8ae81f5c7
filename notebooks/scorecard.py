# %% [markdown]
# # The scorecard
#
# This gathers the results of Martin and Liu's *Marginal inferential models* (the paper)
# and Davison's *Marginalise or Profile?* (the talk).
#
# **If you recompute everything that the two documents print, how much comes out the
# same?** The other notebooks take the results one at a time. This one recomputes them
# all, and lets a rule decide each verdict. `make` saves the numbers and claims as
# `figures/scorecard.csv`.
#
# Two cautions come first. We follow an early preprint of the paper, arXiv:1306.3092,
# whose abstract and numbering differ from those of later versions; what we find here
# may have been changed there. And our texts of both documents were extracted by
# machine, without their pictures.

# %% tags=["parameters"]
seed = 1
n_resamples = 10_000  # data sets behind our Table 3, as in the talk
output_dir = None  # a folder in which to save the scorecard

# %%
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import (
    accuracy,
    behrens_fisher,
    claim,
    discreteness,
    gamma,
    normal_means,
    rats,
    relevance,
)
from imlib.studies.quadrature import slope
from imlib.studies.scorecard import verdict

# %%
plot.use_style()
n_resamples = int(n_resamples)

# %% [markdown]
# ## The rule
#
# A number that needs no simulation is **reproduced** if ours rounds to it. If ours is
# off by more than rounding but less than one unit of the last printed digit, the **last
# digit differs**. Cutting digits off, rounding twice or a coarse search could each do
# that.
#
# A cell of Table 1 or Table 3 was simulated by its authors, so it differs from ours by
# chance. It is reproduced if the two are within three standard errors of their
# difference, beyond rounding. Our values for Table 1 are exact, so there only the
# authors' error counts. We simulate Table 3 again. Anything else is **not reproduced**.


# %%
def number(source, what, printed, value, error=None, error_of_difference=0):
    row = {"kind": "number", "source": source, "what": what, "printed": printed}
    row |= {"recomputed": value, "standard_error": error}
    return row | {"verdict": verdict(printed, value, error_of_difference)}


# %%
def table1_cell(cell):
    what, exact = "{method}, ψ = {psi}, n = {n}".format(**cell), cell["exact"]
    error = np.sqrt(exact * (1 - exact) / normal_means.PRINTED_DATA_SETS)
    return number("paper Table 1", what, f"{cell['printed']:.3f}", exact, None, error)


# %%
def table3_cell(cell):
    what = "{method}, probability {probability}".format(**cell)
    printed, value, ours = cell["printed"], cell["recomputed"], cell["standard_error"]
    pooled = np.average([printed, value], weights=[10_000, n_resamples])
    error = np.sqrt(pooled * (1 - pooled) * (1 / 10_000 + 1 / n_resamples))
    return number("talk Table 3", what, f"{printed:.4f}", value, ours, error)


# %% [markdown]
# ## The printed numbers
#
# There are four lots: the paper's [Table 1](paper/5_many_normal_means.ipynb#Table-1)
# and [its intervals for the rats](paper/7_gamma_mean.ipynb#The-rats), and the talk's
# [uniform example](talk/1_relevant_calibrated_secure.ipynb#From-a-reference-set-to-an-interval)
# and [Table 3](talk/7_poisson_channels.ipynb#Printed-against-recomputed).

# %%
numbers = [table1_cell(cell) for cell in imlib.studies.table1(n_resamples, seed).rows]

# %%
for method, name in {"im": "marginal IM", "rstar": "third order"}.items():
    ends = imlib.gamma_mean(imlib.datasets.rats(), method=method).interval()
    for end, printed, value in zip(("lower", "upper"), rats.PRINTED[method], ends, strict=True):
        numbers.append(number("paper §5.2.2", f"rats, {name}, {end} end", str(printed), value))

# %% [markdown]
# The paper doesn't name the method of its second-order interval for the rats. We have
# nothing to recompute, so those two numbers are **not identified**, which is no fault
# of theirs.

# %%
for end, printed in zip(("lower", "upper"), rats.PRINTED["second order"], strict=True):
    row = {"kind": "number", "source": "paper §5.2.2", "what": f"rats, second order, {end} end"}
    numbers.append(row | {"printed": str(printed), "verdict": "not identified"})

# %%
source, sample = "talk, uniform example", relevance.SAMPLE
numbers.append(number(source, "midrange", "0.1", imlib.uniform_location(sample).estimate))
numbers.append(number(source, "range", "0.7", np.ptp(sample)))
for row in relevance.uniform_example().rows:
    what = "{method} interval, {quantity}".format(**row)
    numbers.append(number(source, what, row["printed"], row["recomputed"]))

# %%
numbers += [table3_cell(cell) for cell in imlib.studies.table3(n_resamples, seed).rows]

# %%
totals = Counter((row["source"], row["verdict"]) for row in numbers)
imlib.Table(
    {"source": s, "verdict": v, "numbers": count} for (s, v), count in sorted(totals.items())
)

# %% tags=["check"]
sources = Counter(row["source"] for row in numbers)
claim("Every printed number is listed: 40, 6, 8 and 27.", [*sources.values()] == [40, 6, 8, 27])
claim("The uniform example reproduces.", totals["talk, uniform example", "reproduced"] == 8)

# %% [markdown]
# ### The two tables
#
# Each point below is one cell: our value less the printed one. Look for points that
# stand apart from the scatter about zero.

# %% alt="Recomputed less printed, for each cell of Table 1 and Table 3. All scatter about zero, except the first four cells of Table 1."
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8, 3.2))
for ax, source in zip(axes, ("paper Table 1", "talk Table 3"), strict=True):
    cells = imlib.Table(numbers).where(source=source)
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
# The first four cells of Table 1 lie well above the rest. The cells of Table 3 tend to
# drift together, because all 27 come from one set of simulated data.
#
# ## Numbers that differ
#
# Chance alone will now and then add a cell of Table 3 to this list.


# %%
def show(rows, *columns):
    return imlib.Table([{name: row.get(name) for name in columns} for row in rows], formats=".4f")


# %%
different = [row for row in numbers if row["verdict"] != "reproduced"]
show(different, "verdict", "source", "what", "printed", "recomputed")

# %% tags=["check"]
in_tables = [row["what"] for row in different if "Table" in row["source"]]
zero_row = [what for what in in_tables if what.startswith("im, ψ = 0")]
claim("Table 1's first row is not reproduced.", len(zero_row) == 4)
claim("Chance adds two other cells at most.", len(in_tables) - len(zero_row) <= 2)
claim(
    "Two of the rats' ends differ in the last digit.",
    totals["paper §5.2.2", "last digit differs"] == 2,
)
claim("One is not reproduced.", totals["paper §5.2.2", "not reproduced"] == 1)

# %% [markdown]
# Apart from two last digits, three findings lie behind these rows. None of them changes
# a conclusion of the paper.
#
# ### The first row of Table 1
#
# At $\psi = 0$ the IM as described
# [covers exactly 0.975](paper/5_many_normal_means.ipynb#The-row-that-does-not-reproduce),
# and the paper prints about 0.962. It leaves the details of the boundary to its R code,
# which we have not seen, so we tried other readings.
#
# At $\psi = 0$, the value $w$ that the data require is uniform in every dimension. Each
# reading makes the plausibility of 0 a function of $w$, so its coverage is the length
# of a set of $w$.

# %%
w = (np.arange(80_000) + 0.5) / 80_000
plain = 1 - abs(2 * w - 1)
conflict = np.maximum(1 - 2 * w, 0)  # the chance that the set meets no possible value

# %%
plausibilities = {
    "elastic set": plain + conflict,
    "Dempster's rule": plain / (1 - conflict),
    "empty regions are dropped": plain[w > 0.025],
    "empty regions are misses": plain,
    "one-sided random set": 1 - w,
}

# %% [markdown]
# The last column is the distance, in standard errors, from the mean of the four printed
# cells, which rests on 40,000 data sets.

# %%
shares = np.array([np.mean(each > 0.05) for each in plausibilities.values()])
gaps = shares - np.mean(normal_means.PRINTED_TABLE1["im", 0])
gaps /= np.sqrt(shares * (1 - shares) / 40_000)
rows = zip(plausibilities, shares, gaps, strict=True)
imlib.Table(({"reading": r, "coverage": s, "errors": round(g)} for r, s, g in rows), formats=".4f")

# %% tags=["check"]
claim(
    "Each coverage is its closed form.",
    np.allclose(shares, [0.975, 0.975, 0.95 / 0.975, 0.95, 0.95]),
)
claim("None is within ten standard errors of print.", abs(gaps) > 10)

# %% [markdown]
# None comes within ten standard errors. The printed row sits halfway between no repair
# and full repair, as it would if half of the conflicting data sets had been counted as
# misses, but we know of no rule that does that. We leave it unexplained. The paper's
# reading of the row, that the interval is conservative at the boundary, stands either
# way.
#
# ### The IM interval for the rats
#
# [The recipe as written](paper/7_gamma_mean.ipynb#The-repair) gives an upper end of
# 134.9, and the paper prints 134.4. Might the paper have computed something slightly
# different from what it describes? We tried its recipe with three estimates of the
# shape, each with and without the factor $c_n$. The third estimate is what $\kappa$
# tends to for large shapes. The last column is the larger of the two ends' distances
# from print.

# %%
readings = rats.readings()
readings

# %% tags=["check"]
claim("No reading rounds to the printed interval.", readings["off by"] > 0.05)

# %% [markdown]
# None rounds to the printed interval. The last row comes closest, and would match if
# its digits were cut off instead of rounded; but it drops both repairs, and among six
# tries one near miss proves little. The paper doesn't print the data, which we take
# from its source. They do reproduce its third-order interval, so they are unlikely to
# be the cause. imlib keeps the recipe as written.
#
# ### The second-order interval for the rats
#
# Here are the usual second-order candidates, which correct $r$ for its mean and
# variance, adjust the profile likelihood, or approximate a posterior. You needn't know
# them: look only for a last column near 0.

# %%
candidates = rats.second_order()
candidates

# %% tags=["check"]
claim("No candidate is within 0.4 at both ends.", candidates["off by"] > 0.4)
fifth = readings["low"][4].round(1), readings["high"][4].round(1)
claim("The fifth reading of the IM rounds to it.", fifth == rats.PRINTED["second order"])

# %% [markdown]
# None of them is within 0.4 at both ends. That shows that we couldn't identify the
# method, not that the interval is wrong. (The fifth row of the table before does round
# to these two numbers. It is no likelihood method, and we take that for a coincidence.)
#
# ## The claims of the paper
#
# These are the statements that one number can test. They are computed by quadrature, so
# no seed affects them. A claim that holds has passed that test, which is not a proof.

# %%
claims = []


# %%
def record(source, what, value, holds, otherwise="fails"):
    row = {"kind": "claim", "source": source, "what": what, "recomputed": float(value)}
    claims.append(row | {"verdict": "holds" if holds else otherwise})


# %% [markdown]
# **§4.2** says that a random set symmetric about ½, "like the default (2.5)", always
# leaves some ratio as a candidate. We take the chance that the default set leaves out
# the estimate, at $x = (1, 1)$. The quoted phrase is needed:
# [symmetry alone would not do](paper/4_fieller_creasy.ipynb#Values-of-w-that-no-ratio-explains).

# %%
empty = 1 - imlib.ratio_of_estimates(1, 1).plausibility(1)
record("paper §4.2", "some ratio is always a candidate", empty, empty == 0)

# %% [markdown]
# **§5.1** says that a valid random set for the fatter variable is "necessarily
# uniformly valid". It offers the idea for assertions of a single value and for
# intervals, and there it is right. Without that limit the sentence is too wide. We take
# the coverage of [a one-sided 20% limit](paper/6_behrens_fisher.ipynb#Exercises), at
# sizes 2 and 20.

# %%
share = behrens_fisher.performance("im", (2, 20), 0.2, level=0.2).one_sided
what = "a valid set for the bound is uniformly valid"
record("paper §5.1", what, share, share > 0.2 - 1e-6, otherwise="needs a caveat")

# %% [markdown]
# **§5.2.1** says that Hsu and Scheffé's interval is conservative. We take
# [its lowest 95% coverage](paper/6_behrens_fisher.ipynb#What-the-guarantee-costs) at
# the same sizes.

# %%
lowest = behrens_fisher.performance("im", (2, 20), behrens_fisher.weights()).two_sided.min()
record("paper §5.2.1", "Hsu and Scheffé's interval covers", lowest, lowest > 0.95 - 1e-6)

# %% [markdown]
# **§5.2.2** says that the gamma mean's interval has guaranteed coverage. We take its
# lowest 95% coverage, over shapes, at $n$ = 2, 5 and 20. It also says that the bound
# (5.7) is stochastically fatter than $Z_1$ at every shape. By Definition 5 that needs
# $P(Z_1 > 0) = \tfrac12$, which we compute at $n = 2$ and shape 0.3. The bound
# [fails near its centre](paper/7_gamma_mean.ipynb#The-bound-fails-near-its-centre), but
# holds in the tails that the usual intervals use.

# %%
shapes = np.geomspace(1e-4, 1e6, 21)
lowest = min(1 - np.add(*gamma.misses("im", [0.025], n, shapes)).max() for n in (2, 5, 20))
record("paper §5.2.2", "the gamma mean's interval covers", lowest, lowest > 0.95 - 1e-6)

# %%
positive = 1 - gamma.distribution("pivot", [0], 2, [0.3]).item()
record("paper §5.2.2", "(5.7) is fatter everywhere", positive, abs(positive - 0.5) < 1e-3)
show(claims, "verdict", "source", "what", "recomputed")

# %% tags=["check"]
expected = ["holds", "needs a caveat", "holds", "holds", "fails"]
claim(
    "The verdicts are those that the text describes.",
    [row["verdict"] for row in claims] == expected,
)

# %% [markdown]
# The theorems have experiments of their own:
# [1](paper/1_inferential_models.ipynb#What-goes-wrong-without-it),
# [2 to 4](paper/2_marginal_ims.ipynb#Predicting-both) and
# [5](paper/6_behrens_fisher.ipynb#Theorem-5-as-an-experiment). So do
# [the four remarks](paper/2_marginal_ims.ipynb#The-four-remarks) of §3.
#
# ## The claims of the talk
#
# The talk gives orders of accuracy for
# [$r$](talk/3_calibration.ipynb#Orders-of-accuracy), on one side and
# [on two](talk/3_calibration.ipynb#Why-two-sided-errors-cancel), for
# [$r^*$](talk/4_profiling.ipynb#The-modified-root), for
# [the bootstrap](talk/5_bootstrap.ipynb#Why-it-works,-and-why-the-fit-under-the-hypothesis-matters)
# in a linear exponential family, and for
# [the Bayesian $r^*$](talk/6_marginalising.ipynb#Pauper's-Bayes) as an approximation to
# a posterior.
#
# An error of order $k$ falls with slope $-k/2$ on log scales. At finite sizes a slope
# is a little off its limit, so it is allowed 0.15, where neighbouring orders are 0.5
# apart. A steeper slope is fine.


# %%
def record_order(what, order, sizes, errors):
    found = slope(sizes, errors)
    record("talk, accuracy", f"{what}: order {order}", found, found < -order / 2 + 0.15)


# %%
sizes = [8, 16, 32, 64]
upper, lower = (accuracy.errors("r", sizes, level) for level in (0.95, 0.05))
record_order("r, one-sided", 1, sizes, upper)
record_order("r, two-sided", 2, sizes, upper - lower)

# %%
record_order("r*, continuous data", 3, sizes, accuracy.errors("rstar", sizes))
record_order("bootstrap, linear family", 3, sizes, accuracy.errors("bootstrap", sizes))
record_order("Bayesian r*, for the posterior", 2, sizes, accuracy.laplace_errors(sizes))

# %% [markdown]
# For counts it says that $r^*$ is second order. That is so of
# [the mid-p value](talk/8_discreteness.ipynb#What-%22second-order%22-means-for-counts),
# which is what we measure. Don't read it as a promise about coverage, which jumps by an
# amount of order $n^{-1/2}$ whatever the method.

# %%
trials = [50, 200, 800, 3200]
jump, midway = discreteness.limit_errors("rstar", trials)
record_order("r*, counts", 2, trials, midway)
print(f"the slope of the jumps in coverage: {slope(trials, jump):.2f}")

# %% [markdown]
# It also says that exact binomial intervals are conservative. We take
# [the lowest 95% coverage](talk/8_discreteness.ipynb#Coverage-by-counting) in its
# example of ten trials.

# %%
lowest = discreteness.summary(10).where(method="exact")["lowest"][0]
record("talk, discreteness", "exact intervals are conservative", lowest, lowest >= 0.95)
of_the_talk = [row for row in claims if row["source"].startswith("talk")]
show(of_the_talk, "verdict", "what", "recomputed")

# %% tags=["check"]
claim("Every claim of the talk holds.", [row["verdict"] == "holds" for row in of_the_talk])
claim("The jumps are of first order.", abs(slope(trials, jump) + 0.5) < 0.15)

# %% [markdown]
# Every one holds. Three broader statements have experiments instead of a number: the
# rule of thumb for
# [many parameters](talk/3_calibration.ipynb#When-the-number-of-parameters-grows), the
# conjecture about
# [the bootstrap in curved families](talk/5_bootstrap.ipynb#Beyond-linear-families), and
# the warning about
# [a wrong prior](talk/6_marginalising.ipynb#What-a-wrong-prior-costs).
#
# ## Misprints
#
# These were found by reading, and none harms an argument. imlib follows the corrected
# form of each.
#
# | where in the paper | what |
# | --- | --- |
# | [§2.3](paper/1_inferential_models.ipynb#Step-A:-associate) | The A-step's set lacks the factor $n^{-1/2}$. |
# | [§4.1](paper/3_correlation.ipynb#The-three-steps) | The random set is for $W$ in (4.1), not $U$. |
# | [§5.2.1](paper/6_behrens_fisher.ipynb#A-misprint) | The weight $\xi$ has $\sigma_1$ and $\sigma_2$ exchanged. |
# | [§5.2.2](paper/7_gamma_mean.ipynb#Two-statistics,-and-the-shape-is-in-both) | The first sentence calls the mean $\mu$; it is $\psi$. |
# | [proof of Theorem 2](paper/2_marginal_ims.ipynb#Theorem-2:-only-the-shadow-counts) | The last equality should be "$\le$", which is all that the proof needs. |
#
# Machine extraction loses marks: in our text the bar of $\bar Y$ is missing twice. So
# these slips of a single symbol may be our text's, and not the authors'.
#
# | where | what our text has |
# | --- | --- |
# | paper §4.3 | $F$ for $F^{-1}$, in the set $\Psi_x(w)$ |
# | paper, proof of Theorem 4 | $\mathcal S^*$ once, and then $\mathcal S$ |
# | paper, proof of Theorem 5 | $Z_1(\psi)$ for $Z_1(\xi)$ |
# | talk, the marginal factorisation | $f(t; \psi, \lambda)$ for $f(t, a; \psi, \lambda)$ |
# | talk, marginalising | Cox and Wang, probably for Cox and Wong |
#
# ## Figures
#
# We worked from the documents' text and captions, and have not compared any figure with
# its original. A *reconstruction* also rests on data or settings that we had to choose.
#
# | figure | ours is | why |
# | --- | --- | --- |
# | [paper, Figure 1](paper/5_many_normal_means.ipynb#Figure-1) | a reconstruction | Its data are not published. |
# | [paper, Figure 2](paper/7_gamma_mean.ipynb#Figure-2) | a reconstruction | Its shapes are not listed. |
# | [talk, coverage against ψ](talk/7_poisson_channels.ipynb#Coverage-against-ψ:-a-reconstruction) | a reconstruction | Our text lacks its settings. |
# | [talk, binomial coverage](talk/8_discreteness.ipynb#The-talk's-figure) | recomputed | The caption fixes all that it draws. |
#
# ## Every number
#
# For reference, here is the whole list. The saved file also has the standard error of
# each of our simulated values.

# %%
formats = {"recomputed": ".4f", "standard_error": ".4f"}
imlib.Table(numbers + claims, formats=formats).save("scorecard", output_dir)
show(numbers, "verdict", "source", "what", "printed", "recomputed")

# %% [markdown]
# ## What to remember
#
# - All of Table 3, the uniform example, and Table 1 apart from one row reproduce.
# - Three things in the paper don't: that row, the upper end of the rats' interval, and
#   the bound (5.7) near its centre. One more, the second-order interval, we couldn't
#   identify.
# - One of the paper's statements holds for the random sets that it uses, but not as
#   widely as it is worded.
# - Every claim of the talk that we could test with one number holds.
# - A gap between two simulations means nothing until it is set against their standard
#   errors.
#
# ## Exercises
#
# **1.** If every cell were right, how often would the rule still mark at least one as
# not reproduced?
#
# <details><summary>Solution</summary>
#
# A normal difference exceeds three standard errors with probability 0.0027. For 63
# independent cells that gives $1 - 0.9973^{63} = 0.16$. The true rate is lower: some
# cells are exactly 0, the rule allows for rounding, and cells in one column of Table 3
# share their data sets.
#
# </details>

# %% tags=["solution"]
print(f"{1 - (1 - 2 * stats.norm.sf(3)) ** 63:.2f}")

# %% [markdown]
# **2.** Would a million data sets of our own make the comparison for Table 3 ten times
# sharper?
#
# <details><summary>Solution</summary>
#
# No. The printed values rest on 10,000, and their error stays. The standard error of a
# difference falls from $\sqrt{2p(1 - p)/10^4}$ to about $\sqrt{p(1 - p)/10^4}$, a gain
# of only $\sqrt 2$.
#
# </details>

# %% tags=["solution"]
for ours in (10_000, 1_000_000):
    print(f"{ours:>9,} of ours: {np.sqrt(0.95 * 0.05 * (1 / 10_000 + 1 / ours)):.4f} at p = 0.95")

# %% [markdown]
# ## Further reading
#
# The bibliography says how we know [the paper](bibliography.ipynb#Martin-and-Liu-2013)
# and [the talk](bibliography.ipynb#Davison). Table 3 comes from
# [Davison and Sartori 2008](bibliography.ipynb#Davison-and-Sartori-2008).
#
# That is the end of the path. Go [back to the start](start_here.ipynb) for the map, or
# to [the manual](../docs/methods.md) to choose a method for your own data.
