# %% [markdown]
# # The mean of a gamma sample
#
# This follows §5.2.2 and §6 of Martin and Liu, *Marginal inferential models*.
#
# Twenty rats were exposed to radiation, and their survival times recorded (Gross and
# Clark, *Survival Distributions*). **What is the mean survival time?**
#
# The times are positive, so we model them as a gamma sample with mean $\psi$ and shape
# $\alpha$ (the paper's letter, which here is not a level). A large shape makes the
# gamma nearly normal; a small one makes most observations tiny and a few enormous. We
# don't know the shape, and we want an interval for $\psi$ that is right whatever it is.
#
# The plan is that of [the last notebook](6_behrens_fisher.ipynb): find a quantity whose
# distribution depends only a little on the nuisance parameter, then find one
# distribution with fatter tails than any that it can have. There, Hsu had proved the
# bound. Here the paper offers a picture, which we redraw and then examine more closely.
# (Symbols are on the [notation page](../notation.ipynb).)

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval, except in the comparison with print
sizes = [2, 5]  # two sample sizes for Figure 2 and the experiments; these are the paper's
shapes = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100, 1000]  # the thin curves of Figure 2
n_resamples = 10_000  # simulated samples in each experiment
output_dir = None  # a folder in which to save Figure 2

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import special, stats

import imlib
from imlib import plot
from imlib.studies import claim, gamma, rats

# %%
plot.use_style()
rng, tail = np.random.default_rng(seed), (1 - level) / 2
sizes, n_resamples = [int(size) for size in sizes], int(n_resamples)

# %%
times = imlib.datasets.rats()
print(np.sort(times).astype(int))

# %% [markdown]
# ## Two statistics, and the shape is in both
#
# The data enter the likelihood through $T_1$, the log of their mean, and $T_2$, the
# mean of their logs. (The paper's first sentence calls the mean $\mu$; from then on it
# is $\psi$.) Changing $\psi$ only rescales the data, so an association is
#
# $$
# T_1 - \log\psi = V_1, \qquad T_1 - T_2 = V_2,
# $$
#
# where the auxiliary variables $V_1$ and $V_2$ are independent, and their distributions
# depend on $\alpha$ alone. $V_1$ is the error of the sample mean on a log scale. $V_2$
# is the log of the ratio of the arithmetic to the geometric mean. It is positive, it
# grows with the spread of the data, and we observe it.
#
# If we knew $\alpha$ we would be done, because $n\alpha e^{V_1}$ has the gamma
# distribution function $F_{n\alpha}$, with shape $n\alpha$ and scale 1. But that
# distribution changes with $\alpha$, so we cannot just ignore the second equation: this
# association is not regular. We must use $V_2$ to learn about $\alpha$, and then allow
# for having learnt it imperfectly.

# %%
n, mean = times.size, times.mean()
v2 = np.log(mean) - np.log(times).mean()
print(f"n = {n}, mean = {mean:.2f}, V2 = {v2:.4f}")

# %% [markdown]
# To simulate $V_1$ and $V_2$ we may take $\psi = 1$. At a small shape many observations
# are too near 0 for a computer to hold, so we draw their *logs*. Mean 1 needs the scale
# $1/\alpha$. At any scale, a gamma variable of shape $\alpha$ is one of shape
# $\alpha + 1$ times $U^{1/\alpha}$, with $U$ uniform, and $-\log U$ is exponential.


# %%
def draw(n, shape, count=n_resamples):
    logs = np.log(rng.gamma(shape + 1, 1 / shape, (count, n)))
    logs -= rng.exponential(size=(count, n)) / shape
    v1 = special.logsumexp(logs, axis=1) - np.log(n)
    return v1, v1 - logs.mean(axis=1)


# %%
def share_below(values, points):
    return np.searchsorted(np.sort(values), points, side="right") / len(values)


# %% [markdown]
# ## What the spread says about the shape
#
# $V_2$ is roughly proportional to $1/\alpha$. Jensen (1986) made this precise at the
# two extremes: $2n\alpha V_2$ tends to $\chi^2_{n-1}$ as $\alpha \to \infty$, and to
# $\chi^2_{2n-2}$ as $\alpha \to 0$. The first is the familiar law of a normal sample's
# variance. Below, look for simulated curves that cross from one limit to the other as
# the shape falls, and never leave the strip between them.

