# %% [markdown]
# # Sharper intervals that keep their guarantee
#
# This goes beyond both documents. It takes up the open question in §6 of Martin and
# Liu's *Marginal inferential models*, with the profiling of Davison's *Marginalise or
# Profile?*
#
# A new process is costly to run, so you have measured its yield only twice. You have
# ten measurements of the old one. (The numbers are made up.) **Is the new process
# better?** Welch's 95% interval says yes, but at such sizes it
# [misses far too often](../paper/6_behrens_fisher.ipynb#What-the-guarantee-costs). The
# paper's inferential model (IM) keeps its level, but is so long that it says nothing.
# We want the guarantee without the waste.

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval and limit, after the opening example
n1, n2 = 3, 10  # the sample sizes in the study of two means
t = 2  # the background region's relative size, in the study of counts
n_resamples = 10_000  # for the experiment with a wrong model
levels = [0.8, 0.95, 0.99, 0.999]  # at which the guarantees are checked

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import special, stats

import imlib
from imlib import plot
from imlib.studies import behrens_fisher, claim, counting, gamma

# %%
plot.use_style()
rng, n_resamples = np.random.default_rng(seed), int(n_resamples)
sizes = int(n1), int(n2)

# %%
new = np.array([12.4, 12.7])
old = np.array([9.3, 10.8, 8.1, 11.5, 10.2, 9.0, 12.0, 10.6, 8.7, 9.8])
welch, paper = (imlib.difference_of_means(new, old, method=m).interval() for m in ("welch", "im"))
print(f"Welch: {welch}\npaper: {paper}")

# %% tags=["check"]
claim("The paper's interval holds 0, and Welch's doesn't.", 0 in paper and 0 not in welch)

# %% [markdown]
# The paper fixes a statistic, and then guards against the worst value of the nuisance
# parameter, whatever the data say about it. We can do better by *using* what they say.
# imlib's `method="profile_im"` does so in three problems, each in its own way. Little
# of it is new.
#
# | problem | the idea | its history |
# | --- | --- | --- |
# | [two normal means](#Two-normal-means) | profile two exact z-scores | most of the gain is Banerjee's, from 1960 |
# | [a gamma mean](#A-gamma-mean) | condition on the fitted shape | the classical similar test |
# | [a signal over a background](#A-signal-over-a-measured-background) | the first idea, for counts | we know no source; its guarantee is computed, not proved |
#
# ## Two normal means
#
# ### Banerjee's interval
#
# Let $e_k = s_k/\sqrt{n_k}$ be the two standard errors, and $t_k$ the quantile of
# Student's distribution on $n_k - 1$ degrees of freedom. The paper's half-length is
# $\max(t_1, t_2)\sqrt{e_1^2 + e_2^2}$: the small sample's huge quantile multiplies the
# *other* sample's error too. Banerjee gave each sample its own quantile, and proved
# that the interval is still conservative:
#
# $$\text{half-length} = \sqrt{e_1^2t_1^2 + e_2^2t_2^2}.$$


# %%
def banerjee(e1, e2, sizes, level):
    t1, t2 = stats.t.ppf((1 + level) / 2, np.subtract(sizes, 1))
    return np.hypot(e1 * t1, e2 * t2)


# %%
half = banerjee(stats.sem(new), stats.sem(old), (new.size, old.size), 0.95)
print("Banerjee:", np.round(new.mean() - old.mean() + np.array([-half, half]), 4))

# %% tags=["check"]
claim("Banerjee's interval leaves out 0.", new.mean() - old.mean() > half)

# %% [markdown]
# That already answers our question. The next construction shortens it a little more.
#
# ### Profiling two z-scores
#
# Each sample on its own has an exact answer. If $\mu_k$ is its true mean, then its $t$
# statistic has a known distribution, which we can turn into a **z-score**:
#
# $$z_k(\mu_k) = \Phi^{-1}\left\{G_k\left(\frac{\bar x_k - \mu_k}{s_k/\sqrt{n_k}}\right)\right\},$$
#
# where $\Phi$ is the normal distribution function, and $G_k$ is Student's on $n_k - 1$
# degrees of freedom. At the true means, $(z_1, z_2)$ is exactly a pair of independent
# standard normals, whatever the variances are. These are our auxiliary variables.


