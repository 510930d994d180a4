"""Rankers with a linear utility for each label."""