# %%
x = np.linspace(0, 20, 201)
curves = {a: share_below(2 * 5 * a * draw(5, a)[1], x) for a in (1e4, 1, 0.1, 1e-4)}

# %% alt="Four simulated distribution functions, which move from chi-squared on 4 degrees of freedom to chi-squared on 8 as the shape falls."
fig, ax = plt.subplots()
for df, place in [(4, 2.6), (8, 9.6)]:
    ax.plot(x, stats.chi2.cdf(x, df), color="0.85", linewidth=6)
    ax.text(place, 0.58, rf"$\chi^2_{df}$", ha="center", fontsize="large")
for (a, curve), colour in zip(curves.items(), plt.cm.viridis([0.8, 0.55, 0.3, 0]), strict=True):
    ax.plot(x, curve, color=colour, label=f"shape {a:g}")
ax.set(xlabel=r"$2n\alpha V_2$, for $n = 5$", ylabel="Distribution function")
ax.legend()
plt.show()

# %% tags=["check"]
slack = 2.5 / np.sqrt(n_resamples)  # a simulated curve strays this far once in 100,000 runs
left, right = stats.chi2.cdf(x, 4), stats.chi2.cdf(x, 8)
claim("A huge shape gives χ² on n − 1.", abs(curves[1e4] - left) < slack)
claim("A tiny shape gives χ² on 2n − 2.", abs(curves[1e-4] - right) < slack)
for curve in curves.values():
    claim("Every shape lies between them.", (right - slack < curve) & (curve < left + slack))

# %% [markdown]
# The outer curves lie on the two limits. Eight orders of magnitude in the shape change
# the degrees of freedom by only a factor of two, so $V_2$ gives a usable estimate of
# $\alpha$ at every shape. The paper's estimate $\kappa$ is the shape at which the
# expected $V_2$ equals the observed one. With $g$ the digamma function, it solves
#
# $$g(n\kappa) - g(\kappa) - \log n = V_2.$$
#
# The left side falls steadily as $\kappa$ rises. We will need thousands of solutions,
# so we tabulate it once and read the table backwards. (Beyond the table's ends `interp`
# gives the end value, which the paper's repair below makes harmless.)


# %%
def kappa(v2, n):
    a = np.geomspace(1e10, 1e-8, 4000)
    expected = special.digamma(n * a) - special.digamma(a) - np.log(n)
    return np.exp(np.interp(np.log(v2), np.log(expected), np.log(a)))


# %%
print(f"for the rats, κ = {kappa(v2, n):.4f}")

# %% [markdown]
# ## An approximate pivot
#
# Now treat $\kappa$ as if it were the shape, and put the result on a normal scale:
#
# $$
# Z_1 = \Phi^{-1}\bigl(F_{n\kappa}(n\kappa\, e^{V_1})\bigr).
# $$
#
# With the true shape in place of $\kappa$ this would be exactly standard normal. With
# an estimate it has heavier tails, just as a $t$ statistic does. Indeed, as
# $\alpha \to \infty$ the data become normal and $Z_1$ *becomes* the $t$ statistic.
#
# The left tail needs care. With a tiny shape, $e^{V_1}$ can underflow to 0 while $F$ is
# still far from 0. Near 0, $F_a(x)$ is $x^a/\Gamma(a + 1)$, so there we work through
# $\log x$.


# %%
def pivot(v1, estimate, n):
    a = n * estimate
    log_x = np.log(a) + v1
    near_zero = np.exp(a * np.minimum(log_x, -600) - special.gammaln(a + 1))
    below = np.where(log_x < -600, near_zero, special.gammainc(a, np.exp(log_x)))
    return stats.norm.ppf(below)


# %% [markdown]
# ### Student's t is a limit, and not a bound
#
# The distribution of $Z_1$ can also be had without simulation. Given $V_2$, the event
# $Z_1 \le z$ is a bound on $V_1$, whose probability is a gamma distribution function.
# One numerical integral over $V_2$ finishes the job, and `gamma.distribution` does it.
# Here is the greatest distance from $t_4$ when $n = 5$.

# %%
z, growing = np.linspace(-6, 6, 49), [1, 100, 10_000, 1_000_000]
gaps = np.abs(gamma.distribution("plain_pivot", z, 5, growing) - stats.t.cdf(z, 4)).max(axis=1)
rows = [{"shape": a, "distance from t": gap} for a, gap in zip(growing, gaps, strict=True)]
imlib.Table(rows, formats=".5f")