# %%
def zscore(sample, mean):
    statistic = (sample.mean() - mean) / stats.sem(sample)
    return stats.norm.ppf(stats.t.cdf(statistic, sample.size - 1))


# %% [markdown]
# A value of $\psi = \mu_1 - \mu_2$ doesn't fix that pair. As the nuisance parameter
# $\mu_2$ varies, the pair traces a curve. We profile: we take the curve's **least
# distance from the origin**, and call $\psi$ plausible at the 95% level if that is
# under 1.96.


# %%
def curve(psi):
    old_mean = np.linspace(5, 15, 4001)
    return zscore(new, old_mean + psi), zscore(old, old_mean)


# %%
sharper = imlib.difference_of_means(new, old, method="profile_im")
by_hand = np.hypot(*curve(0)).min()
print(f"least distance at ψ = 0: by hand {by_hand:.4f}, imlib {sharper.zscore(0):.4f}")
print(f"the 95% interval: {sharper.interval()}")

# %% [markdown]
# Look for which curves enter the solid circle.

# %% alt="Three curves in the plane of the two z-scores, with circles about the origin. The curve for the interval's lower end just touches the inner circle."
_, ax = plt.subplots(figsize=(6.4, 4))
for psi, dashes in [(2, ":"), (sharper.interval().low, "-"), (-1, "--")]:
    ax.plot(*curve(psi), dashes, color=plot.GREEN, label=f"ψ = {psi:.2f}")
for df, dashes in [(1, "-"), (2, ":")]:
    radius = stats.chi.ppf(0.95, df)
    ax.add_patch(plt.Circle((0, 0), radius, fill=False, ls=dashes, label=f"radius {radius:.2f}"))
ax.set(xlim=(-3, 3), ylim=(-4, 3), aspect="equal")
ax.set(xlabel="z-score of the new sample", ylabel="z-score of the old sample")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% tags=["check"]
low = sharper.interval().low
# The tolerances allow for our grid of means, and for rounding 1.96.
claim("imlib's least distance is the one by hand.", abs(by_hand - sharper.zscore(0)) < 1e-4)
claim(
    "At the lower end the curve touches the circle.", abs(np.hypot(*curve(low)).min() - 1.96) < 1e-3
)
claim(
    "That end is between Banerjee's and Welch's.", new.mean() - old.mean() - half < low < welch.low
)

