# %% [markdown]
# # Bibliography
#
# Each notebook's further reading points here. We have read two works in full: the paper
# and the talk. Every other entry ends by saying how we know it, so that you can judge how
# far to trust our note.
#
# | mark | meaning |
# | --- | --- |
# | Cited by the paper, or by the talk | The details come from that document. We have not opened the work. |
# | Abstract only | We have read its abstract, and no more. |
# | Second hand | We know it through other accounts, or through software that implements it. |
# | From memory | We could not check the details, so we give only the author and the year. |
#
# ## The two documents
#
# ### Martin and Liu 2013
#
# Ryan Martin and Chuanhai Liu, *Marginal inferential models: prior-free probabilistic
# inference on interest parameters*, arXiv:1306.3092. This is **the paper**. We follow
# an early preprint, whose abstract and numbering differ from those of later versions
# and of the journal's (2015). Our text was extracted by machine, so it lacks the
# figures and loses some marks.
#
# ### Davison
#
# Anthony Davison, *Marginalise or Profile? A Statisticians' View*, slides. This is
# **the talk**. Our text was extracted by machine, so it lacks the pictures and the
# slide that defines Table 3's model. Slides are brief by design, and we did not hear
# what was said with them.

# %% [markdown]
# ## Inferential models
#
# ### Balch, Martin and Ferson 2019
#
# Names *false confidence*, and finds it in the probability that two satellites collide.
# **From memory.**
#
# ### Ermini Leaf and Liu 2012
#
# *Inference about constrained parameters using the elastic belief method*,
# International Journal of Approximate Reasoning 53, 709–727. Stretches a random set
# that would leave no candidate, as in the paper's §4.3. **Cited by the paper.**
#
# ### Martin 2023
#
# arXiv:2309.13454. An IM from the profile likelihood, calibrated at its worst case over
# the nuisance parameter. **Abstract only.**
#
# ### Martin and Liu 2013a
#
# *Conditional inferential models: combining information for prior-free probabilistic
# inference*, arXiv:1211.1530. Reduces the auxiliary variable by conditioning, the step
# that comes before marginalising. **Cited by the paper.**
#
# ### Martin and Liu 2013c
#
# *Inferential models: a framework for prior-free posterior probabilistic inference*,
# Journal of the American Statistical Association 108, 301–313, with a correction
# (2013b). The three steps, the validity theorem, and admissible and optimal random
# sets. The letters are those of the paper's references. **Cited by the paper.**
#
# ### Martin and Liu 2013d
#
# *On a 'plausible' interpretation of p-values*, arXiv:1211.1547. Reads a p-value as a
# plausibility. **Cited by the paper.**

# %% [markdown]
# ## Fiducial and Bayesian inference
#
# ### Berger 2006
#
# *The case for objective Bayesian analysis*, Bayesian Analysis 1, 385–402. Argues for
# priors that are chosen by rule. **Cited by the paper.**
#
# ### Cox and Wong 2010
#
# Biometrika. Compares a prior for Poisson nuisance parameters with conditioning them
# away. Our text of the talk has "Cox and Wang", which may be the extraction's slip; the
# spelling here is from memory. **Cited by the talk.**
#
# ### Dawid, Stone and Zidek 1973
#
# *Marginalization paradoxes in Bayesian and structural inference*, Journal of the Royal
# Statistical Society B 35, 189–233. What can go wrong when a nuisance parameter is
# integrated against an improper prior. **Cited by the paper.**
#
# ### Fraser 1968
#
# *The Structure of Inference*, Wiley. Structural equations, which an IM's association
# generalises. **Cited by the paper.**
#
# ### Hannig 2009
#
# *On generalized fiducial inference*, Statistica Sinica 19, 491–544. A modern form of
# the fiducial argument, which starts from an association too. **Cited by the paper.**
#
# ### Stein 1959
#
# The length of a vector of normal means, where fiducial and flat-prior intervals almost
# never cover. **From memory.**
#
# ### Tibshirani 1989
#
# Priors whose posterior limits nearly have the stated coverage, when there are nuisance
# parameters. **From memory.**
#
# ### Tierney and Kadane 1986
#
# Laplace's method for marginal posterior distributions. **From memory.**
#
# ### Xie and Singh 2013
#
# *Confidence distribution, the frequentist distribution of a parameter: a review*,
# International Statistical Review 81, 3–39. The significance function, read as a
# distribution for the parameter. **Cited by the paper.**