# %% tags=["check"]
claim("Z₁ tends to t, about tenfold nearer in each row.", gaps[1:] < gaps[:-1] / 5)
claim("At a shape of a million it is t to four places.", gaps[-1] < 1e-4)

# %% [markdown]
# It is tempting to stop here and use $t_{n-1}$ as the bound: large shapes give $V_2$
# its fewest degrees of freedom, so surely they give $Z_1$ its fattest tails. To test
# that, count the misses on each side. A very negative $Z_1$ means that the sample mean
# fell far short of $\psi$, and then the *upper* limit misses. If $t_{n-1}$ is a bound,
# each limit of a 95% interval misses at most 2.5% of the time, and no curve below rises
# above the dotted line.

# %%
grid = np.geomspace(0.01, 1000, 31)
plain = {size: gamma.misses("plain_im", [0.025], size, grid) for size in (2, 5)}

# %% alt="Chances of a miss against the shape, for samples of 2 and 5. The upper limit's rises above the allowed 0.025, and the lower limit's stays below it."
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.2))
for ax, (size, (upper, lower)) in zip(axes, plain.items(), strict=True):
    ax.semilogx(grid, upper, color=plot.VERMILION, label="upper limit too low")
    ax.semilogx(grid, lower, "--", color=plot.GREY, label="lower limit too high")
    ax.axhline(0.025, color=plot.BLACK, linestyle=":", linewidth=0.8)
    ax.set(title=f"Plain $\\kappa$ with a $t$ bound, $n = {size}$", xlabel="Shape")
axes[0].set(ylabel="Probability of a miss", ylim=(0, 0.033))
axes[1].legend(loc="lower right")
plt.show()

# %%
print(f"worst for the upper limit at n = 2: {plain[2][0].max():.4f}")
print(f"P(V1 < 0) at n = 2 and shape 0.5:   {special.gammainc(1, 1):.2f}")

# %% tags=["check"]
for upper, lower in plain.values():
    claim("With a t bound the upper limit misses too often.", upper.max() > 0.026)
    claim("The lower limit and the interval don't.", (lower < 0.025) & (upper + lower < 0.05))

# %% [markdown]
# The upper limit misses too often over a wide range of shapes, so $t_{n-1}$ is no
# bound, as the paper says. The cause is skewness. Extreme values of $Z_1$ come from
# samples whose observations happen to lie close together. Then $\kappa$ is far too
# large, and $Z_1$ is huge with the sign of $V_1$. For normal data that sign is a fair
# coin. But a gamma sample's mean falls short of $\psi$ more often than not, so more
# than half of these accidents land in the left tail. The lower limit gains more than
# the upper one loses, so a count of two-sided misses would have hidden the fault. The
# paper's Definition 5 asks for a bound on each side: one variable is *fatter* than
# another if it puts at least as much probability in every tail, left and right. Its
# Theorem 5, [met before](6_behrens_fisher.ipynb), says that such a bound keeps an IM valid.
#
# ## The repair
#
# The paper's repair has two parts. First, shrink the estimate of the shape. Jensen's
# limits suggest that $2n\alpha V_2$ is about $\chi^2_\nu$, for some $\nu$ from $n - 1$
# to $2n - 2$. Estimate that by $\hat\nu = 2n\kappa V_2$, kept within this range, and
# match the *median* $m(\hat\nu)$ of the $\chi^2$ where $\kappa$ matched its mean:
#
# $$\kappa^\star = \frac{m(\hat\nu)}{2nV_2}.$$
#
# From here on, $Z_1$ uses $\kappa^\star$ in both places where it had $\kappa$.


# %%
def kappa_star(v2, n):
    nu = np.clip(2 * n * kappa(v2, n) * v2, n - 1, 2 * n - 2)
    return stats.chi2.median(nu) / (2 * n * v2)


# %% [markdown]
# Second, widen the bound's left half by a factor $c_n$:
#
# $$
# Z_1^\star \sim \tfrac12\, t_{n-1}^+ + \tfrac12\, (c_n t_{n-1})^-, \qquad
# c_n = \sqrt{\frac{2n - 2}{m(2n - 2)}}. \tag{5.7}
# $$
#
# That is, $Z_1^\star$ is a $t_{n-1}$ variable, multiplied by $c_n$ whenever it is
# negative.


