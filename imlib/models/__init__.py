"""The user's own model, behind `fit` and `from_model`. Each folder builds on those before it.

1. `evaluation` calls a user's function at many sets of parameters at once.
2. `kinds` holds the likelihoods. All have the one interface in `likelihood`.
3. `fitting` finds the overall maximum, and the profile at each ψ.
4. `methods` turns a profile into r, r*, a bootstrap or a worst case.

`fit` is the way in, and `answers` is what comes out. docs/architecture.md has the algorithm.
"""
