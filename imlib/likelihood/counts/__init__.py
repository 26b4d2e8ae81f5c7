"""The likelihood of a signal in Poisson channels, behind `poisson_signal` and `on_off`.

`channels` fits at a fixed ψ, `profile` maximises over ψ, and `scores` gives the roots, with the
rules of `zeros` and made monotone by `envelope`. `resampling` is the bootstrap, and `one_channel`
the closed forms for a known efficiency.
"""
