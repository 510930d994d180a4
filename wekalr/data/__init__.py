"""Datasets, their file formats, subset folders, the benchmark registry and generators."""
