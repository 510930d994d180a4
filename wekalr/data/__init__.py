"""Datasets in memory: features, rankings, transforms and a summary. It knows no file."""
