"""From a table to a dataset: the layouts read it, and the suggestions fill in what it fixes."""
