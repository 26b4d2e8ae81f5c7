# %% [markdown]
# # Notation
#
# The notebooks keep each document's own symbols, so that you can read them side by side.
# The price is that some things have two names, and some letters have several meanings.
#
# ## One thing, two names
#
# | thing | the paper | the talk | imlib |
# | --- | --- | --- | --- |
# | the data | $X$, observed as $x$ | $Y$, observed as $y^\circ$ | |
# | all the parameters | $\theta = (\psi, \xi)$ | $(\psi, \lambda)$, which we call $\theta$ too | |
# | the interest parameter | $\psi$ | $\psi$ | `psi` |
# | the nuisance parameter | $\xi$ | $\lambda$ | its own name, such as `shape` |
# | the chance, under $\psi$, of a statistic no larger than ours | the $w$ that solves the marginal association | the significance function | `significance_function` |
# | the same, as a normal quantile | $\Phi^{-1}(w)$ | approximated by $r$ or $r^*$ | `zscore` |
# | twice the smaller tail | the plausibility of $\psi$, with the default random set | the two-sided p-value | `plausibility`, `pvalue` |
# | the values that the data leave open | a plausibility region | a confidence interval | `interval` |
# | being right as often as claimed | *valid*: at least as often | *calibrated*: just as often | `guarantee` |
#
# ## One letter, several meanings
#
# | letter | in the paper's notebooks | in the talk's notebooks | elsewhere |
# | --- | --- | --- | --- |
# | $W$ | the auxiliary variable that is left after marginalising, often uniform | the likelihood ratio statistic | in imlib's docstrings, the significance function |
# | $\alpha$ | an error rate, such as 0.05; in §5.2.2, the gamma's shape | an error rate in the uniform example; from the slide on calibration onwards, a coverage, such as 0.95 | imlib's `level` is always a coverage |
# | $r$ | a sample correlation, which the paper itself writes $\hat\psi$ | the likelihood root; in the binomial figure's caption, the count, which we call $k$ | `method="r"` is the likelihood root |
# | $\mathcal S$ | a predictive random set | a reference set | |
# | $S$ | a sample standard deviation | a sufficient statistic; the number of simulated data sets | that number is `n_resamples` |
# | $A$, $a$ | an assertion $A$; the map $a$ in an association | the statistic that is conditioned on, and its value | |
# | $p$ | the map $p$ in an association | the number of parameters; a chance of success; in Table 3, a level | |
# | $V$ | a transformed auxiliary variable | the direction in which the tangent model moves the data | |
# | $\varphi$ | a change of auxiliary variable | the tangent model's natural parameter | $\phi$ is the normal density |
# | $t$, $u$ | Student's $t$; a value $u$ of the auxiliary variable | a value of the statistic $T$; in Table 3, two exposures | |
# | $\kappa$ | an estimate of the gamma's shape | the shape of a gamma model or prior | |
# | a star | $Z_1^\star$ is a bound, and $\kappa^\star$ an adjusted estimate | $r^*$ is the modified root | |
#
# "Marginal" has three senses too. A *marginal IM* drops auxiliary variables. A *marginal
# likelihood* uses a statistic whose distribution is free of the nuisance parameter. To
# *marginalise*, in the talk's title, is to integrate against a prior. Only the last
# needs one.
#
# ## The paper's symbols
#
# | symbol | meaning | built in |
# | --- | --- | --- |
# | $U$ | the auxiliary variable: the unobserved randomness behind the data | [Inferential models](paper/1_inferential_models.ipynb) |
# | $p(X, \theta) = a(U, \theta)$ | the association (2.1), which ties data, parameter and $U$ together | the same |
# | $\Theta_x(u)$, $\Theta_x(\mathcal S)$ | the parameter values that fit the data, if $U = u$ or if $U$ is in $\mathcal S$ | the same |
# | $\mathsf{bel}_x(A)$, $\mathsf{pl}_x(A)$ | belief and plausibility: the chances that $\Theta_x(\mathcal S)$ lies inside $A$, and that it meets $A$ | the same |
# | $\mathbb U_x(A)$ | the a-event (2.4): the values of $u$ that would prove $A$ | the same |
# | $\Psi_x(w)$, $\mathsf{mbel}$, $\mathsf{mpl}$ | the marginal versions, for $\psi$ alone | [Marginal IMs](paper/2_marginal_ims.ipynb) |
# | $Z_1(\xi)$, $Z_1^\star$ | an auxiliary variable whose distribution depends on $\xi$, and a bound with fatter tails | [Behrens–Fisher](paper/6_behrens_fisher.ipynb) |
#
# ## The talk's symbols
#
# A capital letter is random, and a small circle marks an observed value. A subscript on
# $\ell$ or $\varphi$ is a derivative, except in $\ell_p$. Bars round a matrix are its
# determinant, and $\Phi$ is the standard normal distribution function.
#
# | symbol | meaning | built in |
# | --- | --- | --- |
# | $\psi_\alpha$ | an upper limit that should cover with probability $\alpha$ | [Calibration](talk/3_calibration.ipynb) |
# | $\ell$, $\ell_p$ | the log likelihood, and its profile: the maximum over $\lambda$ at each $\psi$ | [Profiling](talk/4_profiling.ipynb) |
# | $\hat\theta$ | the overall maximum | the same |
# | $\tilde\theta = (\psi, \tilde\lambda)$ | the maximum at a fixed $\psi$; the talk writes $\hat\lambda_\psi$ | the same |
# | $j$, $j_{\lambda\lambda}$, $j_p$ | observed information, which is minus a second derivative: of $\ell$, of $\ell$ in $\lambda$, and of $\ell_p$ | the same |
# | $r$ | the likelihood root, which is positive for $\psi$ below the estimate | the same |
# | $q$, $r^*$ | a second measure of distance from the estimate, and $r + \log(q/r)/r$ | the same |
# | $r^\dagger$ | the root of a simulated data set | [The bootstrap](talk/5_bootstrap.ipynb) |
# | $\pi$, $q_B$, $r^*_B$ | a prior, and the Bayesian versions of $q$ and $r^*$ | [Marginalising](talk/6_marginalising.ipynb) |
#
# The works that the notebooks cite are in the [bibliography](bibliography.ipynb).
