"""Rankers that wrap another one, to tune it or to calibrate it."""