# %% [markdown]
# The interval ends where the curve just touches the circle. It leaves out 0, so the new
# process is better, though the evidence is weaker than Welch's interval claims.
#
# ### Why the small circle is enough
#
# Since $z_1^2 + z_2^2$ is $\chi^2_2$, the true pair lies inside the *dotted* circle 95%
# of the time, and that one is plainly safe. It is what
# [predicting both auxiliary variables](../paper/2_marginal_ims.ipynb) would give. But
# we only need the *curve* to meet the circle, not the true point on it. If the curve
# were a straight line, its distance from the origin would be the size of one standard
# normal, and 1.96 would be exact. The curve is not straight, and its shape depends on
# the data. The conclusion survives as an inequality.
#
# **Theorem.** For all sample sizes from 2 up, all variances and every $z \ge 0$, the
# interval from the circle of radius $z$ misses on each side with probability at most
# $\Phi(-z)$.
#
# <details><summary>Proof</summary>
#
# Let $t_k(\cdot)$ turn a z-score back into a $t$ value, and let $e_k$ be the estimated
# standard errors and $\tau_k$ the true ones. The interval's half-length is the greatest
# $e_1t_1(z_1) + e_2t_2(z_2)$ on the circle. Fix any point $(z_1, z_2) \ge 0$ of it. The
# estimate's error is $\tau_1N_1 + \tau_2N_2$ for standard normals $N_k$, so a miss on
# one side implies
#
# $$\tau_1A_1 + \tau_2A_2 < 0, \qquad A_k = t_k(z_k)\,e_k/\tau_k - N_k.$$
#
# Now $e_k$ is the length of a normal vector, so $A_k$ is a convex function of
# independent normals. Ehrhard's inequality for Gaussian measure then says that
# $H_k(a) = \Phi^{-1}\{P(A_k \le a)\}$ is concave. By the definition of $t_k$,
# $H_k(0) = -z_k$.
#
# Since $N_k$ is independent of $e_k$, the density of $A_k$ is an average of shifted
# normal densities. It is therefore positive, and smooth in both $a$ and $z_k$. So $H_k$
# is smooth, and $H_k'(0)$ is positive and continuous in $z_k$. A concave function lies
# below its tangent, so
#
# $$A_k \ge \frac{Z_k + z_k}{H_k'(0)}, \qquad Z_k = H_k(A_k),$$
#
# and $Z_1$ and $Z_2$ are independent standard normals. With $c_k = \tau_k/H_k'(0)$, a
# miss implies $c_1(Z_1 + z_1) + c_2(Z_2 + z_2) < 0$.
#
# We are still free to choose the point. As it goes round the quarter circle, the
# direction of $(c_1, c_2)$ moves continuously within the same quadrant, so somewhere
# the two are parallel. There the last event has probability exactly $\Phi(-z)$. ∎
#
# </details>
#
# The interval also lies inside Banerjee's, and so inside the paper's, for any data.
#
# <details><summary>Proof</summary>
#
# Its half-length is the greatest $e_1t_1(z_1) + e_2t_2(z_2)$ on the circle. The ratio
# $t_k(z)/z$ rises with $z$, so $t_k(z_k) \le t_k(z)\,z_k/z$. By the Cauchy–Schwarz
# inequality, the half-length is then at most $\{e_1^2t_1(z)^2 + e_2^2t_2(z)^2\}^{1/2}$,
# which is Banerjee's.
#
# To see that the ratio rises, fix $c > 0$ and let $T$ have Student's distribution. The
# log of the ratio of the density of $T/c$ to the normal density is convex in $x^2$, so
# the two densities cross at most twice for $x > 0$. Their distribution functions agree
# at 0 and at infinity, and so cross at most once between. $T$ has the heavier tail, so
# $t_k(z) - cz$ can change sign only from negative to positive. ∎
#
# </details>
#
# ### Coverage and length for two means
#
# A proof doesn't check the code. Coverage depends only on $\xi$, the first sample's
# share of the variance of $\bar x_1 - \bar x_2$, and quadrature gives it with no
# simulation. The profile IM's coverage should stay above the dotted line, and its mean
# length below the paper's.

# %%
xi = behrens_fisher.weights()
dashes = {"im": "-.", "profile_im": "-", "welch": "--"}
found = {method: behrens_fisher.performance(method, sizes, xi, level) for method in dashes}

# %% alt="Coverage and relative length against the first sample's share of the variance. The profile IM covers at its level or more, and is never longer than the paper's interval. Welch's is shortest."
_, (left, right) = plt.subplots(1, 2, figsize=(8, 3.3))
for method, each in found.items():
    left.plot(xi, each.two_sided, dashes[method], **plot.style(method))
    right.plot(xi, each.length / found["im"].length, dashes[method], **plot.style(method))
left.axhline(level, color=plot.GREY, linestyle=":")
left.set(xlabel="First sample's share of the variance, ξ", ylabel="Coverage")
right.set(xlabel=left.get_xlabel(), ylabel="Mean length ÷ the paper's", ylim=(0, 1.03))
right.legend(loc="lower right", title=f"sizes {sizes[0]} and {sizes[1]}")
plt.show()

# %% tags=["check"]
# The quadrature is accurate to 1e-7.
claim("The profile IM keeps its level.", found["profile_im"].two_sided > level - 1e-7)
claim(
    "It is never longer than the paper's.",
    found["profile_im"].length / found["im"].length < 1 + 1e-7,
)

# %% [markdown]
# The gain is greatest when the smaller sample is the quiet one, and vanishes when it
# carries all the variance, where the paper's interval is already exact.
#
# Next is the lowest coverage over six pairs of sizes and all $\xi$, its limits
# included, for the interval and for a one-sided limit. A number below its level would
# refute the theorem, or the code.

