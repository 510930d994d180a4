"""The label rankers, by family."""