# %%
def c(n):
    return np.sqrt((2 * n - 2) / stats.chi2.median(2 * n - 2))


# %%
def bound(z, n):
    return stats.t.cdf(np.where(z < 0, z / c(n), z), n - 1)


# %% [markdown]
# For the rats, $V_1 = \log(\bar x/\psi)$. The interval is the set of $\psi$ that keep
# $Z_1$ within the central part of $Z_1^\star$. So we take the two quantiles of the
# bound, and undo each step of $Z_1$. With $G$ the bound's distribution function, $z$
# each of its quantiles and $a = n\kappa^\star$, the plausibility and the ends are
#
# $$\mathsf{pl}(\psi) = 1 - \lvert 2G(Z_1) - 1\rvert, \qquad \psi = \frac{\bar x\,a}{F_a^{-1}\{\Phi(z)\}}.$$
#
# At $n = 2$ the upper $z$ is so large that $\Phi(z)$ rounds to 1, so for that end we
# invert the upper tail instead.

# %%
z_ends = stats.t.isf(tail, n - 1) * np.array([1, -c(n)])
a = n * kappa_star(v2, n)
beyond = stats.norm.sf(abs(z_ends))
by_hand = mean * a / np.array([stats.gamma.isf(beyond[0], a), stats.gamma.ppf(beyond[1], a)])
print(f"κ* = {a / n:.4f}, c = {c(n):.5f}, interval {by_hand.round(2)}")

# %%
result = imlib.gamma_mean(times)
result.interval(level)

# %% tags=["check"]
claim("imlib's interval is the one by hand.", np.allclose([*result.interval(level)], by_hand))

# %% [markdown]
# ## Figure 2
#
# Is $Z_1^\star$ fatter than $Z_1$ at every shape? The paper says that it has theory for
# this, and for brevity shows a picture: the distribution function of $Z_1$ over a range
# of shapes, at $n = 2$ and $n = 5$, with the bound as a heavy line. It doesn't list its
# shapes, so ours may differ.
#
# We have all the parts. Draw $V_1$ and $V_2$, estimate the shape from $V_2$, and form
# $Z_1$.


# %%
def simulate_z1(n, shape, count=n_resamples):
    v1, v2 = draw(n, shape, count)
    return pivot(v1, kappa_star(v2, n), n)


# %%
spacing = np.sinh(np.linspace(-2, 2, 61)) / np.sinh(2)  # closest near 0
points = [6 * spacing, 4 * spacing]  # the values of z in each panel
simulated = [
    [share_below(simulate_z1(size, shape), z) for shape in shapes]
    for size, z in zip(sizes, points, strict=True)
]

# %% [markdown]
# The heavy line should lie above every thin one to the left of 0, and below every one
# to the right.


# %%
def draw_figure2(curves):
    fig, axes = plt.subplots(1, 2, sharey=True, figsize=(8, 3.6))
    colours = plt.cm.viridis(np.linspace(0, 0.85, len(shapes)))
    for ax, panel, size, z, thin in zip(axes, "ab", sizes, points, curves, strict=True):
        for a, curve, colour in zip(shapes, thin, colours, strict=True):
            ax.plot(z, curve, color=colour, linewidth=0.8, label=f"shape {a:g}")
        ax.plot(z, bound(z, size), color=plot.BLACK, lw=2.4, label="bound (5.7)", zorder=1)
        ax.set(title=f"({panel}) $n = {size}$", xlabel="$z$", xlim=z[[0, -1]], ylim=(0, 1))
    axes[0].set_ylabel(r"Distribution function, $P(Z_1 \leq z)$")
    axes[1].legend(loc="lower right", labelspacing=0.25)
    return fig


# %% alt="Figure 2 by simulation. In both panels the simulated distribution functions have thinner tails than the heavy bound."
draw_figure2(simulated)
plt.show()

# %% [markdown]
# The integral over $V_2$ gives the same curves without their noise. This is the version
# that we save.

# %% alt="Figure 2 by numerical integration: the same curves as above, but smooth."
exact = [gamma.distribution("pivot", z, k, shapes) for k, z in zip(sizes, points, strict=True)]
plot.save(draw_figure2(exact), "figure2", output_dir)
plt.show()