# %%
pairs = [(2, 2), (2, 20), (3, 3), (3, 10), (5, 11), (30, 40)]


# %%
def lowest_for_means(level):
    every = [behrens_fisher.performance("profile_im", pair, xi, level) for pair in pairs]
    interval, limit, _ = np.min(every, axis=(0, 2))
    return {"level": level, "interval": interval, "limit": limit}


# %%
lowest = imlib.Table(map(lowest_for_means, levels), formats=".5f")
lowest

# %% tags=["check"]
for side in ("interval", "limit"):
    claim(f"The {side} reaches its level, and never breaks it.", abs(lowest[side] - levels) < 1e-6)

# %% [markdown]
# The level is reached, at the ends of the range of $\xi$, and never broken. So no
# smaller circle would do.
#
# How much of the saving is ours? Here are mean lengths over the paper's, when the true
# standard errors are equal ($\xi = 1/2$). For Banerjee's we average over equally likely
# values of each $e_k$.


# %%
def banerjee_ratio(pair):
    shares = (np.arange(400) + 0.5) / 400
    e1, e2 = np.meshgrid(*(stats.chi.ppf(shares, n - 1) / np.sqrt(n - 1) for n in pair))
    papers = stats.t.ppf((1 + level) / 2, min(pair) - 1) * np.hypot(e1, e2)
    return banerjee(e1, e2, pair, level).mean() / papers.mean()


# %%
def profile_ratio(pair):
    ours, papers = (behrens_fisher.performance(m, pair, 0.5, level) for m in ("profile_im", "im"))
    return ours.length / papers.length


# %%
rows = [{"sizes": p, "Banerjee": banerjee_ratio(p), "profile IM": profile_ratio(p)} for p in pairs]
savings = imlib.Table(rows, formats=".2f", caption="Mean length over the paper's")
savings

# %% tags=["check"]
theirs, ours = 1 - savings["Banerjee"], 1 - savings["profile IM"]
unequal = [1, 3, 4]  # the rows for (2, 20), (3, 10) and (5, 11)
claim("The profile IM is shorter than Banerjee's.", ours > theirs)
claim("With unequal sizes, most of the saving is Banerjee's.", (theirs > ours / 2)[unequal])
claim("With equal sizes, none is.", np.allclose(theirs[[0, 2]], 0))
claim("At 95% we save over 35%, 25% and 13%.", level != 0.95 or ours[unequal] > [0.35, 0.25, 0.13])

# %% [markdown]
# With unequal sizes, most of the saving dates from 1960. What may be new is an interval
# inside Banerjee's, which gains at equal sizes too. The abstract of
# [Wang and Liu 2026](../bibliography.ipynb#Wang-and-Liu-2026) says that no valid
# interval is uniformly shorter than the paper's. That seems to conflict with these
# results. We know only the abstract, and can say no more.
#
# ## A gamma mean
#
# Here we can do better than a bound. The method is the classical *similar test* for an
# exponential family ([Lehmann and Scheffé](../bibliography.ipynb#Lehmann-and-Scheffé);
# [Jensen 1986](../bibliography.ipynb#Jensen-1986)). imlib files it under `profile_im`,
# but it works by conditioning, not by profiling.
#
# ### A statistic that absorbs the shape
#
# Let $\psi$ be the mean and $\alpha$ the shape. Two statistics carry all the
# information: $u = \log(\bar x/\psi)$, and $v$, the log of the arithmetic over the
# geometric mean. They are the paper's [$V_1$ and $V_2$](../paper/7_gamma_mean.ipynb),
# and are independent. Up to factors that depend on $\alpha$ alone, their densities are
# $\exp\{n\alpha(u - e^u)\}$ and $h(v)\,e^{-n\alpha v}$, for a function $h$ with no
# $\alpha$ in it. So their joint density is proportional to
#
# $$h(v)\, e^{-n\alpha d}, \qquad d = v + e^u - 1 - u.$$
#
# The shape meets the data only through $d$. That is, for a given $\psi$, $d$ is
# *sufficient* for the shape. We take five made-up waiting times, and test $\psi = 1$.