# %% [markdown]
# ## Likelihood and its corrections
#
# ### Barndorff-Nielsen 1986
#
# Introduces the modified likelihood root $r^*$. **From memory.**
#
# ### Bellio and Pierce
#
# The R package likelihoodAsy, which finds Skovgaard's $r^*$ from a log likelihood and a
# simulator. The source of the published values for the leukaemia and hormone data.
# **Second hand.**
#
# ### Brazzale
#
# The R package hoa, for higher-order inference in regression. The source of the airway
# data. **Second hand.**
#
# ### Brazzale, Davison and Reid 2007
#
# A book of worked examples of $r^*$ and the tangent exponential model. **From memory.**
#
# ### Cox 2006
#
# *Principles of Statistical Inference*, Cambridge University Press. Background on
# conditioning, ancillary statistics and nuisance parameters. **Cited by the paper.**
#
# ### Davison and Sartori 2008
#
# *The Banff challenge: statistical detection of a noisy signal*, Statistical Science.
# The source of the talk's Table 3, and of its model of Poisson channels. We have the
# table from the talk, and the model at second hand. **Cited by the talk.**
#
# ### Davison, Fraser, Reid and Sartori 2014
#
# Directional tests of several parameters at once. **Second hand.**
#
# ### Fraser, Reid and Wu 1999
#
# The formula for $q$ from the tangent exponential model, with nuisance parameters.
# **From memory.**
#
# ### Sartori 2003
#
# Biometrika. Likelihood methods when the number of nuisance parameters grows with the
# sample. **Cited by the talk.**
#
# ### Skovgaard 1996
#
# A version of $r^*$ that needs covariances of the likelihood's derivatives, and no
# tangent model. **Second hand.**
#
# ### Skovgaard 2001
#
# Extends that correction to a test of several parameters. **Second hand.**
#
# ### Tang and Reid 2020
#
# Journal of the Royal Statistical Society B. How fast the number of parameters may grow
# before $r$ and $r^*$ fail. **Cited by the talk.**

# %% [markdown]
# ## Simulation and worst cases
#
# ### Barnard 1947
#
# An exact test of two proportions, which takes the worst case over their common value.
# **From memory.**
#
# ### Berger and Boos 1994
#
# Takes the worst p-value over a confidence set for the nuisance parameter, and adds
# that set's error. **From memory.**
#
# ### Davison and Hinkley 1997
#
# A book on the bootstrap, with a scheme for resampling censored data. **From memory.**
#
# ### DiCiccio and Young 2008
#
# Biometrika, with a sequel in 2010. The bootstrap's conditional accuracy in exponential
# families, and its link with objective Bayes. **Cited by the talk.**
#
# ### DiCiccio, Martin and Stern 2001
#
# Simulating $r$ from the fit under the hypothesis is third-order accurate,
# unconditionally, in regular models. **From memory.**
#
# ### Lee and Young 2005
#
# Statistics and Probability Letters. The accuracy of the parametric bootstrap with
# nuisance parameters. That it is third order unconditionally, beyond exponential
# families too, we have from memory. **Cited by the talk.**

