"""Formats turn bytes into a table of cells, and a table back into bytes."""
