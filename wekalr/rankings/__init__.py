"""Rankings as arrays: encodings, decomposition into subsets, and aggregation."""
