"""Brinker and Hüllermeier's study on real data."""
