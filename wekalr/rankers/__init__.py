"""The label rankers, and the one cross-validation loop."""