# %% [markdown]
# ## Particular problems
#
# ### Agresti and Coull 1998
#
# Argues that approximate intervals for a proportion serve better than the exact one.
# **From memory.**
#
# ### Banerjee 1960
#
# A conservative interval for two normal means, which gives each sample its own $t$
# quantile. It has most of the gain of imlib's `profile_im` over the paper's interval.
# **Second hand.**
#
# ### Brown, Cai and DasGupta 2001
#
# A close study of how the coverage of binomial intervals oscillates. **From memory.**
#
# ### Creasy 1954
#
# *Limits for the ratio of means*, Journal of the Royal Statistical Society B 16,
# 186–194. A fiducial interval for a ratio, which differs from Fieller's. **Cited by the
# paper.**
#
# ### Ehrhard 1983
#
# An inequality for the Gaussian measure of convex sets, on which our proof for two
# normal means rests. **From memory.**
#
# ### Fieller 1954
#
# *Some problems in interval estimation*, Journal of the Royal Statistical Society B 16,
# 175–185. The exact region for a ratio of means. **Cited by the paper.**
#
# ### Fraser, Reid and Wong 1997
#
# *Simple and accurate inference for the mean of a gamma model*, Canadian Journal of
# Statistics 25, 91–99. Gives $r^*$ for a gamma mean, and is the paper's source for the
# rats. **Cited by the paper.**
#
# ### Hsu 1938
#
# *Contributions to the theory of "Student's" t-test as applied to the problem of two
# samples*, Statistical Research Memoirs, 1–24. The bound behind the paper's interval
# for two normal means. **Cited by the paper.**
#
# ### Jensen 1986
#
# *Inference for the mean of a gamma distribution with unknown shape parameter*,
# Scandinavian Journal of Statistics 13, 135–151. The paper takes limiting distributions
# from it. We know at second hand that it treats the exact conditional test, which is
# imlib's `profile_im` for a gamma mean. **Cited by the paper.**
#
# ### Lehmann and Scheffé
#
# Their theory of similar tests, which remove a nuisance parameter by conditioning on a
# statistic that is sufficient for it. **From memory.**
#
# ### McCullough, Gurland and Rosenberg 1960
#
# Proves Banerjee's interval conservative too. **From memory.**
#
# ### Read 2002
#
# The CLs rule for upper limits in particle physics. **From memory.**
#
# ### Scheffé 1970
#
# *Practical solutions of the Behrens-Fisher problem*, Journal of the American
# Statistical Association 65, 1501–1508. Compares Hsu's interval with others. **Cited by
# the paper.**
#
# ### Wang and Liu 2026
#
# arXiv:2606.07847. Its abstract says that no valid interval for two normal means is
# uniformly shorter than the paper's. That seems to conflict with Banerjee's interval
# and with ours; we can say no more. **Abstract only.**
#
# ### Welch 1947
#
# *The generalization of 'Student's' problem when several different population variances
# are involved*, Biometrika 34, 28–35. The usual approximate interval for two normal
# means. **Cited by the paper.**

# %% [markdown]
# ## Data
#
# ### Biggerstaff and Tweedie 1997
#
# The trials of diuretics, through the R package metaLik. **Second hand.**
#
# ### Brownlee 1965
#
# *Statistical Theory and Methodology in Science and Engineering*. The stack loss data,
# through R. **Second hand.**
#
# ### Coles 2001
#
# *An Introduction to Statistical Modeling of Extreme Values*. The Port Pirie sea
# levels, through the R package texmex. **Second hand.**
#
# ### Collett 1998
#
# Sore throats after surgery with two airway devices, through the R package hoa.
# **Second hand.**
#
# ### Dalal, Fowlkes and Hoadley 1989
#
# *Risk analysis of the space shuttle*. The O-ring data, through the R package vcd.
# **Second hand.**
#
# ### Diggle 1990
#
# The luteinising hormone series, through the R package likelihoodAsy. **Second hand.**
#
# ### Efron and Tibshirani 1993
#
# *An Introduction to the Bootstrap*. The law school data. **Second hand.**
#
# ### Feigl and Zelen 1965
#
# Survival times of patients with leukaemia, through the R package likelihoodAsy.
# **Second hand.**
#
# ### Gross and Clark 1975
#
# *Survival Distributions*. The rats' survival times, through Fraser, Reid and Wong.
# **Second hand.**
#
# ### Lehmann 1975
#
# *Nonparametrics*. The driving times. **Second hand.**
#
# ### Meier 1953
#
# The albumin experiments. **Second hand.**
#
# ### Rubin 1981
#
# The eight schools. **Second hand.**
