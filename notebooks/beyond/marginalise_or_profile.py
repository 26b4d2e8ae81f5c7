# %% [markdown]
# # Marginalise or profile?
#
# This goes beyond both documents. It puts the methods of Martin and Liu's *Marginal
# inferential models* and of Davison's talk on the same problems, and ends with a table
# of which to use when.
#
# Four components failed after 1, 2, 5 and 14 months. (The numbers are made up.) You
# model lifetimes as gamma, and want an upper bound on their mean. imlib offers five
# methods, and their 95% intervals end anywhere from about 20 months to over 100.
# **Which should you report?**

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval in the contests
n_resamples = 10_000  # data sets in a contest; a bootstrap gets fewer
n_means = 10  # normal means, in the first contest
n_pairs = 5  # pairs, for a correlation
sizes = (3, 10)  # two normal samples
n_gamma = 4  # gamma observations

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import behrens_fisher, channels, claim, counting, gamma

# %%
plot.use_style()
rng = np.random.default_rng(seed)
n_resamples, n_means, n_pairs = int(n_resamples), int(n_means), int(n_pairs)
n1, n2, n_gamma = int(sizes[0]), int(sizes[1]), int(n_gamma)

# %%
lifetimes = partial(imlib.gamma_mean, [1, 2, 5, 14], n_resamples=1999, rng=rng)
methods = ["im", "profile_im", "rstar", "bootstrap", "r"]
results = [lifetimes(method=method) for method in methods]

# %% alt="Five plausibility curves for the mean lifetime. The interval from r is much the shortest, and that of the marginal IM the longest."
ticks = [1, 2, 5, 10, 20, 50, 100]
ax = plot.compare(*results, limits=(1, 150))
ax.set(xlabel="Mean lifetime in months", xticks=ticks, xticklabels=ticks)
plt.show()

# %% tags=["check"]
claim(
    "The intervals end anywhere from about 20 months to over 100.",
    [results[-1].interval().high < 21, results[0].interval().high > 100],
)

# %% [markdown]
# The bars under the curves are the five intervals. The shortest is the most tempting,
# but one data set can't say whether it is honest. For that we need to know the truth,
# and repeat the experiment.
#
# ## The contestants and the rules
#
# Every method must somehow get rid of the nuisance parameter, to leave the one that we
# want, $\psi$.
#
# | method | what it does with the nuisance parameter |
# | --- | --- |
# | marginal IM (`im`) | leaves out the auxiliary variables tied to it; if some dependence remains, guards against its worst value |
# | Bayes (`bayes`, `rstar_bayes`) | averages over it, with a prior |
# | [likelihood root](../talk/4_profiling.ipynb) $r$ (`r`) | profiles: sets it to its best fit at each $\psi$, and takes the signed root of the likelihood ratio statistic as normal |
# | modified root $r^*$ (`rstar`) | profiles, and corrects $r$ for the bias that this causes |
# | bootstrap (`bootstrap`) | profiles, and simulates the distribution of $r$ at the best fit |
# | profile IM (`profile_im`) | uses [a reference distribution that is safe for every value](sharper_intervals.ipynb); for a gamma mean, that is the classical conditional test; for any other model, it [searches for the worst value](valid_for_any_model.ipynb) |
# | `fisher_z`, `welch` | the textbook approximations for a correlation and for two means; Welch's plugs in an estimate |
#
# An interval can miss in two ways: it can lie wholly above the truth (*too high*), or
# wholly below it (*too low*). Each is allowed half of the error rate, which we call the
# *tail*: 2.5% for a 95% interval. We count the two apart, since errors on opposite
# sides can cancel, and a user often cares about one side only.
#
# Each table gives the Monte Carlo `error` of a share, and marks the shares that are
# over four errors above the tail.

# %%
tail = (1 - level) / 2


def too_often(row, column):
    return column.startswith("too") and row[column] > tail + 4 * row["error"]


# %%
def show(rows, size=n_resamples):
    error = np.sqrt(tail * (1 - tail) / size)
    formats = {"too high": ".1%", "too low": ".1%", "error": ".2%", "length": ".2f"}
    rows = [row | {"error": error} for row in rows]
    return imlib.Table(rows, formats=formats, bold=too_often)


