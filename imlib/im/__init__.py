"""The paper's machinery: associations, predictive random sets and stochastic bounds."""
