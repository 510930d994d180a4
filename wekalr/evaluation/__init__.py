"""Folds, the one cross-validation loop, and comparing methods over datasets."""
