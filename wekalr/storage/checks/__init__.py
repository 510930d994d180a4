"""Refusing a stored model that no fit could have left. Compiled code follows its indices unchecked.

`shapes` enforces what each class declares of its fields. The other modules check how the fields of
one estimator fit together, and `fitted` runs them all.
"""
