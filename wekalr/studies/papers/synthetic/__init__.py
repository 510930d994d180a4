"""Brinker and Hüllermeier's study on synthetic data."""