# %% [markdown]
# We chose small samples and awkward settings on purpose. With plenty of data and few
# nuisance parameters, the methods agree.
#
# ## When an exact IM exists
#
# We observe $n$ normal means once each, and want the length $\psi$ of their vector
# ([§4.3](../paper/5_many_normal_means.ipynb)). The true length is 5. The direction is a
# nuisance parameter of $n - 1$ dimensions, which is a lot for $n$ observations.
#
# We run this first contest by hand. Each method gives a *significance function*, which
# falls from 1 to 0 as $\psi$ rises, and its interval is where that lies between the
# tail and one minus the tail.
#
# - The IM takes the distribution function of $\lVert x\rVert^2$, which is noncentral
#   $\chi^2_n(\psi^2)$.
# - Bayes, with a flat prior on the means, takes the posterior probability above $\psi$.
#   Given the data, $\psi^2$ is $\chi^2_n(\lVert x\rVert^2)$.
# - The best fit of length $\psi$ points along $x$, so $r = \lVert x\rVert - \psi$. The
#   modified root adds $\frac{n - 1}{2r}\log(\psi/\lVert x\rVert)$. Each is put into the
#   normal distribution function.

# %%
psi = 5
x = rng.normal(psi / np.sqrt(n_means), 1, (n_resamples, n_means))
radius = np.linalg.norm(x, axis=1)
r = radius - psi
rstar = r + (n_means - 1) / (2 * r) * np.log(psi / radius)

# %%
at_truth = {
    "im": stats.ncx2.cdf(radius**2, n_means, psi**2),
    "r": stats.norm.cdf(r),
    "rstar": stats.norm.cdf(rstar),
    "bayes": stats.ncx2.sf(psi**2, n_means, radius**2),
}

# %% [markdown]
# An interval is too high if its significance function is still near 1 at the truth, and
# too low if it is already near 0.

# %%
many_means = show(
    {"method": method, "too high": np.mean(w > 1 - tail), "too low": np.mean(w < tail)}
    for method, w in at_truth.items()
)
many_means

# %% tags=["check"]
for method in ("im", "bayes"):
    ours = imlib.norm_of_means(x[:50], method=method, axis=-1).significance_function(psi)
    claim(f"imlib's {method} is the one above.", np.allclose(ours, at_truth[method][:50]))

# Here and below, a simulated share is allowed 4.5 Monte Carlo errors.
shares = np.array([many_means["too high"], many_means["too low"]])
excess = dict(zip(at_truth, (shares.T - tail) / many_means["error"][0], strict=True))
claim("The IM misses as often as it says, on each side.", abs(excess["im"]) < 4.5)
exact = stats.ncx2.sf((psi + stats.norm.isf(tail)) ** 2, n_means, psi**2)
claim("r lands too high, and Bayes more so.", exact > tail and excess["bayes"][0] > excess["r"][0])
claim(
    "r* removes nearly all of that excess.",
    abs(excess["rstar"]) < 4.5 + excess["r"][0] / 100,
)

# %% [markdown]
# Noise lengthens a vector. Plain profiling ignores that, and lands too high. Averaging
# over a flat prior adds the same bias a second time, and is far worse. The IM is exact.
# The correction in $r^*$ removes nearly all of the bias. The bootstrap needs no row:
# $r$'s distribution doesn't depend on the direction, so it would be the IM plus noise.
#
# ### The same contest, for any problem
#
# `imlib.coverage` does this counting. It needs `simulate(rng, size)`, which returns
# `size` data sets; `infer(data)`, which analyses them; and the truth. An interval is
# too high when its lower limit fails to cover.


# %%
def misses(simulate, infer, truth, size):
    options = {"levels": 1 - tail, "n_resamples": size, "rng": seed}
    study = imlib.coverage(simulate, infer, truth=truth, **options)
    return {"too high": 1 - study.lower, "too low": 1 - study.upper}


# %% [markdown]
# We want lengths too. They cost more, so they get one data set in fifty. `length` will
# be the median ratio to the first method's interval on the same data. A short interval
# is a merit only in a row with no mark.