# %% tags=["check"]
for size, z, by_draws, thin in zip(sizes, points, simulated, exact, strict=True):
    heavy = bound(z, size)
    claim("The simulated curves are the exact ones.", abs(by_draws - thin) < slack)
    claim("Our bound is imlib's.", np.allclose(heavy, gamma.bound(z, size)))
    claim("The bound is outermost on the left.", (thin < heavy)[:, heavy < 0.08])
    claim("The bound is outermost on the right.", (thin > heavy)[:, heavy > 0.85])

# %% [markdown]
# In both tails the heavy line is outermost. At $n = 2$ it is far outside, so the
# intervals will be wider than they need be. From $n = 5$ on it is close, as the paper
# says.
#
# ## The bound fails near its centre
#
# Near $z = 0$ the curves are too crowded to judge by eye. Definition 5 needs every one
# of them to pass through $(0, \tfrac12)$, so that $Z_1$ is positive exactly half the
# time. We check one, by the integral and by simulation.

# %%
positive = 1 - gamma.distribution("pivot", [0], 2, [0.3]).item()
by_draws = np.mean(simulate_z1(2, 0.3, count=30_000) > 0)
print(f"P(Z1 > 0) at n = 2 and shape 0.3: {positive:.3f}; simulated, {by_draws:.3f}")

# %% tags=["check"]
claim("Z₁ is positive 55% of the time.", 0.55 < positive < 0.56)
claim("The simulation agrees to 4 standard errors.", abs(by_draws - positive) < 2 / np.sqrt(30_000))

# %% [markdown]
# That is well above a half. So the claim as printed, that $Z_1^\star$ is stochastically
# fatter than $Z_1$ at every shape, is false, and Theorem 5 doesn't apply as it stands.
#
# What survives? The next figure takes each one-sided limit, and plots its coverage at
# the worst shape less its stated level. A valid limit stays at or above zero.

# %%
tails = np.linspace(0.01, 0.5, 50)
wide = np.concatenate([[1e-9], np.geomspace(1e-4, 1000, 30), [1e9]])  # shapes
missed = {size: gamma.misses("im", tails, size, wide) for size in (2, 5, 20, 200)}

# %% alt="Worst coverage less the stated level, against that level. The lower limit falls well below zero at levels near one half. The upper limit barely dips below it."
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.2))
for size, dashes in ((2, "-"), (5, "--"), (20, ":")):
    for ax, side in zip(axes, missed[size], strict=True):
        margin = tails - side.max(axis=0)
        ax.plot(1 - tails, margin, dashes, color=plot.COLOURS["im"], label=f"$n = {size}$")
for ax, title in zip(axes, ("Upper limit", "Lower limit"), strict=True):
    ax.axhline(0, color=plot.GREY, linewidth=0.8)
    ax.set(title=title, xlabel="Stated level")
axes[0].set_ylabel("Worst coverage less the level")
axes[0].legend(loc="lower right")
plt.show()

# %% [markdown]
# The lower limit fails plainly, but only at levels that nobody uses. The upper limit
# dips below zero by almost too little to see, but does so at levels up to about 0.9.
# The table gives the level from which each kind of region covers at every shape, and
# the most that it falls short below that level.


# %%
def summarise(misses, allowed):
    shortfall = (misses - allowed).max(axis=0)
    safe = np.cumsum(shortfall > 1e-10) == 0  # up to the first level that fails
    return {"holds from": 1 - allowed[safe].max(), "shortfall": max(shortfall.max(), 0.0)}


# %%
rows = []
for size, (upper, lower) in missed.items():
    rows.append({"region": "interval", "n": size} | summarise(upper + lower, 2 * tails))
    rows.append({"region": "lower limit", "n": size} | summarise(lower, tails))
    rows.append({"region": "upper limit", "n": size} | summarise(upper, tails))

# %%
rows.sort(key=lambda row: row["region"])
survives = imlib.Table(rows, formats={"holds from": ".2f", "shortfall": ".4f"})
survives

# %%
at_90 = max(upper[:, np.isclose(tails, 0.1)].max() for upper, _ in missed.values())
print(f"a 90% upper limit covers at least {1 - at_90:.5f}")