# %%
def statistics(x, psi):
    u = np.log(x.mean(axis=-1) / psi)
    v = np.log(x.mean(axis=-1)) - np.log(x).mean(axis=-1)
    return u, v, v + np.expm1(u) - u


# %%
times = np.array([0.4, 1.9, 0.7, 3.1, 1.2])
n, (u_seen, v_seen, d_seen) = times.size, statistics(times, psi=1)
print(f"u = {u_seen:.3f}, v = {v_seen:.3f}, d = {d_seen:.3f}")

# %% [markdown]
# ### The conditional density
#
# Compare the data only with samples that have *the same* $d$. This is the talk's
# [conditioning](../talk/2_nuisance_parameters.ipynb#A-conditional-likelihood). The
# factor $e^{-n\alpha d}$ is then a constant, and
#
# $$f(u \mid d) \propto h\bigl(d - e^u + 1 + u\bigr),$$
#
# wherever the argument, which is $v$, is positive. No shape is left.
#
# It remains to find $h$. It has no closed form, but the density of $v$ must integrate
# to 1, which gives its Laplace transform. Up to a constant,
#
# $$K(\alpha) = \log \int h(v)\, e^{-n\alpha v}\, dv = n\log\Gamma(\alpha) + n\alpha\log n - \log\Gamma(n\alpha).$$
#
# imlib inverts this numerically. By hand, a normal approximation does very well. The
# mean of $nv$ is $-K'(\alpha)$, and its variance is $K''(\alpha)$. At its own mean, a
# nearly normal density is proportional to one over its standard deviation. So for each
# $v$ we choose the shape $a$ that makes it the mean, and get the *saddlepoint
# approximation*
#
# $$\log h(v) \approx K(a) + nav - \tfrac12\log K''(a) + \text{a constant}.$$

# %%
a = np.geomspace(1e6, 1e-3, 2000)
mean_v = special.digamma(n * a) - special.digamma(a) - np.log(n)
transform = n * special.gammaln(a) + n * a * np.log(n) - special.gammaln(n * a)
variance = n * special.polygamma(1, a) - n**2 * special.polygamma(1, n * a)
log_h = transform + n * a * mean_v - np.log(variance) / 2

# %%
u = np.linspace(-2.5, 1.5, 8001)
v = d_seen - np.expm1(u) + u
density = np.where(v > 0, np.exp(np.interp(v, mean_v, log_h)), 0)
density /= np.trapezoid(density, u)

# %% [markdown]
# On the left below are samples of five from two very different shapes, with arcs of
# constant $d$. The shape decides *which* arcs a sample tends to land on. On the right
# are the samples close to our own, heavy arc. If the argument is right, both shapes
# spread *along* it as our density says.

# %%
drawn = {shape: statistics(rng.gamma(shape, 1 / shape, (100_000, n)), 1) for shape in (0.7, 3)}
along = {shape: us[abs(ds - d_seen) < 0.01] for shape, (us, _, ds) in drawn.items()}

# %% alt="Left: samples from two shapes fall on different arcs. Right: along one arc, both shapes have the same histogram, and it follows the conditional density."
_, (left, right) = plt.subplots(1, 2, figsize=(8, 3.3))
for (shape, (us, vs, _)), colour in zip(drawn.items(), (plot.VERMILION, plot.SKY), strict=True):
    left.plot(us[:400], vs[:400], ".", markersize=3, color=colour, label=f"shape {shape}")
    right.hist(along[shape], np.linspace(-1, 0.8, 19), density=True, histtype="step", color=colour)
for d, width in [(0.1, 0.6), (d_seen, 2), (0.8, 0.6), (1.4, 0.6)]:
    left.plot(u, d - np.expm1(u) + u, color=plot.BLACK, linewidth=width)
right.plot(u, density, color=plot.BLACK, label="f(u | d), for any shape")
right.fill_between(u, density, where=u > u_seen, color="0.85", label="beyond our data")
left.set(xlabel="u: log of the sample mean over ψ", ylabel="v: dispersion", ylim=(0, 1.8))
right.set(xlabel="u, along the heavy arc", ylabel="Density", xlim=(-1.2, 1), ylim=(0, 1.4))
left.legend(loc="upper left", markerscale=3, frameon=True, framealpha=1)
right.legend(loc="upper left")
plt.show()