# %%
def lengths(simulate, infer, scale, size):
    data = simulate(np.random.default_rng(seed), size // 50 + 1)
    low, high = infer(data).interval(level)
    return scale(high) - scale(low)


# %%
def contest(simulate, infer, methods, truth, scale=np.asarray, size=n_resamples):
    first, rows = lengths(simulate, partial(infer, method=methods[0]), scale, size), []
    for method in methods:
        entrant = partial(infer, method=method)
        row = {"method": method} | misses(simulate, entrant, truth, size)
        row["length"] = np.median(lengths(simulate, entrant, scale, size) / first)
        rows.append(row)
    return show(rows, size)


# %% [markdown]
# The [correlation](../paper/3_correlation.ipynb) also has an exact IM. Its rival is
# Fisher's $z$, and lengths are on Fisher's scale. The true value is 0.6.


# %%
def pairs(rng, size):
    x, noise = rng.normal(size=(2, size, n_pairs))
    return x, 0.6 * x + 0.8 * noise


# %%
def correlate(data, method):
    return imlib.correlation(*data, method=method, axis=-1)


table = contest(pairs, correlate, ["im", "fisher_z"], 0.6, np.arctanh, 5 * n_resamples)
table

# %% tags=["check"]
exact, fisher = table.rows
gaps = np.array([exact["too high"], exact["too low"]]) - tail
claim("The IM misses as often as it says, on each side.", abs(gaps) < 4.5 * exact["error"])
claim("Fisher's z is too high more often than too low.", fisher["too high"] > fisher["too low"])
claim("Fisher's interval is the longer.", fisher["length"] > 1)

# %% [markdown]
# Fisher's interval is lopsided, and longer too. So when we have a
# [regular association](../paper/2_marginal_ims.ipynb), which means that the nuisance
# parameter drops out with its own auxiliary variables, there is no trade to make. Use
# its IM. The same holds for a ratio of means, whose contest is in
# [Fieller and Creasy](../paper/4_fieller_creasy.ipynb).
#
# ## When the paper uses a bound
#
# The paper's last two problems are where the choice is real. First, two normal samples
# with equal means ([§5.2.1](../paper/6_behrens_fisher.ipynb)). The first, which is the
# small one, carries a share $\xi$ of the variance of their difference: here 85%.


# %%
def two_samples(rng, size, xi=0.85):
    first = rng.normal(0, np.sqrt(n1 * xi), (size, n1))
    second = rng.normal(0, np.sqrt(n2 * (1 - xi)), (size, n2))
    return first, second


# %%
def subtract(data, method):
    return imlib.difference_of_means(*data, method=method, axis=-1)


# %%
methods = ["profile_im", "im", "welch", "r", "rstar"]
table = contest(two_samples, subtract, methods, truth=0, size=3 * n_resamples)
table

# %% tags=["check"]
found = [behrens_fisher.performance(method, (n1, n2), 0.85, level) for method in methods]
exact = (1 - np.array([result.two_sided for result in found])) / 2
gaps = abs(np.array([table["too high"], table["too low"]]) - exact)
errors = table["error"] * (exact / tail) ** 0.5 + 1 / n_resamples  # and a stray miss
claim("The simulation agrees with quadrature.", gaps < 4.5 * errors)
claim("Both IMs keep within the tail.", exact[:2] < tail + 1e-6)
claim("r misses too often, and more often than r*.", exact[3] > max(tail, exact[4]))
claim("r* is shorter than the profile IM.", table["length"][4] < 1)
claim("The paper's IM is longer than the profile IM.", table["length"][1] > 1)

# %% [markdown]
# Next is the setting of our opening question: a few gamma observations, here with shape
# 1 and mean 1 ([§5.2.2](../paper/7_gamma_mean.ipynb)). Lengths are on the log scale.


# %%
def gamma_samples(rng, size):
    return rng.gamma(1, 1, (size, n_gamma))


# %%
average = partial(imlib.gamma_mean, axis=-1)
methods = ["profile_im", "im", "r", "rstar"]
table = contest(gamma_samples, average, methods, truth=1, scale=np.log)
table

# %% tags=["check"]
exact = np.squeeze([gamma.misses(method, [tail], n_gamma, [1]) for method in methods]).T
gaps = abs(np.array([table["too low"], table["too high"]]) - exact)
errors = table["error"] * (exact / tail) ** 0.5 + 1 / n_resamples  # and a stray miss
claim("The simulation agrees with quadrature.", gaps < 4.5 * errors)
claim("The profile IM is exact, to quadrature's 0.00001.", abs(exact[:, 0] - tail) < 1e-5)
claim("The paper's IM keeps within the tail.", exact[:, 1] < tail)
claim("r misses too often.", exact[:, 2].mean() > tail)
claim("r* is under a tenth shorter than the profile IM.", 0.9 < table["length"][3] < 1)
claim("The paper's IM is longer than the profile IM.", table["length"][1] > 1)

# %% [markdown]
# The bootstrap refits many simulated samples for each data set, so we give it a tenth
# of the data sets. It simulates just enough for the tail to be five ranks: 199 samples,
# at 95%.

# %%
resample = partial(average, n_resamples=int(np.ceil(5 / tail)) - 1, rng=rng)
methods = ["profile_im", "bootstrap"]
table = contest(gamma_samples, resample, methods, 1, np.log, n_resamples // 10)
table

# %% tags=["check"]
gaps = abs(np.array([table["too high"][1], table["too low"][1]]) - tail)
claim("The bootstrap comes close to the level.", gaps < 4.5 * table["error"][1])

# %% [markdown]
# The pattern is the same in both problems. Plain $r$ is short because it is wrong. The
# paper's IM is safe, and long. $r^*$ comes close to the level, as does the bootstrap.
# The profile IM is only a little longer than $r^*$, and has the guarantee.
#
# Neither profile IM is wholly new. For two means, most of its gain over the paper's
# interval is already in that of [Banerjee 1960](../bibliography.ipynb#Banerjee-1960).
# For a gamma mean it is the classical conditional test
# ([Jensen 1986](../bibliography.ipynb#Jensen-1986)), and so it is exact. For the four
# components, report that one.

# %%
results[1]

# %% [markdown]
# ### The worst case, as the sample grows
#
# One setting can flatter a method, and in practice we don't know which setting we are
# in. Quadrature lets us take the *worst* chance of a miss on one side over the nuisance
# parameter, with no simulation.


# %%
def worst_of_two_means(method, n):
    shares = behrens_fisher.weights(21)  # values of ξ from 0 to 1
    found = behrens_fisher.performance(method, (n, 20), shares, level)
    return (1 - found.two_sided.min()) / 2


# %%
def worst_of_gamma(method, n):
    return np.max(gamma.misses(method, [tail], n, np.geomspace(0.3, 100, 6)))


# %%
ns = [2, 3, 5, 10, 20]
dashes = {"r": "--", "rstar": "-.", "profile_im": "-", "im": ":"}
of_gamma = {m: [worst_of_gamma(m, n) for n in ns] for m in dashes}
dashes["welch"] = "--"
of_two_means = {m: [worst_of_two_means(m, n) for n in ns] for m in dashes}

# %% [markdown]
# The figure divides each chance by the tail. Look for the sample size at which each
# curve comes down to 1.

# %% alt="The worst chance of a miss against sample size, for two means and for a gamma mean. Both IMs never exceed the promised chance, r* nearly reaches it by five observations, and r is still above it at twenty."
fig, axes = plt.subplots(1, 2, figsize=(8, 3.5), sharey=True)
for ax, curves in zip(axes, [of_two_means, of_gamma], strict=True):
    for m, worst in curves.items():
        ax.loglog(ns, np.divide(worst, tail), "." + dashes[m], **plot.style(m))
    ax.set(xlabel="Sample size", xticks=ns, xticklabels=ns)
    ax.set(yticks=[1, 2, 4, 8], yticklabels=[1, 2, 4, 8])
    ax.minorticks_off()
axes[0].set(title="Two means, the other sample of 20", ylabel="Worst ÷ promised misses")
axes[1].set(title="Gamma mean, shapes 0.3 to 100")
axes[0].legend()
plt.show()

# %% tags=["check"]
for curves in (of_two_means, of_gamma):
    worst = {method: np.divide(chances, tail) for method, chances in curves.items()}
    claim("Both IMs hold, to quadrature's error.", max(*worst["im"], *worst["profile_im"]) < 1.0001)
    claim("r* misses too often with two observations.", worst["rstar"][0] > 1.15)
    claim("With five, r* is within a fifth of the tail.", worst["rstar"][2] < 1.2)
    claim("r is further off with twenty than r* with five.", worst["r"][-1] > worst["rstar"][2])

# %% [markdown]
# Both IMs hold from two observations up (in the first panel their curves coincide).
# $r^*$ misses too often with two observations, and is close from five. Plain $r$ is
# further off with twenty than $r^*$ is with five.
#
# ## Counts
#
# The talk's own example has ten Poisson channels, and so twenty nuisance parameters
# ([Table 3](../talk/7_poisson_channels.ipynb)). The true signal is 2. Its Bayesian
# entry uses a prior that was *designed* to give good coverage.

# %%
beta, efficiency, t, u = channels.TEN_CHANNELS


def ten_channels(rng, size):
    means = efficiency * 2 + beta, beta * t, efficiency * u
    return tuple(rng.poisson(mean, (size, 10)) for mean in means)


# %%
def signal(y, **options):
    return imlib.poisson_signal(*y, t=t, u=u, nonnegative=False, axis=-1, **options)


table = contest(ten_channels, signal, ["rstar", "r", "rstar_bayes"], truth=2)
table

# %% [markdown]
# The bootstrap is slow here, so we skip its lengths, and let the tail be just two
# ranks. That adds noise to each p-value, but hardly moves the share of misses.

# %%
draws, size = int(np.ceil(2 / tail)) - 1, n_resamples // 25
resample = partial(signal, method="bootstrap", n_resamples=draws, rng=rng)
row = {"method": "bootstrap"} | misses(ten_channels, resample, 2, size)
resampled = show([row], size)
resampled

# %% tags=["check"]
for row in table.rows + resampled.rows:
    gaps = abs(np.array([row["too high"], row["too low"]]) - tail)
    claim(f"{row['method']} is within 0.006 of the tail.", gaps < 0.006 + 4.5 * row["error"])
claim("The lengths are within 5% of each other.", abs(table["length"] - 1) < 0.05)

# %% [markdown]
# All four are usable: no share is far from the tail, because each channel has counts
# that measure its nuisance parameters. Table 3 looks more closely, and finds $r^*$ the
# most accurate. The Bayesian row is about as good as plain $r$, and far better than in
# the first contest: what failed there was the flat prior, not averaging as such.
#
# With one channel and a handful of events, the trouble is discreteness. Here the signal
# is 2.6, over a background of 0.3 that is measured with twice the exposure.


# %%
def one_channel(rng, size):
    return rng.poisson(2.6 + 0.3, size), rng.poisson(0.3 * 2, size)


def excess_of(counts, method):
    return imlib.on_off(*counts, t=2, method=method)


# %%
methods = ["profile_im", "cls", "r", "rstar"]
table = contest(one_channel, excess_of, methods, truth=2.6)
table

# %% tags=["check"]
sums = [counting.exact_coverage(2.6, 0.3, 2, method=m, levels=1 - tail) for m in methods]
exact = 1 - np.array([[shares.lower, shares.upper] for shares in sums]).T
gaps = abs(np.array([table["too high"], table["too low"]]) - exact)
allowed = 4.5 * np.sqrt(exact / n_resamples) + 2 / n_resamples  # two stray misses, for rare ones
claim("The simulation agrees with the sum over all counts.", gaps < allowed)
claim("The profile IM and CLs keep within the tail.", exact[:, :2] < tail)
claim("r is too low more often than r*.", exact[1, 2] >= exact[1, 3])

# %% [markdown]
# No method can hit the tail exactly with so few possible outcomes. The profile IM errs
# on the safe side, as it has at every setting that we have
# [computed](counting_experiment.ipynb), though we have no proof for its limits. So does
# `cls`, a variant whose upper limit can't be driven to 0 by a lucky deficit of events.
# Whether the roots are safe [depends on the signal](counting_experiment.ipynb). The
# talk draws the same choice for [a binomial proportion](../talk/8_discreteness.ipynb):
# right on average, or never below the level.
#
# ## On a boundary
#
# Three studies estimate one mean, and their true effects vary about it with an unknown
# variance. That variance is often estimated as 0, where $r^*$ is not defined. The
# paper has no IM for this problem, but the profile IM needs no derivation: it takes the
# [worst case of the root's tail](valid_for_any_model.ipynb) over the variance.

# %%
errors_of_studies = np.sqrt([0.02, 0.09, 0.05])


def three_studies(rng, size):
    return rng.normal(0, np.sqrt(errors_of_studies**2 + 0.2), (size, 3))


# %%
pool = partial(imlib.meta_analysis, se=errors_of_studies, axis=-1)
methods = ["profile_im", "r", "wald"]
table = contest(three_studies, pool, methods, truth=0, size=n_resamples // 5)
table

# %% tags=["check"]
missed = (table["too high"] + table["too low"]) / 2
claim("The profile IM keeps within the tail.", missed[0] < tail + 4.5 * table["error"][0])
claim("r misses too often, and Wald's interval more so.", tail < missed[1] < missed[2])
claim("The profile IM is much the longest.", table["length"][1:] < 0.8)

# %% [markdown]
# Plain $r$ and Wald's interval are short because they are wrong. The profile IM is much
# longer, since three studies say very little about how much studies vary.
#
# ## What to remember
#
# - Neither marginalising nor profiling is safe by itself. A flat prior and a plain
#   profile both failed.
# - What works is calibration: by an exact pivot, a bound, conditioning, a correction or
#   a simulation.
# - A guarantee is free with a regular association, and cheap with the profile IM. Where
#   there is none, $r^*$ is usually close.
# - All of it assumes that the model is right.
#
# ## Exercises
#
# **1.** Does more data rescue the flat prior, or plain $r$, in the first contest? Try
# 100 means, each of size 1.6.
#
# <details><summary>Solution</summary>
#
# No: both get worse, because each new observation brings a new nuisance parameter. The
# bias of $\lVert x\rVert$ grows like $\sqrt n$ while its standard error stays near 1.
# The IM is still exact.
#
# </details>

# %% tags=["solution"]
x = rng.normal(1.6, 1, (2_000, 100))
too_high = stats.norm.cdf(np.linalg.norm(x, axis=1) - 16) > 1 - tail
print(f"r is too high {too_high.mean():.1%} of the time")
for method in ("bayes", "im"):
    w = imlib.norm_of_means(x, method=method, axis=-1).significance_function(16)
    print(f"{method} is too high {np.mean(w > 1 - tail):.1%} of the time")

# %% [markdown]
# **2.** Rerun the two-sample contest with the small sample carrying only 20% of the
# variance. Welch's interval does well there. What does each IM's guarantee cost in this
# easy setting?
#
# <details><summary>Solution</summary>
#
# The paper's interval is much longer than Welch's, and the profile IM's only a little
# longer. Nor could you rely on being in the easy setting: a few observations that
# happen to lie close together look just like it, and those are the samples on which
# Welch misses.
#
# </details>

# %% tags=["solution"]
contest(partial(two_samples, xi=0.2), subtract, ["welch", "profile_im", "im"], truth=0)

# %% [markdown]
# ## Which method, when
#
# | your problem | use | what you get | avoid |
# | --- | --- | --- | --- |
# | a normal mean, a correlation, a ratio of means, the length of a mean vector | the default, the paper's IM | the stated coverage, by proof (more, for a length of 0) | Fisher's $z$ with few pairs; a flat prior on many means |
# | two normal means | `method="profile_im"` | at least the level, by proof; never longer than the paper's IM | `welch` with fewer than five in a sample; `r` |
# | a gamma mean | `method="profile_im"` | exactly the level, by proof | `r`; `rstar` with two or three observations |
# | either of those, following the paper | the default, `im` | at least the usual levels: proved for two means, computed for the gamma | tiny samples, where it is long |
# | one count over a background | `on_off`'s default, `profile_im` | at least the level: proved for a discovery, computed for limits | `r` with few events |
# | the same, for an upper limit that a deficit can't shrink to 0 | `method="cls"` | a limit at least as high | |
# | several channels, or an uncertain efficiency | `poisson_signal`'s default, which is `rstar`, or `pooled` for sparse counts | about the level or more; no proof | any root on many sparse channels |
# | a proportion, or a ratio of rates | `exact` if the level must hold; to be near it on average, `score` for a proportion and `rstar` for rates | see [discreteness](../talk/8_discreteness.ipynb) | `wald` for a proportion |
# | two proportions | `two_proportions`' default, `profile_im` | at least the level, by a search over exact tails; zero cells are ordinary | `r` with a zero cell |
# | a meta-analysis | `meta_analysis`' default, `profile_im` | at least the level, by search and simulation, from two studies up | `wald` and `r` with few studies |
# | [your own smooth model](your_own_model.ipynb) | `from_model`, with `rstar` | third-order accuracy for continuous data; check it with `imlib.coverage` | `wald` and `r` in small samples |
# | the same, and you doubt $r^*$ | `method="bootstrap"` | a second opinion, for many more fits | far tails, which need a vast simulation |
# | the same, with an estimate on a boundary, or the level must hold | [`method="profile_im"`](valid_for_any_model.ipynb) | at least the level, as far as a search can tell | `r` on a boundary |
# | you have a prior that you trust | `from_model`, with `rstar_bayes` | a posterior probability, as good as the prior | reading it as coverage |
#
# ## Further reading
#
# [Stein 1959](../bibliography.ipynb#Stein-1959) found the flat prior's failure on many
# means. [Scheffé 1970](../bibliography.ipynb#Scheffé-1970) compares intervals for two
# means, and
# [Fraser, Reid and Wong 1997](../bibliography.ipynb#Fraser,-Reid-and-Wong-1997) treat
# the gamma mean by $r^*$.
#
# Next: [false confidence](false_confidence.ipynb), where a flat prior grows surer as
# the data get worse.
