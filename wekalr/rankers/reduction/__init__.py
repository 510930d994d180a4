"""Rankers that train a classifier per subset of labels."""
