"""Reading and writing datasets, through one table of formats."""
