"""The likelihood of a user's model, behind `from_model`. Each stage builds on those before it.

1. Evaluate: `parameters`, `distributions`, `tracing`, `batching`, `model` and `derivatives`.
2. Fit: `fits`, `constraint`, `newton`, `modes`, `diagnosis` and `fitting`.
3. Profile: `walk`, `profile`, and `tangent` for the q of r*.
4. Infer: `zscores`, `resampling` and `significance`.
"""
