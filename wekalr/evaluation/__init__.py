"""Scoring rankers on held-out rows, and comparing methods over datasets."""