# %% tags=["check"]
for region, start in {"interval": 0.3, "lower limit": 0.75, "upper limit": 0.92}.items():
    holds_from = survives.where(region=region)["holds from"]
    claim(f"The {region} holds from {start}.", holds_from < start + 1e-9)
shortfall = survives.where(region="upper limit")["shortfall"]
claim("No upper limit falls short by more than 0.0012.", shortfall < 0.0012)
claim("A 90% upper limit falls short, by 0.00002 at most.", 0 < round(at_90 - 0.1, 5) <= 0.00002)

# %% [markdown]
# This is the guarantee that `imlib.gamma_mean` states: intervals are conservative at
# levels from 0.3, lower limits from 0.75, and upper limits from 0.92. A 90% upper limit
# falls short by 0.00002 at worst, which no user could notice. All this is computed, not
# proved. The two-sided intervals, which are what the paper uses the bound for, are safe
# at every usual level.
#
# ## The rats
#
# The paper sets its 95% interval beside two from likelihood theory. The simplest of
# that family uses $r$, the signed root of the likelihood ratio statistic, and treats it
# as standard normal: that is *first order*, with an error in each tail that shrinks
# like $n^{-1/2}$. The *third-order* interval, whose error shrinks like $n^{-3/2}$, uses
# a corrected root, $r^*$, which
# [the talk's notebooks](../talk/4_profiling.ipynb#With-a-nuisance-parameter:-the-rats)
# build for these same rats. Here it is only a rival from imlib.

# %%
results = {method: imlib.gamma_mean(times, method=method) for method in ("im", "rstar", "r")}
rows = [
    {"method": name, "printed": rats.PRINTED.get(name), "recomputed": f"{each.interval():.2f}"}
    for name, each in results.items()
]
imlib.Table(rows)

# %% tags=["check"]
im, third = (np.subtract([*results[m].interval()], rats.PRINTED[m]) for m in ("im", "rstar"))
# Rounding to one decimal allows 0.05.
claim("Three printed ends are ours, to about their rounding.", np.abs([*third, im[0]]) < 0.06)
claim("The IM's upper end is 134.9, not 134.4.", round(im[1], 1) == 0.5)

# %% [markdown]
# Three of the four printed ends agree with ours to about half a unit in their last
# digit. The IM's upper end does not: we get 134.9 where the paper has 134.4. imlib
# keeps the recipe as written. The scorecard
# [tries other readings of it](../scorecard.ipynb#The-IM-interval-for-the-rats), and
# [looks for the method](../scorecard.ipynb#The-second-order-interval-for-the-rats)
# behind the paper's *second-order* interval, which it doesn't name.
#
# The plausibility curves put the gap in proportion. Look for how little separates the
# methods with 20 observations.

# %% alt="Three plausibility curves for the rats' mean survival time, which nearly coincide and peak near 113."
plot.compare(*results.values(), level=level).set_xlabel("Mean survival time")
plt.show()

# %% tags=["check"]
lengths = [np.ptp([*each.interval(level)]) for each in results.values()]
claim("The IM's interval is longest, and r's shortest.", lengths[0] > lengths[1] > lengths[2])
claim("They differ by less than a tenth.", lengths[2] > 0.9 * lengths[0])

# %% [markdown]
# The IM's interval is the longest and that of $r$ the shortest, by less than a tenth.
#
# ## Where the paper ends
#
# The paper has one idea: predict as few auxiliary variables as possible. In a regular
# problem the nuisance parameter takes its own auxiliary variables away with it, and
# what is left is exact. In a non-regular one, a stochastic bound keeps the IM valid, at
# a price. Here is that price, for intervals from samples of shape 1. Lengths vary
# wildly in samples so small, so we give the median of the log of the ratio of the two
# ends: 2.3 means a factor of 10.


# %%
def exponential_samples(rng, count, size):
    return rng.gamma(1, 1, (count, size))


# %%
names = "im", "r", "rstar", "profile_im"
methods = {m: lambda x, m=m: imlib.gamma_mean(x, method=m, axis=-1) for m in names}
options = {"levels": level, "n_resamples": n_resamples, "rng": rng}
study = imlib.coverage(exponential_samples, methods, truth=1, grid=sizes, **options)

