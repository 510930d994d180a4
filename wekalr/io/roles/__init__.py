"""Which of a table's columns are the id, the rankings and the features."""