# %% [markdown]
# They do. Along an arc the likelihood root $r$ rises with $u$, so the shaded area
# beyond the observed $u$ is the conditional p-value of $r$.

# %%
by_hand = np.trapezoid(density * (u > u_seen), u)
exact = imlib.gamma_mean(times, method="profile_im").pvalue(1, "greater")
print(f"p-value for ψ = 1 against a larger mean: by hand {by_hand:.3f}, imlib {exact:.3f}")

# %% tags=["check"]
claim("Both shapes pass a test of being the same.", stats.ks_2samp(*along.values()).pvalue > 1e-5)
inverted = gamma.conditional_density(u, d_seen, n)
inverted /= np.trapezoid(inverted, u)
# The saddlepoint approximation is good to about 1% of the density's peak.
claim("Our density is close to imlib's.", abs(density - inverted) < 0.01 * inverted.max())
claim("So is our p-value.", abs(by_hand - exact) < 0.002)

# %% [markdown]
# In the paper's terms this is a *regular* association. With $F$ the conditional
# distribution function, $F(u \mid d) = W$ is uniform and free of the shape, and the
# equation for $d$ can always be solved for the shape. So it bears out the paper's
# [Remark 3](../paper/2_marginal_ims.ipynb#The-four-remarks), that exact and efficient
# answers go with regularity.
#
# ### Coverage and length for a gamma mean
#
# The p-value is exactly uniform, so coverage should *equal* the level. The table gives
# the lowest coverage, by quadrature, for $n$ = 2, 5 and 30 and shapes from $10^{-9}$ to
# $10^9$.

# %%
shapes = np.concatenate([[1e-9], np.geomspace(1e-2, 1e3, 16), [1e9]])


# %%
def lowest_for_gamma(level):
    tails = [(1 - level) / 2, 1 - level]  # of each end of an interval, and of a limit
    missed = np.array([gamma.misses("profile_im", tails, n, shapes) for n in (2, 5, 30)])
    both_ends, one_limit = missed[..., 0].sum(axis=1), missed[..., 1]
    return {"level": level, "interval": 1 - both_ends.max(), "limit": 1 - one_limit.max()}


# %%
lowest = imlib.Table(map(lowest_for_gamma, levels), formats=".5f")
lowest

# %% tags=["check"]
for side in ("interval", "limit"):
    claim(f"The {side} is exact, to the quadrature's 1e-6.", abs(lowest[side] - levels) < 1e-6)

# %% [markdown]
# These intervals can span orders of magnitude, so we measure them by the median of
# log(high/low). At shape 1 the gain is large for two or three observations, and has
# nearly gone by twenty.

# %%
rows = [
    {"n": n} | {m: gamma.median_length(m, n, 1, level) for m in ("im", "profile_im")}
    for n in (2, 3, 5, 10, 20)
]

# %%
lengths = imlib.Table(
    (row | {"ratio": row["profile_im"] / row["im"]} for row in rows), formats=".2f"
)
lengths

# %% tags=["check"]
claim("The gain shrinks with n.", np.diff(lengths["ratio"]) > 0)
claim("By n = 20 it is under 5%.", 0.95 < lengths["ratio"][-1] < 1)
claim(
    "At 95% it is over 60%, 25% and 12% at first.",
    level != 0.95 or lengths["ratio"][:3] < [0.4, 0.75, 0.88],
)

# %% [markdown]
# ## A signal over a measured background
#
# ### Two z-scores from counts
#
# A detector records $y_1 \sim \text{Poisson}(\psi + \beta)$ events where a signal
# $\psi$ could be. It measures the background $\beta$ by a second count,
# $y_2 \sim \text{Poisson}(\beta t)$, with $t$ known. This is the talk's Table 3 with
# one channel of known efficiency.
#
# We reuse the first construction. Each count has an exact tail probability, and so a
# z-score. The nuisance parameter $\beta$ traces a curve, and we take its least distance
# from the origin. Because counts are discrete, each tail includes the count that was
# observed. Here, by hand, is the evidence against a signal as small as 2, from 14
# events with 18 in a background region four times as large.

