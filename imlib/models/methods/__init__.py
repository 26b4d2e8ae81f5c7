"""The methods for a fitted model. Each gives W as a z-score, and where it crosses a level."""
