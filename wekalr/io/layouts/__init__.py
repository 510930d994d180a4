"""Layouts turn a table of cells and the options into a dataset, and take both literally."""
