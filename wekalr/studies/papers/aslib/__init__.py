"""Algorithm selection on scenarios of ASlib."""