# %%
rows = [
    {"n": size, "method": m, "coverage": study[m].two_sided[i]}
    | {"error": study[m].standard_error()[i]}
    | {"median log(high/low)": gamma.median_length(m, size, 1, level)}
    for i, size in enumerate(sizes)
    for m in methods
]
price = imlib.Table(rows, formats=".3f", caption=f"Intervals at level {level}")
price

# %% tags=["check"]
noise = 4.5 * np.sqrt(level * (1 - level) / n_resamples)  # 4.5 standard errors of a share
for i, size in enumerate(sizes):
    im, r = (1 - np.sum(gamma.misses(m, [tail], size, [1])) for m in ("im", "r"))
    claim("The paper's IM covers too often, and r too seldom.", r < level < im)
    claim("The simulation agrees with the integral.", abs(study["im"].two_sided[i] - im) < noise)
    length = price.where(n=size)["median log(high/low)"]
    claim("profile_im is shorter than the paper's IM.", length[-1] < length[0])
claim("profile_im covers at its level.", abs(study["profile_im"].two_sided - level) < noise)

# %% [markdown]
# The paper's IM covers more often than it promises, as it says, and pays in length. The
# interval from $r$ is short because it is wrong. The paper's §6 closes by asking for
# valid methods that are more efficient in problems like this one, and by pointing to
# high dimensions, where knowing which variables not to predict matters most.
#
# The rows for `profile_im` show that there is one: the stated coverage, from a shorter
# interval. It is the classical conditional test for an exponential family, read as an
# IM. [Sharper intervals](../beyond/sharper_intervals.ipynb#A-gamma-mean) builds it.
#
# ## What to remember
#
# - The paper's association for the gamma mean is not regular. It estimates the shape
#   from $V_2$, forms a $t$-like pivot $Z_1$, and bounds its distribution over all
#   shapes.
# - A limiting distribution need not be a bound. Skewness loads the left tail of $Z_1$
#   beyond Student's, which is why the recipe has $\kappa^\star$ and $c_n$.
# - The bound (5.7) holds in the tails and fails near the centre. Intervals at the usual
#   levels are conservative, by a wide margin in the smallest samples.
# - The rats' printed interval reproduces at its lower end, and not at its upper.
#
# ## Exercises
#
# **1.** How strongly do the data support the assertion that the mean survival time
# exceeds 100? Find its belief, and relate that to the plausibility of $\psi = 100$.
#
# <details><summary>Solution</summary>
#
# Both are 0.89. Belief is 1 less the plausibility of the opposite assertion,
# $\psi \le 100$. The curve is rising there, so the most plausible such value is 100
# itself.
#
# </details>

# %% tags=["solution"]
print(f"belief that ψ > 100:       {result.belief_in((100, np.inf)):.3f}")
print(f"1 − plausibility of ψ = 100: {1 - result.plausibility(100):.3f}")

# %% [markdown]
# **2.** Does keeping $\hat\nu$ within $[n - 1, 2n - 2]$ ever change it? And what does
# its value say about the rats?
#
# <details><summary>Solution</summary>
#
# Never. By the equation for $\kappa$, $\hat\nu = 2n\kappa V_2$ is the mean of
# $2n\alpha V_2$ at $\alpha = \kappa$. That mean moves steadily between those of
# Jensen's two limits, so it is already in range. (The limits still protect a numerical
# solution, such as ours beyond the ends of its table.) For the rats $\hat\nu$ is 19.4,
# close to $n - 1$: their times are nearly normal.
#
# </details>

# %% tags=["solution"]
spreads = np.geomspace(1e-4, 1e4, 200)
nu = 2 * n * kappa(spreads, n) * spreads
print(f"from {nu.min():.3f} to {nu.max():.3f}; the rats have {2 * n * kappa(v2, n) * v2:.1f}")

# %% [markdown]
# ## Further reading
#
# [Jensen 1986](../bibliography.ipynb#Jensen-1986) has the two limits that the recipe
# rests on.
# [Fraser, Reid and Wong 1997](../bibliography.ipynb#Fraser,-Reid-and-Wong-1997) treat
# the rats by likelihood; the data are from
# [Gross and Clark 1975](../bibliography.ipynb#Gross-and-Clark-1975).
#
# That completes the paper. The talk meets the same enemy, the nuisance parameter, from
# the side of likelihood, and begins by asking what we should want of any method.
#
# Next: [Relevant, calibrated, secure](../talk/1_relevant_calibrated_secure.ipynb)