# %%
beta = np.linspace(1, 12, 2001)
too_many_on = stats.norm.isf(stats.poisson.sf(14 - 1, 2 + beta))
too_few_off = stats.norm.isf(stats.poisson.cdf(18, 4 * beta))
by_hand = np.hypot(too_many_on, too_few_off).min()

# %%
result = imlib.on_off(14, 18, t=4)
print(f"by hand {by_hand:.3f}σ, imlib {result.zscore(2):.3f}σ")

# %% tags=["check"]
claim("They agree, to the fineness of our grid.", abs(by_hand - result.zscore(2)) < 1e-4)

# %% [markdown]
# One safeguard is added. For a discovery, which tests $\psi = 0$, there is an exact
# test: given the total, $y_1$ is binomial. `on_off` reports no more evidence for a
# signal than that test does.
#
# ### Coverage and length for counts
#
# The proof for normal means doesn't carry over to counts. But counts can be listed, so
# we can add up the probability of every pair whose limit holds the truth. The figure
# shows the upper limit, at the worst of five backgrounds from 0 to 3. Look for dips
# below the dotted line.

# %%
signals, backgrounds = np.linspace(0, 10, 81)[:, None], [0, 0.1, 0.3, 1, 3]
found = {
    method: counting.exact_coverage(signals, backgrounds, t, method=method, levels=[level, *levels])
    for method in ("profile_im", "rstar", "r")
}

# %% alt="The lowest coverage of three upper limits against the true signal. The profile IM's sawtooth stays above the level, while those of r and r* dip below it."
_, ax = plt.subplots()
for (method, shares), dashes in zip(found.items(), ["-", "-.", "--"], strict=True):
    ax.plot(signals, shares.upper[..., 0].min(axis=1), dashes, **plot.style(method))
ax.axhline(level, color=plot.GREY, linestyle=":")
ax.set(xlabel="True signal", ylabel="Lowest coverage of the upper limit")
ax.legend(loc="lower right")
plt.show()

# %% tags=["check"]
for method in ("r", "rstar"):
    claim(
        f"The limit from {method} dips below its level.", found[method].upper[..., 0].min() < level
    )

# %% [markdown]
# The limits from $r$ and from its higher-order correction $r^*$ both dip; the profile
# IM's doesn't. Here is its lowest coverage over the same grid, at each level and on
# each side.

# %%
least = {side: each.min(axis=(0, 1))[1:] for side, each in found["profile_im"]._asdict().items()}
rows = [{"level": each} | {s: v[i] for s, v in least.items()} for i, each in enumerate(levels)]
imlib.Table(rows, formats=".5f")

# %% tags=["check"]
claim("On this grid no coverage is below its level.", np.array([*least.values()]) >= levels)

# %% [markdown]
# That is evidence on a grid, and not a proof.
#
# The paper has no method for this problem, so we measure length against $r^*$. The
# price of the caution is about one count, which fades as the counts grow.

# %%
on, off = np.outer([14, 18], [1, 10, 100, 1000])
ends = [imlib.on_off(on, off, t=4, method=m).interval(level) for m in ("profile_im", "rstar")]
safe, approximate = (region.high - region.low for region in ends)
rows = zip(on, off, safe / approximate, strict=True)
imlib.Table(({"on": a, "off": b, "length over r*'s": c} for a, b, c in rows), formats=".3f")

# %% tags=["check"]
claim("The price is between half a count and one and a half.", abs(safe - approximate - 1) < 0.5)
claim("With the largest counts it is under 1%.", safe[-1] / approximate[-1] < 1.01)

# %% [markdown]
# ## The limits
#
# **A guarantee is about a model.** Below, the two samples are skewed (exponential)
# rather than normal, and the "gamma" data are lognormal. Each one-sided limit should
# cover at its level.

# %%
options = {"levels": level, "n_resamples": n_resamples, "rng": rng}

# %%
skewed = imlib.coverage(
    lambda rng, size: (3 * rng.exponential(size=(size, 5)), rng.exponential(size=(size, 11))),
    lambda data: imlib.difference_of_means(*data, method="profile_im", axis=-1),
    truth=2,
    **options,
)

