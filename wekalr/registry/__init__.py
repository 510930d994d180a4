"""The methods, learners and filters by name: from names to a ranker, and back.

`catalog` only names its classes, so that `wekalr --help` can read it without importing NumPy.
"""
