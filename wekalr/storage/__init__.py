"""Model files and subset folders."""