# %%
lognormal = imlib.coverage(
    lambda rng, size: rng.lognormal(-0.5, 1, (size, 20)),
    lambda x: imlib.gamma_mean(x, method="profile_im", axis=-1),
    truth=1,
    **options,
)

# %%
for name, study in [("two means, skewed data", skewed), ("gamma mean, lognormal data", lognormal)]:
    print(f"{name}: upper limit {study.upper:.2f}, lower limit {study.lower:.2f}")

# %% tags=["check"]
for study in (skewed, lognormal):
    claim(
        "The upper limit falls short by over two standard errors.",
        study.upper < level - 2 * study.standard_error("upper"),
    )

# %% [markdown]
# Both upper limits fall well short. Calibrating a method exactly does nothing to make
# it [secure](../talk/1_relevant_calibrated_secure.ipynb) against a wrong model.
#
# **Sharper is not short.** Two gamma observations still give an interval that spans
# many orders of magnitude. That is what two observations know. Nor do we claim that
# these intervals are the shortest valid ones: for two means and for counts, the
# coverage is still above the level at most values of the nuisance parameter.
#
# **The evidence differs.**
#
# | problem | proved | only computed |
# | --- | --- | --- |
# | two normal means | covers at least the level, for all sizes and variances: intervals at any level, one-sided limits from ½ up; lies inside Banerjee's interval and the paper's | the savings in length |
# | gamma mean | covers exactly the level, on each side, for all sizes and shapes | the savings in length |
# | signal over a background | covers at least the level at $\psi = 0$, and for a known background | coverage at other $\psi$, on grids |
#
# ## What to remember
#
# - The paper's bounds waste length because they ignore what the data say about the
#   nuisance parameter.
# - Giving each sample its own $t$ quantile, as Banerjee did, recovers most of it for
#   two means. Profiling exact z-scores recovers a little more.
# - For a gamma mean, the classical conditional test is exact.
# - The gain matters in samples of two to about ten. Beyond that the methods nearly
#   agree.
# - The paper's method stays the default for its two problems. Choose
#   `method="profile_im"` for your own small samples.
#
# ## Exercises
#
# **1.** What does the profile IM for two means become when one sample has no spread at
# all? What does the paper's IM become?
#
# <details><summary>Solution</summary>
#
# Moving the constant sample's mean would cost an infinite z-score, so the other sample
# takes the whole difference, and the result is its one-sample t-interval. The paper's
# IM still uses the smaller sample's degrees of freedom.
#
# </details>

# %% tags=["solution"]
x, y = np.array([4, 6, 7, 9, 10, 12]), [5, 5, 5]
print("profile IM:", imlib.difference_of_means(x, y, method="profile_im").interval())
print("one sample:", imlib.normal_mean(x - 5).interval())
print("paper's IM:", imlib.difference_of_means(x, y).interval())

# %% [markdown]
# **2.** How much length would the plainly safe dotted circle cost, for the yields at
# the top?
#
# <details><summary>Solution</summary>
#
# Its radius is 2.45, so it gives the profile IM's interval at level
# $2\Phi(2.45) - 1 = 0.986$. With one degree of freedom in the new sample, that is over
# three times as long, and longer even than the paper's.
#
# </details>

# %% tags=["solution"]
print("dotted circle:", sharper.interval(2 * stats.norm.cdf(stats.chi.ppf(0.95, 2)) - 1))
print("paper's IM:   ", paper)

# %% [markdown]
# ## Further reading
#
# [Banerjee 1960](../bibliography.ipynb#Banerjee-1960) and
# [McCullough, Gurland and Rosenberg 1960](../bibliography.ipynb#McCullough,-Gurland-and-Rosenberg-1960)
# proved the shorter interval for two means conservative. Our proof uses
# [Ehrhard 1983](../bibliography.ipynb#Ehrhard-1983).
# [Jensen 1986](../bibliography.ipynb#Jensen-1986) treats the conditional test for a
# gamma mean.
#
# Next: [a valid IM for any model](valid_for_any_model.ipynb). After that, every method
# meets the others.
